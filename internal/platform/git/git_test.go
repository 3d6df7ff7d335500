package git_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/git"
	"aerie/internal/platform/process"
)

const mainRef = "refs/heads/main"

// repository has one commit, of the files a.txt and b.txt.
type repository struct {
	*git.Repo
	t      *testing.T
	runner *process.Runner
}

func newRepository(t *testing.T) repository {
	t.Parallel()
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1"}
	r := repository{t: t, runner: &process.Runner{Dir: t.TempDir(), Env: func() []string { return env }}}
	dir, err := filepath.EvalSymlinks(t.TempDir())
	assert.Equal(t, err, nil)
	r.Repo, err = git.Init(t.Context(), r.runner, dir)
	assert.Equal(t, err, nil)
	r.shell(`git config user.name Owner; git config user.email owner@example.test
		seq 9 >a.txt; echo b >b.txt; git add .; git commit -qm start`)
	return r
}

func (r repository) shell(script string) string {
	r.t.Helper()
	cmd := exec.CommandContext(r.t.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env = r.Top, r.runner.Env()
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimRight(string(out), "\n")
}

func (r repository) head() string { return r.shell("git rev-parse HEAD") }

func (r repository) status(paths ...string) git.Status {
	return must(r.Status(r.t.Context(), paths, nil))
}

// must returns the result of a call that is not expected to fail.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestFindLooksUpwardsFromAFolderThatNeedNotExist(t *testing.T) {
	r := newRepository(t)
	found := git.Find(r.runner, filepath.Join(r.Top, "not/yet"))
	assert.Equal(t, found.Top+" "+found.Branch(), r.Top+" main")
	assert.Equal(t, git.Find(r.runner, t.TempDir()), nil)
}

func TestStatusTellsEachStateOfAFile(t *testing.T) {
	r := newRepository(t)
	r.shell(`echo more >>a.txt; echo '*.log' >.git/info/exclude
		touch staged partly 'new [1]' old.log; git add staged partly; echo more >partly`)
	want := map[string]git.FileState{
		"a.txt": git.Edited, "b.txt": git.Clean, "staged": git.Staged, "partly": git.PartlyStaged,
		"new [1]": git.Untracked, "old.log": git.Ignored, "absent.log": git.Ignored, "absent": git.Clean,
	}
	var paths []string
	for path := range want {
		paths = append(paths, path)
	}
	status, err := r.Status(t.Context(), paths, []string{"absent.log", "absent"})
	assert.Equal(t, err, nil)
	assert.Equal(t, status.Branch+" "+status.Head, "refs/heads/main "+r.shell("git rev-parse HEAD"))
	for path, state := range want {
		assert.Equal(t, path+" "+string(status.Files[path]), path+" "+string(state))
	}
}

func TestACommitTakesOnlyItsPathsAndCanBeTakenBack(t *testing.T) {
	r := newRepository(t)
	base := r.shell("echo new >a.txt; echo mine >b.txt; git add b.txt; git rev-parse HEAD")
	assert.Equal(t, r.Commit(t.Context(), "change a\n\nTrailer: 1", []string{"a.txt"}), nil)
	assert.Equal(t, r.shell("git status --porcelain"), "M  b.txt")

	commits, err := r.Since(t.Context(), "refs/heads/main", base)
	assert.Equal(t, err, nil)
	assert.Equal(t, len(commits), 1)
	made := commits[0]
	assert.Equal(t, fmt.Sprint(made.Parent() == base, made.Says("Trailer: 1"), made.Says("Trailer"), len(made.Changes)), "true true false 1")
	assert.Equal(t, made.Changes["a.txt"].NewBlob, r.shell("git hash-object a.txt"))

	assert.Equal(t, r.TakeBack(t.Context(), "refs/heads/main", made), nil)
	assert.Equal(t, r.shell("git rev-parse HEAD; cat a.txt"), base+"\nnew")
}

func TestAHooksRefusalIsToldFromAFault(t *testing.T) {
	r := newRepository(t)
	r.shell(`echo new >a.txt; mkdir -p .git/hooks; printf '#!/bin/sh\necho lint says no; exit 1\n' >hook; install hook .git/hooks/pre-commit`)
	refused := r.Commit(t.Context(), "x", []string{"a.txt"})
	assert.Equal(t, git.Declined(refused), true)
	assert.Contains(t, refused.Error(), "lint says no")

	r.shell("rm .git/hooks/pre-commit; echo broken >.git/index")
	fault := r.Commit(t.Context(), "x", []string{"a.txt"})
	assert.Equal(t, fault != nil && !git.Declined(fault), true)
}

func TestMergesJoinBothSidesOrNameTheConflict(t *testing.T) {
	r := newRepository(t)
	base := r.shell("git rev-parse HEAD")
	edited := func(path, content string) string {
		tree, err := r.Edited(t.Context(), base, path, change.Holding(content))
		assert.Equal(t, err, nil)
		return tree
	}
	both, err := r.MergeTrees(t.Context(), base, edited("a.txt", "ours\n"), edited("b.txt", "theirs\n"))
	assert.Equal(t, err, nil)
	assert.Equal(t, r.shell("git show "+both+":a.txt "+both+":b.txt"), "ours\ntheirs")
	_, err = r.MergeTrees(t.Context(), base, edited("b.txt", "ours\n"), edited("b.txt", "theirs\n"))
	conflict, _ := errors.AsType[*git.ConflictError](err)
	assert.Equal(t, fmt.Sprint(conflict.Paths), "[b.txt]")
	assert.Equal(t, r.shell("git status --porcelain"), "")
}
