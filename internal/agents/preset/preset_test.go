package preset_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"aerie/internal/agents/known"
	"aerie/internal/agents/preset"
	"aerie/internal/change"
	"aerie/internal/gate/governed"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/config"
	"aerie/internal/platform/config/amend"
	"aerie/internal/platform/homedir"
)

// upgrade adds the agent's preset to a home with these settings. It returns the settings that result,
// and a function that says how they judge a file in the agent's folder.
func upgrade(t *testing.T, agent *known.Agent, settings string) (string, func(file string) change.Verdict) {
	t.Helper()
	user, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	t.Setenv("HOME", user)
	home := homedir.Home(filepath.Join(user, ".aerie"))
	must(t, os.Mkdir(string(home), 0o700))
	must(t, os.WriteFile(home.Settings(), []byte(settings), 0o600))
	loaded, err := config.Load(home, nil)
	must(t, err)
	place, _ := agent.Find(loaded.Roots, nil)
	must(t, amend.Apply(home, preset.Missing(agent, place, loaded)))

	loaded, err = config.Load(home, nil)
	must(t, err)
	if again := preset.Missing(agent, place, loaded); len(again.Presets)+len(again.Roots) > 0 {
		t.Errorf("%s would still add %+v", agent.Name, again)
	}
	written, err := os.ReadFile(home.Settings())
	must(t, err)
	rules, err := governed.LoadPolicy(home, nil)
	must(t, err)
	return string(written), func(file string) change.Verdict { return rules.Judge(filepath.Join(place.Dir, file)) }
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err, change.Hint(err))
	}
}

func TestEachPresetJoinsAHomeHoweverItIsLaidOut(t *testing.T) {
	for _, agent := range known.Agents {
		for _, settings := range []string{
			"roots: [{name: notes, path: ~/notes}]", "# mine\nrules: []  # none yet\nroots: [{name: notes, path: ~/notes}]\n",
			"roots: [{name: notes, path: ~/notes}]\nrules: [{match: \"notes:*.md\", tier: free}]\n",
			"roots:\n- name: notes  # mine\n  path: ~/notes\nrules:\n    # why\n    -   match: notes:*.md\n        tier: free\n",
			"\uFEFFroots:\r\n  - {name: notes, path: ~/notes}\r\n",
			fmt.Sprintf("roots:\n  - {name: mine, path: %q}\n", agent.UsualFolder),
		} {
			written, judge := upgrade(t, agent, settings)
			assert.Equal(t, judge(agent.Link.Settings).Watch.On(), true)
			for line := range strings.Lines(settings) {
				if _, comment, ok := strings.Cut(line, "#"); ok {
					assert.Contains(t, written, comment)
				}
			}
			if strings.Contains(settings, "\r") {
				assert.Equal(t, strings.Count(written, "\n"), strings.Count(written, "\r\n"))
			}
		}
	}
}

func TestTheOwnersRulesKeepTheirSay(t *testing.T) {
	_, judge := upgrade(t, known.Hermes, `roots: [{name: h, path: ~/.hermes}]
rules:
  - {match: "h:SOUL.md", tier: approval, watch: revert}
  - {match: "h:config.yaml", tier: free, watch: off}
  - {match: "h:skills/mine/**", tier: free, auto: true}
  - {match: "h:auth.json", tier: approval}
`)
	for file, want := range map[string]string{
		"SOUL.md": "approval revert false false", "config.yaml": "free off false false", "skills/mine/SKILL.md": "free  true false",
		"skills/other/SKILL.md": "approval notify false false", "auth.json": "deny  false true", ".env": "deny  false true",
	} {
		v := judge(file)
		if got := fmt.Sprintf("%s %s %t %t", v.Tier, v.Watch, v.Auto, v.Hidden); got != want {
			t.Errorf("%s is %q, want %q", file, got, want)
		}
	}
}

func TestAnExceptionLeavesAFileToTheOwnerButNoSecretByAccident(t *testing.T) {
	_, judge := upgrade(t, known.Hermes, `roots: [{name: hermes, path: ~/.hermes}]
presets: [{name: hermes, except: [skills/mine/, "hermes:profiles/work/**", honcho.json]}]
`)
	for file, want := range map[string]string{
		"skills/mine/a.md": "", "skills/other/a.md": "hermes", "profiles/work/SOUL.md": "", "profiles/work/auth.json": "hermes", "honcho.json": "",
	} {
		if got := judge(file).Preset; got != want {
			t.Errorf("%s is governed by the preset %q, want %q", file, got, want)
		}
	}
}

func TestAnEntryThatWouldGovernNothingIsAnError(t *testing.T) {
	for entry, want := range map[string]string{
		"hermez": "use one of claude-code,", "openclaw": "needs a root named openclaw", "{name: hermes, root: other}": "needs a root named other",
		"{name: hermes, except: [../a]}": "except[0]", `{name: hermes, except: ["os:a"]}`: "except[0]", "{name: hermes, folder: /a}": "folder",
	} {
		_, err := config.Parse("/home", "roots: [{name: hermes, path: /hermes}]\npresets: ["+entry+"]", nil)
		assert.Contains(t, fmt.Sprint(err), "line 2", want)
	}
}
