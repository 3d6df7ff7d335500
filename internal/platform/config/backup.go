package config

import (
	"cmp"

	"aerie/internal/change"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/homedir"
)

// Backup says where the service's own backups go, and how many stay. After loading, Dir is absolute.
type Backup struct {
	Dir  string `koanf:"dir"`
	Keep int64  `koanf:"keep"`
}

// usualBackups is seven daily ones and four weekly ones.
const usualBackups = 11

func (s *Settings) completeBackup(f *Faults, home homedir.Home) {
	f.Check(s.Backup.Keep >= 0, "backup.keep", "must be a number of backups, or 0 for none")
	var err error
	if s.Backup.Dir, err = fspath.Expand(cmp.Or(s.Backup.Dir, "backups"), string(home)); !f.usable("backup.dir", err) {
		return
	}
	// The home is closed to agents even inside a root. Any other governed folder is theirs to read.
	dir, _, _ := fspath.Follow(s.Backup.Dir)
	realHome, _, _ := fspath.Follow(string(home))
	if rel, inHome := change.Within(realHome, dir); inHome {
		f.Check(rel == "backups", "backup.dir", "must be the home's backups, or a folder outside the home")
		return
	}
	for _, root := range s.Roots {
		_, inside := change.Within(root.Path, dir)
		f.Check(!inside || s.Backup.Dir == home.Path("backups"), "backup.dir", "lies in the root %s, where an agent could read the tokens in a backup", root.Name)
	}
}
