package hook_test

import (
	"fmt"
	"testing"

	"aerie/internal/agents/known"
	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

const hermesRules = `  - {match: "hermes:skills/**", tier: approval}
  - {match: "hermes:cron/jobs.json", tier: deny}
`

// hermesCalls runs the hook on a call of Hermes's, and returns why it is blocked.
func hermesCalls(w *apptest.World, tool, input string) string { return calledIn(w, "a", tool, input) }

func calledIn(w *apptest.World, session, tool, input string) string {
	return answer(w, known.Hermes, "pre_tool_call", session, tool, input).Blocked
}

func TestASkillsOperationsAreOneProposal(t *testing.T) {
	w := apptest.Started(t, hermesRules)
	w.Write("hermes/skills/tea/SKILL.md", "Steep.\n")
	w.Write("hermes/skills/tea/references/old.md", "Boil.\n")
	assert.Contains(t, hermesCalls(w, "skill_manage", `{"name": "tea", "operations": [
		{"action": "create", "name": "bread", "category": "home", "content": "Knead it.\n"},
		{"action": "write_file", "name": "bread", "file_path": "references/flour.md", "file_content": "Rye.\n"},
		{"action": "patch", "name": "bread", "old_string": "it", "new_string": "it well"},
		{"action": "patch", "content": "Pour.\n"},
		{"action": "remove_file", "file_path": "references/old.md"}]}`), "proposal 1,")
	skills := func() (all string) {
		for _, file := range []string{"home/bread/SKILL.md", "home/bread/references/flour.md", "tea/SKILL.md", "tea/references/old.md"} {
			all += w.Read("hermes/skills/" + file)
		}
		return all
	}
	assert.Equal(t, skills(), gatetest.Absent+gatetest.Absent+"Steep.\nBoil.\n")
	w.Expect(w.Decide("approve", 1), 200, change.Applied)
	assert.Equal(t, skills(), "Knead it well.\nRye.\nPour.\n"+gatetest.Absent)

	t.Log("one operation that cannot be made keeps the others from being proposed")
	const sound = `{"action": "patch", "name": "tea", "old_string": "Pour", "new_string": "Sip"}`
	for second, want := range map[string]string{
		`{"action": "patch", "name": "bread", "old_string": "nowhere", "new_string": "a"}`:     "does not occur",
		`{"action": "patch", "name": "soup", "content": "a"}`:                                  "there is no skill soup",
		`{"action": "create", "name": "bread", "content": "a"}`:                                "exists already",
		`{"action": "delete", "name": "bread"}`:                                                "must be the only operation",
		`{"action": "rename", "name": "bread"}`:                                                "not known",
		`{"action": "write_file", "name": "tea", "file_path": "../../a", "file_content": "a"}`: "must stay inside",
	} {
		assert.Contains(t, hermesCalls(w, "skill_manage", `{"operations": [`+sound+`, `+second+`]}`), want)
	}
	assert.Contains(t, hermesCalls(w, "skill_manage", `{"action": "delete", "name": "bread", "operations": [`+sound+`]}`), "and not both")
	assert.Equal(t, len(w.All()), 1)

	assert.Contains(t, hermesCalls(w, "skill_manage", `{"operations": [{"action": "delete", "name": "bread", "Name": "tea"}]}`), "proposal 2,")
	w.Decide("approve", 2)
	assert.Equal(t, skills(), gatetest.Absent+gatetest.Absent+"Pour.\n"+gatetest.Absent)
}

func TestANewSkillGoesWhereHermessSettingsSay(t *testing.T) {
	w := apptest.Started(t, hermesRules)
	w.Write("hermes/config.yaml", "skills: {create_dir: '${DESK}/prompts/skills'}\n")
	assert.Contains(t, hermesCalls(w, "skill_manage", `{"operations": [{"action": "create", "name": "tea", "content": "Steep.\n"}]}`), "proposal 1,")
	w.Decide("approve", 1)
	assert.Equal(t, w.Read("os/prompts/skills/tea/SKILL.md"), "Steep.\n")
	assert.Contains(t, hermesCalls(w, "skill_manage", `{"operations": [{"action": "patch", "name": "tea", "content": "Pour.\n"}]}`), "proposal 2,")
}

func TestABareDurationMeansWhatTheInstalledHermesMeansByIt(t *testing.T) {
	w := apptest.Started(t, hermesRules)
	for i, c := range []struct{ source, tool, schedule, want string }{
		{"", "cronjob", "30m", "is new: once, on"},
		{"", "cronjob_manage", "30m", "is new: every 30m"},
		{`__version__ = "0.19.0"`, "cronjob", "30m", "is new: once, on"},
		{`__version__ = "0.21.0"`, "cronjob", "30m", "is new: every 30m"},
		{`__version__: str`, "cronjob", "30m", "is new: every 30m"},
		{`__version__: str`, "cronjob_manage", "in 30m", "is new: once, on"},
		{`__version__: str`, "cronjob_manage", "every monday 9am", "Monday"},
	} {
		if c.source != "" {
			w.Write("hermes/hermes-agent/hermes_cli/__init__.py", c.source+"\n")
		}
		said := hermesCalls(w, c.tool, fmt.Sprintf(`{"action": "create", "schedule": %q, "prompt": "Do task %d."}`, c.schedule, i))
		assert.Contains(t, said, fmt.Sprintf("proposal %d,", i+1))
		assert.Contains(t, w.Get(int64(i + 1)).Sections[0].Body, c.want)
	}
}

func TestAJobsCardHasTheLaterArguments(t *testing.T) {
	w := apptest.Started(t, hermesRules)
	assert.Contains(t, hermesCalls(w, "cronjob_manage", `{"action": "create", "schedule": "2h", "prompt": "Compare the prices.", "repeat": "forever",
		"paused": true, "monitor": "https://shop.example/prices", "continuity": true, "failure_deliver": "local"}`), "proposal 1,")
	assert.Contains(t, w.Get(1).Diff, "+every: 2h", "+paused: yes", "+monitor_url: https://shop.example/prices", "+context_from: self", "+failure_deliver: local")
	assert.Equal(t, hermesCalls(w, "cronjob_manage", `{"action": "resnap", "all": true}`), "")
}
