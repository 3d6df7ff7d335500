package api_test

import (
	"fmt"
	"testing"

	"aerie/internal/app/apptest"
)

func TestMain(m *testing.M) { apptest.Main(m) }

// pastProposals is a statement that adds so many proposals.
func pastProposals(count int, state string) string {
	return fmt.Sprintf(`INSERT INTO aerie.proposals (kind, tier, title, reason, origin, card, diff, digest, lock_key, destructive, auto,
		needs_number, replaces, undoes, retries, created_at, expires_at, state, decided_by)
		SELECT 'files', 'free', 'change ' || n, '', '{"actor":{"id":"agent"}}', '{}', repeat(md5(n::text), 8), md5(random()::text), '', false, false,
		false, 0, 0, 0, now(), now() + interval '1 year', '%s', 'owner' FROM generate_series(1, %d) n`, state, count)
}

func withNotes(w *apptest.World) *apptest.World {
	w.AsSQLRole("CREATE TABLE notes (id serial PRIMARY KEY, body text)", "INSERT INTO notes (body) VALUES ('a'), ('b'), ('c')")
	return w
}
