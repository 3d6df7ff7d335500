// Package skill says which skill a file belongs to. A skill is a folder that has a SKILL.md.
package skill

import (
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/platform/fspath"
)

// File is the name of a skill's main file.
const File = "SKILL.md"

// usualFolders are those in which a skill keeps its other files.
var usualFolders = []string{"scripts", "references", "assets", "templates"}

// Folder returns the folder of the skill that the file at an absolute path belongs to, or "". coming has
// files that are yet to be written. Below a folder of skills, a file may also come before its SKILL.md.
func Folder(roots []change.Root, file string, coming ...string) string {
	root, inRoot := change.RootOf(roots, file)
	if !inRoot {
		return ""
	}
	likely := filepath.Dir(file)
	for dir := likely; len(dir) >= len(root.Dir) && dir != "/"; dir = filepath.Dir(dir) {
		switch main := filepath.Join(dir, File); {
		case main == file || slices.Contains(coming, main) || Installed(dir):
			return dir
		case strings.HasSuffix(dir, "skills") && len(likely) > len(dir):
			return likely
		case slices.Contains(usualFolders, filepath.Base(dir)) && !strings.HasSuffix(filepath.Dir(dir), "skills"):
			likely = filepath.Dir(dir)
		}
	}
	return ""
}

// Of returns the folder of the one skill that all the files belong to, or "".
func Of(roots []change.Root, files []string, coming ...string) (dir string) {
	mains := slices.DeleteFunc(slices.Concat(files, coming), func(file string) bool { return filepath.Base(file) != File })
	for _, file := range files {
		its := Folder(roots, file, mains...)
		if its == "" || (dir != "" && its != dir) {
			return ""
		}
		dir = its
	}
	return dir
}

// Installed reports whether a folder has a SKILL.md.
func Installed(dir string) bool { return fspath.Exists(filepath.Join(dir, File)) }
