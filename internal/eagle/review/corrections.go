package review

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"aerie/internal/change/text"
)

const (
	// windowDays is how far back repeats are sought, and the span that an edit is compared with.
	windowDays = 28
	// An edit is reported on from settleDays after it was applied, until followDays.
	settleDays = 6
	followDays = 56
)

// correction is a row of corrections_log. An adopted table may have no key, so it has none.
type correction struct {
	date                     time.Time
	kind, source, plan, said string
}

// corrections returns the rows between two days, both included, oldest first.
func corrections(ctx context.Context, pool *pgxpool.Pool, from, to time.Time) ([]correction, error) {
	// CollectRows reports the query's error.
	rows, _ := pool.Query(ctx, `
		SELECT date::date, coalesce(reason_tag::text, ''), coalesce(source::text, ''), coalesce(original_plan::text, ''), coalesce(correction::text, '')
		FROM public.corrections_log WHERE date::date BETWEEN $1 AND $2 ORDER BY 1, 5`, from, to)
	found, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (c correction, err error) {
		var tag string
		err = row.Scan(&c.date, &tag, &c.source, &c.plan, &c.said)
		c.kind = kind(tag, c.said)
		return c, err
	})
	if err != nil {
		return nil, fmt.Errorf("read corrections_log: %w", err)
	}
	return found, nil
}

// kind is the tag, or else the correction's words. The tags that Aerie gives every rejection
// and undo say nothing of the reason, so those rows go by their words too.
func kind(tag, said string) string {
	for _, s := range []string{tag, said} {
		if k := words(text.Mask(s)); k != "" && k != "rejected" && k != "undone" {
			return text.Clip(strings.ReplaceAll(k, " ", "_"), 80)
		}
	}
	return ""
}

// words drops letter case, spacing and punctuation.
func words(s string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.N) }), " ")
}

func (c correction) quote(most int) string {
	line := fmt.Sprintf("%s, %s: %s", c.date.Format(time.DateOnly), text.Line(cmp.Or(c.source, "no source"), 30), text.Line(c.said, most))
	if c.plan != "" {
		line += " (instead of: " + text.Line(c.plan, most) + ")"
	}
	return line
}

// trends says, for each edit of a review's that is in force, how often its kind of correction
// came before and since. The day on which it was applied counts as before.
func (r *Review) trends(rows []correction) (lines []string) {
	for _, p := range r.earlier {
		applied := r.day(p.DecidedAt)
		days := int(r.day(r.Now).Sub(applied) / (24 * time.Hour))
		if !inForce(p) || days < settleDays || days > followDays {
			continue
		}
		kind, before, since := kindOf(p), 0, 0
		for _, row := range rows {
			switch {
			case row.kind != kind:
			case row.date.After(applied):
				since++
			case !row.date.Before(applied.AddDate(0, 0, 1-windowDays)):
				before++
			}
		}
		verdict := "has not become rarer"
		if since*windowDays < before*days {
			verdict = "has become rarer"
		}
		lines = append(lines, fmt.Sprintf("%s %s since proposal %d: %d in the %d days before, %d in the %d days since.", kind, verdict, p.ID, before, windowDays, since, days))
	}
	return lines
}
