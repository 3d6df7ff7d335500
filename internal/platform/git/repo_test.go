package git_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"aerie/internal/change"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/git"
)

// diverge gives the branches main and other a commit each, which conflict. It leaves main checked out.
const diverge = `git switch -qc other; echo other >b.txt; git commit -qam other
	git switch -q main; echo main >b.txt; git commit -qam main
`

func TestAnOperationInProgressHindersACommit(t *testing.T) {
	t.Parallel()
	for command, want := range map[string]string{
		"git merge other":            "in the middle of a merge",
		"git rebase other":           "in the middle of a rebase",
		"git rebase --apply other":   "in the middle of a rebase",
		"git cherry-pick other":      "in the middle of a cherry-pick",
		"git revert --no-edit other": "in the middle of a revert",
		"git switch --detach":        "on a detached HEAD",
	} {
		t.Run(command, func(t *testing.T) {
			r := newRepository(t)
			r.shell(diverge)
			assert.Equal(t, r.Hindrance(r.status("a.txt"), ""), nil)
			r.shell(command + " || true")
			err := r.Hindrance(r.status("a.txt"), "")
			assert.Equal(t, errors.Is(err, change.ErrConflict), true)
			assert.Contains(t, err.Error(), want)
			assert.Equal(t, r.NextBranch(t.Context()), "main")
		})
	}
}

func TestNextBranchNamesOnlyARealBranch(t *testing.T) {
	r := newRepository(t)
	r.shell(diverge + "git switch -q --detach; git rebase other || true")
	assert.Equal(t, r.Branch(), "")
	assert.Equal(t, r.NextBranch(t.Context()), "main")
	r.shell("git rebase --abort; git branch -qD main")
	assert.Equal(t, r.NextBranch(t.Context()), "HEAD")
}

func TestCheckoutChangesWithTheBranchAndNotWithACommit(t *testing.T) {
	r := newRepository(t)
	before := r.Checkout()
	r.shell("git commit -q --allow-empty -m more")
	assert.Equal(t, r.Checkout(), before)
	r.shell("git switch -qc topic/one")
	assert.Equal(t, r.Checkout() != before, true)
	assert.Equal(t, r.Branch(), "topic/one")
}

func TestStatusOfConflictsRemovalsAndIgnoredFolders(t *testing.T) {
	r := newRepository(t)
	r.shell(diverge + `git merge other || true; git rm -q --cached a.txt
		echo build/ >.git/info/exclude; mkdir -p build/deep new; touch build/deep/out new/file`)
	status, err := r.Status(t.Context(), []string{"a.txt", "b.txt", "build/deep/out", "build/later", "new/file"}, []string{"build/later"})
	assert.Equal(t, err, nil)
	assert.Equal(t, fmt.Sprint(status.Files), "map[a.txt:partly staged b.txt:partly staged build/deep/out:ignored build/later:ignored new/file:untracked]")
}

func TestWroteTellsGitsWorkFromAPersons(t *testing.T) {
	r := newRepository(t)
	paths := []string{"a.txt", "b.txt", "old.txt", "never.txt", "new.txt"}
	wrote := func() string { return fmt.Sprint(must(r.Wrote(t.Context(), paths))) }
	r.shell("touch old.txt; git add .; git commit -qm add; git rm -q old.txt; git commit -qm remove; echo edited >>a.txt; touch new.txt")
	assert.Equal(t, wrote(), "[b.txt old.txt]")

	r.shell("git stash -q; git stash pop -q")
	assert.Equal(t, wrote(), "[a.txt b.txt old.txt]")
	r.shell("echo again >>a.txt")
	assert.Equal(t, wrote(), "[b.txt old.txt]")

	for _, flag := range []string{"assume-unchanged", "skip-worktree"} {
		r.shell("git update-index --" + flag + " b.txt; echo unseen >b.txt")
		assert.Equal(t, r.Overlooked(t.Context(), paths), true)
		assert.Equal(t, wrote(), "[old.txt]")
		r.shell("git update-index --no-" + flag + " b.txt")
		assert.Equal(t, r.Overlooked(t.Context(), paths), false)
	}
}

func TestARefMovesOnlyFromWhereItWasExpected(t *testing.T) {
	r, ctx := newRepository(t), t.Context()
	first, second := r.head(), r.shell("git commit -q --allow-empty -m second; git rev-parse HEAD")
	const ref = "refs/aerie/run"
	assert.Equal(t, must(r.Resolve(ctx, ref)), "")
	assert.Equal(t, must(r.Resolve(ctx, "--all")), "")
	assert.Equal(t, r.SetRef(ctx, ref, first, ""), nil)
	assert.Equal(t, r.SetRef(ctx, ref, second, second) != nil, true)
	assert.Equal(t, r.DropRef(ctx, ref, second) != nil, true)
	assert.Equal(t, must(r.Resolve(ctx, ref)), first)
	assert.Equal(t, r.SetRef(ctx, ref, second, first), nil)
	assert.Equal(t, r.DropRef(ctx, ref, second), nil)
	assert.Equal(t, must(r.Resolve(ctx, ref)), "")
	assert.Equal(t, fmt.Sprint(r.Descends(ctx, second, first), r.Descends(ctx, first, first), r.Descends(ctx, first, second)), "true true false")
}

func TestAHeldIndexIsReportedAndReadsGoOn(t *testing.T) {
	r := newRepository(t)
	assert.Equal(t, r.AwaitIndex(t.Context()), "")
	r.shell("echo new >a.txt; touch .git/index.lock")
	assert.Equal(t, r.Writing(), true)
	ended, end := context.WithCancel(t.Context())
	end()
	lock := filepath.Join(r.GitDir(), "index.lock")
	assert.Equal(t, r.AwaitIndex(ended), lock)
	status := r.status("a.txt")
	assert.Equal(t, status.Files["a.txt"], git.Edited)
	assert.Contains(t, fmt.Sprint(r.Hindrance(status, lock)), "another program holds "+lock)
}

func TestAWriteIsTriedAgainOnceTheIndexIsFree(t *testing.T) {
	r := newRepository(t)
	r.shell("echo new >a.txt; touch .git/index.lock")
	env, starts := r.runner.Env(), 0
	r.runner.Env = func() []string {
		if starts++; starts == 2 {
			assert.Equal(t, os.Remove(filepath.Join(r.GitDir(), "index.lock")), nil)
		}
		return env
	}
	assert.Equal(t, r.Add(t.Context(), []string{"a.txt"}), nil)
	assert.Equal(t, r.shell("git status --porcelain"), "M  a.txt")
}

func TestOnlyALockThatNobodyHoldsIsCleared(t *testing.T) {
	r := newRepository(t)
	const locks = "find .git -name '*.lock' | sort"
	r.shell("cd .git; touch index.lock HEAD.lock next-index-7.lock refs/heads/main.lock refs/heads/other.lock config.lock")
	all := r.shell(locks)

	held := must(os.Open(filepath.Join(r.GitDir(), "index.lock")))
	assert.Equal(t, r.ClearStaleLocks(t.Context(), mainRef), git.ErrLocked)
	assert.Equal(t, held.Close(), nil)

	// This git stays at work in the repository until its input ends.
	working := exec.CommandContext(t.Context(), "git", "update-ref", "--stdin")
	working.Dir, working.Env = r.Top, r.runner.Env()
	input := must(working.StdinPipe())
	assert.Equal(t, working.Start(), nil)
	assert.Equal(t, r.ClearStaleLocks(t.Context(), mainRef), git.ErrLocked)
	assert.Equal(t, errors.Join(input.Close(), working.Wait()), nil)
	assert.Equal(t, r.shell(locks), all)

	assert.Equal(t, r.ClearStaleLocks(t.Context(), mainRef), nil)
	assert.Equal(t, r.shell(locks), ".git/config.lock\n.git/refs/heads/other.lock")
}

func TestAWorktreeSharesTheRepositoryAndIsForgotten(t *testing.T) {
	r, ctx := newRepository(t), t.Context()
	dir := filepath.Join(must(filepath.EvalSymlinks(t.TempDir())), "run")
	r.shell("git branch run")
	added := must(r.AddWorktree(ctx, dir, "run"))
	assert.Equal(t, r.shell("ls "+dir), "")
	assert.Equal(t, added.Fill(ctx), nil)
	assert.Equal(t, r.shell("cd "+dir+"; ls; git status --porcelain"), "a.txt\nb.txt")
	assert.Equal(t, added.Branch()+" "+r.Branch(), "run main")
	assert.Equal(t, added.CommonDir(), r.GitDir())
	assert.Equal(t, added.GitDir() != r.GitDir(), true)

	assert.Equal(t, os.RemoveAll(dir), nil)
	assert.Equal(t, r.ForgetWorktree(ctx, dir), nil)
	assert.Lacks(t, r.shell("git worktree list"), dir)
}

func TestCommitsTravelByBundleAndByPush(t *testing.T) {
	r, ctx := newRepository(t), t.Context()
	base, clone, file := r.head(), t.TempDir(), filepath.Join(t.TempDir(), "bundle")
	r.shell("git clone -q . " + clone + "; git remote add origin " + clone + "; git switch -qc fix; echo fixed >a.txt; git commit -qam fix")
	assert.Equal(t, r.Bundle(ctx, file, base, "refs/heads/fix"), nil)
	bundle, other := string(must(os.ReadFile(file))), git.Find(r.runner, clone)

	assert.Equal(t, must(git.Init(ctx, r.runner, t.TempDir())).Unbundle(ctx, bundle) != nil, true)
	assert.Equal(t, other.Unbundle(ctx, bundle), nil)
	assert.Equal(t, must(other.Blob(ctx, r.head()+":a.txt")), "fixed\n")
	assert.Equal(t, must(other.Resolve(ctx, "fix")), "")

	assert.Equal(t, r.Push(ctx, "origin", "fix"), nil)
	assert.Equal(t, must(other.Resolve(ctx, "fix")), r.head())
	assert.Equal(t, r.shell("git rev-parse --abbrev-ref fix@{upstream}"), "origin/fix")
	r.shell("git commit -q --amend -m rewritten")
	assert.Contains(t, fmt.Sprint(r.Push(ctx, "origin", "fix")), "rejected")
}
