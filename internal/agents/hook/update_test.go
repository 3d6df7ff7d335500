package hook_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"aerie/internal/agents/known"
	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

func command(line string) string { return fmt.Sprintf(`{"command": %q}`, line) }

// updating returns a hook inside a guard, in a world whose service finds a stand-in for each agent's program.
func updating(t *testing.T, script string) (w *apptest.World, asks func(agent *known.Agent, tool, input string) string) {
	w = apptest.New(t)
	for _, agent := range known.Agents {
		w.Write("programs/"+agent.Program, "#!/bin/sh\n"+script)
		w.Must(os.Chmod(w.Path("programs/"+agent.Program), 0o700))
	}
	t.Setenv("PATH", w.Path("programs")+":/usr/bin:/bin")
	w.Configure("")
	w.Start()
	return w, func(agent *known.Agent, tool, input string) string {
		h := hookFor(w, agent)
		h.Home, h.Environ = w.Home.Inside(), append(h.Environ, "PATH="+w.Path("planted"), "PLANTED=yes")
		return h.Answer(t.Context(), strings.NewReader(fmt.Sprintf(
			`{"hook_event_name": %q, "session_id": "a", "cwd": %q, "tool_name": %q, "tool_input": %s}`, agent.Link.ToolEvent, w.Dir, tool, input))).Blocked
	}
}

func TestAGuardedAgentsUpdateIsACardWithAeriesOwnCommand(t *testing.T) {
	w, asks := updating(t, `echo "$0 $* in $PWD for $HERMES_HOME$PLANTED" | tee -a "$0.ran"`)
	for _, line := range []string{`hermes update`, `PLANTED=yes ./planted/hermes -p work update --branch mine; hermes config set a b`, `bash -lc 'hermes update'`} {
		assert.Contains(t, asks(known.Hermes, "terminal", command(line)), "is proposal 1, and the owner has been asked", "no other option")
	}
	assert.Equal(t, w.Read("programs/hermes.ran"), gatetest.Absent)
	assert.Equal(t, w.Get(1).Tier, change.Approval)
	ran := w.Path("programs/hermes") + " update in / for " + w.Path("hermes")
	w.Expect(w.Decide("approve", 1), 200, change.Applied)
	assert.Equal(t, w.Read("programs/hermes.ran"), ran+"\n")
	assert.Contains(t, w.Get(1).Outcome, ran)

	assert.Contains(t, asks(known.OpenClaw, "exec", command("openclaw --update")), "proposal 2,")
	assert.Contains(t, asks(known.OpenClaw, "gateway", `{"action": "update.run"}`), "proposal 2,")
	assert.Equal(t, asks(known.OpenClaw, "gateway", `{"action": "config.get"}`), "")
	assert.Contains(t, asks(known.ClaudeCode, "Bash", command("claude update")), "proposal 3,")
	assert.Equal(t, asks(known.Hermes, "terminal", command("hermes update --check"))+asks(known.OpenClaw, "exec", command("openclaw update status; openclaw update --dry-run")), "")
	assert.Equal(t, hermesCalls(w, "terminal", `{"command": "hermes update"}`), "") // That call is from outside a guard.
	assert.Equal(t, len(w.All()), 3)
}

func TestAnUpdateThatCannotBeDoneSaysWhy(t *testing.T) {
	w, asks := updating(t, "echo no network; exit 1")
	assert.Contains(t, asks(known.Hermes, "terminal", command("hermes update")), "proposal 1,")
	w.Decide("approve", 1)
	assert.Equal(t, w.State(1), change.Failed)
	assert.Contains(t, w.Get(1).Outcome, "no network")

	w.Must(os.Remove(w.Path("programs/hermes")))
	assert.Contains(t, asks(known.Hermes, "terminal", command("hermes update")), "not on the service's PATH")
	assert.Contains(t, w.Call("agent", "POST", "/v1/hook", `{"agent": "sh", "update": true}`).Says(), "knows no update command")
	assert.Contains(t, w.Call("agent", "POST", "/v1/hook", `{"agent": "openclaw", "update": true, "edits": [{"path": "a"}]}`).Says(), "send each by itself")
	assert.Equal(t, len(w.All()), 1)
}
