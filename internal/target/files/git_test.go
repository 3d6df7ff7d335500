package files_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

func TestOtherWorkStaysAsItIs(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Write("os/staged.md", "staged\n")
	w.Git("add", "staged.md")
	w.Write("os/sync.js", "dirty\n")
	w.Write("os/untracked.md", "x\n")
	w.Expect(w.Apply(gatetest.Append(gatetest.BriefPath, "a"), gatetest.Put("os:prompts/*.md", "no glob\n")), nil, change.Applied)
	assert.Equal(t, w.Git("show", "--format=", "--name-only"), "prompts/*.md\nprompts/brief.md")
	assert.Equal(t, w.Git("status", "--porcelain"), "A  staged.md\n M sync.js\n?? untracked.md")
}

func TestEarlierEditsGetTheirOwnCommit(t *testing.T) {
	w := gatetest.Started(t, "")
	for name, prepare := range map[string]func(){
		"edited": func() { w.Write(gatetest.BriefFile, "edited\n") },
		"staged": func() { w.Write(gatetest.BriefFile, "staged\n"); w.Git("add", ".") },
		"untracked": func() {
			w.Git("rm", "-q", "prompts/brief.md")
			w.Git("commit", "-qm", "x")
			w.Write(gatetest.BriefFile, "untracked\n")
		},
	} {
		prepare()
		p := w.Propose(gatetest.Append(gatetest.BriefPath, "proposed"))
		assert.Contains(t, fmt.Sprint(p.Findings), "commit of their own")
		w.Expect(w.Decide("approve", p.ID), nil, change.Applied)
		assert.Equal(t, w.Git("show", "HEAD~:prompts/brief.md"), name)
		assert.Equal(t, w.Git("show", "--format=", "--numstat"), "1\t0\tprompts/brief.md")
		assert.Equal(t, w.Git("status", "--porcelain"), "")
	}
}

func TestARepositoryWithNoCommitAndNoIdentity(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Must(os.RemoveAll(w.Path("os/.git")))
	w.Git("init", "-q")
	w.Git("config", "user.name", "")
	w.Git("config", "user.email", "")
	hook := w.Script("os/.git/hooks/pre-commit", "exit 1")
	before := w.Snapshot()
	w.Expect(w.Apply(gatetest.Append(gatetest.BriefPath, "a")), change.ErrConflict, change.Failed)
	assert.Equal(t, w.Snapshot(), before)

	w.Must(os.Remove(hook))
	w.Expect(w.Apply(gatetest.Put("os:prompts/first.md", "a\n")), nil, change.Applied)
	assert.Equal(t, w.Git("log", "--format=%an", "--name-only"), "Aerie\n\nprompts/first.md")
}

func TestARootInsideARepository(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Must(os.Rename(w.Path("os/.git"), w.Path(".git")))
	w.Write(".gitignore", "/home/\n")
	w.Git("add", "-A")
	w.Git("commit", "-qm", "move")
	p := w.Propose(gatetest.Append(gatetest.BriefPath, "a"), gatetest.Put("os:prompts/empty.md", ""))
	if out, err := w.Try(p.Diff, "git", "apply", "--verbose", "--check"); err != nil || strings.Count(out, "Checking patch") != 2 {
		t.Fatal(out, err)
	}
	w.Expect(w.Decide("approve", p.ID), nil, change.Applied)
	assert.Equal(t, w.Git("show", "--format=", "--name-only"), "os/prompts/brief.md\nos/prompts/empty.md")
}

func TestIgnoredFilesAreWrittenAndNotCommitted(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Write("os/.git/info/exclude", "private/\n*.local\n")
	w.Write("os/prompts/private/old.md", "old\n")
	p := w.Propose(gatetest.Append("os:prompts/private/old.md", "a"), gatetest.Put("os:prompts/new.local", "b\n"))
	assert.Equal(t, strings.Count(fmt.Sprint(p.Findings), "git ignores"), 2)
	done := w.Decide("approve", p.ID)
	w.Expect(done, nil, change.Applied)
	assert.Equal(t, done.Commit+w.Read("os/prompts/private/old.md")+w.Read("os/prompts/new.local"), "old\na\nb\n")

	w.Apply(gatetest.Append("os:prompts/new.local", "c"), gatetest.Append(gatetest.BriefPath, "c"))
	assert.Equal(t, w.Git("show", "--format=", "--name-only"), "prompts/brief.md")
}

func TestLineEndConversion(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Git("config", "core.autocrlf", "true")
	crlf := w.Apply(gatetest.Put(gatetest.BriefPath, strings.ReplaceAll(gatetest.BriefText, "\n", "\r\n")))
	w.Expect(crlf, nil, change.Applied)
	assert.Contains(t, fmt.Sprint(crlf.Findings), "only whitespace changes", "LF to CRLF")
	done := w.Apply(gatetest.Append(gatetest.BriefPath, "ten"))
	w.Expect(done, nil, change.Applied)
	assert.Equal(t, w.Git("show", done.Commit+":prompts/brief.md"), gatetest.BriefText+"ten")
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
			w := gatetest.Started(t, "")
			w.Reload("  - {match: 'os:prompts/brief.md', verify: [" + w.Script("verify", "exit 0") + ", '{}']}\n")
			w.Write(gatetest.BriefFile, gatetest.BriefText+"by hand\n")
			w.Write("os/prompts/staged.md", "staged\n")
			w.Git("add", "prompts/staged.md")
			script := w.Script(c.script, c.body)
			before := w.Snapshot()
			r := w.Apply(gatetest.Append(gatetest.BriefPath, "proposed"), gatetest.Append("os:prompts/staged.md", "x"), gatetest.Put("os:prompts/a/b/new.md", "x\n"), gatetest.Delete("os:sync.js"))
			w.Expect(r, change.ErrConflict, change.Failed, c.says, "aerie retry")
			assert.Equal(t, w.Snapshot(), before)

			w.Script(strings.TrimPrefix(script, w.Dir), "exit 0")
			w.Expect(w.Decide("approve", w.Decide("retry", r.ID).ID), nil, change.Applied)
			assert.Equal(t, w.Git("status", "--porcelain"), "")
		})
	}
}

func TestAnEditMadeDuringTheApplyIsLeftAlone(t *testing.T) {
	w := gatetest.Started(t, "")
	// It happens once, as typing does. A hook that does so each time is a formatter.
	w.Script("os/.git/hooks/pre-commit", "mkdir ../typed || exit 0; echo typed >> prompts/brief.md; git add prompts/brief.md")
	r := w.Apply(gatetest.Append(gatetest.BriefPath, "proposed"), gatetest.Put("os:prompts/other.md", "x\n"))
	w.Expect(r, change.ErrConflict, change.Failed, "os:prompts/brief.md was changed by something else meanwhile, and is left as it is")
	assert.Equal(t, w.Read(gatetest.BriefFile), gatetest.BriefText+"proposed\ntyped\n")
	assert.Equal(t, w.Git("status", "--porcelain"), " M prompts/brief.md")
	assert.Equal(t, w.Git("rev-list", "--count", "HEAD"), "1")
}

func TestABusyRepositoryLeavesItPending(t *testing.T) {
	conflict := func(w *gatetest.World, verb string) {
		w.Git("switch", "-qc", "side")
		w.Write("os/sync.js", "side\n")
		w.Git("commit", "-qam", "side")
		w.Git("switch", "-q", "main")
		w.Write("os/sync.js", "main\n")
		w.Git("commit", "-qam", "main")
		if _, err := w.Try("", "git", verb, "side"); err == nil {
			w.T.Fatal("there was no conflict")
		}
	}
	for says, c := range map[string]struct {
		begin func(*gatetest.World)
		end   []string
	}{
		"a rebase":      {func(w *gatetest.World) { conflict(w, "rebase") }, []string{"git", "rebase", "--abort"}},
		"a merge":       {func(w *gatetest.World) { conflict(w, "merge") }, []string{"git", "merge", "--abort"}},
		"detached HEAD": {func(w *gatetest.World) { w.Git("switch", "-q", "--detach") }, []string{"git", "switch", "-q", "main"}},
		"partly staged": {func(w *gatetest.World) {
			w.Write(gatetest.BriefFile, "x\n")
			w.Git("add", ".")
			w.Write(gatetest.BriefFile, gatetest.BriefText)
		}, []string{"git", "reset", "-q"}},
		"index.lock": {func(w *gatetest.World) { w.Write("os/.git/index.lock", "") }, []string{"rm", ".git/index.lock"}},
	} {
		t.Run(says, func(t *testing.T) {
			w := gatetest.Started(t, "")
			p := w.Propose(gatetest.Append(gatetest.BriefPath, "a"))
			c.begin(w)
			before := w.Snapshot()
			w.Expect(w.Decide("approve", p.ID), change.ErrConflict, change.Pending, says, "confirm it again")
			assert.Equal(t, w.Snapshot(), before)
			w.Run(c.end...)
			w.Expect(w.Decide("approve", p.ID), nil, change.Applied)
		})
	}
}

func TestAnIndexLockHeldForAMoment(t *testing.T) {
	w := gatetest.New(t)
	// The lock is taken after Aerie's first look, and let go once git has failed on it.
	w.Configure("  - {match: 'os:prompts/**', verify: [touch, .git/index.lock]}\n")
	t.Setenv("PATH", w.GitShim(`"$git" "$@" || { status=$?; rm -f .git/index.lock; touch "$here/met"; exit $status; }`))
	w.Start()
	w.Expect(w.Apply(gatetest.Append(gatetest.BriefPath, "a")), nil, change.Applied)
	assert.Equal(t, w.Read("met"), "")
	assert.Equal(t, w.CommitsOf(1), 1)
}

func TestAFailingHookRunsOnce(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Script("os/.git/hooks/pre-commit", `echo ran >> ../runs; echo "'yarn.lock' is out of date"; exit 1`)
	w.Expect(w.Apply(gatetest.Append(gatetest.BriefPath, "a")), change.ErrConflict, change.Failed, "yarn.lock")
	assert.Equal(t, w.Read("runs"), "ran\n")
}

func TestAFileThatGitOverlooks(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Git("update-index", "--skip-worktree", "prompts/brief.md")
	w.Expect(w.Apply(gatetest.Append(gatetest.BriefPath, "a")), change.ErrConflict, change.Failed, "--no-skip-worktree")
	assert.Equal(t, w.Read(gatetest.BriefFile), gatetest.BriefText)
}

func TestACommitThatCannotBeReadBackIsSettledLater(t *testing.T) {
	w := gatetest.New(t)
	w.Write("blind", "")
	t.Setenv("PATH", w.GitShim(`[ "$2" = log ] && [ -e "$here/blind" ] && exit 130; exec "$git" "$@"`))
	w.Start()
	w.Expect(w.Apply(gatetest.Append(gatetest.BriefPath, "a")), change.ErrConflict, change.Applying, "not known yet")
	for range 4 { // none of these counts as a crash
		w.Expect(w.Decide("approve", 1), change.ErrConflict, change.Applying)
	}
	w.Must(os.Remove(w.Path("blind")))
	w.Expect(w.Decide("approve", 1), nil, change.Applied)
	assert.Equal(t, w.CommitsOf(1), 1)
	assert.Equal(t, w.Git("status", "--porcelain"), "")
}
