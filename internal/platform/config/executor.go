package config

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"aerie/internal/change"
	"aerie/internal/platform/homedir"
)

// Executor says who makes code changes, and where. After loading, each default is filled in.
type Executor struct {
	// Command gets the prompt on standard input. Without one, Eagle does the work.
	Command  Command       `koanf:"command"`
	Parallel int64         `koanf:"parallel"`
	Timeout  time.Duration `koanf:"timeout"`
	// Attempts is how often a worker may try for tests that pass, and how often a run is made on a HEAD that has moved.
	Attempts int64 `koanf:"attempts"`
	// WorkersOnly leaves every run to `aerie worker`.
	WorkersOnly bool `koanf:"workers_only"`
	// Unsandboxed lets workers and the command model run on a system that has no sandbox.
	Unsandboxed bool      `koanf:"unsandboxed"`
	Isolation   Isolation `koanf:"isolation"`
	Repos       []Repo    `koanf:"repos"`
}

// Isolation says how a run is kept apart, and how it comes back.
type Isolation struct {
	Mode  string `koanf:"mode"`
	Merge string `koanf:"merge"`
	// Dir holds the worktrees. It is outside the home, where the hook would block a worker's writes.
	Dir string `koanf:"dir"`
}

// Repo is a repository that runs may change. After loading, Path is absolute and has no symlinks.
type Repo struct {
	Name  string  `koanf:"name"`
	Path  string  `koanf:"path"`
	Setup Command `koanf:"setup"`
	Test  Command `koanf:"test"`
	// PullRequest, if set, runs after the branch has been pushed to Remote, in place of a merge.
	PullRequest Command `koanf:"pull_request"`
	Remote      string  `koanf:"remote"`
}

// Repo finds one by its name.
func (e Executor) Repo(name string) (Repo, error) {
	var names []string
	for _, repo := range e.Repos {
		if names = append(names, repo.Name); repo.Name == name {
			return repo, nil
		}
	}
	missing := change.Errorf(change.ErrNotFound, "there is no repository named %q", name)
	if len(names) == 0 {
		return Repo{}, missing.Hintf("list it under executor.repos in aerie.yaml, then run aerie reload")
	}
	return Repo{}, missing.Hintf("name one of %v", names)
}

func (s *Settings) completeExecutor(f *Faults, home homedir.Home) {
	e, i := &s.Executor, &s.Executor.Isolation
	e.Parallel, e.Timeout = cmp.Or(e.Parallel, 4), cmp.Or(e.Timeout, 30*time.Minute)
	e.Attempts = cmp.Or(e.Attempts, 3)
	f.Check(e.Attempts >= 1 && e.Attempts <= 20, "executor.attempts", "must be from 1 to 20")
	i.Mode, i.Merge, i.Dir = cmp.Or(i.Mode, "worktree"), cmp.Or(i.Merge, "patch"), cmp.Or(i.Dir, string(home)+"-worktrees")
	f.Check(e.Parallel >= 1 && e.Parallel <= 100, "executor.parallel", "must be from 1 to 100")
	f.Check(i.Mode == "worktree" || i.Mode == "none", "executor.isolation.mode", "must be worktree or none")
	f.Check(i.Merge == "patch" || i.Merge == "branch", "executor.isolation.merge", "must be patch or branch")
	resolve(f, "executor.isolation.dir", &i.Dir, home)
	for n := range e.Repos {
		repo, key := &e.Repos[n], fmt.Sprintf("executor.repos[%d]", n)
		repo.Remote = cmp.Or(repo.Remote, "origin")
		resolve(f, key+".path", &repo.Path, home)
		taken := slices.ContainsFunc(e.Repos[:n], func(r Repo) bool { return r.Name == repo.Name }) ||
			slices.ContainsFunc(s.Roots, func(r Root) bool { return r.Name == repo.Name && r.Path != repo.Path })
		f.Check(rootName().MatchString(repo.Name) && !taken, key+".name", "must be a word of unaccented letters, digits, - and _ that names no other repository or folder")
		_, inside := change.Within(repo.Path, i.Dir)
		f.Check(!inside, "executor.isolation.dir", "must be outside %s, or its worktrees would be part of it; it is %s", repo.Name, i.Dir)
	}
}
