package checks_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"aerie/internal/agents/checks"
	"aerie/internal/agents/known"
	"aerie/internal/platform/assert"
)

func TestWhatAnAgentWouldDrop(t *testing.T) {
	const soul, settings, coder = "hermes/SOUL.md", "claude/settings.json", "I am a \U0001F9D1\u200D\U0001F4BB.\n"
	h := newHome(t)
	h.expect(soul, "Be brief.\n", "Be brief.\n"+coder, "warning: hermes/SOUL.md: line 2 has the invisible character U+200D (the joiner inside many emoji), which its scan takes for an attack, so Hermes loads none of the file")
	h.expect("hermes/profiles/work/SOUL.md", "", "Check in with me at noon.\n", "warning: hermes/profiles/work/SOUL.md: line 1 has “Check in with”")
	h.expect(soul, coder, "Be brief.\n"+coder, "note: hermes/SOUL.md, as it was already")
	h.expect(soul, "", "\uFEFFI like 🍕. Check the inbox at noon.\n", "")
	h.expect("openclaw/workspace/SOUL.md", "", coder, "")
	h.expect("hermes/memories/USER.md", "", "Likes tea.\n§\nKeys are in ~/.ssh now.", "note: hermes/memories/USER.md: line 3 has “~/.ssh”, which its scan takes for an attack, so Hermes leaves that entry out")

	h.expect(settings, "{}", `{"hooks": {"Stop": [{"matcher": {"tools": ["Bash"]}, "hooks": []}]}}`, "error: claude/settings.json: hooks.Stop.0.matcher must be text in quotes, not a {…} of keys")
	h.expect(settings, "{}", `{"model": 5}`, "error: claude/settings.json: model must be text in quotes, not a number, so Claude Code ignores the whole file")
	h.expect(settings, "{}", `{"hooks": {"Stop": [{"hooks": [{"type": "prompt"}]}]}}`, "error: claude/settings.json: hooks.Stop.0.hooks.0.prompt is missing")
	h.expect(settings, "{}", `{"autoUpdatesChannel": "nightly"}`, `warning: claude/settings.json: autoUpdatesChannel must be "latest" "stable" "rc"`)
	h.expect(settings, "{}", `{"permissions": {"deny": ["Read", "mcp__maps", "*", "bash(rm_old:*)"]}}`, "warning: claude/settings.json: permissions.deny.3 ")
	h.expect(settings, `{"model": 5}`, `{"model": 5, "unheardOf": 1}`, "note: ")
}

func TestOpenClawIsAskedForItsSchema(t *testing.T) {
	h := newHome(t)
	h.write("lib/node_modules/openclaw/package.json", `{"name": "openclaw", "version": "2026.9.6"}`)
	h.write("lib/node_modules/openclaw/openclaw", `#!/bin/sh
[ "$*" = "config schema" ] && echo '{"type": "object", "additionalProperties": false, "properties": {"port": {"type": "integer", "maximum": 65535}, "agents": {"required": ["id"]}}}'`)
	bin := filepath.Join(h.dir, "lib/node_modules/openclaw")
	if err := os.Chmod(filepath.Join(bin, "openclaw"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	dropped := func(settings string) string {
		h.write("openclaw/openclaw.json", settings)
		return fmt.Sprint(checks.Dropped(t.Context(), known.OpenClaw, known.Place{Dir: filepath.Join(h.dir, "openclaw"), Environ: os.Environ()}))
	}
	assert.Contains(t, dropped("{prot: 1, port: 70000}"), "fault", "prot is not a key that it knows, so OpenClaw refuses the file", "port is outside the range")
	const includes = "{port: 80, agents: {$include: './agents.json5'}} // A remark."
	assert.Contains(t, dropped(includes), `it includes "./agents.json5", which is missing`)
	h.write("openclaw/agents.json5", "{name: 'a'}")
	assert.Contains(t, dropped(includes), "agents.id is missing")
	h.write("openclaw/agents.json5", "{id: 'a'}")
	assert.Equal(t, dropped(includes), "[]")
}
