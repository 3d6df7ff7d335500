package app_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"aerie/internal/change"
)

// snapshot is all of the repository that a failed apply must leave as it was.
func (w *world) snapshot() string {
	w.t.Helper()
	head, _ := w.try("", "git", "rev-parse", "HEAD")
	return strings.Join([]string{head, w.git("status", "--porcelain", "-uall"), w.git("ls-files", "--stage"), w.git("diff"), w.run("find", ".", "-name", ".git", "-prune", "-o", "-print")}, "\n")
}

func TestOtherWorkStaysAsItIs(t *testing.T) {
	w := started(t, "")
	w.write("os/staged.md", "staged\n")
	w.git("add", "staged.md")
	w.write("os/sync.js", "dirty\n")
	w.write("os/untracked.md", "x\n")
	w.expect(w.apply(add(briefPath, "a"), put("os:prompts/*.md", "no glob\n")), 200, change.Applied)
	equal(t, w.git("show", "--format=", "--name-only"), "prompts/*.md\nprompts/brief.md")
	equal(t, w.git("status", "--porcelain"), "A  staged.md\n M sync.js\n?? untracked.md")
}

func TestEarlierEditsGetTheirOwnCommit(t *testing.T) {
	w := started(t, "")
	for name, prepare := range map[string]func(){
		"edited": func() { w.write(briefFile, "edited\n") },
		"staged": func() { w.write(briefFile, "staged\n"); w.git("add", ".") },
		"untracked": func() {
			w.git("rm", "-q", "prompts/brief.md")
			w.git("commit", "-qm", "x")
			w.write(briefFile, "untracked\n")
		},
	} {
		prepare()
		p := w.propose(add(briefPath, "proposed"))
		contains(t, findings(p), "commit of their own")
		w.expect(w.decide("approve", p.ID), 200, change.Applied)
		equal(t, w.git("show", "HEAD~:prompts/brief.md"), name)
		equal(t, w.git("show", "--format=", "--numstat"), "1\t0\tprompts/brief.md")
		equal(t, w.git("status", "--porcelain"), "")
	}
}

func TestARepositoryWithNoCommitAndNoIdentity(t *testing.T) {
	w := started(t, "")
	w.must(os.RemoveAll(w.path("os/.git")))
	w.git("init", "-q")
	w.git("config", "user.name", "")
	w.git("config", "user.email", "")
	hook := w.script("os/.git/hooks/pre-commit", "exit 1")
	before := w.snapshot()
	w.expect(w.apply(add(briefPath, "a")), 409, change.Failed)
	equal(t, w.snapshot(), before)

	w.must(os.Remove(hook))
	w.expect(w.apply(put("os:prompts/first.md", "a\n")), 200, change.Applied)
	equal(t, w.git("log", "--format=%an", "--name-only"), "Aerie\n\nprompts/first.md")
}

func TestARootInsideARepository(t *testing.T) {
	w := started(t, "")
	w.must(os.Rename(w.path("os/.git"), w.path(".git")))
	w.write(".gitignore", "/home/\n")
	w.git("add", "-A")
	w.git("commit", "-qm", "move")
	p := w.propose(add(briefPath, "a"), put("os:prompts/empty.md", ""))
	if out, err := w.try(p.Diff, "git", "apply", "--verbose", "--check"); err != nil || strings.Count(out, "Checking patch") != 2 {
		t.Fatal(out, err)
	}
	w.expect(w.decide("approve", p.ID), 200, change.Applied)
	equal(t, w.git("show", "--format=", "--name-only"), "os/prompts/brief.md\nos/prompts/empty.md")
}

func TestIgnoredFilesAreWrittenAndNotCommitted(t *testing.T) {
	w := started(t, "")
	w.write("os/.git/info/exclude", "private/\n*.local\n")
	w.write("os/prompts/private/old.md", "old\n")
	p := w.propose(add("os:prompts/private/old.md", "a"), put("os:prompts/new.local", "b\n"))
	equal(t, strings.Count(findings(p), "git ignores"), 2)
	done := w.decide("approve", p.ID)
	w.expect(done, 200, change.Applied)
	equal(t, done.Commit+w.read("os/prompts/private/old.md")+w.read("os/prompts/new.local"), "old\na\nb\n")

	w.apply(add("os:prompts/new.local", "c"), add(briefPath, "c"))
	equal(t, w.git("show", "--format=", "--name-only"), "prompts/brief.md")
}

func TestLineEndConversion(t *testing.T) {
	w := started(t, "")
	w.git("config", "core.autocrlf", "true")
	crlf := w.apply(put(briefPath, strings.ReplaceAll(briefText, "\n", "\r\n")))
	w.expect(crlf, 200, change.Applied)
	contains(t, findings(crlf), "only whitespace changes", "LF to CRLF")
	done := w.apply(add(briefPath, "ten"))
	w.expect(done, 200, change.Applied)
	equal(t, w.git("show", done.Commit+":prompts/brief.md"), briefText+"ten")
}

func TestAFailingStepPutsEverythingBack(t *testing.T) {
	for _, c := range []struct{ name, script, body, says string }{
		{"verify", "verify", `grep -q proposed "$1" && echo the agent will not start >&2 && exit 3`, "the agent will not start"},
		{"a failing hook", "os/.git/hooks/commit-msg", `grep -q Aerie-Proposal "$1" || exit 0; echo lint says no; exit 1`, "lint says no"},
		{"a hook that adds a file", "os/.git/hooks/pre-commit", "git update-index --add --cacheinfo 100644,$(echo x | git hash-object -w --stdin),extra.md", "a hook added extra.md"},
		{"a hook that changes the content", "os/.git/hooks/pre-commit",
			"grep -q proposed prompts/brief.md || exit 0; git update-index --cacheinfo 100644,$(echo x | git hash-object -w --stdin),prompts/brief.md", "changed what was committed of os:prompts/brief.md"},
		{"a hook that drops the trailer", "os/.git/hooks/commit-msg", `grep -q Aerie-Proposal "$1" || exit 0; echo other > "$1"`, "trailer"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := started(t, "")
			w.reload("  - {match: 'os:prompts/brief.md', verify: [" + w.script("verify", "exit 0") + ", '{}']}\n")
			w.write(briefFile, briefText+"by hand\n")
			w.write("os/prompts/staged.md", "staged\n")
			w.git("add", "prompts/staged.md")
			script := w.script(c.script, c.body)
			before := w.snapshot()
			r := w.apply(add(briefPath, "proposed"), add("os:prompts/staged.md", "x"), put("os:prompts/a/b/new.md", "x\n"), remove("os:sync.js"))
			w.expect(r, 409, change.Failed, c.says, "aerie retry")
			equal(t, w.snapshot(), before)

			w.script(strings.TrimPrefix(script, w.dir), "exit 0")
			w.expect(w.decide("approve", w.decide("retry", r.ID).ID), 200, change.Applied)
			equal(t, w.git("status", "--porcelain"), "")
		})
	}
}

func TestAnEditMadeDuringTheApplyIsLeftAlone(t *testing.T) {
	w := started(t, "")
	// It happens once, as typing does. A hook that does so each time is a formatter.
	w.script("os/.git/hooks/pre-commit", "mkdir ../typed || exit 0; echo typed >> prompts/brief.md; git add prompts/brief.md")
	r := w.apply(add(briefPath, "proposed"), put("os:prompts/other.md", "x\n"))
	w.expect(r, 409, change.Failed, "os:prompts/brief.md was changed by something else meanwhile, and is left as it is")
	equal(t, w.read(briefFile), briefText+"proposed\ntyped\n")
	equal(t, w.git("status", "--porcelain"), " M prompts/brief.md")
	equal(t, w.git("rev-list", "--count", "HEAD"), "1")
}

func TestABusyRepositoryLeavesItPending(t *testing.T) {
	conflict := func(w *world, verb string) {
		w.git("switch", "-qc", "side")
		w.write("os/sync.js", "side\n")
		w.git("commit", "-qam", "side")
		w.git("switch", "-q", "main")
		w.write("os/sync.js", "main\n")
		w.git("commit", "-qam", "main")
		if _, err := w.try("", "git", verb, "side"); err == nil {
			w.t.Fatal("there was no conflict")
		}
	}
	for says, c := range map[string]struct {
		begin func(*world)
		end   []string
	}{
		"a rebase":      {func(w *world) { conflict(w, "rebase") }, []string{"git", "rebase", "--abort"}},
		"a merge":       {func(w *world) { conflict(w, "merge") }, []string{"git", "merge", "--abort"}},
		"detached HEAD": {func(w *world) { w.git("switch", "-q", "--detach") }, []string{"git", "switch", "-q", "main"}},
		"partly staged": {func(w *world) { w.write(briefFile, "x\n"); w.git("add", "."); w.write(briefFile, briefText) }, []string{"git", "reset", "-q"}},
		"index.lock":    {func(w *world) { w.write("os/.git/index.lock", "") }, []string{"rm", ".git/index.lock"}},
	} {
		t.Run(says, func(t *testing.T) {
			w := started(t, "")
			p := w.propose(add(briefPath, "a"))
			c.begin(w)
			before := w.snapshot()
			w.expect(w.decide("approve", p.ID), 409, change.Pending, says, "confirm it again")
			equal(t, w.snapshot(), before)
			w.run(c.end...)
			w.expect(w.decide("approve", p.ID), 200, change.Applied)
		})
	}
}

func TestAnIndexLockHeldForAMoment(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	// The lock is taken after Aerie's first look, and let go once git has failed on it.
	w.configure("  - {match: 'os:prompts/**', verify: [touch, .git/index.lock]}\n")
	w.spawn(os.Args[0], w.gitShim(`"$git" "$@" || { status=$?; rm -f .git/index.lock; touch "$here/met"; exit $status; }`))
	w.expect(w.apply(add(briefPath, "a")), 200, change.Applied)
	equal(t, w.read("met"), "")
	equal(t, w.commitsOf(1), 1)
}

// gitShim returns a PATH on which git is a script. There, $git is the real one, and $here
// the world's folder.
func (w *world) gitShim(body string) (env string) {
	git, err := exec.LookPath("git")
	w.must(err)
	w.script("bin/git", fmt.Sprintf("git='%s' here='%s'\n%s", git, w.dir, body))
	return "PATH=" + w.path("bin") + ":" + os.Getenv("PATH")
}

func TestAFailingHookRunsOnce(t *testing.T) {
	w := started(t, "")
	w.script("os/.git/hooks/pre-commit", `echo ran >> ../runs; echo "'yarn.lock' is out of date"; exit 1`)
	w.expect(w.apply(add(briefPath, "a")), 409, change.Failed, "yarn.lock")
	equal(t, w.read("runs"), "ran\n")
}

func TestAFileThatGitOverlooks(t *testing.T) {
	w := started(t, "")
	w.git("update-index", "--skip-worktree", "prompts/brief.md")
	w.expect(w.apply(add(briefPath, "a")), 409, change.Failed, "--no-skip-worktree")
	equal(t, w.read(briefFile), briefText)
}

func TestACommitThatCannotBeReadBackIsSettledLater(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write("blind", "")
	w.spawn(os.Args[0], w.gitShim(`[ "$2" = log ] && [ -e "$here/blind" ] && exit 130; exec "$git" "$@"`))
	w.expect(w.apply(add(briefPath, "a")), 409, change.Applying, "not known yet")
	for range 4 { // none of these counts as a crash
		w.expect(w.decide("approve", 1), 409, change.Applying)
	}
	w.must(os.Remove(w.path("blind")))
	w.expect(w.decide("approve", 1), 200, change.Applied)
	equal(t, w.commitsOf(1), 1)
	equal(t, w.git("status", "--porcelain"), "")
}
