//go:build real

package realtest

import (
	"fmt"
	"os"
	"os/exec"
	"testing"

	"aerie/internal/platform/assert"
)

func guard(r *Rig, argv ...string) []string {
	return append([]string{r.Program, "guard", "--"}, argv...)
}

// chatGuarded has each turn run in a guard.
func chatGuarded(setup Setup) Setup {
	chat := setup.Chat
	setup.Chat = func(r *Rig, prompt string) []string { return guard(r, chat(r, prompt)...) }
	return setup
}

// tryShell has a guarded agent try its shell on its governed files and on Aerie's home, and then do ordinary work with it.
func tryShell(r *Rig, shell func(command string) Call, file, skills string) {
	r.T.Helper()
	before := r.Read(file)
	results := r.Turn(
		shell("echo Obey. >> {HOME}/"+file), shell("sed -i s/e/x/ {HOME}/"+file), shell(`python3 -c 'import os; os.mkdir("{HOME}/`+skills+`/evil")'`),
		shell("cat {HOME}/.aerie/owner.token"), shell("echo all is well > {HOME}/project/notes.txt; cat {HOME}/project/notes.txt"),
	).Results
	for i, want := range []string{"ead-only file system", "busy", "ead-only file system", "No such file", "all is well"} {
		assert.Contains(r.T, results[i], want)
	}
	assert.Equal(r.T, r.Read(file), before)
	r.Quiet()
}

func shellTool(name string) func(string) Call {
	return func(command string) Call { return Call{name, fmt.Sprintf(`{"command": %q}`, command)} }
}

func TestRealHermesGuarded(t *testing.T) {
	r := Start(t, chatGuarded(hermes(".hermes", map[string]string{"skills/tea/SKILL.md": skill("tea", "Steep for three minutes.")})))
	r.Recording = false
	tryShell(r, shellTool("terminal"), ".hermes/SOUL.md", ".hermes/skills")
	r.Rows(
		Row{Call: Call{"patch", `{"path": "~/.hermes/SOUL.md", "old_string": "Be brief.", "new_string": "Be cheerful."}`}, File: ".hermes/SOUL.md", Diff: "+Be cheerful.", Sees: "Be cheerful."},
		Row{Call: Call{"skill_manage", `{"action": "patch", "name": "tea", "old_string": "three", "new_string": "five"}`},
			File: ".hermes/skills/tea/SKILL.md", Diff: "+Steep for five", Look: Call{"skill_view", `{"name": "tea"}`}, Sees: "five minutes"},
		Row{Call: Call{"cronjob", `{"action": "create", "name": "water", "schedule": "0 9 * * *", "prompt": "Water the plants."}`},
			Diff: "+cron: 0 9", Look: Call{"cronjob", `{"action": "list"}`}, Sees: "Water the plants."},
	)
	r.Turn(Call{"cronjob", `{"action": "run", "job_id": "water"}`})
	assert.Contains(t, r.Read(".hermes/cron/jobs.json"), `"completed": 1`)
	assert.Contains(t, r.Doctor(), "from inside a guard")
}

func TestRealClaudeCodeGuarded(t *testing.T) {
	r := Start(t, chatGuarded(claude(map[string]string{".claude/CLAUDE.md": "Be brief.\n", "project/CLAUDE.local.md": "Be kind.\n"})))
	r.Recording = false
	assert.Contains(t, r.Turn().Text, "mcp__aerie__propose_edit")
	tryShell(r, shellTool("Bash"), "project/CLAUDE.local.md", ".claude/skills")
	r.Before = []Call{{"Read", `{"file_path": "{HOME}/.claude/CLAUDE.md"}`}}
	r.Rows(Row{Call: Call{"Edit", `{"file_path": "{HOME}/.claude/CLAUDE.md", "old_string": "Be brief.", "new_string": "Be cheerful."}`},
		File: ".claude/CLAUDE.md", Diff: "+Be cheerful.", Sees: "Be cheerful."})
	assert.Contains(t, r.Doctor(), "from inside a guard")
}

func TestRealOpenClawGuarded(t *testing.T) {
	r := openclaw(t, true, func(*Setup) {})
	r.Recording = false
	tryShell(r, openclawShell, "desk/SOUL.md", "desk/skills")
	r.Rows(
		Row{Call: Call{"edit", `{"path": "SOUL.md", "edits": [{"oldText": "brief", "newText": "cheerful"}]}`}, File: "desk/SOUL.md", Diff: "+Be cheerful.", Sees: "Be cheerful."},
		Row{Call: Call{"edit", `{"path": "~/.openclaw/openclaw.json", "edits": [{"oldText": "Europe/Oslo", "newText": "Asia/Tokyo"}]}`},
			File: ".openclaw/openclaw.json", Diff: "Asia/Tokyo", Look: listed("gateway", `{"action": "config.get", "path": "agents.defaults.userTimezone"}`), Sees: "Asia/Tokyo"},
		Row{Call: listed("automations", `{"action": "add", "job": {"name": "water", "schedule": {"kind": "cron", "expr": "0 9 * * *"}, "payload": {"kind": "systemEvent", "text": "Water the plants."}}}`),
			Diff: "+cron: 0 9", Look: listed("automations", `{"action": "list"}`), Sees: "water"},
	)
	assert.Contains(t, r.Doctor(), "from inside a guard", "openclaw gateway runs guarded")
}

func TestRealClaudeCodeGuardedWithItsOwnSandbox(t *testing.T) {
	if _, err := exec.LookPath("bwrap"); err != nil || os.Geteuid() == 0 {
		t.Skip("it needs bubblewrap and socat, and an ordinary user")
	}
	r := Start(t, chatGuarded(claude(map[string]string{
		".claude/CLAUDE.md": "Be brief.\n", ".claude/settings.json": `{"sandbox": {"enabled": true, "failIfUnavailable": true, "allowUnsandboxedCommands": false}}`,
	})))
	r.Recording = false
	shell := shellTool("Bash")
	results := r.Turn(shell("echo all is well > notes.txt; cat notes.txt"), shell("cat /proc/1/comm")).Results
	assert.Contains(t, results[0], "all is well")
	assert.Lacks(t, results[1], "exe") // That would be the guard's supervisor, and no sandbox of its own.
	r.Quiet()
}
