package schema_test

import (
	"testing"

	"github.com/jackc/pgx/v5"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/platform/assert"
)

func withNotes(w *apptest.World) *apptest.World {
	w.AsSQLRole("CREATE TABLE notes (id serial PRIMARY KEY, body text)", "INSERT INTO notes (body) VALUES ('a'), ('b'), ('c')")
	return w
}

func notes(w *apptest.World) string {
	return w.SQL("SELECT string_agg(n::text, ' ' ORDER BY id) FROM public.notes n")
}

func TestConsequencesAreShownAgainWhenTheyChange(t *testing.T) {
	w := withNotes(apptest.Started(t, ""))
	same, more, broken := w.OfferSQL("ALTER TABLE notes ADD a int", ""), w.OfferSQL("DELETE FROM notes WHERE body = 'z'", ""), w.OfferSQL("CREATE TABLE other (a text)", "")
	assert.Equal(t, more.Destructive, false)
	w.AsSQLRole("CREATE TABLE other (b int)", "INSERT INTO notes (body) VALUES ('z')")
	assert.Equal(t, w.OfferSQL("ALTER TABLE notes ADD a int", "").ID, same.ID)
	w.Expect(w.Decide("approve", broken.ID), 409, change.Stale, "already exists")
	r := w.Decide("approve", more.ID)
	w.Expect(r, 409, change.Superseded, "so did the consequences")
	assert.Equal(t, w.Get(r.SupersededBy).Destructive, true)
	w.Expect(w.Decide("approve", same.ID), 200, change.Applied)
	w.Expect(w.Decide("undo", same.ID), 409, change.Applied, "down script")
	assert.Equal(t, notes(w), "(1,a,) (2,b,) (3,c,) (4,z,)")
}

func TestAScriptIsHeldToItsCardAndToTheLockTimeout(t *testing.T) {
	w := withNotes(apptest.Started(t, ""))
	sly := w.OfferSQL("DO $$BEGIN IF current_database() NOT LIKE '%rehearsal%' THEN DELETE FROM notes; END IF; END$$", "")
	w.Expect(w.Decide("approve", sly.ID), 409, change.Failed, "more than its card showed", "notes")
	sly = w.OfferSQL("DO $$BEGIN IF current_database() NOT LIKE '%rehearsal%' THEN ALTER TABLE notes RENAME body TO x; END IF; END$$", "")
	w.Expect(w.Decide("approve", sly.ID), 409, change.Failed, "more than its card showed", "column notes.x")

	p := w.OfferSQL("ALTER TABLE notes ADD a int", "")
	conn, err := pgx.Connect(t.Context(), w.Database)
	w.Must(err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), "BEGIN; SELECT FROM public.notes")
	w.Must(err)
	w.Expect(w.Decide("approve", p.ID), 409, change.Failed, "lock timeout", "aerie retry")
	assert.Equal(t, notes(w), "(1,a) (2,b) (3,c)")
}
