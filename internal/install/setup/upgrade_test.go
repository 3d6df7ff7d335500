package setup_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"

	"aerie/internal/change"
	"aerie/internal/gate/governed"
	"aerie/internal/gate/policy"
	"aerie/internal/install/setup"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/config"
	"aerie/internal/platform/homedir"
)

// released returns settings that a release's own `aerie init` wrote. Their names start with that release.
func released(t *testing.T, name string) string {
	t.Helper()
	written, err := os.ReadFile(filepath.Join("testdata", name+".yaml"))
	must(t, err)
	return string(written)
}

// upgraded is a home after its upgrade.
type upgraded struct {
	*testing.T
	text          string
	settings      *config.Settings
	before, after *policy.Policy
}

// upgrade also checks that the old file is kept, and that a second upgrade does nothing.
func upgrade(t *testing.T, home homedir.Home, old string) upgraded {
	t.Helper()
	must(t, home.Make())
	must(t, os.WriteFile(home.Settings(), []byte(old), 0o600))
	before, err := governed.LoadPolicy(home, nil)
	must(t, err)
	kept, err := setup.Upgrade(home)
	must(t, err)
	copied, err := os.ReadFile(kept)
	must(t, err)
	assert.Equal(t, string(copied), old)
	again, err := setup.Upgrade(home)
	must(t, err)
	assert.Equal(t, again, "")

	u := upgraded{T: t, before: before}
	u.text, err = config.ReadText(home.Settings())
	must(t, err)
	u.settings, err = config.Load(home, nil)
	must(t, err)
	u.after = governed.From(home, u.settings).Policy
	assert.Equal(t, u.after.Owns(filepath.Join(u.after.Home, filepath.Base(kept))), true)
	return u
}

func fileAt(p *policy.Policy, place string) string {
	root, rel, _ := strings.Cut(place, ":")
	return filepath.Join(p.Dir(change.Rule{Root: root}), rel)
}

// governs takes places, and how each must be governed now.
func (u upgraded) governs(want map[string]string) {
	u.Helper()
	for place, verdict := range want {
		if got := describe(u.after, fileAt(u.after, place)); got != verdict {
			u.Errorf("%s is %q, want %q, under:\n%s", place, got, verdict, u.text)
		}
	}
}

func describe(p *policy.Policy, file string) string {
	switch v := p.Judge(file); {
	case v.Barred != "":
		return "outside"
	case v.Hidden:
		return "hidden"
	case len(v.Matches) == 0:
		return "unnamed"
	default:
		return strings.TrimSpace(fmt.Sprint(v.Tier, " ", v.Watch))
	}
}

const usualFiles = `SOUL.md AGENTS.md CLAUDE.md loop.md TOOLS.md DREAMS.md memories/MEMORY.md memory/a.md memory/b/a.md config.yaml openclaw.json settings.json
	skills/a/SKILL.md skills/.hub/a skills/.usage.json scripts/a.sh hooks/a.py rules/a.md agent-memory/a/b.md projects/a/memory/b.md auth.json .env logs/a
	agent/prompts/a.md wiki/a.md personal/a.md a.plist skills/a/run.py credentials/a.txt`

func (u upgraded) loosensNothing() {
	u.Helper()
	for _, root := range u.after.Roots {
		for _, folder := range []string{"", "workspace", "profiles/a", ".claude"} {
			for rel := range strings.FieldsSeq(usualFiles) {
				file := filepath.Join(root.Dir, folder, rel)
				was, is := u.before.Judge(file), u.after.Judge(file)
				nowAsks := was.Watch == change.WatchRecord && is.Watch == change.WatchNotify
				if was.Tier.Above(is.Tier) || (was.Hidden && !is.Hidden) || (was.Watched() && is.Watch != was.Watch && !nowAsks) || (!was.Auto && is.Auto) || (u.before.Intercepts(file) && !u.after.Intercepts(file)) {
					u.Errorf("%s was %s, and is %s", file, describe(u.before, file), describe(u.after, file))
				}
			}
		}
	}
}

func TestUpgradeNamesThePresetsAndLoosensNothing(t *testing.T) {
	for name, want := range map[string]struct {
		presets string
		// rules is how many are left.
		rules   int
		governs map[string]string
	}{
		"5b24ac6-hermes":                  {"[hermes]", 0, map[string]string{"hermes:SOUL.md": "free notify", "hermes:.hermes.md": "approval notify"}},
		"5b24ac6-hermes-added-to-ab19289": {"[hermes]", 0, map[string]string{"hermes:skills/.mine/SKILL.md": "approval notify"}},
		"5b24ac6-hermes-more-skills":      {"[hermes hermes-skills]", 0, map[string]string{"hermes-skills:a/SKILL.md": "approval notify"}},
		"5b24ac6-openclaw":                {"[openclaw]", 0, map[string]string{"openclaw:workspace/memory/a.md": "free record"}},
		"5b24ac6-claude-code":             {"[claude-code claude-code-project]", 0, map[string]string{"project:CLAUDE.md": "free notify"}},
		"5b24ac6-personal-os":             {"[hermes personal-os]", 0, map[string]string{"vault:.obsidian/plugins/a/data.json": "hidden", "vault:wiki/a.md": "deny"}},
		// The rule with OpenClaw's own check stays, since that program is not found here.
		"5b24ac6-openclaw-workspaces": {"[openclaw openclaw-skills openclaw-workspace openclaw-workspace]", 1, map[string]string{
			"workspace:SOUL.md": "free notify", "openclaw:workspace-work/memory/a.md": "free record", "openclaw:workspace/SOUL.md": "unnamed",
		}},
		"ab19289-hermes": {"[hermes]", 1, map[string]string{
			"hermes:hooks/a.py": "approval notify", "hermes:google_token.json": "hidden", "hermes:cron/jobs.json": "deny", "hermes:profiles/a/SOUL.md": "approval notify",
		}},
		"ab19289-openclaw": {"[openclaw]", 2, map[string]string{
			"openclaw:state/a": "hidden", "openclaw:workspace/TOOLS.md": "approval notify", "openclaw:workspace/memory/a.md": "free",
		}},
		"ab19289-claude-code": {"[claude-code claude-code-project]", 2, map[string]string{"claude:rules/a.md": "approval notify", "claude:projects/a/memory/b.md": "unnamed"}},
		"ab19289-personal-os": {"[hermes personal-os]", 1, map[string]string{"hermes:skills/a/SKILL.md": "approval notify", "hermes:memories/MEMORY.md": "approval notify"}},
	} {
		t.Run(name, func(t *testing.T) {
			home := newHome(t)
			t.Setenv("PATH", "")
			u := upgrade(t, home, released(t, name))
			var names []string
			for _, entry := range u.settings.Presets {
				names = append(names, entry.Name)
			}
			if fmt.Sprint(names) != want.presets || len(u.settings.Rules) != want.rules {
				t.Errorf("want the presets %s and %d rules in:\n%s", want.presets, want.rules, u.text)
			}
			assert.Lacks(t, u.text, "What it can run", "Its secrets", "what it can run")
			assert.Contains(t, u.text, "# To answer from your phone")
			u.governs(want.governs)
			u.loosensNothing()
		})
	}
}

func TestUpgradeKeepsWhatTheOwnerChanged(t *testing.T) {
	for _, release := range []string{"ab19289", "5b24ac6"} {
		old := released(t, release+"-hermes")
		for _, edit := range [][2]string{
			{"rules:\n", "rules:\n  # My own, first.\n  - {match: \"hermes:notes/**\", tier: deny}\n  - {match: \"hermes:hooks/mine/**\", tier: free}\n"},
			{"USER.md,memories/MEMORY.md,", "USER.md,"},
			{`"hermes:config.yaml", tier: approval, watch: notify}`, `"hermes:config.yaml", tier: free, watch: revert} # I edit it often.`},
			{`allowlist.json", tier: approval, watch: notify}`, `allowlist.json", tier: approval, watch: notify}  # Don't forget why.`},
			{`except: ["**/{.DS`, `except: ["skills/scratch/**", "**/{.DS`},
		} {
			old = strings.Replace(old, edit[0], edit[1], 1)
		}
		u := upgrade(t, newHome(t), strings.ReplaceAll(strings.ReplaceAll(old, `"hermes:`, `"mine:`), "name: hermes", "name: mine"))
		assert.Contains(t, u.text, "# My own, first.\n", "} # I edit it often.\n", "  # Don't forget why.\n", "{name: hermes, root: mine, except: [")
		assert.Lacks(t, u.text, "allowlist.json", "auth.json")
		u.governs(map[string]string{
			"mine:notes/a.md": "deny", "mine:memories/MEMORY.md": "unnamed", "mine:SOUL.md": "free notify", "mine:config.yaml": "free revert",
			"mine:skills/scratch/a.md": "unnamed", "mine:skills/tea/SKILL.md": "approval notify", "mine:shell-hooks-allowlist.json": "approval notify",
			// Only the later release had a rule for hooks, which was stricter than the owner's.
			"mine:hooks/mine/a.py": map[string]string{"ab19289": "free", "5b24ac6": "approval notify"}[release], "mine:hooks/other/a.py": "approval notify",
		})
	}
}

func TestUpgradeKeepsARuleThatOverruledTheOwners(t *testing.T) {
	old := strings.Replace(released(t, "5b24ac6-hermes"), "rules:\n", "rules:\n  - {match: \"hermes:*.yaml\", watch: off}\n", 1)
	upgrade(t, newHome(t), old).governs(map[string]string{"hermes:config.yaml": "approval notify", "hermes:other.yaml": "approval off"})
}

func TestUpgradeLoosensNothingWhereTwoPatternsMeet(t *testing.T) {
	for _, own := range []string{
		`{match: "hermes:**/*.md", watch: off}`, `{match: "hermes:**/*.txt", hidden: false}`, `{match: "hermes:**/*.md", tier: free, watch: record}`,
		`{match: "hermes:*/a/*", watch: off}`, `{match: "hermes:**/r?n.py", watch: off}`, `{match: "all:**/SKILL.md", watch: off}`,
	} {
		for _, release := range []string{"ab19289", "5b24ac6"} {
			t.Run(release+own, func(t *testing.T) {
				old := strings.Replace(released(t, release+"-hermes"), "rules:\n", "rules:\n  - "+own+"\n", 1)
				upgrade(t, newHome(t), strings.Replace(old, "roots:\n", "roots:\n  - {name: all, path: ~/.hermes/skills}\n", 1)).loosensNothing()
			})
		}
	}
	t.Run("an exception to one rule", func(t *testing.T) {
		old := strings.Replace(released(t, "5b24ac6-hermes"), `except: ["**/{.DS`, `except: ["**/*.md", "**/{.DS`, 1)
		upgrade(t, newHome(t), old).loosensNothing()
	})
}

func TestUpgradeTakesTheFileHoweverItWasSaved(t *testing.T) {
	old := released(t, "5b24ac6-hermes")
	var values map[string]any
	must(t, yaml.Unmarshal([]byte(old), &values))
	inBlocks, err := yaml.Marshal(values)
	must(t, err)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(old)
	must(t, err)
	for form, saved := range map[string]string{
		"by Windows": "\uFEFF" + strings.ReplaceAll(old, "\n", "\r\n"), "as UTF-16": wide, "by a formatter": string(inBlocks),
		"with CR alone":  strings.ReplaceAll(old, "\n", "\r"),
		"with no indent": strings.ReplaceAll(old, "\n  ", "\n"), "with a lone dash": "%YAML 1.2\n---\n" + old + "executor: {command: [codex, exec, -]}",
	} {
		t.Run(form, func(t *testing.T) {
			home := newHome(t)
			u := upgrade(t, home, saved)
			assert.Equal(t, fmt.Sprint(u.settings.Presets, u.settings.Rules), "[{name: hermes, memory: ask, reminders: ask}] []")
			raw, err := os.ReadFile(home.Settings())
			must(t, err)
			assert.Equal(t, string(raw[:3]), saved[:3])
			assert.Equal(t, strings.Count(string(raw), "\r") >= strings.Count(string(raw), "\n"), strings.Contains(saved, "\r"))
		})
	}
}

func TestUpgradeLeavesRulesThatAreTheOwners(t *testing.T) {
	for _, settings := range []string{
		"roots: [{name: hermes, path: ~/.hermes}]\nrules:\n  - {match: \"hermes:config.yaml\", tier: approval, watch: notify}\n",
		released(t, "5b24ac6-hermes") + "presets: []\n", "roots: [",
	} {
		home := newHome(t)
		must(t, home.Make())
		must(t, os.WriteFile(home.Settings(), []byte(settings), 0o600))
		kept, err := setup.Upgrade(home)
		must(t, err)
		now, err := config.ReadText(home.Settings())
		must(t, err)
		assert.Equal(t, kept+now, settings)
	}
}

func TestUpgradeNarrowsTheRootsOfLinks(t *testing.T) {
	home := newHome(t)
	in := func(rel string) string { return filepath.Join(os.Getenv("HOME"), rel) }
	for link, target := range map[string]string{".hermes/SOUL.md": "dotfiles/hermes/SOUL.md", ".hermes/skills/tea": "dotfiles/tea"} {
		must(t, os.MkdirAll(filepath.Dir(in(link)), 0o700))
		must(t, os.MkdirAll(filepath.Dir(in(target)), 0o700))
		must(t, os.Symlink(in(target), in(link)))
	}
	must(t, os.WriteFile(in("dotfiles/hermes/SOUL.md"), nil, 0o600))
	must(t, os.Mkdir(in("dotfiles/tea"), 0o700))
	upgrade(t, home, released(t, "5b24ac6-hermes-linked")).governs(map[string]string{
		"linked:SOUL.md": "free notify", "linked:netrc": "outside", "linked2:SKILL.md": "approval notify", "linked2:__pycache__/a.pyc": "approval",
	})
}

func TestAReleasedHomeGoesOnAskingAndIsToldOnce(t *testing.T) {
	for form, presets := range map[string]string{
		"on one line":      "presets: [hermes, hermes-skills] # Mine.\n",
		"as a block":       "presets:\n  - hermes # Mine.\n  - hermes-skills\n",
		"quoted":           "presets:\n  - \"hermes\" # Mine.\n  - hermes-skills\n",
		"with its own":     "presets:\n  - {name: hermes, except: [notes/**]} # Mine.\n  - hermes-skills\n",
		"with a block":     "presets:\n  - name: hermes # Mine.\n    root: hermes\n  - hermes-skills\n",
		"saved by Windows": "presets:\r\n  - hermes # Mine.\r\n  - hermes-skills\r\n",
	} {
		t.Run(form, func(t *testing.T) {
			home := newHome(t)
			must(t, home.Make())
			must(t, os.WriteFile(home.Path("owner.token"), []byte("a token\n"), 0o600))
			must(t, os.WriteFile(home.Settings(), []byte(presets+"roots: [{name: hermes, path: ~/.hermes}, {name: hermes-skills, path: ~/skills}]\n"), 0o600))
			var told []change.Notice
			for range 3 {
				settings, err := config.Load(home, nil)
				must(t, err)
				rules := governed.From(home, settings).Policy
				assert.Equal(t, describe(rules, fileAt(rules, "hermes:memories/USER.md"))+" "+settings.Presets[0].Reminders, "free notify ask")
				must(t, setup.FinishUpgrade(t.Context(), home, func(_ context.Context, n change.Notice) error { told = append(told, n); return nil }))
			}
			assert.Equal(t, len(told), 1)
			assert.Contains(t, told[0].Text, "{name: hermes, memory: record, reminders: record}")
			text, err := config.ReadText(home.Settings())
			must(t, err)
			assert.Contains(t, text, "memory: ask", "reminders: ask", "# Mine.")
			assert.Equal(t, strings.Count(text, ": ask"), 2)
		})
	}
}

func TestANewHomeRecordsAndIsToldNothing(t *testing.T) {
	home := governedHome(t)
	must(t, setup.FinishUpgrade(t.Context(), home, func(context.Context, change.Notice) error { return errors.New("the owner was told") }))
	rules, err := governed.LoadPolicy(home, nil)
	must(t, err)
	assert.Equal(t, describe(rules, fileAt(rules, "hermes:memories/USER.md")), "free record")
}
