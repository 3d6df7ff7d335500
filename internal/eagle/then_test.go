package eagle_test

import (
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/model/modeltest"
)

func TestAStepThatWaitsOnTwoCardsIsTakenAfterTheSecond(t *testing.T) {
	r, m := apptest.EagleRoom(t, "anthropic", "")
	m.FollowsUp = true
	m.Script(apptest.Calling("log_correction", `{"correction": "Never put admin before lunch"}`),
		apptest.Calling("propose_edit", `{"path": "os:prompts/brief.md", "append": "Be brief.", "title": "be brief", "reason": "Asked for.", "then": "run the brief"}`),
		modeltest.Step{Text: "Here are both."}, modeltest.Step{Text: "One is left."}, modeltest.Step{Text: "Now it runs."})
	r.Owner.Say("", "Never put admin before lunch, be brief, and then run it")
	r.Hears("Here are both.")
	r.Decide("approve", 1)
	r.Hears("One is left.")
	r.Decide("approve", 2)
	r.Hears("Now it runs.")
}
