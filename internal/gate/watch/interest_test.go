package watch

import (
	"maps"
	"os"
	"path/filepath"
	"testing"

	"aerie/internal/platform/fswatch"

	"github.com/fsnotify/fsnotify"
)

// tree makes a folder that holds the named empty files.
func tree(t *testing.T, files ...string) string {
	t.Helper()
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range files {
		touch(t, filepath.Join(top, name))
	}
	return top
}

func touch(t *testing.T, path string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
}

// interestIn returns the interest of a watcher that has searched top for the patterns.
func interestIn(top string, globs ...string) fswatch.Interest {
	w := &Watcher{files: map[string]*file{}}
	for _, glob := range globs {
		s := &search{dir: top, glob: glob, recent: true}
		for _, name := range s.matches() {
			w.files[name] = &file{}
		}
		w.searches = append(w.searches, s)
	}
	return w.interest()
}

func TestOnlyEventsThatMayMatterWakeTheWatcher(t *testing.T) {
	top := tree(t, "SOUL.md", "state.db", "prompts/a.md", "prompts/a.log", "dotfiles/real.md", "vault/note.md")
	if err := os.Symlink("../dotfiles/real.md", top+"/prompts/link.md"); err != nil {
		t.Fatal(err)
	}
	in := interestIn(top, "SOUL.md", "prompts/*.md", "not/there/yet.md")
	if want := map[string]bool{top: false, top + "/prompts": true, top + "/dotfiles": false}; !maps.Equal(in.Folders, want) {
		t.Errorf("it watches %v, want %v", in.Folders, want)
	}
	for event, want := range map[fsnotify.Event]bool{
		{Name: "SOUL.md", Op: fsnotify.Write}:           true,
		{Name: "prompts/a.md", Op: fsnotify.Remove}:     true,
		{Name: "prompts/new.md", Op: fsnotify.Create}:   true,
		{Name: "prompts", Op: fsnotify.Rename}:          true,
		{Name: "dotfiles/real.md", Op: fsnotify.Write}:  true,
		{Name: "not", Op: fsnotify.Create}:              true,
		{Name: "state.db", Op: fsnotify.Write}:          false,
		{Name: "state.db-journal", Op: fsnotify.Create}: false,
		{Name: "prompts/a.log", Op: fsnotify.Write}:     false,
	} {
		event.Name = filepath.Join(top, event.Name)
		if got := in.Covers(event); got != want {
			t.Errorf("%v: got %v", event, got)
		}
	}
}
