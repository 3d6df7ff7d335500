package schema

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/change/diff"
	"aerie/internal/change/text"
	"aerie/internal/target/schema/store"
)

// PageTask names the task that writes the schema's page, as a rule's `writers` does.
const PageTask = "schema-page"

// The page has no date, so that it changes only when the schema does.
const pageMatter = `---
title: Personal OS schema
type: reference
tags: [personal-os, schema]
generated_by: aerie
---
`

// pageHeading starts the part of the page that is Aerie's.
const pageHeading = `
# Personal OS schema

Aerie writes this page from the schema public. An edit made here is replaced.
`

// Open removes what a crash left of a rehearsal, and takes a first look at the schema.
func (t *Target) Open(ctx context.Context) error {
	if err := t.Clean(ctx); err != nil {
		return err
	}
	_, err := store.New(t.DB.Service).Seen(ctx)
	if errors.Is(err, pgx.ErrNoRows) {
		_, _, err = t.Page(ctx)
	}
	return err
}

// Page returns the request that brings the page up to date, or nil if it has no place.
// It posts and returns the diff of what was changed outside Aerie since the last look.
func (t *Target) Page(ctx context.Context) (_ *change.Request, outside string, _ error) {
	t.changing.Lock()
	defer t.changing.Unlock()
	description, outside, err := t.review(ctx)
	return t.pageRequest(description), outside, err
}

func (t *Target) pageRequest(description string) *change.Request {
	path, content := t.Settings().Page, pageMatter+pageHeading+description
	if path == "" {
		return nil
	}
	var there string
	if t.ReadPage != nil {
		there = text.ToLF(t.ReadPage(path))
	}
	// What someone wrote there by hand stays, above the part that is Aerie's.
	if own, _, _ := strings.Cut(there, pageHeading); strings.TrimSpace(own) != "" && own != pageMatter {
		content = strings.TrimRight(own, "\n") + "\n" + pageHeading + description
	}
	return &change.Request{Kind: change.KindFiles, Title: "update the schema page", Edits: []change.Edit{{Path: path, Content: &content}}}
}

func (t *Target) review(ctx context.Context) (description, outside string, err error) {
	if description, err = t.describe(ctx); err != nil {
		return "", "", err
	}
	q := store.New(t.DB.Service)
	seen, err := q.Seen(ctx)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
	case err != nil || seen.Description == description:
		return description, "", err
	default:
		outside = diff.Unified("schema.md", change.Holding(seen.Description), change.Holding(description))
		err := t.Notify(ctx, change.Notice{
			Key: fmt.Sprint("schema ", seen.Version), Subject: "Schema changed outside Aerie", Text: "The schema was changed outside Aerie.",
			Sections: []change.Section{{Title: "What changed", Format: "diff", Body: outside}},
		})
		if err != nil {
			return "", "", err
		}
	}
	return description, outside, q.See(ctx, description)
}

type relation struct {
	Name, Kind, Comment, Definition string
	Columns                         []struct{ Name, Type, Null, Default, Comment string }
	Indexes, Constraints, Triggers  []string
}

// Names and comments are anyone's text, and stay text on the page.
var cell = strings.NewReplacer("\r", "", "\n", " ", `\`, `\\`, "|", `\|`, "<", `\<`, "[", `\[`, "`", "\\`").Replace

// describe writes the page's body. It reads only catalogues, so it needs no right on a table.
func (t *Target) describe(ctx context.Context) (string, error) {
	var relations []relation
	described, err := store.New(t.DB.Service).Describe(ctx)
	if err == nil {
		err = json.Unmarshal(described.Relations, &relations)
	}
	if err != nil {
		return "", fmt.Errorf("describe the schema: %w", err)
	}
	var b strings.Builder
	bullets := func(title string, items []string) {
		if len(items) > 0 {
			fmt.Fprintf(&b, "\n%s\n\n", title)
		}
		for _, item := range items {
			fmt.Fprintf(&b, "- %s\n", cell(item))
		}
	}
	for _, r := range relations {
		fmt.Fprintf(&b, "\n## %s\n\n%s\n\n| Column | Type | Null | Default | Comment |\n|---|---|---|---|---|\n", cell(r.Name), strings.TrimSpace(r.Kind+". "+cell(r.Comment)))
		for _, c := range r.Columns {
			fmt.Fprintf(&b, "| %s | %s | %s | %s | %s |\n", cell(c.Name), cell(c.Type), c.Null, cell(c.Default), cell(c.Comment))
		}
		bullets("Indexes:", r.Indexes)
		bullets("Constraints:", r.Constraints)
		bullets("Triggers:", r.Triggers)
		if r.Definition != "" {
			bullets("Query:", []string{strings.Join(strings.Fields(r.Definition), " ")})
		}
	}
	bullets("## Enums", described.Enums)
	bullets("## Functions", described.Functions)
	return b.String(), nil
}
