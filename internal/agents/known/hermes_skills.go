package known

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"aerie/internal/change"
	"aerie/internal/gate/skill"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/layout"
)

type skillOperation struct {
	Action      string  `json:"action"`
	Name        string  `json:"name"`
	Category    string  `json:"category"`
	Content     *string `json:"content"`
	File        string  `json:"file_path"`
	FileContent *string `json:"file_content"`
	replacement
}

// skillCall is one operation, or in later versions a list of them. Its name is then that of any that gives none.
type skillCall struct {
	skillOperation
	Operations []exact[skillOperation] `json:"operations"`
}

// hermesSkillFolders returns its own folder of skills, and then those that its settings add.
func hermesSkillFolders(home Place) []string {
	folders, settings, path := []string{filepath.Join(home.Dir, "skills")}, hermesSettings(home.Dir), layout.Path{"skills", "external_dirs"}
	for _, written := range append(settings.Texts(path), settings.Text(path), settings.Text(createDir)) {
		if dir := hermesFolder(home, written); dir != "" && !slices.Contains(folders, dir) {
			folders = append(folders, dir)
		}
	}
	return folders
}

// createDir is the setting with which later versions put new skills elsewhere.
var createDir = layout.Path{"skills", "create_dir"}

func newSkillsFolder(home Place) string {
	return cmp.Or(hermesFolder(home, hermesSettings(home.Dir).Text(createDir)), filepath.Join(home.Dir, "skills"))
}

// hermesFolder returns the full path of a folder that its settings name. It is empty if they name none, or use a variable that is not set here.
func hermesFolder(home Place, written string) string {
	unset := false
	dir, err := fspath.Expand(os.Expand(written, func(name string) string {
		unset = unset || home.Getenv(name) == ""
		return home.Getenv(name)
	}), home.Dir)
	if written == "" || unset || err != nil {
		return ""
	}
	return dir
}

// skippedFolders are those in which Hermes looks for no skills. It does look in others whose names start with a dot.
const skippedFolders = "{.git,.github,.hub,.archive,.curator_backups}"

// hermesLitter is litter for a folder of skills, which also has Hermes's own notes about them.
func hermesLitter(folder string) []string {
	return []string{litter[0], folder + skippedFolders + "/**", folder + ".{usage,bundled,curator,sync}*"}
}

// findSkill returns the folder of the skill of that name, or "".
func findSkill(home Place, name string) string {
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

// skillFolder is findSkill, which also knows the skills that this conversation has proposed.
func skillFolder(call Call, name string) string {
	if dir := findSkill(hermesHome(call), name); dir != "" {
		return dir
	}
	for _, f := range call.WaitingSkills() {
		if !f.Deleted && strings.HasSuffix(f.Path, "/"+name+"/SKILL.md") {
			return filepath.Dir(f.Path)
		}
	}
	return ""
}

func hermesViewSkill(call Call, in skillOperation) ([]Access, error) {
	if dir := skillFolder(call, in.Name); dir != "" {
		return []Access{{Path: filepath.Join(dir, cmp.Or(in.File, "SKILL.md")), Reads: true}}, nil
	}
	return nil, nil
}

// hermesSkill makes one proposal of a call's operations, since Hermes makes all of them or none.
func hermesSkill(call Call, in skillCall) (all []Access, _ error) {
	home := hermesHome(call)
	// A mistake is told only where skills are governed. Elsewhere Hermes tells it.
	mistake := func(advice string) ([]Access, error) {
		return []Access{cannotFile(filepath.Join(home.Dir, "skills", "any", "SKILL.md"), advice)}, nil
	}
	if len(in.Operations) == 0 {
		in.Operations = []exact[skillOperation]{{in.skillOperation}}
	} else if in.Action != "" && in.Name != "" { // Version 0.19 would do the one, and later ones the other.
		return mistake("give either operations or an action, and not both")
	}
	created := map[string]string{}
	for _, decoded := range in.Operations {
		operation := decoded.value
		operation.Name = cmp.Or(operation.Name, in.Name)
		dir, err := operation.folder(call, created)
		switch {
		case err != nil:
			return mistake(err.Error())
		case operation.Action == "delete" && len(in.Operations) > 1:
			return mistake("delete must be the only operation of its call")
		case operation.Action == "delete":
			return deletesSkill(call, dir)
		case operation.Action == "create":
			created[operation.Name] = dir
		}
		access, err := operation.access(dir)
		if err != nil {
			return mistake(err.Error())
		}
		access.Together = len(all) > 0
		all = append(all, access)
	}
	return all, nil
}

// folder returns that of the operation's skill. created has the skills that earlier operations of the call make.
func (o skillOperation) folder(call Call, created map[string]string) (string, error) {
	if !filepath.IsLocal(o.Name) || !filepath.IsLocal(cmp.Or(o.Category, ".")) || !filepath.IsLocal(cmp.Or(o.File, ".")) {
		return "", errors.New("name, category and file_path must stay inside the skill's folder")
	}
	switch dir := cmp.Or(created[o.Name], skillFolder(call, o.Name)); {
	case o.Action == "create" && (created[o.Name] != "" || (dir != "" && skill.Installed(dir))):
		return "", fmt.Errorf("the skill %s exists already", o.Name)
	case o.Action == "create":
		return cmp.Or(dir, filepath.Join(newSkillsFolder(hermesHome(call)), o.Category, o.Name)), nil
	case dir == "":
		return "", fmt.Errorf("there is no skill %s; one that another conversation has proposed cannot be changed yet", o.Name)
	default:
		return dir, nil
	}
}

// access returns what the operation does to one file of the skill in dir.
func (o skillOperation) access(dir string) (Access, error) {
	file := filepath.Join(dir, cmp.Or(o.File, "SKILL.md"))
	// In later versions, a patch that has content and nothing to replace takes the place of the action edit.
	rewrite := o.Action == "patch" && o.Content != nil && *o.Content != "" && (o.Old == nil || *o.Old == "")
	switch {
	case o.Action == "create", o.Action == "edit", rewrite:
		return writes(filepath.Join(dir, "SKILL.md"), content(o.Content)), nil
	case o.Action == "patch":
		return writes(file, o.loosely()), nil
	case o.Action == "write_file":
		return writes(file, content(o.FileContent)), nil
	case o.Action == "remove_file":
		return writes(file, deletion), nil
	}
	return Access{}, fmt.Errorf("the action %q is not known to Aerie", o.Action)
}

// deletesSkill returns the accesses that remove a skill's files together, those that still wait too. What programs left among them stays.
func deletesSkill(call Call, dir string) (all []Access, _ error) {
	stays := slices.Concat([]string{litter[0], ".git/**"}, workingData(""))
	files, err := doublestar.Glob(os.DirFS(dir), "**", doublestar.WithFilesOnly(), doublestar.WithNoFollow(), doublestar.WithFailOnIOErrors())
	files = slices.DeleteFunc(files, func(file string) bool {
		return slices.ContainsFunc(stays, func(glob string) bool { return doublestar.MatchUnvalidated(glob, file) })
	})
	for _, f := range call.WaitingSkills() {
		if file, inside := change.Within(dir, f.Path); inside && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	for _, file := range files {
		access := writes(filepath.Join(dir, file), deletion)
		access.Together = len(all) > 0
		all = append(all, access)
	}
	if err == nil && len(all) == 0 {
		err = errors.New("the skill has no files")
	}
	return all, err
}
