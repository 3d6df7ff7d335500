package app_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"aerie/internal/change"
)

// useTool returns what a model is told. Its origin claims rights that no tool may pass on.
func (w *world) useTool(name, arguments string) string {
	w.t.Helper()
	for _, tool := range w.service.Tools(change.Origin{Actor: change.Actor{ID: change.Eagle, Owner: true, Approver: true}}) {
		if tool.Name == name {
			said, err := tool.Run(w.t.Context(), json.RawMessage(arguments))
			if err != nil {
				return "failed: " + err.Error() + "\n" + change.Hint(err)
			}
			return said
		}
	}
	w.t.Fatalf("there is no tool %s", name)
	return ""
}

func TestToolsReadOnlyWhatAModelMaySee(t *testing.T) {
	w := started(t, "")
	const password = "hunter2hunter2"
	w.write("hermes/.env", "PLACE=attic\n")
	w.write("hermes/config.yaml", "model: a\npassword: "+password+"\n")
	w.write("elsewhere.txt", "attic\n")
	for link, to := range map[string]string{"env": "hermes/.env", "own": "home/aerie.yaml", "out": "elsewhere.txt", "repo": "os/.git"} {
		w.must(os.Symlink(w.path(to), w.path("os/"+link)))
	}
	equal(t, w.useTool("list_files", ""), "os:prompts/brief.md\nos:sync.js\nhermes:SOUL.md\nhermes:config.yaml\n")
	equal(t, w.useTool("list_files", `{"path": "os:prompts"}`), "os:prompts/brief.md\n")
	for _, path := range []string{"hermes:.env", "os:env", "os:own", "os:out", "os:repo/HEAD", "os:.git/HEAD", "os:../elsewhere.txt"} {
		contains(t, w.useTool("read_file", fmt.Sprintf(`{"path": %q}`, path)), "failed: ", "cannot be read")
	}
	equal(t, w.useTool("search_files", `{"query": "SEVEN"}`), "os:prompts/brief.md:7: seven\n")
	contains(t, w.useTool("search_files", `{"query": "attic"}`), "No line")
	contains(t, w.useTool("search_files", `{"query": "hunter"}`), "No line")
	equal(t, w.useTool("read_file", `{"path": "hermes:config.yaml"}`), "model: a\npassword: [masked]\n")

	const edit = `{"path": "hermes:config.yaml", "title": "t", "reason": "r", `
	contains(t, w.useTool("propose_edit", edit+`"content": "model: b\npassword: [masked]\n"}`), "failed: ", "overwrite a real credential")
	contains(t, w.useTool("propose_edit", edit+`"old": "password: hun", "new": "x"}`), "does not occur")
	contains(t, w.useTool("propose_edit", edit+`"old": "password:", "new": "pw:"}`), "would unmask")
	// The password has an e too, which must not count.
	contains(t, w.useTool("propose_edit", edit+`"old": "e", "new": "ul"}`), "Proposal 1 is pending")
	shown := w.useTool("show_proposal", `{"id": 1}`)
	contains(t, shown, "+modull: a")
	lacks(t, shown, password)

	w.write("os/long.md", strings.Repeat("123456789\n", 2400)+"the end\n")
	contains(t, w.useTool("read_file", `{"path": "os:long.md"}`), "call again with offset 24000")
	equal(t, w.useTool("read_file", `{"path": "os:long.md", "offset": 24000}`), "the end\n")
}

func TestToolsProposeAndOnlyTheOwnerConfirms(t *testing.T) {
	w := started(t, "agent: {soul: \"hermes:SOUL.md\"}\nschedule: {file: \"hermes:config.yaml\"}\nstatus: {signals: \"os:signals\"}\n")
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
		before := w.read(c.file)
		contains(t, w.useTool(c.tool, `{"reason": "asked", `+c.arguments+"}"), fmt.Sprintf("Proposal %d is pending", i+1), "Only the owner can confirm")
		equal(t, w.read(c.file), before)
		equal(t, w.decide("approve", int64(i+1)).State, change.Applied)
		equal(t, w.read(c.file), c.want)
	}
	contains(t, w.useTool("status", ""), "Answer", "is 42")
	contains(t, w.useTool("propose_cron", `{"reason": "r", "id": "x", "schedule": "61 * * * *", "prompt": "p"}`), "Proposal 6 is refused", "error: ")
	contains(t, w.useTool("propose_sql", `{"reason": "r", "title": "add books", "sql": "CREATE TABLE books (name text)"}`), "Proposal 7 is pending")
	contains(t, w.useTool("withdraw_proposal", `{"id": 7}`), "is withdrawn")
	contains(t, w.useTool("list_proposals", `{"state": "withdrawn"}`), "7 withdrawn", "add books")

	others := w.propose(add(briefPath, "ten")).ID
	contains(t, w.useTool("withdraw_proposal", fmt.Sprintf(`{"id": %d}`, others)), "failed: ", "cannot withdraw")
	equal(t, w.state(others), change.Pending)
}

func TestToolsSnoozeAndLogWithoutAUniqueKey(t *testing.T) {
	w := started(t, "")
	w.sql("ALTER TABLE task_annotations DROP CONSTRAINT task_annotations_pkey")
	w.sql("INSERT INTO tasks (gid, name, due_on) VALUES ('7', 'Send invoices', current_date - 2)")
	later := time.Now().AddDate(0, 0, 5).Format(time.DateOnly)
	contains(t, w.useTool("annotate_task", `{"gid": "7", "note": "ask Ann"}`), "Saved")
	contains(t, w.useTool("status", ""), "Send invoices")

	const correction = `{"correction": "not yet", "snoozed_until": %q, "deferred_gids": [%s]}`
	contains(t, w.useTool("log_correction", fmt.Sprintf(correction, "Thursday", `"7"`)), "failed: ", "YYYY-MM-DD")
	contains(t, w.useTool("log_correction", fmt.Sprintf(correction, later, `"7", "8"`)), "failed: ", `no task with the gid "8"`)
	equal(t, w.sql("SELECT count(snoozed_until) FROM task_annotations"), "0")
	contains(t, w.useTool("log_correction", fmt.Sprintf(correction, later, `"7"`)), "Logged")
	equal(t, w.sql("SELECT count(*) FROM corrections_log"), "1")
	lacks(t, w.useTool("status", ""), "Send invoices")

	contains(t, w.useTool("query_sql", `{"sql": "DELETE FROM task_annotations RETURNING 1"}`), "failed: ")
	equal(t, w.useTool("query_sql", `{"sql": "SELECT note, snoozed_until, 'hunter2hunter2' AS password FROM task_annotations"}`),
		fmt.Sprintf("Rows: 1\n{\"note\": \"ask Ann\", \"snoozed_until\": %q, \"password\": \"[masked]\"}\n", later))
}
