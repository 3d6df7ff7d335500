package connect_test

import (
	"testing"

	"aerie/internal/agents/connect"
	"aerie/internal/agents/known"
	"aerie/internal/platform/assert"
)

func TestHowToStartItGuarded(t *testing.T) {
	c := connect.Connection{Agent: known.Hermes, Program: "/opt/a&b 5%/aerie", Home: "/srv/aerie"}
	assert.Contains(t, c.Guarded(), "'/opt/a&b 5%/aerie' guard --home /srv/aerie -- hermes gateway\n",
		"aerie guard install hermes")
	c = connect.Connection{Agent: known.ClaudeCode, Program: "/bin/aerie"}
	assert.Contains(t, c.Guarded(), "start it guarded:\n\n  /bin/aerie guard -- claude\n", "aerie guard install claude-code")
}
