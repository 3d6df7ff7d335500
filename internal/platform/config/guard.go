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

func (s *Settings) completeGuard(home homedir.Home) (faults []Fault) {
	for i, list := range []Names{s.Guard.Protect, s.Guard.Hide, s.Guard.Allow} {
		kind := []string{"protect", "hide", "allow"}[i]
		for n := range list {
			if why := s.guardPath(&list[n], home, kind); why != "" {
				faults = append(faults, FaultAt(fmt.Sprintf("guard.%s[%d]", kind, n), "%s", why))
			}
		}
	}
	return faults
}

// guardPath makes an entry absolute, or says why it cannot be used. Its symlinks stay, so that they are protected too.
func (s *Settings) guardPath(path *string, home homedir.Home, kind string) (why string) {
	*path = s.InRoot(*path)
	switch {
	case !filepath.IsAbs(*path) && *path != "~" && !strings.HasPrefix(*path, "~/"):
		return "must start with /, with ~/, or with a root's name and a colon"
	case strings.Contains(*path, "*"):
		return "must be one file or folder, and no pattern"
	}
	expanded, err := fspath.Expand(*path, "/")
	if err != nil {
		return "cannot be used: " + err.Error()
	}
	*path = expanded
	if rel, inHome := change.Within(string(home), expanded); inHome && kind == "allow" && !strings.HasPrefix(rel, "sample/") {
		return "is in Aerie's home, which is always hidden"
	}
	return ""
}
