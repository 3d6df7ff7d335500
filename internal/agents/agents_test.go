package agents_test

import (
	"os"
	"testing"

	"aerie/internal/agents"
	"aerie/internal/change"
	"aerie/internal/feature"
	"aerie/internal/gate/amend"
	"aerie/internal/gate/gatetest"
	"aerie/internal/model"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestAnAgentActsUnderItsNameAndCanWaitForADecision(t *testing.T) {
	w := gatetest.Started(t, "")
	var actor change.Actor
	a := &agents.Agents{Config: agents.Config{Core: feature.Core{Gate: w.Gate}, Tools: func(from change.Origin) []model.Tool {
		actor = from.Actor
		return nil
	}}}
	tools := a.ToolsFor("hermes")
	assert.Equal(t, actor, change.Actor{ID: change.Agent, Name: "hermes"})

	wait := func(arguments string) model.Result {
		return model.Use(t.Context(), tools, model.Call{Name: agents.WaitName, Arguments: arguments})
	}
	p := w.Propose(gatetest.Append(gatetest.BriefPath, "ten"))
	assert.Contains(t, wait(`{"id": 1, "seconds": 1}`).Text, "Proposal 1 is pending")
	told := make(chan model.Result, 1)
	go func() { told <- wait(`{"id": 1, "seconds": 55}`) }()
	w.Expect(w.Decide("approve", p.ID), nil, change.Applied)
	assert.Contains(t, (<-told).Text, "Proposal 1 is applied", "Decided by: owner")
	assert.Equal(t, wait(`{"id": 2}`).IsError, true)

	w.Propose(gatetest.Put("os:prompts/a.md", "Be brief.\n"))
	w.Confirm(w.Amend(2, amend.Amendment{Texts: map[string]string{"os:prompts/a.md": "Be kind.\n"}}))
	assert.Contains(t, wait(`{"id": 2}`).Text, "The owner edited proposal 2", "-Be brief.\n+Be kind.", "Proposal 3 is applied")
}
