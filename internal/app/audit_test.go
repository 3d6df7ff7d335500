package app_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/platform/postgres/pgtest"
	"aerie/internal/server/api"
)

func TestTheRecordTellsAFilesStory(t *testing.T) {
	w := started(t, "")
	w.apply(add(briefPath, "a"))
	w.decide("reject", w.propose(add("hermes:SOUL.md", "b")).ID)
	w.offer(add("hermes:.env", "c"))
	story := func(query string) (s string) {
		for _, e := range decode[api.Events](w, "/v1/events"+query).Events {
			s += fmt.Sprintf("#%d %s by %s, ", e.Proposal, e.Type, e.Actor)
		}
		return s
	}
	equal(t, story("?path="+briefPath), "#1 applied by owner, #1 approved by owner, #1 proposed by agent, ")
	equal(t, story("?limit=2"), "#3 refused by agent, #2 rejected by owner, ")
	audit := decode[change.Audit](w, "/v1/audit")
	equal(t, fmt.Sprint(audit.OK, audit.Events), "true 6")

	conn, err := pgx.Connect(t.Context(), w.database)
	w.must(err)
	defer conn.Close(t.Context())
	for _, statement := range []string{"UPDATE aerie.events SET actor = 'x'", "DELETE FROM aerie.events", "TRUNCATE aerie.events", "UPDATE aerie.proposals SET diff = ''"} {
		if _, err := conn.Exec(t.Context(), statement); err == nil {
			t.Errorf("%s was allowed", statement)
		}
	}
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
			w := started(t, "")
			w.apply(add(briefPath, "a"))
			pgtest.Exec(t, w.database, "SET session_replication_role = replica", c.statement)
			check := func() {
				audit := decode[change.Audit](w, "/v1/audit")
				equal(t, audit.OK, false)
				contains(t, fmt.Sprint(audit.Faults), c.fault)
			}
			check()
			w.stop()
			w.start()
			w.apply(add(briefPath, "b"))
			check()
		})
	}
}

func TestTheHeadFile(t *testing.T) {
	w := started(t, "")
	w.propose(add(briefPath, "a"))
	early := w.read("home/audit.head")
	w.propose(add(briefPath, "b"))

	t.Log("a crash may leave it behind the table")
	w.stop()
	w.write("home/audit.head", early)
	w.start()
	equal(t, decode[change.Audit](w, "/v1/audit").OK, true)

	t.Log("its loss is a fault, and after a restart a lasting note")
	w.must(os.Remove(w.path("home/audit.head")))
	contains(t, fmt.Sprint(decode[change.Audit](w, "/v1/audit").Faults), "head file")
	w.stop()
	w.start()
	contains(t, fmt.Sprint(decode[change.Audit](w, "/v1/audit").Notes), "head file was missing")
}
