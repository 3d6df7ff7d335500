package schema

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/change/diff"
	"aerie/internal/target/schema/store"
)

// PageTask names the task that writes the schema's page, as a rule's `writers` does.
const PageTask = "schema-page"

// The page has no date, so that it changes only when the schema does.
const pageHead = `---
title: Personal OS schema
type: reference
tags: [personal-os, schema]
generated_by: aerie
---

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
	path, content := t.Settings().Page, pageHead+description
	if path == "" {
		return nil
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
		outside = diff.Unified("schema.md", change.Holding(seen.Description), change.Holding(description)).Text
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

const describeSchema = `
WITH own AS (SELECT objid FROM pg_depend WHERE deptype = 'e')
SELECT (SELECT coalesce(json_agg(r ORDER BY name COLLATE "C"), '[]') FROM (
    SELECT relname AS name, obj_description(c.oid, 'pg_class') AS comment,
        CASE relkind WHEN 'v' THEN 'View' WHEN 'm' THEN 'Materialized view' ELSE 'Table' END AS kind,
        CASE WHEN relkind IN ('v', 'm') THEN pg_get_viewdef(c.oid) END AS definition,
        (SELECT json_agg(json_build_object('name', attname, 'type', format_type(atttypid, atttypmod),
                    'null', CASE WHEN attnotnull THEN 'no' ELSE 'yes' END, 'comment', col_description(c.oid, attnum),
                    'default', CASE WHEN attidentity <> '' THEN 'identity' ELSE pg_get_expr(adbin, adrelid) END) ORDER BY attnum)
         FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
         WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped) AS columns,
        ARRAY(SELECT pg_get_indexdef(indexrelid) COLLATE "C" FROM pg_index WHERE indrelid = c.oid ORDER BY 1) AS indexes,
        ARRAY(SELECT pg_get_constraintdef(oid) COLLATE "C" FROM pg_constraint WHERE conrelid = c.oid AND contype <> 'n' ORDER BY 1) AS constraints,
        ARRAY(SELECT pg_get_triggerdef(oid) COLLATE "C" FROM pg_trigger WHERE tgrelid = c.oid AND NOT tgisinternal ORDER BY 1) AS triggers
    FROM pg_class c WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p', 'v', 'm', 'f') AND c.oid NOT IN (TABLE own)) r),
  ARRAY(SELECT format('%s: %s', typname, (SELECT string_agg(enumlabel, ', ' ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = t.oid)) COLLATE "C"
        FROM pg_type t WHERE typnamespace = 'public'::regnamespace AND typtype = 'e' AND t.oid NOT IN (TABLE own) ORDER BY 1),
  ARRAY(SELECT format('%s(%s) returns %s, body %s', proname, pg_get_function_arguments(p.oid), coalesce(pg_get_function_result(p.oid), 'nothing'),
               left(encode(sha256(convert_to(coalesce(pg_get_function_sqlbody(p.oid), prosrc), 'UTF8')), 'hex'), 8)) COLLATE "C"
        FROM pg_proc p WHERE pronamespace = 'public'::regnamespace AND p.oid NOT IN (TABLE own) ORDER BY 1)`

// Names and comments are anyone's text, and stay text on the page.
var cell = strings.NewReplacer("\r", "", "\n", " ", `\`, `\\`, "|", `\|`, "<", `\<`, "[", `\[`, "`", "\\`").Replace

// describe writes the page's body. It reads only catalogues, so it needs no right on a table.
func (t *Target) describe(ctx context.Context) (string, error) {
	var relations []relation
	var enums, functions []string
	if err := t.DB.Service.QueryRow(ctx, describeSchema).Scan(&relations, &enums, &functions); err != nil {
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
	bullets("## Enums", enums)
	bullets("## Functions", functions)
	return b.String(), nil
}
