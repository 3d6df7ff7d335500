package api_test

import (
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/platform/assert"
	"aerie/internal/server/api"
)

// copies counts what rehearsals of this world's have left on the server.
func copies(w *apptest.World) string {
	return w.SQL(`SELECT (SELECT count(*) FROM pg_database WHERE starts_with(datname, prefix)) + (SELECT count(*) FROM pg_roles WHERE starts_with(rolname, prefix))
		FROM (SELECT 'aerie_rehearsal_' || oid || '_' AS prefix FROM pg_database WHERE datname = current_database()) own`)
}

func TestAScriptThatFailsNeverReachesACard(t *testing.T) {
	w := withNotes(apptest.Started(t, ""))
	w.Expect(w.OfferSQL("SELECT 1;\nALTER TABLE notes ADD é int,\n  ADD x nosuchtype;", ""), 422, change.Refused, `line 3, column 9: type "nosuchtype" does not exist`)
	w.Expect(w.OfferSQL("SELECT 'é';\n SELEC 1", ""), 422, change.Refused, `line 2, column 2: syntax error at or near "SELEC"`)
	w.Expect(w.OfferSQL("SELECT 1", "DROP TABLE missing"), 422, change.Refused, "down script", `"missing" does not exist`)
	w.Expect(w.Submit(api.NewProposal{Title: "x", Down: "SELECT 1"}), 422, "", "no sql for it")
	assert.Equal(t, copies(w), "0")
}
