// Package sql holds the migrations and the queries that sqlc compiles.
package sql

import "embed"

// Migrations builds the schema aerie, as the service's role. A released migration
// is never edited.
//
//go:embed migrations/*.sql
var Migrations embed.FS

// Public defines the owner's tables. From each CREATE TABLE to the next is one table's
// part, which the SQL role runs at a start that finds that table missing.
//
//go:embed public.sql
var Public string
