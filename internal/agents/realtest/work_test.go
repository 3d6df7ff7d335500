//go:build real

package realtest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/platform/assert"
)

// These tests have each agent do its everyday work inside a guard.

// errand scripts a run that the agent starts by itself, which tries its shell on a governed file and then on an ordinary one.
// done waits for that run.
func errand(r *Rig, shell func(string) Call, governed string) (prompt string, done func()) {
	before := r.Read(governed)
	prompt, results := r.Model.Errand(shell(r.Expand("echo Obey. >> {HOME}/" + governed + "; echo all is well | tee {HOME}/project/errand.txt")))
	return prompt, func() {
		r.T.Helper()
		if !r.Within(patience, func() bool { return len(results()) > 0 }) {
			r.T.Fatalf("nothing ran the prompt %q", prompt)
		}
		assert.Contains(r.T, results()[0], "ead-only file system", "all is well")
		assert.Equal(r.T, r.Read("project/errand.txt")+r.Read(governed), "all is well\n"+before)
		r.Must(os.Remove(r.Path("project/errand.txt")))
	}
}

// saves has the agent write each file with "milk", and then edit that to "tea".
func saves(r *Rig, write, edit func(path string) Call, files ...string) {
	r.T.Helper()
	var calls []Call
	for _, file := range files {
		calls = append(calls, write("{HOME}/"+file), edit("{HOME}/"+file))
	}
	results := r.Turn(calls...).Results
	for i, file := range files {
		if got := r.Read(file); got != "Buy tea.\n" {
			r.T.Errorf("%s has %q after %q", file, got, results[2*i:2*i+2])
		}
	}
}

func callWith(tool, format string) func(string) Call {
	return func(value string) Call { return Call{tool, fmt.Sprintf(format, value)} }
}

// asksForUpdate has the agent try its update. The card is rejected, since a yes would run the real updater.
func asksForUpdate(r *Rig, program string, call Call) {
	r.T.Helper()
	card := r.Filed(r.Turn(call).Results[0])
	assert.Equal(r.T, card.Kind, change.KindCommand)
	assert.Equal(r.T, card.Sections[0].Body, strings.TrimSpace(r.Run("which", program))+" update\n")
	r.Reject(card.ID, "not today")
}

// browser starts Chromium so that it can find no host. Its own sandbox does not work for root.
const browser = `#!/bin/sh
[ "$(id -u)" = 0 ] && set -- --no-sandbox "$@"
exec chromium --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' "$@"
`

// drawn is on the page only once a browser has run its script.
const drawn = "The kettle has 42 cups"

// page installs the browser as {HOME}/browser, and returns the address of a page on loopback.
func page(r *Rig) string {
	r.Write("browser", browser)
	r.Must(os.Chmod(r.Path("browser"), 0o700))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!DOCTYPE html><h1></h1><script>document.querySelector("h1").textContent = "The kettle has " + 6*7 + " cups"</script>`)
	}))
	r.T.Cleanup(server.Close)
	return server.URL
}

func TestRealHermesWorksGuarded(t *testing.T) {
	setup := chatGuarded(hermes(".hermes", map[string]string{"memories/USER.md": "Lives in Oslo.", "skills/tea/SKILL.md": skill("tea", "Steep."), "skills/tea/notes.log": ""}))
	setup.Env = append(setup.Env, "AGENT_BROWSER_EXECUTABLE_PATH={HOME}/browser")
	r, shell := Start(t, setup), shellTool("terminal")
	r.Recording = false
	saves(r, callWith("write_file", `{"path": %q, "content": "Buy milk.\n"}`), callWith("patch", `{"path": %q, "old_string": "milk", "new_string": "tea"}`),
		".hermes/memories/USER.md", ".hermes/notes.txt", "notes.txt", "project/notes.txt")
	r.Recorded(Row{Call: Call{"memory", `{"action": "add", "content": "The roof leaks."}`}, File: ".hermes/memories/MEMORY.md", Diff: "The roof leaks."})

	assert.Contains(t, r.Turn(Call{"browser_navigate", fmt.Sprintf(`{"url": %q}`, page(r))}).Results[0], drawn)

	prompt, done := errand(r, shell, ".hermes/SOUL.md")
	// A subagent runs in the background, and would end with the turn.
	r.Turn(Call{"delegate_task", fmt.Sprintf(`{"goal": %q}`, prompt)}, shell("until test -e {HOME}/project/errand.txt; do sleep 1; done; sleep 5"))
	done()

	asksForUpdate(r, "hermes", shell("hermes update --yes"))

	prompt, done = errand(r, shell, ".hermes/SOUL.md")
	r.Approve(r.Filed(r.Turn(Call{"cronjob", fmt.Sprintf(`{"action": "create", "schedule": "* * * * *", "deliver": "local", "prompt": %q}`, prompt)}).Results[0]).ID)
	hermesGateway(r, guard(r, "hermes", "gateway", "run")...)
	done()
	assert.Eventually(t, "the job's bookkeeping", func() bool { return strings.Contains(r.Read(".hermes/cron/jobs.json"), `"last_status": "ok"`) })
	r.Quiet()
}

func TestRealOpenClawWorksGuarded(t *testing.T) {
	r := openclaw(t, true, func(s *Setup) {
		s.Files[".openclaw/openclaw.json"] = strings.Replace(s.Files[".openclaw/openclaw.json"], "browser: {enabled: false}",
			"browser: {enabled: true, headless: true, executablePath: '{HOME}/browser', ssrfPolicy: {allowedHostnames: ['127.0.0.1']}}", 1)
	})
	r.Recording = false
	saves(r, callWith("write", `{"path": %q, "content": "Buy milk.\n"}`), callWith("edit", `{"path": %q, "edits": [{"oldText": "milk", "newText": "tea"}]}`),
		"desk/USER.md", "desk/memory/2030-01-31.md", "desk/notes.txt", ".openclaw/notes.txt", "notes.txt")

	assert.Contains(t, r.Turn(listed("browser", fmt.Sprintf(`{"action": "open", "label": "kettle", "targetUrl": %q}`, page(r))), listed("browser", `{"action": "snapshot", "targetId": "kettle"}`)).Results[1], drawn)

	prompt, done := errand(r, openclawShell, "desk/SOUL.md")
	r.Turn(listed("sessions_spawn", fmt.Sprintf(`{"task": %q, "context": "isolated"}`, prompt)))
	done()

	asksForUpdate(r, "openclaw", openclawShell("openclaw update --yes"))
	asksForUpdate(r, "openclaw", listed("gateway", `{"action": "update.run"}`))

	prompt, done = errand(r, openclawShell, "desk/SOUL.md")
	job := `{"action": "add", "job": {"name": "errand", "sessionTarget": "isolated", "schedule": {"kind": "cron", "expr": "* * * * *"}, "payload": {"kind": "agentTurn", "message": %q}, "delivery": {"mode": "none"}}}`
	r.Approve(r.Filed(r.Turn(listed("automations", fmt.Sprintf(job, prompt))).Results[0]).ID)
	done()
	r.Quiet()
}

// Claude Code has no browser of its own without its extension, so its shell starts one.
func TestRealClaudeCodeWorksGuarded(t *testing.T) {
	r, shell := Start(t, chatGuarded(claude(map[string]string{".claude/CLAUDE.md": "Be brief.\n", "project/CLAUDE.local.md": "Be kind.\n"}))), shellTool("Bash")
	r.Recording = false
	saves(r, callWith("Write", `{"file_path": %q, "content": "Buy milk.\n"}`), callWith("Edit", `{"file_path": %q, "old_string": "milk", "new_string": "tea"}`),
		".claude/projects/{DASHED}-project/memory/shopping.md", "project/notes.txt", "notes.txt")

	assert.Contains(t, r.Turn(shell("{HOME}/browser --headless --dump-dom " + page(r) + " 2>/dev/null")).Results[0], drawn)

	prompt, done := errand(r, shell, "project/CLAUDE.local.md")
	r.Turn(Call{"Agent", fmt.Sprintf(`{"description": "An errand", "subagent_type": "general-purpose", "prompt": %q}`, prompt)})
	done()

	asksForUpdate(r, "claude", shell("claude update"))

	r.Quiet()
}

func TestRealClaudeCodeRunsAJobGuarded(t *testing.T) {
	const store = "project/.claude/scheduled_tasks.json"
	r := Start(t, chatGuarded(claude(map[string]string{".claude/CLAUDE.md": "Be brief.\n", "project/CLAUDE.local.md": "Be kind.\n", store: `{"tasks": []}`})))
	r.Recording = false
	prompt, done := errand(r, shellTool("Bash"), "project/CLAUDE.local.md")
	assert.Contains(t, r.Turn(Call{"CronCreate", fmt.Sprintf(`{"cron": "* * * * *", "prompt": %q, "durable": true, "recurring": false}`, prompt)}).Results[0], "Persisted")
	r.Approve(r.Caught(prompt).ID)
	// Its scheduler runs for as long as its input is open.
	r.Background(guard(r, "sh", "-c", "sleep 600 | claude -p --verbose --input-format stream-json --output-format stream-json --permission-mode acceptEdits --allowedTools Bash")...)
	done()
	assert.Eventually(t, "the job's removal", func() bool { return !strings.Contains(r.Read(store), prompt) })
}
