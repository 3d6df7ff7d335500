package eagle_test

import (
	"strings"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

func TestAToolFromAnOutsideEditDoesNotRideOnAnotherYes(t *testing.T) {
	r, _ := apptest.EagleRoom(t, "anthropic", "")
	r.Apply(gatetest.Append("hermes:config.yaml", "mcp_servers:\n  mail: {command: mail-server}\n"))
	const job = `channel: "#daily"`
	r.Write("hermes/config.yaml", strings.Replace(r.Read("hermes/config.yaml"), job, job+", mcp_tools: [mail.send]", 1))
	p := r.Propose(gatetest.Replace("hermes:config.yaml", "30 9", "45 9"))
	assert.Equal(t, p.Destructive, true)
	card := r.Card(p.ID)[0].Text
	assert.Contains(t, card, "switches a safeguard off", "may then call")
	assert.Lacks(t, card, "destroys data")
}
