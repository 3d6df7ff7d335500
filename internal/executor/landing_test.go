package executor_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/executor"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

// smallDisk moves a folder onto a file system of its own, of 4 MB.
func smallDisk(w *apptest.World, name string) {
	w.Must(os.Rename(w.Path(name), w.Path("carried")))
	w.Must(os.Mkdir(w.Path(name), 0o755))
	if out, err := w.Try("", "mount", "-t", "tmpfs", "-o", "size=4m", "none", w.Path(name)); err != nil {
		w.T.Skip("a small disk cannot be mounted here: ", out, err)
	}
	w.T.Cleanup(func() { _ = exec.Command("umount", "--lazy", w.Path(name)).Run() }) //nolint:noctx // The test's context has ended.
	w.Run("cp", "-a", w.Path("carried")+"/.", w.Path(name))
}

func TestUndoingALandingWhoseCommitIsGone(t *testing.T) {
	w := apptest.ExecutorWorld(t, apptest.Executing("", ""))
	landed := w.Decide("approve", w.Reaches(w.StartRun("app", "echo fixed >a.txt"), executor.AwaitingApproval).Proposal)
	w.GitIn("app", "reset", "-q", "--hard", "HEAD~")
	w.GitIn("app", "update-ref", "-d", "ORIG_HEAD")
	w.GitIn("app", "reflog", "expire", "--expire=now", "--all")
	w.GitIn("app", "prune")
	w.Expect(w.Decide("undo", landed.ID), 409, change.Applied, "no longer has the commit")
}

func TestAFormattersResultOfALandingIsOfferedInstead(t *testing.T) {
	w := apptest.ExecutorWorld(t, apptest.Executing("", ""))
	run := w.Reaches(w.StartRun("app", "echo thx fix >a.txt; echo new >new.txt"), executor.AwaitingApproval)
	w.Script("app/.git/hooks/pre-commit", gatetest.Formatter("a.txt", "exit 1"))
	failed := w.Decide("approve", run.Proposal)
	w.Expect(failed, 409, change.Failed, "reformatted a.txt")
	assert.Equal(t, w.Read("app/a.txt")+w.GitIn("app", "status", "--porcelain"), gatetest.BriefText)
	w.Expect(w.Decide("approve", failed.SupersededBy), 200, change.Applied)
	assert.Equal(t, w.Read("app/a.txt")+w.Read("app/new.txt")+w.GitIn("app", "status", "--porcelain"), "the fix\nnew\n")
	w.Reaches(run.ID, executor.Complete)
}

func TestALandingOnAFullDisk(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	w.MakeRepo("app")
	smallDisk(w, "app")
	w.Configure(apptest.Executing("", ""))
	w.Start()
	run := w.Reaches(w.StartRun("app", "echo short >a.txt; yes long | head -n 100000 >b.txt"), executor.AwaitingApproval)
	before := checkout(w, "app")
	_, _ = w.Try("", "sh", "-c", "cat /dev/zero >../app/.git/filler; truncate -s -64K ../app/.git/filler")
	w.Expect(w.Decide("approve", run.Proposal), 409, change.Failed, "b.txt cannot be written")
	assert.Equal(t, checkout(w, "app"), before)
}

func TestALandingThatIsKilledWithItsGit(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	w.MakeRepo("app")
	w.Configure(apptest.Executing("", ""))
	_, wait := w.Spawn(os.Args[0])
	run := w.Reaches(w.StartRun("app", "echo fixed >a.txt; echo fixed >b.txt"), executor.AwaitingApproval)
	w.Script("app/.git/hooks/reference-transaction", "mkdir ../killed || exit 0; touch .git/index.lock; kill -9 $(cat ../pid) $PPID")
	editors := exec.CommandContext(t.Context(), "git", "cat-file", "--batch")
	editors.Dir = w.Path("app")
	_, err := editors.StdinPipe()
	w.Must(errors.Join(err, editors.Start()))
	t.Cleanup(func() { _ = editors.Wait() })
	_, _ = w.Request("owner", "POST", fmt.Sprintf("/v1/proposals/%d/approve", run.Proposal), "")
	wait()
	w.Start()
	assert.Equal(t, w.State(run.Proposal), change.Applied)
	assert.Equal(t, w.GitIn("app", "rev-list", "--count", "HEAD")+w.GitIn("app", "status", "--porcelain")+w.Read("app/b.txt"), "2fixed\n")
	assert.Equal(t, w.Run("find", w.Path("app"), "-name", "*.lock", "-o", "-name", ".aerie-*"), "")
}
