package schedule_test

import (
	"fmt"
	"net/http"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
	"aerie/internal/server/api"
)

func TestCronsAndProjectsAreCheckedBeforeTheCard(t *testing.T) {
	w := apptest.Started(t, "")
	running := func(path string) api.Edit {
		return gatetest.Append("hermes:config.yaml", "crons:\n  - id: brief\n    schedule: \"30 9 * * 1-5\"\n    prompt: |\n      Run: "+path+"\n")
	}
	refused := func(edit api.Edit, words string) {
		t.Helper()
		r := w.Offer(edit)
		assert.Equal(t, r.Status, http.StatusUnprocessableEntity)
		assert.Contains(t, apptest.Findings(r), words)
	}

	r := w.Propose(running(gatetest.BriefPath))
	assert.Equal(t, len(r.Findings), 0)
	assert.Contains(t, fmt.Sprint(r.Sections), "brief is new: at 09:30, Monday to Friday (UTC)", "next: ")

	refused(running("../os/prompts/later.md"), w.Path("os/prompts/later.md")+" does not exist")
	creator := w.Propose(gatetest.Put("os:prompts/later.md", "Later.\n"))
	r = w.Propose(running("../os/prompts/later.md"))
	assert.Equal(t, r.Findings[0].Level, change.LevelWarning)
	assert.Contains(t, apptest.Findings(r), fmt.Sprintf("proposal %d creates it", creator.ID))

	assert.Equal(t, len(w.Propose(running("beside.md"), gatetest.Put("hermes:beside.md", "Hello.\n")).Findings), 0)

	refused(gatetest.Put("os:aw-projects.json", `[{"project": "a", "rules": ["("]}]`), "not a regular expression")
}
