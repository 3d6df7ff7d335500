package isolation_test

import (
	"errors"
	"fmt"
	"os"
	"testing"

	"aerie/internal/change"
	"aerie/internal/executor/isolation"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/git"
	"aerie/internal/platform/postgres/pgtest"
	"aerie/internal/platform/process"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// open returns the repository os, in which the owner has an uncommitted edit.
func open(t *testing.T) (*gatetest.Workspace, *git.Repo) {
	t.Parallel()
	w, runner := gatetest.NewWorkspace(t), &process.Runner{Dir: t.TempDir(), Env: os.Environ}
	w.Write("os/sync.js", "uncommitted\n")
	_, err := isolation.Open(runner, w.Path("os/prompts"))
	assert.Equal(t, errors.Is(err, change.ErrConflict), true)
	repo, err := isolation.Open(runner, w.Path("os"))
	w.Must(err)
	return w, repo
}

func TestAWorktreeIsCapturedMergedAndRemovedBesideTheCheckout(t *testing.T) {
	w, repo := open(t)
	before := w.Snapshot()
	place, err := isolation.Prepare(t.Context(), repo, w.Path("trees/1"), isolation.Capture{})
	w.Must(err)
	assert.Equal(t, w.Read("trees/1/sync.js"), "sync()\n")

	w.Write("trees/1/setup.lock", "from the setup\n")
	w.Must(place.MarkSetUp(t.Context()))
	w.Write("trees/1/new.txt", "new\n")
	w.Write("trees/1/prompts/brief.md", "rewritten\n")
	w.Must(place.Take(t.Context(), "a fix"))
	assert.Equal(t, w.Git("diff", "--name-status", place.Base, place.Result), "A\tnew.txt\nM\tprompts/brief.md")
	for range 2 {
		w.Must(place.Remove(t.Context()))
	}
	assert.Lacks(t, w.Git("worktree", "list"), "trees/1")
	assert.Equal(t, w.Read("trees/1/new.txt")+w.Snapshot(), gatetest.Absent+before)

	t.Log("it merges with a later commit, unless that changed the same lines")
	w.Git("commit", "-qam", "later")
	merged, err := isolation.Merge(t.Context(), repo, place.Capture, w.Git("rev-parse", "HEAD"))
	w.Must(err)
	assert.Equal(t, w.Git("show", merged.Tree+":sync.js", merged.Tree+":new.txt"), "uncommitted\nnew")
	w.Write(gatetest.BriefFile, "the owner's\n")
	w.Git("commit", "-qam", "in the way")
	_, err = isolation.Merge(t.Context(), repo, place.Capture, w.Git("rev-parse", "HEAD"))
	conflict, _ := errors.AsType[*git.ConflictError](err)
	assert.Equal(t, fmt.Sprint(conflict.Paths), "[prompts/brief.md]")
}

func TestWorkInPlaceIsCapturedWithoutTheOwnersEdits(t *testing.T) {
	w, repo := open(t)
	place, err := isolation.InPlace(t.Context(), repo, w.Path("trees/1"))
	w.Must(err)
	w.Write("os/new.txt", "new\n")
	w.Must(place.Take(t.Context(), "a fix"))
	w.Must(place.Remove(t.Context()))
	assert.Equal(t, w.Git("diff", "--name-status", place.Base, place.Result), "A\tnew.txt")
	assert.Equal(t, w.Git("status", "--porcelain"), " M sync.js\n?? new.txt")
}
