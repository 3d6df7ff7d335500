package app_test

import (
	"fmt"
	"net/http"
	"testing"

	"aerie/internal/change"
	"aerie/internal/server/api"
)

func TestCronsAndProjectsAreCheckedBeforeTheCard(t *testing.T) {
	w := started(t, "")
	running := func(path string) api.Edit {
		return add("hermes:config.yaml", "crons:\n  - id: brief\n    schedule: \"30 9 * * 1-5\"\n    prompt: |\n      Run: "+path+"\n")
	}
	refused := func(edit api.Edit, words string) {
		t.Helper()
		r := w.offer(edit)
		equal(t, r.Status, http.StatusUnprocessableEntity)
		contains(t, findings(r), words)
	}

	r := w.propose(running(briefPath))
	equal(t, len(r.Findings), 0)
	contains(t, fmt.Sprint(r.Sections), "brief is new: at 09:30, Monday to Friday (UTC)", "next: ")

	refused(running("../os/prompts/later.md"), w.path("os/prompts/later.md")+" does not exist")
	creator := w.propose(put("os:prompts/later.md", "Later.\n"))
	r = w.propose(running("../os/prompts/later.md"))
	equal(t, r.Findings[0].Level, change.LevelWarning)
	contains(t, findings(r), fmt.Sprintf("proposal %d creates it", creator.ID))

	equal(t, len(w.propose(running("beside.md"), put("hermes:beside.md", "Hello.\n")).Findings), 0)

	refused(put("os:aw-projects.json", `[{"project": "a", "rules": ["("]}]`), "not a regular expression")
}
