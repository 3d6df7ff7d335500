package schema_test

import (
	"testing"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

func withNotes(w *gatetest.World) *gatetest.World {
	w.AsSQLRole("CREATE TABLE notes (id serial PRIMARY KEY, body text)", "INSERT INTO notes (body) VALUES ('a'), ('b'), ('c')")
	return w
}

func notes(w *gatetest.World) string {
	return w.SQL("SELECT string_agg(n::text, ' ' ORDER BY id) FROM public.notes n")
}

func offerSQL(w *gatetest.World, script string) gatetest.Result {
	return w.Submit(change.Request{Kind: change.KindSQL, Title: "Track mood", SQL: script})
}

func TestConsequencesAreShownAgainWhenTheyChange(t *testing.T) {
	assert.Slow(t)
	w := withNotes(gatetest.Started(t, ""))
	same, more, broken := offerSQL(w, "ALTER TABLE notes ADD a int"), offerSQL(w, "DELETE FROM notes WHERE body = 'z'"), offerSQL(w, "CREATE TABLE other (a text)")
	assert.Equal(t, more.Destructive, false)
	w.AsSQLRole("CREATE TABLE other (b int)", "INSERT INTO notes (body) VALUES ('z')")
	assert.Equal(t, offerSQL(w, "ALTER TABLE notes ADD a int").ID, same.ID)
	w.Expect(w.Decide("approve", broken.ID), change.ErrConflict, change.Stale, "already exists")
	r := w.Decide("approve", more.ID)
	w.Expect(r, change.ErrConflict, change.Superseded, "so did the consequences")
	assert.Equal(t, w.Get(r.SupersededBy).Destructive, true)
	w.Expect(w.Decide("approve", same.ID), nil, change.Applied)
	w.Expect(w.Decide("undo", same.ID), change.ErrConflict, change.Applied, "down script")
	assert.Equal(t, notes(w), "(1,a,) (2,b,) (3,c,) (4,z,)")
}

func TestAScriptIsHeldToItsCardAndToTheLockTimeout(t *testing.T) {
	assert.Slow(t)
	w := withNotes(gatetest.Started(t, ""))
	sly := offerSQL(w, "DO $$BEGIN IF current_database() NOT LIKE '%rehearsal%' THEN DELETE FROM notes; END IF; END$$")
	w.Expect(w.Decide("approve", sly.ID), change.ErrConflict, change.Failed, "more than its card showed", "notes")
	sly = offerSQL(w, "DO $$BEGIN IF current_database() NOT LIKE '%rehearsal%' THEN ALTER TABLE notes RENAME body TO x; END IF; END$$")
	w.Expect(w.Decide("approve", sly.ID), change.ErrConflict, change.Failed, "more than its card showed", "column notes.x")

	p := offerSQL(w, "ALTER TABLE notes ADD a int")
	conn, err := pgx.Connect(t.Context(), w.Database)
	w.Must(err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), "BEGIN; SELECT FROM public.notes")
	w.Must(err)
	w.Expect(w.Decide("approve", p.ID), change.ErrConflict, change.Failed, "lock timeout", "aerie retry")
	assert.Equal(t, notes(w), "(1,a) (2,b) (3,c)")
}
