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

func (s *Settings) completeBackup(home homedir.Home) (faults []Fault) {
	if s.Backup.Keep < 0 {
		faults = append(faults, FaultAt("backup.keep", "must be a number of backups, or 0 for none"))
	}
	var err error
	if s.Backup.Dir, err = fspath.Expand(cmp.Or(s.Backup.Dir, "backups"), string(home)); err != nil {
		return append(faults, FaultAt("backup.dir", "cannot be used: %v", err))
	}
	// The home is closed to agents even inside a root. Any other governed folder is theirs to read.
	dir, _, _ := fspath.Follow(s.Backup.Dir)
	realHome, _, _ := fspath.Follow(string(home))
	if rel, inHome := change.Within(realHome, dir); inHome {
		if rel != "backups" {
			faults = append(faults, FaultAt("backup.dir", "must be the home's backups, or a folder outside the home"))
		}
		return faults
	}
	for _, root := range s.Roots {
		if _, inside := change.Within(root.Path, dir); inside && s.Backup.Dir != home.Path("backups") {
			faults = append(faults, FaultAt("backup.dir", "lies in the root %s, where an agent could read the tokens in a backup", root.Name))
		}
	}
	return faults
}
