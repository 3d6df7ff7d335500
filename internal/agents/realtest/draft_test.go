//go:build real

package realtest

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/platform/assert"
)

// drafted is a command, the file that it changes, and text that this file then has.
type drafted struct{ command, file, brings string }

var draftLine = regexp.MustCompile(`(?:DRAFT_\w+=\S+ )?/\S*aerie draft -- `)

// draftEach has the agent run the commands, and then the lines that the hook gives it instead. The owner approves each, and undoes it.
func draftEach(r *Rig, shell func(string) Call, commands ...drafted) {
	r.T.Helper()
	r.Recording = false
	var asked, drafts []Call
	for _, c := range commands {
		asked = append(asked, shell(c.command))
	}
	for i, said := range r.Turn(asked...).Results {
		line := draftLine.FindString(strings.ReplaceAll(said, `\n`, " ")) + commands[i].command
		assert.Contains(r.T, said, "Run exactly this", r.Expand(line))
		drafts = append(drafts, shell(line))
	}
	results := r.Turn(drafts...).Results
	var cards []change.Proposal
	for i, c := range commands {
		r.T.Logf("%s: %q", c.command, results[i][max(0, len(results[i])-350):])
		card := r.Filed(strings.ToLower(results[i]))
		assert.Contains(r.T, card.Reason, "A draft of the command")
		assert.Contains(r.T, card.Proposer, r.Agent)
		assert.Lacks(r.T, card.Diff, "aerie-draft")
		assert.Lacks(r.T, r.Read(c.file), c.brings)
		cards = append(cards, card)
	}
	for i, c := range commands {
		if r.Card(cards[i].ID).State == change.Superseded {
			assert.Equal(r.T, cards[i+1].Replaces, cards[i].ID)
			assert.Contains(r.T, cards[i+1].Diff, c.brings)
			continue
		}
		before := r.Read(c.file)
		r.Approve(cards[i].ID)
		assert.Contains(r.T, r.Read(c.file), c.brings)
		r.Aerie("undo", fmt.Sprint(cards[i].ID))
		for _, undo := range r.Pending() {
			if undo.Undoes == cards[i].ID {
				r.Approve(undo.ID)
			}
		}
		assert.Equal(r.T, r.Read(c.file), before)
	}
	r.Quiet()
}

func withSkillsTool(r *Rig, agent, folder string) drafted {
	r.Write("shelf/pots/SKILL.md", skill("pots", "Season it."))
	return drafted{"env DISABLE_TELEMETRY=1 skills add {HOME}/shelf/pots --global --yes --agent " + agent, folder + "/pots/SKILL.md", "Season it."}
}

// inBothWays runs a test outside a guard, and inside. There root can have no mounts of its own, as nobody can on macOS.
func inBothWays(t *testing.T, test func(t *testing.T, guarded bool)) {
	t.Run("outside", func(t *testing.T) { test(t, false) })
	t.Run("guarded", func(t *testing.T) { test(t, true) })
}

func startGuardedIf(t *testing.T, guarded bool, setup Setup) *Rig {
	if guarded {
		setup = chatGuarded(setup)
	}
	return Start(t, setup)
}

func TestRealHermesDrafts(t *testing.T)     { inBothWays(t, hermesDrafts) }
func TestRealOpenClawDrafts(t *testing.T)   { inBothWays(t, openclawDrafts) }
func TestRealClaudeCodeDrafts(t *testing.T) { inBothWays(t, claudeDrafts) }

func hermesDrafts(t *testing.T, guarded bool) {
	r := startGuardedIf(t, guarded, hermes(".hermes", map[string]string{"skills/tea/SKILL.md": skill("tea", "Steep.")}))
	r.Write("optional/travel/maps/SKILL.md", skill("maps", "Plan the route."))
	draftEach(r, shellTool("terminal"),
		drafted{"env HERMES_OPTIONAL_SKILLS={HOME}/optional hermes skills install official/travel/maps --yes", ".hermes/skills/travel/maps/SKILL.md", "Plan the route."},
		withSkillsTool(r, "hermes-agent", ".hermes/skills"),
		drafted{"hermes config set timezone Europe/Lisbon", ".hermes/config.yaml", "Lisbon"},
		drafted{"hermes config set model.default other-model", ".hermes/config.yaml", "other-model"},
	)
}

func openclawDrafts(t *testing.T, guarded bool) {
	r := openclaw(t, guarded, func(s *Setup) {
		const models = "models: [{id: 'scripted'"
		s.Files[".openclaw/openclaw.json"] = strings.Replace(s.Files[".openclaw/openclaw.json"], models, "models: [{id: 'other-model', name: 'other'}, {id: 'scripted'", 1)
	})
	r.Write("shelf/maps/SKILL.md", skill("maps", "Plan the route."))
	draftEach(r, openclawShell,
		drafted{"openclaw skills install {HOME}/shelf/maps", "desk/skills/maps/SKILL.md", "Plan the route."},
		withSkillsTool(r, "openclaw", ".openclaw/skills"),
		drafted{"openclaw config set agents.defaults.userTimezone Europe/Lisbon", ".openclaw/openclaw.json", "Lisbon"},
		drafted{"openclaw models set scripted/other-model", ".openclaw/openclaw.json", "scripted/other-model"},
	)
}

// Claude Code's own installer is for plugins. With -p, its /model lasts only for that run, and /config is what saves a model.
func claudeDrafts(t *testing.T, guarded bool) {
	r := startGuardedIf(t, guarded, claude(map[string]string{
		".claude/CLAUDE.md":                    "Be brief.\n",
		"shop/.claude-plugin/marketplace.json": `{"name": "shop", "owner": {"name": "Shop"}, "plugins": [{"name": "maps", "source": "./maps"}]}`,
		"shop/maps/.claude-plugin/plugin.json": `{"name": "maps", "version": "1.0.0"}`,
		"shop/maps/skills/maps/SKILL.md":       skill("maps", "Plan the route."),
	}))
	draftEach(r, shellTool("Bash"),
		withSkillsTool(r, "claude-code", ".claude/skills"),
		drafted{"claude plugin marketplace add {HOME}/shop", ".claude/settings.json", "extraKnownMarketplaces"},
		drafted{"claude plugin install maps@shop", ".claude/settings.json", "maps@shop"},
		drafted{"env ANTHROPIC_API_KEY=made-up claude -p '/config model=haiku'", ".claude/settings.json", "haiku"},
	)
}
