package eagle_test

import (
	"fmt"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

func TestTheCommandModelRunsInTheSandbox(t *testing.T) {
	t.Parallel()
	r := apptest.TerminalRoom(t)
	model := r.Script("model", fmt.Sprintf("cd %s; cat >/dev/null; echo x >>%s || echo refused; cat home/owner.token || echo hidden", r.Dir, gatetest.BriefFile))
	r.Reload(fmt.Sprintf("model: {provider: command, command: [%q]}\n", model))
	r.Owner.Say("", "what can you reach?")
	r.Hears("refused", "hidden")
	assert.Equal(t, r.Read(gatetest.BriefFile), gatetest.BriefText)
}
