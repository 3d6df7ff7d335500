package known

import (
	"cmp"
	"path/filepath"

	"aerie/internal/platform/layout"
)

// Budget is how many characters an agent reads of some files together.
type Budget struct {
	Files []string
	Most  int
	// Setting is the key that changes it, if one does.
	Setting string
}

// hermesBudgets starts with those of its own memory and of what it knows of its user.
func hermesBudgets(p Place) []Budget {
	settings := settingsOf(layout.YAML, p.Dir, "config.yaml")
	budget := func(file, key string, usual int) Budget {
		return Budget{[]string{filepath.Join(p.Dir, "memories", file)}, cmp.Or(settings.Number(layout.Path{"memory", key}), usual), "memory." + key}
	}
	all := []Budget{budget("MEMORY.md", "memory_char_limit", 2200), budget("USER.md", "user_char_limit", 1375)}
	// Unless it is set, this one follows the model's window, which is not known here.
	const contextKey = "context_file_max_chars"
	if most := settings.Number(layout.Path{contextKey}); most > 0 {
		all = append(all, Budget{[]string{filepath.Join(p.Dir, "SOUL.md")}, most, contextKey})
	}
	return all
}

func openclawBudgets(p Place) (all []Budget) {
	const eachKey, totalKey, mostOfUser = "bootstrapMaxChars", "bootstrapTotalMaxChars", 4000
	settings, defaults := openclawSettings(p), layout.Path{"agents", "defaults"}
	each := cmp.Or(settings.Number(defaults.To(eachKey)), 20_000)
	for _, workspace := range openclawWorkspaces(p) {
		total := Budget{Most: cmp.Or(settings.Number(defaults.To(totalKey)), 60_000), Setting: "agents.defaults." + totalKey}
		for _, name := range []string{"AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", "BOOTSTRAP.md", "MEMORY.md"} {
			one := Budget{[]string{filepath.Join(workspace, name)}, each, "agents.defaults." + eachKey}
			if name == "USER.md" && each >= mostOfUser {
				one.Most, one.Setting = mostOfUser, ""
			}
			all, total.Files = append(all, one), append(total.Files, one.Files...)
		}
		all = append(all, total)
	}
	return all
}
