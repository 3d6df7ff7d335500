package fspath_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"aerie/internal/change"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/homedir"
)

func TestFollow(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	home := homedir.Home(dir)
	if err := os.MkdirAll(home.Path("real/deep"), 0o700); err != nil {
		t.Fatal(err)
	}
	for link, target := range map[string]string{
		"dir": "real/deep", "absolute": home.Path("dir"), "real/deep/up": "../a.md", "back": "dir/../a.md", "loop": "loop",
	} {
		if err := os.Symlink(target, home.Path(link)); err != nil {
			t.Fatal(err)
		}
	}
	hop := func(link, path string) fspath.Hop { return fspath.Hop{Link: home.Path(link), Path: home.Path(path)} }
	for _, c := range []struct {
		path, want string
		hops       []fspath.Hop
	}{
		{"real/new/a.md", "real/new/a.md", nil},
		{"absolute/new/a.md", "real/deep/new/a.md", []fspath.Hop{hop("absolute", "absolute/new/a.md"), hop("dir", "dir/new/a.md")}},
		{"dir/up", "real/a.md", []fspath.Hop{hop("dir", "dir/up"), hop("real/deep/up", "real/deep/up")}},
		{"back", "real/a.md", []fspath.Hop{hop("back", "back"), hop("dir", "a.md")}},
	} {
		got, hops, err := fspath.Follow(home.Path(c.path))
		if got != home.Path(c.want) || !slices.Equal(hops, c.hops) || err != nil {
			t.Errorf("%s gives %s by %v, %v; want %s by %v", c.path, got, hops, err, c.want, c.hops)
		}
	}
	if _, _, err := fspath.Follow(home.Path("loop/a")); !errors.Is(err, change.ErrInvalid) {
		t.Errorf("a loop gives %v", err)
	}
}
