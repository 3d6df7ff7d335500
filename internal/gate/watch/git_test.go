package watch_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

func TestRevertDoesNotFightGit(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write("os/prompts/gone.md", "gone\n")
	w.Git("add", ".")
	w.Git("commit", "-qm", "more")
	w.Write(gatetest.BriefFile, "stashed\n")
	w.Git("stash", "-q")
	w.Git("switch", "-qc", "other")
	w.Write(gatetest.BriefFile, "theirs\n")
	w.Write("os/prompts/new.md", "new\n")
	w.Write("os/prompts/gone.md", "\x00")
	w.Git("add", ".")
	w.Git("commit", "-qm", "binary")
	w.Git("branch", "binary")
	w.Git("rm", "-q", "prompts/gone.md")
	w.Git("commit", "-qm", "theirs")
	w.Git("switch", "-q", "main")
	w.Write("os/prompts/untracked.md", "mine\n")
	w.Configure("  - {match: 'os:prompts/**', watch: revert}\n")
	w.Start()
	w.seen(0)

	var id int64
	asks := func(files int, status string, command ...string) {
		t.Helper()
		w.Git(command...)
		id++
		p := w.seen(id)
		assert.Equal(t, fmt.Sprint(len(p.Paths), p.Observed, p.State), fmt.Sprint(files, true, change.Pending))
		assert.Equal(t, w.Git("status", "--porcelain", "-uno"), status)
		assert.Equal(t, w.SQL("SELECT blob = sha256('"+gatetest.BriefText+"') FROM aerie.approved_files WHERE file LIKE '%/brief.md'"), "t")
	}
	back := func(command ...string) {
		t.Helper()
		w.Git(command...)
		w.look(2 * time.Second)
		assert.Equal(t, w.Get(id).State, change.Withdrawn)
		w.Pass(time.Minute)
	}
	asks(3, "", "switch", "-q", "other")
	back("switch", "-q", "main")
	asks(3, "", "pull", "-q", "--ff-only", ".", "other")
	back("reset", "-q", "--hard", "ORIG_HEAD")
	asks(1, " M prompts/brief.md", "stash", "pop", "-q")
	back("stash", "-q")
	asks(3, "", "checkout", "-q", "binary")
	back("switch", "-q", "main")

	t.Log("an edit and a deletion that git did not make are still put back")
	w.Write(gatetest.BriefFile, "by an agent\n")
	w.Must(os.Remove(w.Path("os/prompts/untracked.md")))
	w.seen(id + 2)
	assert.Equal(t, w.Read(gatetest.BriefFile)+w.Read("os/prompts/untracked.md"), gatetest.BriefText+"mine\n")
}

func TestASlowSyncSharesACard(t *testing.T) {
	for _, how := range []string{"notify", "revert"} {
		t.Run(how, func(t *testing.T) {
			w := started(t, "  - {match: 'os:prompts/**', watch: "+how+"}\n")
			w.seen(0)
			for i := range 30 {
				w.Write(fmt.Sprintf("os/prompts/%d.md", i), "synced\n")
				w.look(3 * time.Second)
			}
			w.look(time.Minute)
			assert.Equal(t, len(w.seen(4).Paths), 27)

			t.Log("an edit after the stream gets its card at once")
			w.Write(gatetest.BriefFile, "by hand\n")
			w.seen(5)
		})
	}
}
