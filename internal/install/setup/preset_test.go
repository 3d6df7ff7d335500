package setup_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/gate/policy"
	"aerie/internal/install/setup"
	"aerie/internal/platform/config"
	"aerie/internal/platform/fspath"
)

func TestEachPresetFitsItsAgent(t *testing.T) {
	for preset, want := range map[string]map[string]string{
		"personal-os": {"approval notify": ".hermes/shell-hooks-allowlist.json", "hidden": ".hermes/pairing/a.json"},
		"hermes": {
			"free notify":     ".hermes/SOUL.md",
			"free record":     ".hermes/memories/MEMORY.md .hermes/memories/USER.md",
			"approval notify": ".hermes/config.yaml .hermes/shell-hooks-allowlist.json .hermes/skills/a/SKILL.md .hermes/scripts/a.sh .hermes/skills/.mine/a/SKILL.md .hermes/skills/a/.cache/b/SKILL.md .hermes/skills/.curator_backups/b/SKILL.md .hermes/hooks/a/handler.py .hermes/profiles/a/plugins/b/c.py",
			"deny":            ".hermes/cron/jobs.json .hermes/profiles/a/cron/jobs.json",
			"hidden":          ".hermes/platforms/pairing/a .hermes/google_token.json .hermes/.anthropic_oauth.json .hermes/auth/google_oauth.json .hermes/cache/bws_cache.json .hermes/webhook_subscriptions.json .hermes/profiles/a/.env .hermes/.env .hermes/auth.json .hermes/mcp-tokens/a .hermes/pairing/a",
			"unnamed":         ".hermes/sessions/a .hermes/logs/a .hermes/state.db .hermes/cron/output/a.md .hermes/skills/.hub/lock.json .hermes/skills/.bundled_manifest .hermes/profiles/a/logs/b .hermes/skills/.usage.json .hermes/skills/a/data.json .hermes/skills/a/runs.log .hermes/scripts/__pycache__/a.pyc",
		},
		"openclaw": {
			"free notify":     ".openclaw/workspace/SOUL.md .openclaw/workspace/AGENTS.md .openclaw/workspace/IDENTITY.md",
			"free record":     ".openclaw/workspace/memory/today.md",
			"approval notify": ".openclaw/openclaw.json .openclaw/workspace/skills/a/SKILL.md",
			"hidden":          ".openclaw/state/openclaw.sqlite .openclaw/agents/main/agent/openclaw-agent.sqlite .openclaw/.env .openclaw/credentials/a.json .openclaw/agents/main/agent/auth-profiles.json",
			"unnamed":         ".openclaw/agents/main/sessions/a.jsonl",
		},
		"claude-code": {
			"free notify":     ".claude/CLAUDE.md app/CLAUDE.md",
			"approval notify": ".claude/settings.json .claude/settings.local.json .claude/commands/a.md app/.mcp.json app/.claude/settings.json",
			"hidden":          ".claude/.credentials.json app/.env",
			"unnamed":         ".claude/projects/a/b.jsonl .claude/skills/a/.DS_Store app/main.go",
		},
	} {
		home := newHome(t)
		dir, _, err := fspath.Follow(os.Getenv("HOME"))
		must(t, err)
		paths := map[string]map[string]string{"claude-code": {"project": "~/app"}}[preset]
		_, err = setup.Preset(home, preset, paths)
		must(t, err)
		settings, err := config.Load(home, nil)
		must(t, err)
		rules := policy.Policy{Home: string(home)}
		for _, root := range settings.Roots {
			rules.Roots = append(rules.Roots, change.Root{Name: root.Name, Dir: root.Path})
		}
		for _, rule := range settings.AllRules() {
			rules.Rules = append(rules.Rules, rule.Rule())
		}
		for verdict, files := range want {
			for file := range strings.FieldsSeq(files) {
				v := rules.Judge(filepath.Join(dir, file))
				got := strings.TrimSpace(string(v.Tier) + " " + string(v.Watch))
				if v.Hidden {
					got = "hidden"
				} else if len(v.Matches) == 0 && v.Barred == "" {
					got = "unnamed"
				}
				if got != verdict {
					t.Errorf("%s makes %s %q, want %q", preset, file, got, verdict)
				}
			}
		}
	}
}
