package filing_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/gate/amend"
	"aerie/internal/gate/gatetest"
	"aerie/internal/gate/intercept"
	"aerie/internal/gate/intercept/filing"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestEachSessionsWritesAddUpToOneProposal(t *testing.T) {
	w := gatetest.Started(t, "")
	writes := &filing.Writes{Gate: w.Gate}
	replace := func(session, old, to string) string {
		t.Helper()
		from := change.Origin{Actor: change.Actor{ID: change.Agent}, Session: session}
		p, fresh, err := writes.File(t.Context(), intercept.Request(from, []change.Edit{gatetest.Replace(gatetest.BriefPath, old, to).Change()}))
		w.Must(err)
		return fmt.Sprint(p.ID, " ", p.State, " ", fresh)
	}
	assert.Equal(t, replace("a", "two", "2"), "1 pending true")
	assert.Equal(t, replace("a", "two", "2"), "1 pending false")
	assert.Equal(t, replace("b", "five", "5"), "2 pending true")
	assert.Equal(t, replace("a", "eight", "8"), "3 pending true")
	assert.Equal(t, w.Get(1).SupersededBy, 3)
	assert.Contains(t, replace("b", "5", "five"), "2 withdrawn")

	w.Expect(w.Decide("approve", 3), nil, change.Applied)
	assert.Equal(t, w.Read(gatetest.BriefFile), strings.NewReplacer("two", "2", "eight", "8").Replace(gatetest.BriefText))
	assert.Equal(t, replace("a", "eight", "8"), "3 applied false")
}

func TestAWriteAfterTheOwnersEdit(t *testing.T) {
	w := gatetest.Started(t, "")
	writes := &filing.Writes{Gate: w.Gate}
	write := func(e intercept.Edit) (r gatetest.Result) {
		from := change.Origin{Actor: change.Actor{ID: change.Agent}, Session: "a"}
		r.Proposal, r.Created, r.Err = writes.File(t.Context(), intercept.Request(from, []change.Edit{e.Change()}))
		return r
	}
	const file = "os:prompts/new.md"
	first := gatetest.Put(file, "one\ntwo\n")
	theirs := w.Amend(write(first).ID, amend.Amendment{Texts: map[string]string{file: "one\n2\n"}})
	assert.Equal(t, write(first).ID, theirs.ID)
	w.Expect(write(gatetest.Replace(file, "one", "1")), change.ErrConflict, "", "their version waits as proposal 2")

	w.Expect(w.Decide("reject", theirs.ID), nil, change.Rejected)
	w.Expect(write(first), nil, change.Rejected)
	w.Expect(write(gatetest.Put(file, "three\n")), nil, change.Pending)
}
