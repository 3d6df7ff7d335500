package schedule_test

import (
	"strings"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/chat/chattest"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

func TestAJobThatLosesItsPromptIsNamed(t *testing.T) {
	for name, more := range map[string]string{"Aerie runs the list": "schedule: {file: 'hermes:config.yaml'}\n", "the agent runs the list": ""} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := apptest.New(t)
			w.Write("hermes/config.yaml", apptest.Morning)
			w.Configure(more)
			w.Start()
			const warning = "the job morning in hermes:config.yaml reads its prompt from os:prompts/brief.md"
			assert.Lacks(t, apptest.Findings(w.Propose(gatetest.Delete("os:sync.js"))), "dangling")
			deletion := w.Propose(gatetest.Delete(gatetest.BriefPath))
			assert.Contains(t, apptest.Findings(deletion), warning)
			w.Expect(w.Decide("approve", deletion.ID), 200, change.Applied)
			assert.Contains(t, w.Examine().String(), "❌ jobs: the job morning in hermes:config.yaml has no prompt")
			w.Expect(w.Decide("undo", deletion.ID), 200, change.Applied)
			assert.Lacks(t, w.Examine().String(), "has no prompt")
		})
	}
}

func TestAnUnknownChannelIsNamed(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	w.Write("hermes/config.yaml", "crons: []\n")
	w.Configure("schedule: {file: 'hermes:config.yaml'}\nlocal_approvals: true\nchat:\n" + chattest.NewZulip(t).Settings())
	w.Start()
	job := func(channel string) string { return strings.Replace(apptest.Morning, "#daily", channel, 1) }
	assert.Lacks(t, apptest.Findings(w.Propose(gatetest.Put("hermes:config.yaml", job(w.Service.Settings().Channels()[0])))), "channel")
	misspelt := w.Propose(gatetest.Put("hermes:config.yaml", job("#dialy")))
	assert.Contains(t, apptest.Findings(misspelt), `warning cron`, `the channel "#dialy" is not among`)
	w.Expect(w.Decide("approve", misspelt.ID), 200, change.Applied)
	assert.Contains(t, w.Examine().String(), "since #dialy is not set up")
}
