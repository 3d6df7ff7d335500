package gate_test

import (
	"fmt"
	"os"
	"testing"

	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres/pgtest"
)

func verify(w *gatetest.World) change.Audit {
	w.T.Helper()
	audit, err := w.Gate.Verify(w.T.Context())
	w.Must(err)
	return audit
}

func TestTamperingShowsAndStaysShown(t *testing.T) {
	for _, c := range []struct{ name, statement, fault string }{
		{"altered", "UPDATE aerie.events SET actor = 'someone' WHERE seq = 2", "event 2 was altered"},
		{"retimed", "UPDATE aerie.events SET at = at + interval '1 microsecond' WHERE seq = 3", "event 3 was altered"},
		{"removed", "DELETE FROM aerie.events WHERE seq = 2", "event 2 was removed"},
		{"cut off", "DELETE FROM aerie.events WHERE seq > 1", "events 2 to 3 were removed"},
		{"emptied", "TRUNCATE aerie.events", "events 1 to 3 were removed"},
		{"added", "INSERT INTO aerie.events SELECT 4, at, type, proposal_id, actor, detail, digest, hash, hash FROM aerie.events WHERE seq = 3", "event 4 was"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := gatetest.Started(t, "")
			w.Apply(gatetest.Append(gatetest.BriefPath, "a"))
			pgtest.Exec(t, w.Database, "SET session_replication_role = replica", c.statement)
			check := func() {
				audit := verify(w)
				assert.Equal(t, audit.OK, false)
				assert.Contains(t, fmt.Sprint(audit.Faults), c.fault)
			}
			check()
			w.Stop()
			w.Start()
			w.Apply(gatetest.Append(gatetest.BriefPath, "b"))
			check()
		})
	}
}

func TestTheHeadFile(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Propose(gatetest.Append(gatetest.BriefPath, "a"))
	early := w.Read("home/audit.head")
	w.Propose(gatetest.Append(gatetest.BriefPath, "b"))

	t.Log("a crash may leave it behind the table")
	w.Stop()
	w.Write("home/audit.head", early)
	w.Start()
	assert.Equal(t, verify(w).OK, true)

	t.Log("its loss is a fault, and after a restart a lasting note")
	w.Must(os.Remove(w.Path("home/audit.head")))
	assert.Contains(t, fmt.Sprint(verify(w).Faults), "head file")
	w.Stop()
	w.Start()
	assert.Contains(t, fmt.Sprint(verify(w).Notes), "head file was missing")
}
