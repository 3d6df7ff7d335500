// Package reshape is version 21 of the database, the one migration that is written in Go. It turns what
// formats 1 and 2 stored, with whole files and absolute paths inside JSON, into file changes, blobs and
// places. Like any released migration, it must go on doing just what it does.
package reshape

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/pressly/goose/v3"

	"aerie/internal/change"
	"aerie/internal/platform/blobs"
)

// Migration returns it for a database. It is one transaction, which does nothing if it has run before.
func Migration(pool *pgxpool.Pool) *goose.Migration {
	const version = 21
	return goose.NewGoMigration(version, &goose.GoFunc{RunDB: func(ctx context.Context, _ *sql.DB) error {
		return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error { return (&migration{tx: tx, blobs: blobs.In(tx)}).run(ctx) })
	}}, nil)
}

type migration struct {
	tx    pgx.Tx
	blobs *blobs.Store
	// places has the innermost folders first.
	places []place
	moves  []move
	home   string
}

type place struct {
	ID  int
	Dir string
}

// move maps folders as they were to what they became. It holds for the paths in proposals up to LastProposal.
type move struct {
	LastProposal int64
	Dirs         map[string]string
}

func query[T any](ctx context.Context, tx pgx.Tx, statement string, args ...any) ([]T, error) {
	rows, _ := tx.Query(ctx, statement, args...) // Its error comes back with the rows.
	return pgx.CollectRows(rows, pgx.RowToStructByPos[T])
}

func (m *migration) run(ctx context.Context) (err error) {
	var due bool
	err = m.tx.QueryRow(ctx, "SELECT to_regclass('aerie.moves') IS NOT NULL, coalesce((SELECT dir FROM aerie.folders WHERE name = 'home'), '')").Scan(&due, &m.home)
	if err != nil || !due {
		return err
	}
	if m.places, err = query[place](ctx, m.tx, "SELECT id, dir FROM aerie.places ORDER BY length(dir) DESC"); err != nil {
		return err
	}
	if m.moves, err = query[move](ctx, m.tx, "SELECT last_proposal, dirs FROM aerie.moves ORDER BY id"); err != nil {
		return err
	}
	const triggers = "ALTER TABLE aerie.proposals %s TRIGGER never_changes; ALTER TABLE aerie.proposal_bodies %[1]s TRIGGER never_changes;"
	if _, err := m.tx.Exec(ctx, fmt.Sprintf(triggers, "DISABLE")); err != nil {
		return err
	}
	for _, step := range []func(context.Context) error{m.proposals, m.followUps, m.approvedFiles} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	_, err = m.tx.Exec(ctx, fmt.Sprintf(triggers, "ENABLE")+"DROP TABLE aerie.moves")
	return err
}

// stored returns the form in which an absolute path is now kept.
func (m *migration) stored(path string) string {
	for _, p := range m.places {
		if rest, ok := strings.CutPrefix(path, p.Dir); ok && (rest == "" || rest[0] == '/') {
			return fmt.Sprint("@", p.ID, rest)
		}
	}
	return path
}

// moved returns where a path of a proposal's is now. With anywhere, it finds the paths in a sentence.
func (m *migration) moved(proposal int64, path string, anywhere bool) string {
	for _, step := range m.moves {
		for _, old := range slices.SortedFunc(maps.Keys(step.Dirs), func(a, b string) int { return len(b) - len(a) }) {
			if at := strings.Index(path+"/", old+"/"); step.LastProposal >= proposal && (at == 0 || (anywhere && at > 0)) {
				path = strings.TrimSuffix(strings.ReplaceAll(path+"/", old+"/", step.Dirs[old]+"/"), "/")
				break
			}
		}
	}
	return path
}

// decode reads a stored JSON document, in which a long string is a NUL byte and its key in aerie.contents.
func decode[T any](ctx context.Context, tx pgx.Tx, packed []byte) (value T, _ error) {
	const keyBytes = 64
	pieces := bytes.Split(packed, []byte{0})
	for i, piece := range pieces[1:] {
		var content []byte
		if err := tx.QueryRow(ctx, "SELECT content FROM aerie.contents WHERE hash = $1", string(piece[:keyBytes])).Scan(&content); err != nil {
			return value, fmt.Errorf("read a file's content: %w", err)
		}
		pieces[i+1] = append(content, piece[keyBytes:]...)
	}
	if len(packed) == 0 {
		return value, nil
	}
	err := json.Unmarshal(bytes.Join(pieces, nil), &value)
	return value, err
}

func (m *migration) followUps(ctx context.Context) error {
	rows, err := query[struct {
		ID, Proposal int64
		Request      []byte
	}](ctx, m.tx, "SELECT id, proposal_id, request FROM aerie.follow_ups")
	for _, row := range rows {
		// One that cannot be read stays, and is reported when it is due.
		if old, unread := decode[oldRequest](ctx, m.tx, row.Request); unread == nil && err == nil {
			_, err = m.tx.Exec(ctx, "UPDATE aerie.follow_ups SET request = $2 WHERE id = $1", row.ID, m.request(row.Proposal, old, nil))
		}
	}
	return err
}

func (m *migration) approvedFiles(ctx context.Context) error {
	rows, err := query[struct {
		File, LeadsTo string
		Permissions   fs.FileMode
	}](ctx, m.tx, "SELECT file, leads_to, permissions FROM aerie.approved_files")
	if err != nil {
		return err
	}
	for _, row := range rows {
		var content []byte
		if err := m.tx.QueryRow(ctx, "SELECT content FROM aerie.approved_files WHERE file = $1", row.File).Scan(&content); err != nil {
			return err
		}
		// Permissions were kept only for a watched file.
		if info, err := os.Stat(row.File); err == nil && row.Permissions == 0 {
			row.Permissions = info.Mode().Perm()
		}
		ref, err := m.blobs.KeepVersion(ctx, change.Version{Exists: content != nil, Text: string(content), Mode: change.ModeOf(row.Permissions)}, blobs.Ref{})
		if err == nil {
			_, err = m.tx.Exec(ctx, "UPDATE aerie.approved_files SET file = $2, leads_to = $3, blob = $4, mode = $5, content = NULL WHERE file = $1",
				row.File, m.stored(row.File), m.stored(row.LeadsTo), ref.Blob, ref.Mode)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
