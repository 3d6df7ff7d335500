package app_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"aerie/internal/change"
	"aerie/internal/server/api"
)

const watching = `  - {match: "os:prompts/**", watch: notify}
  - {match: "os:auto/**", watch: notify}
  - {match: "hermes:SOUL.md", watch: notify}
  - {match: "hermes:config.yaml", watch: revert}
`

// look lets the watcher see the files, and again once they have stood for a while.
func (w *world) look(after time.Duration) {
	w.t.Helper()
	w.must(w.service.Watcher.Look(w.t.Context()))
	w.pass(after)
	w.must(w.service.Watcher.Look(w.t.Context()))
}

func (w *world) all() []change.Proposal {
	return decode[api.Proposals](w, "/v1/proposals?limit=1000").Proposals
}

// seen returns the newest proposal once the files have settled, which must be the one numbered id.
func (w *world) seen(id int64) reply {
	w.t.Helper()
	w.look(2 * time.Second)
	await(w.t, fmt.Sprint("proposal ", id), func() bool { return len(w.all()) >= int(id) })
	equal(w.t, len(w.all()), int(id))
	return w.get(id)
}

func TestAnOutsideEditIsKeptOrPutBack(t *testing.T) {
	t.Parallel()
	r := terminalRoom(t)
	r.must(os.Chmod(r.path("hermes/SOUL.md"), 0o600))
	r.reload(watching)
	r.seen(0)

	t.Log("an editor's burst of saves by rename is one card, and go commits it")
	for i := range 3 {
		r.write("os/prompts/brief.md~", fmt.Sprintf("%ssave %d\n", briefText, i))
		r.must(os.Rename(r.path("os/prompts/brief.md~"), r.path(briefFile)))
	}
	contains(t, r.card(1)[0].Text, "From watcher", "+save 2", "keeps it")
	r.owner.Say("", "go")
	r.hears("#1 applied", "committed as")
	equal(t, r.git("status", "--porcelain")+r.git("show", "--format=", "--numstat"), "1\t0\tprompts/brief.md")
	equal(t, r.commitsOf(1), 1)

	t.Log("Aerie's own writes raise nothing")
	r.expect(r.decide("undo", 1), 200, change.Applied)
	r.expect(r.propose(put("os:auto/a.md", "a\n")), 201, change.Applied)
	r.seen(3)
	equal(t, r.read(briefFile), briefText)

	t.Log("no brings a deleted file back with its mode, and removes a new one, which retry brings back")
	r.must(os.Remove(r.path("hermes/SOUL.md")))
	equal(t, r.seen(4).Tier, change.Approval)
	r.expect(r.decide("reject", 4), 200, change.Rejected)
	equal(t, r.read("hermes/SOUL.md")+r.run("find", r.path("hermes/SOUL.md"), "-perm", "600"), "Be brief.\n"+r.path("hermes/SOUL.md"))
	r.write("os/auto/deep/new.md", "new\n")
	equal(t, r.seen(5).State, change.Pending)
	r.expect(r.decide("reject", 5), 200, change.Rejected)
	equal(t, r.read("os/auto/deep/new.md"), absent)
	r.expect(r.decide("approve", r.decide("retry", 5).ID), 200, change.Applied)
	equal(t, r.read("os/auto/deep/new.md"), "new\n")

	t.Log("neither answer touches an edit that the card did not show")
	r.write(briefFile, briefText+"first\n")
	r.seen(7)
	for id, verb := range []string{"approve", "reject"} {
		r.write(briefFile, briefText+verb+"\n")
		r.expect(r.decide(verb, int64(7+id)), 409, change.Superseded)
		equal(t, r.read(briefFile), briefText+verb+"\n")
		contains(t, r.seen(int64(8+id)).Diff, "+"+verb)
	}
	r.git("checkout", "prompts/brief.md")
	r.seen(9)
	equal(t, r.state(9), change.Withdrawn)
}

func TestRevertPutsBackAtOnceAndDoesNotFight(t *testing.T) {
	w := started(t, watching)
	w.write("hermes/config.yaml", "model: b\n")
	p := w.seen(1)
	equal(t, w.read("hermes/config.yaml")+fmt.Sprint(p.Observed), "model: a\nfalse")
	w.expect(w.decide("approve", 1), 200, change.Applied)
	equal(t, w.read("hermes/config.yaml"), "model: b\n")

	t.Log("what is no text is set aside")
	w.seen(1)
	w.write("hermes/config.yaml", "model: \xff\n")
	w.seen(1)
	equal(t, w.read("hermes/config.yaml"), "model: b\n")
	equal(t, w.run("sh", "-c", "cat ../hermes/.aerie-aside-*config.yaml"), "model: \xff")

	t.Log("a program rewrites it every few seconds for ten minutes, with broken YAML too")
	for i := range 200 {
		w.write("hermes/config.yaml", fmt.Sprintf("model: [%d\n", i))
		w.look(3 * time.Second)
	}
	if n := len(w.all()); n > 7 {
		t.Fatalf("%d proposals are a flood", n)
	}
	equal(t, w.read("hermes/config.yaml"), "model: [199\n")
	w.look(time.Minute)
	last := w.all()[0]
	contains(t, last.Diff+last.Reason+fmt.Sprint(last.Findings), "+model: [199", "stopped putting it back", "warning yaml")
	w.expect(w.decide("reject", last.ID), 200, change.Rejected)
	equal(t, w.read("hermes/config.yaml"), "model: b\n")
}

func TestWhatChangedWhileAerieWasDown(t *testing.T) {
	w := started(t, watching)
	w.stop()
	w.write("hermes/config.yaml", "model: b\n")
	w.must(os.Remove(w.path("hermes/SOUL.md")))
	w.write("os/prompts/new.md", "new\n")
	w.write("os/prompts/picture.png", "\x00")
	w.write("os/unwatched.md", "free\n")
	w.start()
	w.seen(3)
	diffs := fmt.Sprint(w.all())
	contains(t, diffs, "+model: b", "-Be brief.", "+new")
	equal(t, w.read("hermes/config.yaml"), "model: a\n")

	t.Log("expiry leaves a file in place and unapproved, and a restart does not ask again")
	w.pass(73 * time.Hour)
	w.must(w.service.Sweep(t.Context()))
	w.stop()
	w.start()
	w.seen(3)
	equal(t, w.read("os/prompts/new.md"), "new\n")
	p := w.propose(add("os:prompts/new.md", "more"))
	contains(t, fmt.Sprint(p.Sections), "also changed outside Aerie", "+new")
}

func TestACheckoutIsOneCardAndAMergeIsWaitedOut(t *testing.T) {
	w := started(t, watching)
	w.write("os/.git/MERGE_HEAD", w.git("rev-parse", "HEAD")+"\n")
	for i := range 8 {
		w.write(fmt.Sprintf("os/prompts/%d.md", i), "theirs\n")
	}
	w.seen(0)
	w.must(os.Remove(w.path("os/.git/MERGE_HEAD")))
	w.git("add", ".")
	w.git("commit", "-qm", "theirs")
	p := w.seen(1)
	equal(t, len(p.Paths), 8)
	contains(t, findings(p), "nothing to commit")
	w.write("os/prompts/3.md", "mine\n")
	equal(t, len(w.seen(2).Paths), 8)
	w.expect(w.decide("approve", 2), 200, change.Applied)
	equal(t, w.git("show", "--format=", "--name-only"), "prompts/3.md")

	t.Log("a file that becomes a link to a secret is reported, and never read")
	w.write("hermes/.env", "PLACE=attic\n")
	w.run("ln", "-sf", w.path("hermes/.env"), w.path("hermes/SOUL.md"))
	w.seen(2)
	posts := w.sql("SELECT text FROM aerie.chat_posts")
	contains(t, strings.ReplaceAll(posts, `\`, ""), "no diff can show it", "SOUL.md: it is a symlink")
	lacks(t, posts, "attic")

	t.Log("one file that is no longer text does not jam the card that it shared")
	for i := range 6 {
		w.write(fmt.Sprintf("os/prompts/%d.md", i), "again\n")
	}
	w.seen(3)
	w.write("os/prompts/0.md", "\x00")
	equal(t, len(w.seen(4).Paths), 5)
	w.expect(w.decide("reject", 4), 200, change.Rejected)
	equal(t, w.read("os/prompts/3.md"), "mine\n")
}

func TestLinksAndModesUnderRevert(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write("os/notes/kept.txt", "kept\n")
	w.write("os/bin/picture.png", "\x00")
	w.run("ln", "-s", "../notes/kept.txt", "bin/old.sh")
	w.configure("  - {match: 'os:bin/**', watch: revert}\n")
	w.start()
	w.seen(0)
	equal(t, w.sql("SELECT count(*) FROM aerie.chat_posts"), "0")

	w.run("ln", "-s", "../sync.js", "bin/new.sh")
	w.seen(0)
	equal(t, w.read("os/bin/new.sh")+w.read("os/sync.js"), absent+"sync()\n")
	w.write("os/bin/old.sh", "through the link\n")
	w.seen(1)
	equal(t, w.read("os/notes/kept.txt")+w.run("readlink", "bin/old.sh"), "kept\n../notes/kept.txt")
	w.run("install", "-m", "700", "sync.js", "bin/run.sh")
	w.expect(w.decide("approve", w.seen(2).ID), 200, change.Applied)
	equal(t, w.run("find", "bin", "-perm", "700"), "bin/run.sh")
}
