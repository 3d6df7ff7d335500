package known

import (
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/gate/check"
	"aerie/internal/platform/fspath"
)

// Needs reports whether a job names a file that is there before a change: as one of its skills, as its script, or in its prompt.
func (a *Agent) Needs(home Place, job change.Job, f change.FileChange) bool {
	folders := []string{home.Dir}
	for _, more := range a.Folders(home) {
		folders = append(folders, more...)
	}
	prompt := job.Prompt + " " + job.Settings["payload.argv"]
	for _, file := range f.Path.Spellings() {
		for _, folder := range folders {
			rel, inside := change.Within(fspath.Real(folder), file)
			if !inside || (a.Profiles != "" && strings.HasPrefix(rel, filepath.Dir(a.Profiles)+"/")) {
				continue
			}
			if filepath.Base(rel) == "SKILL.md" {
				return namesSkill(job, filepath.Base(filepath.Dir(file))) || namesSkill(job, check.SkillName(f.Before.Text))
			}
			isScript := func(named string) bool {
				return named != "" && (rel == filepath.Join("scripts", named) || file == fspath.Real(named))
			}
			if isScript(job.Settings["script"]) || isScript(job.Settings["monitor_script"]) || strings.Contains(prompt, filepath.Base(filepath.Dir(file))+"/"+filepath.Base(file)) {
				return true
			}
		}
	}
	return false
}

func namesSkill(job change.Job, name string) bool {
	listed := slices.ContainsFunc(strings.Split(job.Settings["skills"], ","), func(skill string) bool { return skill != "" && filepath.Base(skill) == name })
	words := " " + strings.Join(strings.FieldsFunc(strings.ToLower(job.Prompt), func(r rune) bool { return strings.ContainsRune(" \n\t.,;:\"'`", r) }), " ") + " "
	name = strings.ToLower(name)
	return name != "" && (listed || slices.ContainsFunc([]string{" " + name + " skill ", " skill " + name + " ", " /" + name + " ", "skills/" + name + "/"}, func(s string) bool { return strings.Contains(words, s) }))
}
