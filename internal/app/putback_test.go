package app_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/executor"
	"aerie/internal/server/api"
)

// formatter is a hook that corrects a spelling in one file, and then runs its last argument.
func formatter(file, then string) string {
	return fmt.Sprintf("grep -q thx %[1]s || exit 0; sed s/thx/the/ %[1]s >../formatted; cat ../formatted >%[1]s; %s", file, then)
}

func TestAFormattersResultIsOfferedInstead(t *testing.T) {
	for name, c := range map[string]struct{ then, byHand string }{
		"it fails":                       {"exit 1", "by hand\n"},
		"it stages its result":           {"git add auto/a.md", "by hand\n"},
		"it reformats the hand edit too": {"exit 1", "thx hand\n"},
	} {
		t.Run(name, func(t *testing.T) {
			w := started(t, "")
			w.propose(put("os:auto/a.md", "first\n"))
			w.script("os/.git/hooks/pre-commit", formatter("auto/a.md", c.then))
			w.write("os/auto/a.md", "first\n"+c.byHand)
			before := w.snapshot()
			failed := w.propose(add("os:auto/a.md", "thx agent"))
			w.expect(failed, 201, change.Failed, "reformatted os:auto/a.md", "aerie show 3")
			equal(t, w.snapshot(), before)

			offered := w.get(failed.SupersededBy)
			equal(t, fmt.Sprint(offered.State, offered.Auto, offered.NeedsNumber, offered.Replaces), "pendingfalse true 2")
			contains(t, offered.Diff, "+the agent\n")
			w.expect(w.decide("approve", offered.ID), 200, change.Applied)
			equal(t, w.git("show", "HEAD:auto/a.md"), strings.Replace("first\n"+c.byHand+"the agent", "thx", "the", 1))
			equal(t, w.git("status", "--porcelain", "-uall"), "")
		})
	}
}

func TestAFormattersResultOfALandingIsOfferedInstead(t *testing.T) {
	w := executorWorld(t, executing("", ""))
	run := w.reaches(w.startRun("app", "echo thx fix >a.txt; echo new >new.txt"), executor.AwaitingApproval)
	w.script("app/.git/hooks/pre-commit", formatter("a.txt", "exit 1"))
	failed := w.decide("approve", run.Proposal)
	w.expect(failed, 409, change.Failed, "reformatted a.txt")
	equal(t, w.read("app/a.txt")+w.in("app", "status", "--porcelain"), briefText)
	w.expect(w.decide("approve", failed.SupersededBy), 200, change.Applied)
	equal(t, w.read("app/a.txt")+w.read("app/new.txt")+w.in("app", "status", "--porcelain"), "the fix\nnew\n")
	w.reaches(run.ID, executor.Complete)
}

func TestASaveWhileAFormatterRunsStaysInTheFile(t *testing.T) {
	for name, byHand := range map[string]string{"of the earlier edits": "thx hand\n", "of the change": "by hand\n"} {
		t.Run(name, func(t *testing.T) {
			w := started(t, "")
			w.script("os/.git/hooks/pre-commit", formatter("prompts/brief.md", "mkdir ../once && echo precious >>prompts/brief.md; exit 1"))
			w.write(briefFile, byHand)
			failed := w.apply(add(briefPath, "thx agent"))
			w.expect(failed, 409, change.Failed, "left as it is")
			equal(t, failed.SupersededBy, 0)
			contains(t, w.read(briefFile), "hand\n", "precious\n")
		})
	}
}

func TestAFormattedOutsideEditHasOneCard(t *testing.T) {
	w := started(t, watching)
	w.script("os/.git/hooks/pre-commit", formatter("prompts/brief.md", "exit 1"))
	w.write(briefFile, briefText+"thx end\n")
	w.expect(w.decide("approve", w.seen(1).ID), 409, change.Failed, "reformatted")
	w.expect(w.decide("approve", w.seen(2).ID), 200, change.Applied)
	w.seen(2)
	equal(t, w.read(briefFile)+w.git("status", "--porcelain"), briefText+"the end\n")
}

func TestWhatGitLacksOfAFileThatIsLeftAloneIsKept(t *testing.T) {
	w := started(t, "  - {match: 'os:prompts/**', verify: [sh, -c, 'echo typed >>prompts/brief.md']}\n")
	w.write(briefFile, "never committed\n")
	w.expect(w.apply(put(briefPath, "proposed\n")), 409, change.Failed, "left as it is", ".aerie-aside-1-1-brief.md")
	equal(t, w.read(briefFile)+w.read("os/prompts/.aerie-aside-1-1-brief.md"), "proposed\ntyped\nnever committed\n")
}

// smallDisk moves a folder onto a file system of its own, of 4 MB.
func (w *world) smallDisk(name string) {
	w.must(os.Rename(w.path(name), w.path("carried")))
	w.must(os.Mkdir(w.path(name), 0o755))
	if out, err := w.try("", "mount", "-t", "tmpfs", "-o", "size=4m", "none", w.path(name)); err != nil {
		w.t.Skip("a small disk cannot be mounted here: ", out, err)
	}
	w.t.Cleanup(func() { _ = exec.Command("umount", "--lazy", w.path(name)).Run() }) //nolint:noctx // The test's context has ended.
	w.run("cp", "-a", w.path("carried")+"/.", w.path(name))
}

func TestADiskThatFillsDuringTheCommit(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.smallDisk("os")
	w.write("os/.git/info/exclude", "/filler\n")
	w.configure("  - {match: 'os:prompts/**', verify: [sh, -c, 'cat /dev/zero >filler; true']}\n")
	w.start()
	w.write(briefFile, briefText+"by hand\n")
	before := w.snapshot()
	p := w.propose(add(briefPath, "proposed"))
	w.script("os/.git/hooks/reference-transaction", `[ -e filler ] && cat /dev/zero >>filler; true`)

	t.Log("the file is back at once, and the earlier commit cannot be taken back yet")
	w.expect(w.decide("approve", p.ID), 409, change.Applying, "cannot be put back yet", "No space left")
	equal(t, w.read(briefFile), briefText+"by hand\n")
	w.must(w.service.Sweep(t.Context()))
	contains(t, w.get(p.ID).Stuck, "cannot be put back yet")
	contains(t, fmt.Sprint(w.service.Examine(t.Context())), "proposal 1 is not settled")
	equal(t, w.sql("SELECT count(*) FROM aerie.events WHERE type = 'stuck'"), "1")
	w.expect(w.apply(add(briefPath, "another")), 409, change.Pending, "proposal 1, on the same file, is not settled")
	w.expect(w.apply(add("hermes:SOUL.md", "elsewhere")), 200, change.Applied)

	w.must(os.Remove(w.path("os/filler")))
	await(t, "the sweep to put it back", func() bool { return w.service.Sweep(t.Context()) == nil && w.state(p.ID) == change.Failed })
	equal(t, w.snapshot(), before)
	lacks(t, fmt.Sprint(w.service.Examine(t.Context())), "is not settled")
}

func TestALandingOnAFullDisk(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.makeRepo("app")
	w.smallDisk("app")
	w.configure(executing("", ""))
	w.start()
	run := w.reaches(w.startRun("app", "echo short >a.txt; yes long | head -n 100000 >b.txt"), executor.AwaitingApproval)
	before := w.checkout("app")
	_, _ = w.try("", "sh", "-c", "cat /dev/zero >../app/.git/filler; truncate -s -64K ../app/.git/filler")
	w.expect(w.decide("approve", run.Proposal), 409, change.Failed, "b.txt cannot be written")
	equal(t, w.checkout("app"), before)
}

func TestALandingThatIsKilledWithItsGit(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.makeRepo("app")
	w.configure(executing("", ""))
	_, wait := w.spawn(os.Args[0])
	run := w.reaches(w.startRun("app", "echo fixed >a.txt; echo fixed >b.txt"), executor.AwaitingApproval)
	w.script("app/.git/hooks/reference-transaction", "mkdir ../killed || exit 0; touch .git/index.lock; kill -9 $(cat ../pid) $PPID")
	editors := exec.CommandContext(t.Context(), "git", "cat-file", "--batch")
	editors.Dir = w.path("app")
	_, err := editors.StdinPipe()
	w.must(errors.Join(err, editors.Start()))
	t.Cleanup(func() { _ = editors.Wait() })
	_, _ = w.request("owner", "POST", fmt.Sprintf("/v1/proposals/%d/approve", run.Proposal), "")
	wait()
	w.start()
	equal(t, w.state(run.Proposal), change.Applied)
	equal(t, w.in("app", "rev-list", "--count", "HEAD")+w.in("app", "status", "--porcelain")+w.read("app/b.txt"), "2fixed\n")
	equal(t, w.run("find", w.path("app"), "-name", "*.lock", "-o", "-name", ".aerie-*"), "")
}

func TestTheLockOfAGitThatIsAtWorkStays(t *testing.T) {
	w := started(t, "")
	// The owner's commit waits in its editor, with the index locked and no file open.
	w.write("os/sync.js", "edited\n")
	w.script("os/.git/hooks/post-commit", fmt.Sprintf(`mkdir ../once || exit 0; env -u GIT_INDEX_FILE GIT_EDITOR=%s git commit -a >/dev/null 2>&1 &
		until [ -e ../editing ]; do sleep 0.05; done`, w.script("editor", `touch ../editing; until [ -e ../saved ]; do sleep 0.05; done; echo mine >"$1"`)))
	w.expect(w.submit(api.NewProposal{Title: "x", Edits: []api.Edit{put("os:auto/a.md", "a\n")}}), 201, change.Applied)
	equal(t, w.read("os/.git/index.lock") != absent, true)
	w.write("saved", "")
	await(t, "the owner's commit", func() bool {
		return w.git("log", "-1", "--format=%s") == "mine" && w.read("os/.git/index.lock") == absent
	})
}
