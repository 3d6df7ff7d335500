package connect_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"aerie/internal/agents/connect"
	"aerie/internal/agents/known"
	"aerie/internal/change"
)

func connection(t *testing.T, agent *known.Agent) connect.Connection {
	return connect.Connection{Agent: agent, Place: known.Place{Dir: t.TempDir(), Project: t.TempDir()}, Program: "/bin/aerie"}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// edited returns what the connection makes of its nth file.
func edited(t *testing.T, c connect.Connection, n int, source string) string {
	t.Helper()
	f := c.Files()[n]
	write(t, f.Path, source)
	_, after, err := f.Edit()
	if err != nil {
		t.Fatalf("%q: %v", source, err)
	}
	return after.Text
}

func TestAddMoveAndRemoveGiveBackTheSameBytes(t *testing.T) {
	json := []string{
		"{}\n", `{"model":"x"}`, "{\n\t\"env\": {\"KEY\": \"${KEY}\"},\n\t\"n\": 12345678901234567890\n}\n",
		"\uFEFF{\r\n    \"a\": \"é\" // why\r\n}\r\n", "// top\n{\n  \"a\": [1, 2], /* and */\n}\n",
		"{\n  \"hooks\": {},\n  \"mcpServers\": {},\n  \"mcp\": {}\n}\n",
		"{\n  \"hooks\": {\n    \"PreToolUse\": []\n  },\n  \"mcp\": {\n    \"servers\": {}\n  }\n}",
		`{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"command": "lint hook"}]}]}, "mcpServers": {"a": {}}, "mcp": {"servers": {"a": {}}}}`,
	}
	for _, c := range []struct {
		agent   *known.Agent
		file    int
		sources []string
	}{
		{known.ClaudeCode, 0, json}, {known.ClaudeCode, 1, json[1:]}, {known.OpenClaw, 0, json},
		{known.OpenClaw, 0, []string{"{mcp: {a: 1}}", "{'a': 1}", "// mine\n{\n  port: 0x10,\n  plugins: {\n    allow: ['memory-core'], // only\n  },\n}\n"}},
		{known.Hermes, 0, []string{
			"", "# mine\n", "# mine", "---\n", "a: 1", "a: 1\n...\n", "%YAML 1.2\n---\na: 1\n", "  a: 1\n", "a: \"x\u2028 y\"\nhooks: {}\nz: 1\n",
			"a: 1\r\nb: 2\nc: 3\r\n",
			"\uFEFFkey: ${KEY}\t# é\r\n\r\n# end\r\n", "hooks: {} # none\nmcp_servers: {}\nz: 1\n", "hooks: # none yet\nz: 1\n",
			"hooks:\n  pre_tool_call: []\n", "{é: 1, hooks: {pre_tool_call: [{command: \"a, ]\"}]}}\n",
			"mcp_servers: {\n  a: {command: a}, # first\n}\n", "a: &a {x: 1}\nb: *a\nprompt: |\n  it's # here\n",
			"mcp_servers:\n    a:\n        command: a # one\n\n# hooks\nhooks:\n    pre_tool_call:\n    - command: a\n    # - command: b\n    other: 1\n",
			"mcp_servers:\n  a:\n    note: |\n      text\n      # more text\nz: 1\n",
		}},
		{known.Hermes, 1, []string{"", "Be brief.", "Be brief.\n", "\n", "a\n\n", "\uFEFF", "\uFEFF---\r\na: 1\r\n---\r\nText\r\n"}},
	} {
		for _, source := range c.sources {
			here := connection(t, c.agent)
			added := edited(t, here, c.file, source)
			if !strings.Contains(added, "aerie") || edited(t, here, c.file, added) != added {
				t.Errorf("%q became %q, which lacks Aerie or changes again", source, added)
			}
			if strings.HasSuffix(source, "\r\n") && strings.Count(added, "\n")-strings.Count(added, "\r") != strings.Count(source, "\n")-strings.Count(source, "\r") {
				t.Errorf("%q became %q, with other line ends", source, added)
			}
			there := here
			there.Program, there.Home = "/My Tools/aerie", "/it's: #here"
			moved := edited(t, there, c.file, added)
			if strings.Contains(moved, here.Program) || strings.Count(moved, there.Program) != strings.Count(added, here.Program) {
				t.Errorf("after a move, %q became %q", added, moved)
			}
			here.Remove = true
			for _, text := range []string{source, added, moved} {
				if back := edited(t, here, c.file, text); back != source {
					t.Errorf("removing from %q left %q, want %q", text, back, source)
				}
			}
		}
	}
}

func TestWhatIsWritten(t *testing.T) {
	for _, c := range []struct {
		agent        *known.Agent
		source, want string
	}{
		{known.Hermes, "hooks: null # soon\nmodel: x\n", `hooks: # soon
  pre_tool_call:
    - command: /bin/aerie hook --agent hermes
      matcher: TOOLS
      timeout: 60
      fail_closed: true
  pre_llm_call:
    - command: /bin/aerie hook --agent hermes
      timeout: 60
  on_session_end:
    - command: /bin/aerie hook --agent hermes
      timeout: 60
model: x
mcp_servers:
  aerie:
    command: /bin/aerie
    args: [mcp, --agent, hermes]
`},
		{known.Hermes, `mcp_servers:
  aerie:
    command: /old/aerie # mine
    args:
    - mcp
    env: {A: "${A}"}
hooks:
  pre_tool_call:
  - command: aerie hook
  - command: other
  - command: /old/aerie hook
`, `mcp_servers:
  aerie:
    command: /bin/aerie # mine
    args: [mcp, --agent, hermes]
    env: {A: "${A}"}
hooks:
  pre_tool_call:
  - command: /bin/aerie hook --agent hermes
    matcher: TOOLS
    timeout: 60
    fail_closed: true
  - command: other
  pre_llm_call:
    - command: /bin/aerie hook --agent hermes
      timeout: 60
  on_session_end:
    - command: /bin/aerie hook --agent hermes
      timeout: 60
`},
		{known.ClaudeCode, `{
  "hooks": {
    "PreToolUse": [
      {"matcher": "Bash", "hooks": [{"command": "aerie hook"}, {"command": "lint"}]}
    ]
  }
}`, `{
  "hooks": {
    "PreToolUse": [
      {"matcher": "Bash", "hooks": [{"command": "lint"}]},
      {
        "matcher": "TOOLS",
        "hooks": [
          {
            "type": "command",
            "command": "/bin/aerie hook --agent claude-code",
            "timeout": 60,
            "onFailure": "block"
          }
        ]
      }
    ],
    "UserPromptSubmit": [
      {
        "hooks": [
          {
            "type": "command",
            "command": "/bin/aerie hook --agent claude-code",
            "timeout": 60
          }
        ]
      }
    ],
    "Stop": [
      {
        "hooks": [
          {
            "type": "command",
            "command": "/bin/aerie hook --agent claude-code",
            "timeout": 60
          }
        ]
      }
    ]
  }
}`},
		{known.OpenClaw, `{"mcp": null}`, `{"mcp": {"servers":{"aerie":{"command":"/bin/aerie","args":["mcp","--agent","openclaw"]}}}, ` +
			`"plugins": {"entries":{"aerie":{"enabled":true, "hooks": {"allowConversationAccess":true}, "config": {"hook":["/bin/aerie","hook","--agent","openclaw"]}}}}}`},
	} {
		want := strings.ReplaceAll(c.want, "TOOLS", connect.Matcher(c.agent))
		if got := edited(t, connection(t, c.agent), 0, c.source); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestWhatCannotBeEditedSafelyIsLeft(t *testing.T) {
	for _, c := range []struct {
		agent   *known.Agent
		file    int
		sources []string
	}{
		{known.OpenClaw, 0, []string{"{mcp: word}", "{'a: 1}", "[]", `{"mcp": []}`, `{"mcp": {}, "mcp": {"a": 1}}`, "\xff\xfe{\x00}\x00"}},
		{known.Hermes, 0, []string{
			"a: [\n", "- a\n", "a: 1\n---\nb: 2\n", "hooks: off\n", "hooks:\n  pre_tool_call: {a: 1}\n", "a:\n\tb: 1\n",
			"hooks: &h {a: 1}\nb: *h\n", "a: &h {}\nhooks: *h\n", "a: &a {hooks: {b: 1}}\n<<: *a\n", "mcp_servers: {aerie: {url: x}}\n",
		}},
		{known.Hermes, 1, []string{"<!-- aerie:begin -->\nMine.\n", "<!-- aerie:end -->\n<!-- aerie:begin -->\n"}},
	} {
		for _, source := range c.sources {
			f := connection(t, c.agent).Files()[c.file]
			write(t, f.Path, source)
			if _, after, err := f.Edit(); err == nil {
				t.Errorf("%q became %q", source, after.Text)
			}
		}
	}
}

func TestMissingFilesAreMadeAndTakenAway(t *testing.T) {
	c := connection(t, known.ClaudeCode)
	for _, f := range c.Files() {
		before, after, err := f.Edit()
		if err != nil || before.Exists || after.Text != f.Text {
			t.Errorf("%s became %q, %v; want %q", f.Path, after.Text, err, f.Text)
		}
		write(t, f.Path, after.Text)
	}
	c.Remove = true
	for i, want := range []change.Version{change.Holding("{}\n"), {}, {}} {
		if _, after, err := c.Files()[i].Edit(); err != nil || after != want {
			t.Errorf("file %d became %+v, %v; want %+v", i, after, err, want)
		}
	}
}

func TestAnAwkwardPathSurvivesTheShellAndTheSettings(t *testing.T) {
	for _, agent := range []*known.Agent{known.Hermes, known.ClaudeCode} {
		c := connection(t, agent)
		c.Program, c.Home = "/My Tools/Büro 🦅/aerie", `/it's "$HOME" \ #1`
		want := []string{c.Program, "hook", "--agent", agent.Name, "--home", c.Home}
		write(t, c.Files()[0].Path, edited(t, c, 0, ""))
		if got, err := connect.Inspect(agent, c.Place); err != nil || !slices.Equal(got.Command, want) || got.Outdated {
			t.Errorf("%s has %+v, %v", filepath.Base(c.Files()[0].Path), got, err)
		}
		out, err := exec.CommandContext(t.Context(), "sh", "-c", `printf '%s\n' `+connect.CommandLine(want...)).Output()
		if err != nil || string(out) != strings.Join(want, "\n")+"\n" {
			t.Errorf("a shell reads %q, %v", out, err)
		}
	}
}
