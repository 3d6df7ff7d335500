package postgres

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestADownloadIsOpenedForReadingOnly(t *testing.T) {
	dir := t.TempDir()
	at := func(name string) string { return filepath.Join(dir, name) }
	err := errors.Join(os.MkdirAll(at("cache/bin"), 0o700), os.WriteFile(at("cache/bin/initdb"), nil, 0o700),
		os.WriteFile(at("cache/README"), nil, 0o600), os.WriteFile(at("outside"), nil, 0o600), os.Symlink(at("outside"), at("cache/link")))
	if err = errors.Join(err, openToAll(at("cache"))); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]os.FileMode{"cache": 0o755, "cache/bin": 0o755, "cache/bin/initdb": 0o755, "cache/README": 0o644, "outside": 0o600} {
		if info, err := os.Stat(at(name)); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v; want the mode %v", name, info, err, want)
		}
	}
}
