package watch

import (
	"context"
	"path/filepath"
	"time"

	"aerie/internal/platform/git"
)

// maxGitWait is how long a changed file waits for git to let go of the index. It is bounded,
// so that a stale lock does not silence the watcher.
const maxGitWait = 30 * time.Second

// gitIsWriting reports whether git may be in the middle of writing the file's work tree.
func (w *Watcher) gitIsWriting(name string) bool {
	repo := git.Find(w.Runner, filepath.Dir(name))
	return repo != nil && repo.Writing() && w.Now().Sub(w.files[name].since) < maxGitWait
}

// writtenByGit returns the files that a checkout or the like has changed. Putting those back
// would leave the owner with a dirty tree. Where git cannot say, it is an ordinary edit.
func (w *Watcher) writtenByGit(ctx context.Context, files []string) map[string]bool {
	inRepo := map[string][]string{}
	for _, file := range files {
		if repo := git.Find(w.Runner, filepath.Dir(file)); repo != nil {
			rel, _ := filepath.Rel(repo.Top, file) // both are absolute
			inRepo[repo.Top] = append(inRepo[repo.Top], rel)
		}
	}
	written := map[string]bool{}
	for top, paths := range inRepo {
		repo := git.Find(w.Runner, top)
		if repo == nil {
			continue
		}
		wrote, _ := repo.Wrote(ctx, paths)
		for _, path := range wrote {
			written[filepath.Join(top, path)] = true
		}
	}
	return written
}
