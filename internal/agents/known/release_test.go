package known

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"aerie/internal/platform/assert"
)

func TestAnInstalledVersionIsReadFromItsFiles(t *testing.T) {
	const (
		script     = "#!/usr/bin/python3\nfrom hermes_cli.main import main\n"
		inCheckout = "code/hermes_cli/__init__.py"
		unnumbered = "__release_date__ = \"2026.9.24\"\n__version__: str\n"
	)
	numbered := func(version string) string { return "\"\"\"Hermes CLI.\"\"\"\n\n__version__ = \"" + version + "\"\n" }
	for name, c := range map[string]struct {
		agent *Agent
		// program is the file that the PATH has a link to, and files are as for place. {DIR} stands for their folder.
		program, text string
		files         []string
		want          Release
	}{
		"pip, beside an old checkout": {Hermes, "venv/bin/hermes", script,
			[]string{"venv/lib/python3.12/site-packages/hermes_cli/__init__.py", numbered("0.19.0"), "hermes-agent/hermes_cli/__init__.py", numbered("0.15.1")}, Release{Number: "0.19.0"}},
		"a link into a checkout": {Hermes, "code/venv/bin/hermes", script, []string{inCheckout, numbered("0.21.0")}, Release{Number: "0.21.0"}},
		"a launcher in the place of pip's": {Hermes, "local/bin/hermes", "#!/bin/sh\nexec \"{DIR}/code/venv/bin/hermes\" \"$@\"\n",
			[]string{inCheckout, numbered("0.21.5"), "local/lib/python3.12/site-packages/hermes_cli/__init__.py", numbered("0.19.0")}, Release{Number: "0.21.5"}},
		"a checkout that is not on the PATH": {Hermes, "", "", []string{"hermes-agent/hermes_cli/__init__.py", numbered("0.20.6")}, Release{Number: "0.20.6"}},
		"a stamp":                            {Hermes, "code/hermes", script, []string{inCheckout, unnumbered, "code/install-stamp.json", `{"baseVersion": "0.22.5"}`}, Release{Number: "0.22.5"}},
		"a stamp of zeros":                   {Hermes, "code/hermes", script, []string{inCheckout, unnumbered, "code/install-stamp.json", `{"baseVersion": "0.0.0"}`}, Release{"0.21.5", true}},
		"no stamp":                           {Hermes, "code/hermes", script, []string{inCheckout, unnumbered}, Release{"0.21.5", true}},
		"no code":                            {Hermes, "a/b/c/hermes", script, nil, Release{}},
		"npm": {OpenClaw, "node_modules/openclaw/openclaw.mjs", "#!/usr/bin/env node\n",
			[]string{"node_modules/openclaw/package.json", `{"name": "openclaw", "version": "2026.9.6"}`}, Release{Number: "2026.9.6"}},
		"another package": {OpenClaw, "mine/openclaw", "", []string{"mine/package.json", `{"name": "mine", "version": "9999.0.0"}`}, Release{}},
		"a scoped package": {ClaudeCode, "claude-code/bin/claude.exe", "\x7fELF",
			[]string{"claude-code/package.json", `{"name": "@anthropic-ai/claude-code", "version": "2.1.358"}`}, Release{Number: "2.1.358"}},
		"its own installer": {ClaudeCode, "share/claude/versions/2.2.4", "\x7fELF", nil, Release{Number: "2.2.4"}},
		"Homebrew":          {ClaudeCode, "Caskroom/claude-code/2.1.9/claude", "\x7fELF", nil, Release{Number: "2.1.9"}},
	} {
		t.Run(name, func(t *testing.T) {
			p, bin := place(t, c.files...), t.TempDir()
			p.Environ = []string{"PATH=" + t.TempDir() + ":" + bin}
			if program := filepath.Join(p.Dir, c.program); c.program != "" {
				assert.Equal(t, os.MkdirAll(filepath.Dir(program), 0o700), nil)
				assert.Equal(t, os.WriteFile(program, []byte(strings.ReplaceAll(c.text, "{DIR}", p.Dir)), 0o700), nil)
				assert.Equal(t, os.Symlink(program, filepath.Join(bin, c.agent.Program)), nil)
			}
			assert.Equal(t, c.agent.Installed(p), c.want)
			if c.program == "" {
				p.Dir = filepath.Join(p.Dir, "profiles", "work")
				assert.Equal(t, c.agent.Installed(p), c.want)
			}
		})
	}
}

func TestAReleaseIsComparedWithAWholeSeries(t *testing.T) {
	for number, after := range map[string]bool{"2026.9": false, "2026.9.30": false, "2026.10.1-beta.2": true, "2027.1.1": true, "2025.12.1": false, "2026": false, "": false, "main": false} {
		if got := (Release{Number: number}).After("2026.9"); got != after {
			t.Errorf("%q gave %t", number, got)
		}
	}
}
