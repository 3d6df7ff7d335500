package app_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"aerie/internal/change"
)

func TestRevertDoesNotFightGit(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write("os/prompts/gone.md", "gone\n")
	w.git("add", ".")
	w.git("commit", "-qm", "more")
	w.write(briefFile, "stashed\n")
	w.git("stash", "-q")
	w.git("switch", "-qc", "other")
	w.write(briefFile, "theirs\n")
	w.write("os/prompts/new.md", "new\n")
	w.write("os/prompts/gone.md", "\x00")
	w.git("add", ".")
	w.git("commit", "-qm", "binary")
	w.git("branch", "binary")
	w.git("rm", "-q", "prompts/gone.md")
	w.git("commit", "-qm", "theirs")
	w.git("switch", "-q", "main")
	w.write("os/prompts/untracked.md", "mine\n")
	w.configure("  - {match: 'os:prompts/**', watch: revert}\n")
	w.start()
	w.seen(0)

	var id int64
	asks := func(files int, status string, command ...string) {
		t.Helper()
		w.git(command...)
		id++
		p := w.seen(id)
		equal(t, fmt.Sprint(len(p.Paths), p.Observed, p.State), fmt.Sprint(files, true, change.Pending))
		equal(t, w.git("status", "--porcelain", "-uno"), status)
		equal(t, w.sql("SELECT convert_from(content, 'UTF8') = '"+briefText+"' FROM aerie.approved_files WHERE file LIKE '%/brief.md'"), "t")
	}
	back := func(command ...string) {
		t.Helper()
		w.git(command...)
		w.look(2 * time.Second)
		equal(t, w.state(id), change.Withdrawn)
		w.pass(time.Minute)
	}
	asks(3, "", "switch", "-q", "other")
	back("switch", "-q", "main")
	asks(3, "", "pull", "-q", "--ff-only", ".", "other")
	back("reset", "-q", "--hard", "ORIG_HEAD")
	asks(1, " M prompts/brief.md", "stash", "pop", "-q")
	back("stash", "-q")
	asks(2, "", "checkout", "-q", "binary")
	back("switch", "-q", "main")

	t.Log("an edit and a deletion that git did not make are still put back")
	w.write(briefFile, "by an agent\n")
	w.must(os.Remove(w.path("os/prompts/untracked.md")))
	w.seen(id + 2)
	equal(t, w.read(briefFile)+w.read("os/prompts/untracked.md"), briefText+"mine\n")
}

func TestASlowSyncSharesACard(t *testing.T) {
	for _, how := range []string{"notify", "revert"} {
		t.Run(how, func(t *testing.T) {
			w := started(t, "  - {match: 'os:prompts/**', watch: "+how+"}\n")
			w.seen(0)
			for i := range 30 {
				w.write(fmt.Sprintf("os/prompts/%d.md", i), "synced\n")
				w.look(3 * time.Second)
			}
			w.look(time.Minute)
			equal(t, len(w.seen(4).Paths), 27)

			t.Log("an edit after the stream gets its card at once")
			w.write(briefFile, "by hand\n")
			w.seen(5)
		})
	}
}
