package chat_test

import (
	"fmt"
	"os"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

func TestAnOutsideEditIsKeptOrPutBack(t *testing.T) {
	t.Parallel()
	r := apptest.TerminalRoom(t)
	r.Must(os.Chmod(r.Path("hermes/SOUL.md"), 0o600))
	r.Reload(gatetest.Watching)
	r.Seen(0)

	t.Log("an editor's burst of saves by rename is one card, and go commits it")
	for i := range 3 {
		r.Write("os/prompts/brief.md~", fmt.Sprintf("%ssave %d\n", gatetest.BriefText, i))
		r.Must(os.Rename(r.Path("os/prompts/brief.md~"), r.Path(gatetest.BriefFile)))
	}
	assert.Contains(t, r.Card(1)[0].Text, "From watcher", "+save 2", "keeps it")
	r.Owner.Say("", "go")
	r.Hears("#1 applied", "committed as")
	assert.Equal(t, r.Git("status", "--porcelain")+r.Git("show", "--format=", "--numstat"), "1\t0\tprompts/brief.md")
	assert.Equal(t, r.CommitsOf(1), 1)

	t.Log("Aerie's own writes raise nothing")
	r.Expect(r.Decide("undo", 1), 200, change.Applied)
	r.Expect(r.Propose(gatetest.Put("os:auto/a.md", "a\n")), 201, change.Applied)
	r.Seen(3)
	assert.Equal(t, r.Read(gatetest.BriefFile), gatetest.BriefText)

	t.Log("no brings a deleted file back with its mode, and removes a new one, which retry brings back")
	r.Must(os.Remove(r.Path("hermes/SOUL.md")))
	assert.Equal(t, r.Seen(4).Tier, change.Approval)
	r.Expect(r.Decide("reject", 4), 200, change.Rejected)
	assert.Equal(t, r.Read("hermes/SOUL.md")+r.Run("find", r.Path("hermes/SOUL.md"), "-perm", "600"), "Be brief.\n"+r.Path("hermes/SOUL.md"))
	r.Write("os/auto/deep/new.md", "new\n")
	assert.Equal(t, r.Seen(5).State, change.Pending)
	r.Expect(r.Decide("reject", 5), 200, change.Rejected)
	assert.Equal(t, r.Read("os/auto/deep/new.md"), gatetest.Absent)
	r.Expect(r.Decide("approve", r.Decide("retry", 5).ID), 200, change.Applied)
	assert.Equal(t, r.Read("os/auto/deep/new.md"), "new\n")

	t.Log("neither answer touches an edit that the card did not show")
	r.Write(gatetest.BriefFile, gatetest.BriefText+"first\n")
	r.Seen(7)
	for id, verb := range []string{"approve", "reject"} {
		r.Write(gatetest.BriefFile, gatetest.BriefText+verb+"\n")
		r.Expect(r.Decide(verb, int64(7+id)), 409, change.Superseded)
		assert.Equal(t, r.Read(gatetest.BriefFile), gatetest.BriefText+verb+"\n")
		assert.Contains(t, r.Seen(int64(8+id)).Diff, "+"+verb)
	}
	r.Git("checkout", "prompts/brief.md")
	r.Seen(9)
	assert.Equal(t, r.State(9), change.Withdrawn)
}
