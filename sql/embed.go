// Package sql holds the migrations and the queries that sqlc compiles.
package sql

import "embed"

// Migrations builds the schema aerie, as the service's role. A released migration
// is never edited.
//
//go:embed migrations/*.sql
var Migrations embed.FS

// Public makes the owner's tables where they are missing, as the SQL role. It runs
// at every start, and never alters a table that exists.
//
//go:embed public.sql
var Public string
