package known

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"aerie/internal/agents/known/layout"
	"aerie/internal/platform/config"
)

type skillCall struct {
	Action      string  `json:"action"`
	Name        string  `json:"name"`
	Category    string  `json:"category"`
	Content     *string `json:"content"`
	File        string  `json:"file_path"`
	FileContent *string `json:"file_content"`
	replacement
}

// hermesSkillFolders returns its own folder of skills, and then those that its settings add.
func hermesSkillFolders(home string) []string {
	folders, settings, path := []string{filepath.Join(home, "skills")}, hermesSettings(home), layout.Path{"skills", "external_dirs"}
	for _, written := range append(settings.Texts(path), settings.Text(path)) {
		if dir, err := config.Expand(written, home); written != "" && err == nil && config.IsFolder(dir) {
			folders = append(folders, dir)
		}
	}
	return folders
}

// skippedFolders are those in which Hermes looks for no skills. It does look in others whose names start with a dot.
const skippedFolders = "{.git,.github,.hub,.archive,.curator_backups}"

// hermesLitter is litter for a folder of skills, which also has Hermes's own notes about them.
func hermesLitter(folder string) []string {
	return []string{litter[0], folder + skippedFolders + "/**", folder + ".{usage,bundled,curator,sync}*"}
}

// findSkill returns the folder of the skill of that name, or "".
func findSkill(home, name string) string {
	for _, folder := range hermesSkillFolders(home) {
		files, _ := doublestar.Glob(os.DirFS(folder), "**/SKILL.md") // A folder that cannot be listed has none.
		for _, file := range files {
			if doublestar.MatchUnvalidated("**/"+skippedFolders+"/**", file) {
				continue
			}
			if dir := filepath.Dir(file); filepath.Base(dir) == name || dir == name {
				return filepath.Join(folder, dir)
			}
		}
	}
	return ""
}

func hermesViewSkill(call Call, in skillCall) ([]Access, error) {
	if dir := findSkill(hermesHome(call), in.Name); dir != "" {
		return []Access{{Path: filepath.Join(dir, cmp.Or(in.File, "SKILL.md")), Reads: true}}, nil
	}
	return nil, nil
}

func hermesSkill(call Call, in skillCall) ([]Access, error) {
	home := hermesHome(call)
	dir, file := findSkill(home, in.Name), cmp.Or(in.File, "SKILL.md")
	// A mistake is told only where skills are governed. Elsewhere Hermes tells it.
	mistake := func(format string, args ...any) ([]Access, error) {
		return []Access{cannotFile(filepath.Join(home, "skills", "any", "SKILL.md"), fmt.Sprintf(format, args...))}, nil
	}
	switch {
	case !filepath.IsLocal(in.Name) || !filepath.IsLocal(cmp.Or(in.Category, ".")) || !filepath.IsLocal(file):
		return mistake("name, category and file_path must stay inside the skill's folder")
	case in.Action == "create" && dir != "":
		return mistake("the skill %s exists already", in.Name)
	case in.Action == "create":
		return []Access{writes(filepath.Join(home, "skills", in.Category, in.Name, "SKILL.md"), content(in.Content))}, nil
	case dir == "":
		return mistake("there is no skill %s; one that still waits for the owner cannot be changed yet", in.Name)
	}
	switch in.Action {
	case "edit":
		return []Access{writes(filepath.Join(dir, "SKILL.md"), content(in.Content))}, nil
	case "patch":
		return []Access{writes(filepath.Join(dir, file), in.loosely())}, nil
	case "write_file":
		return []Access{writes(filepath.Join(dir, file), content(in.FileContent))}, nil
	case "remove_file":
		return []Access{writes(filepath.Join(dir, file), deletion)}, nil
	case "delete":
		return deletesFolder(dir)
	}
	return mistake("the action %q is not known to Aerie", in.Action)
}

// deletesFolder returns the accesses that remove a skill's files together. What programs left among them stays.
func deletesFolder(dir string) (all []Access, _ error) {
	err := doublestar.GlobWalk(os.DirFS(dir), "**", func(file string, _ fs.DirEntry) error {
		if !doublestar.MatchUnvalidated(litter[0], file) && !strings.HasPrefix(file, ".git/") {
			access := writes(filepath.Join(dir, file), deletion)
			access.Together = len(all) > 0
			all = append(all, access)
		}
		return nil
	}, doublestar.WithFilesOnly(), doublestar.WithNoFollow(), doublestar.WithFailOnIOErrors())
	if err == nil && len(all) == 0 {
		err = errors.New("the skill has no files")
	}
	return all, err
}
