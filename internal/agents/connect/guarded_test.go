package connect_test

import (
	"testing"

	"aerie/internal/agents/connect"
	"aerie/internal/agents/known"
	"aerie/internal/platform/assert"
)

func TestHowToStartItGuarded(t *testing.T) {
	c := connect.Connection{Agent: known.Hermes, Program: "/opt/a&b 5%/aerie", Home: "/srv/aerie"}
	assert.Contains(t, c.Guarded("linux"), "'/opt/a&b 5%/aerie' guard --home /srv/aerie -- hermes gateway\n",
		"aerie guard install hermes")
	assert.Contains(t, c.Guarded("darwin"), "ai.hermes.gateway.plist", "<string>/opt/a&amp;b 5%/aerie</string>\n  <string>guard</string>")
	c = connect.Connection{Agent: known.ClaudeCode, Program: "/bin/aerie"}
	assert.Equal(t, c.Guarded("linux"), "So that its shell cannot go around the gate, start it guarded:\n\n  /bin/aerie guard -- claude")
}
