package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change/text"
)

// The owner's data is public and the large objects. Beside it a dump may hold other schemas, and things
// of no schema, such as casts. Each side may depend on the other, so both are loaded in the dump's own
// order, each by the login that may make it.

var (
	entryNumbers  = text.LazyRegexp(`^\d+; \d+ \d+ `)
	isLargeObject = text.LazyRegexp(`^(BLOBS?|BLOB METADATA|COMMENT) - (LARGE OBJECTS? |BLOBS |\d)`)
)

// describeEntry takes the numbers off a line of pg_restore's list, which leaves words such as "CAST - CAST (a AS b) owner".
func describeEntry(entry string) string { return entryNumbers().ReplaceAllString(entry, "") }

// LoadPublic is Load for the owner's data in a dump of a whole database. Of all else but Aerie's own schema,
// service loads the entries whose description is wanted. One of those that cannot be loaded is only a flaw.
func (d Dump) LoadPublic(ctx context.Context, service *pgx.ConnConfig, wanted func(description string) bool) (flaws []string, _ error) {
	all, err := d.entries(ctx)
	if err != nil {
		return nil, err
	}
	sides := map[string]string{}
	schemas := []string{"public"}
	if slices.ContainsFunc(all, func(entry string) bool { return wanted(describeEntry(entry)) }) {
		schemas = append(schemas, Schema) // Its entries are listed only to keep them from those that are wanted.
	}
	for _, schema := range schemas {
		entries, err := d.entries(ctx, "--schema="+schema)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			sides[entry] = schema
		}
	}
	d.service, d.beside = service, map[string]bool{}
	var chosen []string
	for _, entry := range all {
		switch {
		case sides[entry] == "public" || isLargeObject().MatchString(describeEntry(entry)):
			chosen = append(chosen, entry)
		case sides[entry] == "" && wanted(describeEntry(entry)):
			chosen, d.beside[entry] = append(chosen, entry), true
		}
	}
	if len(d.beside) == 0 {
		if err := d.loadEntries(ctx, chosen); err == nil || ctx.Err() != nil {
			return nil, err
		}
	}
	return d.loadInSteps(ctx, chosen)
}

// loadSection loads those of the entries that belong to one of the dump's sections.
func (d Dump) loadSection(ctx context.Context, entries []string, section string) (flaws []string, _ error) {
	section = "--section=" + section
	if len(d.beside) == 0 {
		return nil, d.loadEntries(ctx, entries, section)
	}
	listed, err := d.entries(ctx, section)
	if err != nil {
		return nil, err
	}
	inSection := map[string]bool{}
	for _, entry := range listed {
		inSection[entry] = true
	}
	for entries, _ = split(entries, func(entry string) bool { return inSection[entry] }); len(entries) > 0; {
		beside := d.beside[entries[0]]
		end := slices.IndexFunc(entries, func(entry string) bool { return d.beside[entry] != beside })
		if end < 0 {
			end = len(entries)
		}
		if err := d.loadEntries(ctx, entries[:end]); err != nil {
			if !beside || ctx.Err() != nil {
				return nil, fmt.Errorf("%w%s", err, strings.Join(append([]string{""}, flaws...), "; before that, "))
			}
			flaws = append(flaws, d.loadEach(ctx, entries[:end])...)
		}
		entries = entries[end:]
	}
	return flaws, ctx.Err()
}

func (d Dump) loadEach(ctx context.Context, entries []string) (flaws []string) {
	for _, entry := range entries {
		if err := d.loadEntries(ctx, []string{entry}); err != nil {
			described := describeEntry(entry)
			flaws = append(flaws, fmt.Sprintf("%s is not loaded: %v", described[:strings.LastIndex(described, " ")], err))
		}
	}
	return flaws
}
