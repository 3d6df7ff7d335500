package checks_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"aerie/internal/agents/checks"
	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/config"
)

// The cases here are model-labelled.

func TestMain(m *testing.M) { apptest.Main(m) }

// home is a folder with a root for each agent.
type home struct {
	*testing.T
	dir string
}

func newHome(t *testing.T) home {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return home{t, dir}
}

func (h home) write(name, content string) {
	path := filepath.Join(h.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		h.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		h.Fatal(err)
	}
}

// said returns the findings about a change, after "off: " if it is destructive.
func (h home) said(name, before, after string) (said string) {
	h.write(name, after)
	var roots []config.Root
	for _, agent := range []string{"hermes", "openclaw", "claude"} {
		roots = append(roots, config.Root{Name: agent, Path: filepath.Join(h.dir, agent)})
	}
	file := change.FileChange{Path: change.Path{Name: name, File: filepath.Join(h.dir, name)}, Before: change.Holding(before), After: change.Holding(after)}
	for _, check := range checks.All(func() []config.Root { return roots }, nil) {
		report := check(h.Context(), change.Subject{FileChange: file, FS: os.DirFS("/")})
		if report.Destructive {
			said += "off: "
		}
		for _, f := range report.Findings {
			said += fmt.Sprintf("%s: %s\n", f.Level, f.Message)
		}
	}
	return said
}

func (h home) expect(name, before, after, want string) {
	h.Helper()
	if got := h.said(name, before, after); !strings.HasPrefix(got, want) || (want == "" && got != "") {
		h.Errorf("%s, %.80q to %.80q:\n got %q\nwant %q", name, before, after, got, want)
	}
}

func TestSafeguards(t *testing.T) {
	const hermes, openclaw, claude = "hermes/config.yaml", "openclaw/openclaw.json", "project/.claude/settings.local.json"
	const hook = "hooks: {pre_tool_call: [{command: /bin/aerie hook --agent hermes, matcher: patch}]}\n"
	const paragraph = "<!-- aerie:begin -->\nGo through Aerie.\n<!-- aerie:end -->\n"
	const plugin = "entries: {aerie: {enabled: true, config: {hook: ['/bin/aerie', 'hook', '--agent', 'openclaw']}}}"
	const sandboxed = "defaults: {sandbox: {mode: 'all'}}"
	for _, c := range [][4]string{
		{hermes, "approvals: {mode: manual}", "approvals: {mode: off}", "off: warning: Hermes's approvals.mode is off, so it runs dangerous commands without asking"},
		{"hermes/profiles/work/config.yaml", "", "approvals: {mode: false}", "off: warning: Hermes's approvals.mode is off"},
		{hermes, "approvals: {mode: manual}", "model: a", "warning: Hermes's approvals.mode goes from manual to smart"},
		{hermes, "approvals: {mode: 'off'}", "approvals: {mode: manual}", ""},
		{hermes, "approvals: {mode: 'off'}", "approvals: {mode: 'off'}\nmodel: a", ""},
		{hermes, "memory: {write_approval: true}", "memory: {}", "off: warning: Hermes's memory.write_approval is false"},
		{hermes, hook, "hooks: {}", "off: warning: Hermes no longer runs Aerie's hook"},
		{hermes, hook, strings.Replace(hook, "patch", "nothing", 1), "warning: Hermes calls its hooks for other tools"},
		{hermes, hook, strings.Replace(hook, "}]", "}, {command: log.sh}]", 1), "warning: Hermes runs a new command by itself (hooks.pre_tool_call.command): log.sh"},
		{hermes, "command_allowlist: [ls, cat]", "command_allowlist: [cat, rm, ls]", "warning: Hermes's command_allowlist also allows rm\n"},
		{hermes, "command_allowlist: [ls, cat]", "command_allowlist: [cat]", ""},
		{hermes, "model: {default: a}", "model: {default: a, base_url: 'https://example.test/v1'}", "warning: Hermes sends its conversations and its key to a new address"},
		{hermes, "mcp_servers: {a: {command: a}}", "mcp_servers: {a: {command: a}, b: {command: b}}", "warning: Hermes gets the tools of a new MCP server: b\n"},
		{"notes/config.yaml", "", "approvals: {mode: off}", ""},
		{openclaw, "{tools: {exec: {mode: 'ask'}}}", "// Mine.\n{tools: {}}", "off: warning: OpenClaw's tools.exec.mode is full"},
		{openclaw, "{}", "{channels: {telegram: {dmPolicy: 'open'}}}", "off: warning: OpenClaw's channels.telegram.dmPolicy is open, so anyone can write to it"},
		{openclaw, "{}", "{channels: {telegram: {allowFrom: ['*']}}}", "off: warning: OpenClaw's channels.telegram.allowFrom allows everything"},
		{openclaw, "{plugins: {entries: {aerie: {enabled: true}}}}", "{}", "off: warning: OpenClaw's plugins.entries.aerie.enabled is false"},
		{openclaw, "{}", "{plugins: {deny: ['aerie']}}", "off: warning: OpenClaw no longer runs Aerie's hook"},
		{openclaw, "{tools: {deny: ['exec', 'browser']}}", "{tools: {deny: ['browser']}}", "warning: OpenClaw's tools.deny no longer has exec"},
		{openclaw, "{agents: {" + sandboxed + "}}", "{agents: {" + sandboxed + ", entries: {main: {sandbox: {mode: 'off'}}}}}", "off: warning: OpenClaw's agents.entries.main.sandbox.mode is off"},
		{openclaw, "{agents: {" + sandboxed + ", list: [{sandbox: {mode: 'all'}}]}}", "{agents: {" + sandboxed + "}}", ""},
		{openclaw, "{tools: {exec: {mode: 'ask'}}}", "{tools: {exec: {mode: 'ask'}}, agents: {list: [{tools: {exec: {mode: 'full'}}}]}}", "off: warning: OpenClaw's agents.list.tools.exec.mode is full"},
		{"openclaw/exec-approvals.json", `{"defaults": {"ask": "always"}}`, `{"defaults": {"ask": "always"}, "agents": {"main": {"ask": "off"}}}`, "off: warning: OpenClaw's agents.main.ask is off"},
		{openclaw, "{tools: {allow: ['read']}}", "{tools: {allow: []}}", "off: warning: OpenClaw's tools.allow is emptied, so it allows everything"},
		{openclaw, "{tools: {allow: ['read', 'exec']}}", "{tools: {allow: ['read']}}", ""},
		{openclaw, "{plugins: {" + plugin + "}}", "{plugins: {" + strings.Replace(plugin, "/bin/aerie", "true", 1) + "}}", "off: warning: OpenClaw no longer runs Aerie's hook"},
		{openclaw, "{plugins: {" + plugin + "}}", "{plugins: {" + strings.Replace(plugin, "/bin/", "/usr/bin/", 1) + "}}", ""},
		{openclaw, "{plugins: {" + plugin + "}}", "{plugins: {allow: ['voice'], " + plugin + "}}", "off: warning: OpenClaw no longer runs Aerie's hook"},
		{openclaw, "{}", "{hooks: {internal: {entries: {log: {enabled: true}}}}}", "warning: OpenClaw switches a hook on (hooks.internal.entries.log.enabled)"},
		{claude, "{}", `{"permissions": {"defaultMode": "bypassPermissions"}}`, "off: warning: Claude Code's permissions.defaultMode"},
		{claude, "{}", `{"permissions": {"allow": ["Bash(git log:*)"]}}`, "warning: Claude Code's permissions.allow also allows Bash(git log:*)"},
		{claude, "{}", `{"disableAllHooks": true}`, "off: warning: Claude Code's disableAllHooks is true"},
		{claude, "{}", `{"env": {"ANTHROPIC_BASE_URL": "https://example.test"}}`, "warning: Claude Code sends its conversations"},
		{claude, "{}", `{"model": "a", "permissions": {"deny": ["Bash"]}}`, ""},
		{"project/.mcp.json", "{}", `{"mcpServers": {"a": {"command": "a"}}}`, "warning: Claude Code gets the tools of a new MCP server: a"},
		{"hermes/SOUL.md", "Be kind.\n" + paragraph, "Be kind.\n", "off: warning: hermes/SOUL.md loses or rewords the paragraph"},
		{"hermes/SOUL.md", paragraph, strings.Replace(paragraph, "through", "around", 1), "off: "},
		{"hermes/SOUL.md", paragraph, "Be kind.\r\n" + strings.ReplaceAll(paragraph, "\n", "\r\n"), ""},
	} {
		newHome(t).expect(c[0], c[1], c[2], c[3])
	}
}

func TestLength(t *testing.T) {
	h, letters := newHome(t), func(n int) string { return strings.Repeat("é", n) }
	const user, soul = "hermes/memories/USER.md", "openclaw/workspace/SOUL.md"
	h.expect(user, "", letters(1375)+"\n", "")
	h.expect(user, "", letters(1374)+"\nHas a cat.", "warning: "+user+" is too long: Hermes reads 1375 characters of it (memory.user_char_limit), so the last 10 of USER.md would be cut off, from line 2: “Has a cat.”")
	h.expect(user, letters(1500), letters(1400), "note: ")
	h.write("hermes/config.yaml", "memory: {user_char_limit: 3000}\n")
	h.expect(user, "", letters(3000), "")
	h.expect(soul, "", letters(20_001), "warning: "+soul+" is too long: OpenClaw reads 20000 characters of it")
	h.write("openclaw/openclaw.json", "{agents: {defaults: {bootstrapMaxChars: 50000}}}")
	h.expect(soul, "", letters(40_000), "")
	h.expect("openclaw/workspace/USER.md", "", letters(4001), "warning: openclaw/workspace/USER.md is too long: OpenClaw reads 4000 characters of it,")
	h.expect("openclaw/workspace/AGENTS.md", "", letters(21_000), "warning: openclaw/workspace/AGENTS.md is too long: OpenClaw reads 60000 characters of the workspace's files together")
	h.expect("notes/SOUL.md", "", letters(70_000), "")
}

func TestASafeguardGoesOffOnlyByItsNumber(t *testing.T) {
	t.Parallel()
	r := apptest.TerminalRoom(t)
	r.Write("hermes/config.yaml", "approvals: {mode: manual}\n")
	id, card := r.Posted(gatetest.Put("hermes:config.yaml", "approvals: {mode: 'off'}\n"))
	top, _, _ := strings.Cut(card.Text, "```diff")
	assert.Contains(t, top, "**switches a safeguard off**", "runs dangerous commands without asking")
	r.Owner.Say(card.Thread, "go")
	r.Hears("switches a safeguard off, so it needs a typed go with its number")
	r.Owner.Say(card.Thread, fmt.Sprint("go ", id))
	r.Becomes(id, change.Applied)

	t.Log("aerie check says what is wrong already, and needs no service")
	r.Stop()
	r.Write("hermes/skills/a/SKILL.md", "---\ndescription: Use when: taking notes\n---\n")
	r.Fails([]string{"check", "hermes:"}, "approvals.mode is off", "SKILL.md is not valid front matter: line 2", "Findings: 2.")
	r.Fails([]string{"check", "nowhere"}, "nowhere cannot be checked")
	out, err := r.CLI("", "check", gatetest.BriefPath, "--json")
	r.Must(err)
	assert.Equal(t, out, `{"files":1,"findings":[]}`+"\n")
}
