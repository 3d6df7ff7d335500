package config

import (
	"fmt"
	"path/filepath"
	"strings"

	"aerie/internal/change"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/homedir"
)

// Guard adjusts what the sandbox protects. After loading, each path is absolute.
type Guard struct {
	Protect Names `koanf:"protect"`
	Hide    Names `koanf:"hide"`
	Allow   Names `koanf:"allow"`
}

// completeGuard makes each entry absolute. Its symlinks stay, so that they are protected too.
func (s *Settings) completeGuard(f *Faults, home homedir.Home) {
	for i, list := range []Names{s.Guard.Protect, s.Guard.Hide, s.Guard.Allow} {
		kind := []string{"protect", "hide", "allow"}[i]
		for n, written := range list {
			key, path := fmt.Sprintf("guard.%s[%d]", kind, n), s.InRoot(written)
			if !f.Check(filepath.IsAbs(path) || path == "~" || strings.HasPrefix(path, "~/"), key, "must start with /, with ~/, or with a root's name and a colon") ||
				!f.Check(!strings.Contains(path, "*"), key, "must be one file or folder, and no pattern") {
				continue
			}
			var err error
			if list[n], err = fspath.Expand(path, "/"); f.usable(key, err) && kind == "allow" {
				rel, inHome := change.Within(string(home), list[n])
				f.Check(!inHome || strings.HasPrefix(rel, "sample/"), key, "is in Aerie's home, which is always hidden")
			}
		}
	}
}
