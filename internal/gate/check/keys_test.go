package check_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/gate/check"
	"aerie/internal/platform/process"
)

func aliasBomb() string {
	s := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		s += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 8))
	}
	return s
}

func TestFreeKeys(t *testing.T) {
	for _, c := range []struct {
		name, before, after string
		free                bool
	}{
		{"a.yaml", "model: a\nx: 1\n", "x: 1 # kept\nmodel: b\n", true},
		{"a.yaml", "model: {name: a}", "model: {name: b, more: [{c: 1}]}", true},
		{"a.yaml", "x: 1\n", "x: 1\nui: {skin: dark}\n", true},
		{"a.yaml", "b: &b {skin: a}\nui: {<<: *b}\n", "b: &b {skin: a}\nui: {skin: c, <<: *b}\n", true},
		{"a.json", `{"model": "a", "x": [1, null]}`, `{"x": [1, null], "model": "b"}`, true},
		{"a.yaml", "model: a\n", "model: a # only a comment\n", false},
		{"a.yaml", "model: a\n", "model: b\nmodels: c\n", false},
		{"a.yaml", "model: a\nx: 1\n", "model: b\n", false},
		{"a.yaml", "model: a\n", "model: b\nx: {}\n", false},
		{"a.yaml", "model: a\nx: [1, 2]\n", "model: b\nx: [2, 1]\n", false},
		{"a.yaml", "model: a\nx: no\n", "model: b\nx: 'no'\n", false},
		{"a.yaml", "model: a\non: 1\n", "model: b\n'on': 1\n", false},
		{"a.yaml", "ui: {skin: a}\n", "ui: off\n", false},
		{"a.yaml", "x: 1\n", "x: 1\nui.skin: a\n", false},
		{"a.yaml", "x: 1\n", "x: 1\nmodel.name: a\n", false},
		{"a.yaml", "model: a\nx: 1\n", "model: b\nx: 2\nx: 1\n", false},
		{"a.json", `{"model": "a", "x": 1}`, `{"model": "b", "x": 2, "x": 1}`, false},
		{"a.json", `{"model": "a", "x": 1}`, `{"model": "b", "x": "1"}`, false},
		{"a.yaml", "model: a\n", "model: b\n---\nx: 1\n", false},
		{"a.yaml", "model: &m a\nx: *m\n", "model: &m b\nx: *m\n", false},
		{"a.yaml", "model: &m {a: 1}\n<<: *m\n", "model: &m {a: 2}\n<<: *m\n", false},
		{"a.yaml", "y: &m 1\nmodel: a\nx: *m\n", "y: &m 1\nmodel: &m b\nx: *m\n", false},
		{"a.yaml", "model: a\n", "model: !custom b\n", false},
		{"a.yaml", "model: a\n", "model: &m [*m]\n", false},
		{"a.yaml", "model: [\n", "model: b\n", false},
		{"a.yaml", "model: a\n", "model: [\n", false},
		{"a.yaml", "model: a\n" + aliasBomb(), "model: b\n" + aliasBomb(), false},
		{"a.yaml", "", "model: b\n", false},
		{"a.txt", "model: a\n", "model: b\n", false},
	} {
		keys := check.ChangedKeys(file(c.name, c.before, c.after))
		if check.KeysWithin(keys, []string{"model", "ui.skin"}) != c.free {
			t.Errorf("%.80q to %.80q: keys %q, want free = %v", c.before, c.after, keys, c.free)
		}
	}
}

func TestKeysOnTheCard(t *testing.T) {
	long, many := strings.Repeat("word ", 100)+"end", ""
	for i := range 300 {
		many += fmt.Sprintf("k%d: 1\n", i)
	}
	for _, c := range []struct{ name, before, after, want, never string }{
		{"a.yaml", "model: a\nx: 1\n", "model: b\ny: '1'\n", "model: a → b\ny: (none) → \"1\"\nx: 1 → (none)\n", "MCP"},
		{"a.yaml", "jobs: [{at: 1}]", "jobs: [{at: 2}]", "jobs[0].at: 1 → 2", "MCP"},
		{"a.yaml", "api_key: hunter2", "api_key: ${KEY}", "api_key: [masked] → ${KEY}", "hunter2"},
		{"a.yaml", "a: 1", "a: {token: hunter2, b: [--password, hunter2]}", "{token: [masked], b: [--password, [masked]]}", "hunter2"},
		{"a.yaml", "", many, "and 260 more", "k40"},
		{"a.yaml", "a: 1", aliasBomb(), "warning keys the changes to a.yaml cannot all be listed by key, since it expands", "→"},
		{"a.yaml", "mcp_servers: {old: {command: kept}}", "s: &s {command: sh, args: [-c, " + long + "], env: {TOKEN: hunter2}}\nmcp_servers: {old: {command: kept}, cal: {<<: *s}}",
			"+ cal (new)\n+   runs: sh -c \"" + long + "\"\n+   env: TOKEN\n", "hunter2"},
		{"a.json", `{"mcpServers": {"a": {"command": "x"}, "b": {"command": "kept"}}}`, `{"mcpServers": {"a": {"command": "x", "args": ["y"]}, "b": {"command": "kept"}}}`, "+ a (changed)\n+   runs: x y\n", "kept"},
		{"a.json", `{}`, `{"mcp": {"servers": {"a": {"url": "https://mcp.example.test/x"}}}}`, "url: https://mcp.example.test/x", "runs:"},
	} {
		got := fmt.Sprint(check.Keys(t.Context(), change.Subject{FileChange: file(c.name, c.before, c.after), Verdict: change.Verdict{Tier: change.Approval}}))
		if !strings.Contains(got, c.want) || strings.Contains(got, c.never) {
			t.Errorf("got %s\nwant %q and not %q", got, c.want, c.never)
		}
	}
}

func TestValidate(t *testing.T) {
	root := t.TempDir()
	run := check.Validate(&process.Runner{Dir: t.TempDir(), Env: os.Environ})
	lint := []string{"sh", "-c", `! grep -H bad "$0"`, "{}"}
	for _, c := range []struct {
		command             []string
		before, after, want string
	}{
		{lint, "bad", "good", "[]"},
		{lint, "good", "bad", "error validate os:a b.txt would fail validate (sh): exit status 1: a b.txt:bad"},
		{lint, "", "bad", "error validate"},
		{lint, "bad", "bad too", "note validate os:a b.txt already failed"},
		{[]string{"./missing"}, "a", "b", "error validate os:a b.txt could not be validated"},
	} {
		f := file("os:a b.txt", c.before, c.after)
		f.Path.File = root + "/a b.txt"
		if got := fmt.Sprint(run(t.Context(), change.Subject{FileChange: f, Verdict: change.Verdict{Validate: c.command}}).Findings); !strings.Contains(got, c.want) {
			t.Errorf("%q to %q: got %s, want %s", c.before, c.after, got, c.want)
		}
	}
}
