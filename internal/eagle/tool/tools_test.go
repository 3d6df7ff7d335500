package tool_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

func TestToolsReadOnlyWhatAModelMaySee(t *testing.T) {
	w := apptest.Started(t, "")
	const password = "hunter2hunter2"
	w.Write("hermes/.env", "PLACE=attic\n")
	w.Write("hermes/config.yaml", "model: a\npassword: "+password+"\n")
	w.Write("elsewhere.txt", "attic\n")
	for link, to := range map[string]string{"env": "hermes/.env", "own": "home/aerie.yaml", "out": "elsewhere.txt", "repo": "os/.git"} {
		w.Must(os.Symlink(w.Path(to), w.Path("os/"+link)))
	}
	assert.Equal(t, w.UseTool("list_files", ""), "os:prompts/brief.md\nhermes:SOUL.md\nhermes:config.yaml\nos:sync.js\n") // No rule names the last.
	assert.Equal(t, w.UseTool("list_files", `{"path": "os:prompts"}`), "os:prompts/brief.md\n")
	for _, path := range []string{"hermes:.env", "os:env", "os:own", "os:out", "os:repo/HEAD", "os:.git/HEAD", "os:../elsewhere.txt"} {
		assert.Contains(t, w.UseTool("read_file", fmt.Sprintf(`{"path": %q}`, path)), "failed: ", "cannot be read")
	}
	assert.Equal(t, w.UseTool("search_files", `{"query": "SEVEN"}`), "os:prompts/brief.md:7: seven\n")
	assert.Contains(t, w.UseTool("search_files", `{"query": "attic"}`), "No line")
	assert.Contains(t, w.UseTool("search_files", `{"query": "hunter"}`), "No line")
	assert.Equal(t, w.UseTool("read_file", `{"path": "hermes:config.yaml"}`), "model: a\npassword: [masked]\n")

	const edit = `{"path": "hermes:config.yaml", "title": "t", "reason": "r", `
	assert.Contains(t, w.UseTool("propose_edit", edit+`"content": "model: b\npassword: [masked]\n"}`), "failed: ", "overwrite a real credential")
	assert.Contains(t, w.UseTool("propose_edit", edit+`"old": "password: hun", "new": "x"}`), "does not occur")
	assert.Contains(t, w.UseTool("propose_edit", edit+`"old": "password:", "new": "pw:"}`), "would unmask")
	// The password has an e too, which must not count.
	assert.Contains(t, w.UseTool("propose_edit", edit+`"old": "e", "new": "ul"}`), "Proposal 1 is pending")
	shown := w.UseTool("show_proposal", `{"id": 1}`)
	assert.Contains(t, shown, "+modull: a")
	assert.Lacks(t, shown, password)

	w.Write("os/long.md", strings.Repeat("123456789\n", 2400)+"the end\n")
	assert.Contains(t, w.UseTool("read_file", `{"path": "os:long.md"}`), "call again with offset 24000")
	assert.Equal(t, w.UseTool("read_file", `{"path": "os:long.md", "offset": 24000}`), "the end\n")
}

func TestToolsProposeAndOnlyTheOwnerConfirms(t *testing.T) {
	w := apptest.Started(t, "agent: {soul: \"hermes:SOUL.md\"}\nschedule: {file: \"hermes:config.yaml\"}\nstatus: {signals: \"os:signals\"}\n")
	for i, c := range []struct{ tool, arguments, file, want string }{
		{"edit_personality", `"file": "SOUL.md", "new_string": "Be kind."`, "hermes/SOUL.md", "Be brief.\nBe kind.\n"},
		{"edit_personality", `"file": "USER.md", "new_string": "Rises early."`, "hermes/USER.md", "Rises early.\n"},
		{
			"propose_cron", `"id": "eve", "schedule": "0 18 * * *", "prompt": "Sum up.", "channel": "#daily"`, "hermes/config.yaml",
			"model: a\ncrons:\n  - id: eve\n    schedule: \"0 18 * * *\"\n    prompt: Sum up.\n    channel: \"#daily\"\n",
		},
		{
			"propose_classification", `"path": "os:aw-projects.json", "project": "site", "rules": ["figma"]`, "os/aw-projects.json",
			"[\n  {\"project\": \"site\", \"rules\": [\"figma\"]}\n]\n",
		},
		{
			"propose_signal", `"name": "n", "title": "Answer", "sql": "SELECT 42 AS n", "template": "{{range .Rows}}is {{.n}}{{end}}"`, "os/signals/n.yaml",
			"title: Answer\nsql: SELECT 42 AS n\ntemplate: \"{{range .Rows}}is {{.n}}{{end}}\"\n",
		},
	} {
		before := w.Read(c.file)
		assert.Contains(t, w.UseTool(c.tool, `{"reason": "asked", `+c.arguments+"}"), fmt.Sprintf("Proposal %d is pending", i+1), "Only the owner can confirm")
		assert.Equal(t, w.Read(c.file), before)
		assert.Equal(t, w.Decide("approve", int64(i+1)).State, change.Applied)
		assert.Equal(t, w.Read(c.file), c.want)
	}
	assert.Contains(t, w.UseTool("status", ""), "Answer", "is 42")
	assert.Contains(t, w.UseTool("propose_cron", `{"reason": "r", "id": "x", "schedule": "61 * * * *", "prompt": "p"}`), "Proposal 6 is refused", "error: ")
	assert.Contains(t, w.UseTool("propose_sql", `{"reason": "r", "title": "add books", "sql": "CREATE TABLE books (name text)"}`), "Proposal 7 is pending")
	assert.Contains(t, w.UseTool("withdraw_proposal", `{"id": 7}`), "is withdrawn")
	assert.Contains(t, w.UseTool("list_proposals", `{"state": "withdrawn"}`), "7 withdrawn", "add books")

	others := w.Propose(gatetest.Append(gatetest.BriefPath, "ten")).ID
	assert.Contains(t, w.UseTool("withdraw_proposal", fmt.Sprintf(`{"id": %d}`, others)), "failed: ", "cannot withdraw")
	assert.Equal(t, w.State(others), change.Pending)
}

func TestToolsSnoozeAndLogWithoutAUniqueKey(t *testing.T) {
	w := apptest.Started(t, "")
	w.SQL("ALTER TABLE task_annotations DROP CONSTRAINT task_annotations_pkey")
	w.SQL("INSERT INTO tasks (gid, name, due_on) VALUES ('7', 'Send invoices', current_date - 2)")
	later := time.Now().AddDate(0, 0, 5).Format(time.DateOnly)
	assert.Contains(t, w.UseTool("annotate_task", `{"gid": "7", "note": "ask Ann"}`), "Saved")
	assert.Contains(t, w.UseTool("status", ""), "Send invoices")

	const correction = `{"correction": "not yet", "snoozed_until": %q, "deferred_gids": [%s]}`
	assert.Contains(t, w.UseTool("log_correction", fmt.Sprintf(correction, "Thursday", `"7"`)), "failed: ", "YYYY-MM-DD")
	assert.Contains(t, w.UseTool("log_correction", fmt.Sprintf(correction, later, `"7", "8"`)), "failed: ", `no task with the gid "8"`)
	assert.Equal(t, w.SQL("SELECT count(snoozed_until) FROM task_annotations"), "0")
	assert.Contains(t, w.UseTool("log_correction", fmt.Sprintf(correction, later, `"7"`)), "Logged")
	assert.Equal(t, w.SQL("SELECT count(*) FROM corrections_log"), "1")
	assert.Lacks(t, w.UseTool("status", ""), "Send invoices")

	assert.Contains(t, w.UseTool("query_sql", `{"sql": "DELETE FROM task_annotations RETURNING 1"}`), "failed: ")
	assert.Equal(t, w.UseTool("query_sql", `{"sql": "SELECT note, snoozed_until, 'hunter2hunter2' AS password FROM task_annotations"}`),
		fmt.Sprintf("Rows: 1\n{\"note\": \"ask Ann\", \"snoozed_until\": %q, \"password\": \"[masked]\"}\n", later))
}
