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

func TestACommandThatChangesGovernedFilesIsToldItsDraft(t *testing.T) {
	w := onPhone(t, "hermes").World
	// ^ marks where a draft must start. A line without one passes.
	for _, marked := range []string{
		`^hermes config set model.default 'my model'`,
		`^hermes -p work config set a b`,
		`cd /tmp && A=1 ^"$HOME/bin/hermes" skills install maps --yes 2>&1 | tail`,
		"^hermes config set a b\n^hermes tools disable web; hermes config show",
		`^env A='b c' nice -n 5 hermes config set a b`,
		`^npx -y skills@latest add ./maps -g`,
		`^timeout 60 pnpm dlx clawhub install maps`,
		`exec ^bash -lc 'cd /; hermes plugins install a/b'`,
		`if true; then echo "$(^hermes config unset a)"; fi`,
		`hermes config show`, `hermes skills list`, `hermes config set --help`, `hermes chat -q "config set a b"`, `hermes skills search install`,
		`echo hermes config set a b`, `grep -r "skills add" . # hermes config set a b`, `npx skills list`, `npm install skills`, "cat <<E\nhermes config set a b\nE",
		`aerie draft -- hermes config set a b`, `timeout 60 aerie draft -- npx skills add maps`, `echo 'unclosed`, ``,
		`npm view add-skill version`, `timeout 5 ssh box hermes config set a b`, `env A='b c' echo hermes config set a b`, `npx skills add o/r -l`, `env`, `nice -n 5 ''`,
	} {
		said := hermesCalls(w, "terminal", fmt.Sprintf(`{"command": %q}`, strings.ReplaceAll(marked, "^", "")))
		if !strings.Contains(marked, "^") {
			assert.Equal(t, marked+said, marked)
			continue
		}
		_, line, _ := strings.Cut(said, "\n")
		assert.Equal(t, line, strings.ReplaceAll(marked, "^", "aerie draft -- "))
	}
}

func TestACommandPassesIfWhatItChangesIsNotGoverned(t *testing.T) {
	assert.Equal(t, hermesCalls(apptest.Started(t, ""), "terminal", `{"command": "hermes profile use work"}`), "")
}

// updating returns a hook inside a guard, in a world whose service finds a stand-in for each agent's program.
func updating(t *testing.T, script string) (w *apptest.World, asks func(agent *known.Agent, tool, line string) string) {
	w = apptest.New(t)
	for _, agent := range known.Agents {
		w.Write("programs/"+agent.Program, "#!/bin/sh\n"+script)
		w.Must(os.Chmod(w.Path("programs/"+agent.Program), 0o700))
	}
	t.Setenv("PATH", w.Path("programs")+":/usr/bin:/bin")
	w.Configure("")
	w.Start()
	return w, func(agent *known.Agent, tool, line string) string {
		h := hookFor(w, agent)
		h.Home, h.Environ = w.Home.Inside(), append(h.Environ, "PATH="+w.Path("planted"), "PLANTED=yes")
		return h.Answer(t.Context(), strings.NewReader(fmt.Sprintf(
			`{"hook_event_name": %q, "session_id": "a", "cwd": %q, "tool_name": %q, "tool_input": {"command": %q}}`, agent.Link.ToolEvent, w.Dir, tool, line))).Blocked
	}
}

func TestAGuardedAgentsUpdateIsACardWithAeriesOwnCommand(t *testing.T) {
	w, asks := updating(t, `echo "$0 $* in $PWD for $HERMES_HOME$PLANTED" | tee -a "$0.ran"`)
	for _, line := range []string{`hermes update`, `PLANTED=yes ./planted/hermes -p work update --branch mine; hermes config set a b`, `bash -lc 'hermes update'`} {
		assert.Contains(t, asks(known.Hermes, "terminal", line), "is proposal 1, and the owner has been asked", "no other option")
	}
	assert.Equal(t, w.Read("programs/hermes.ran"), gatetest.Absent)
	assert.Equal(t, w.Get(1).Tier, change.Approval)
	ran := w.Path("programs/hermes") + " update in / for " + w.Path("hermes")
	w.Expect(w.Decide("approve", 1), 200, change.Applied)
	assert.Equal(t, w.Read("programs/hermes.ran"), ran+"\n")
	assert.Contains(t, w.Get(1).Outcome, ran)

	assert.Contains(t, asks(known.OpenClaw, "exec", "openclaw --update"), "proposal 2,")
	assert.Contains(t, asks(known.ClaudeCode, "Bash", "claude update"), "proposal 3,")
	assert.Equal(t, asks(known.Hermes, "terminal", "hermes update --check")+asks(known.OpenClaw, "exec", "openclaw update status; openclaw update --dry-run"), "")
	assert.Equal(t, hermesCalls(w, "terminal", `{"command": "hermes update"}`), "") // That call is from outside a guard.
	assert.Equal(t, len(w.All()), 3)
}

func TestAnUpdateThatCannotBeDoneSaysWhy(t *testing.T) {
	w, asks := updating(t, "echo no network; exit 1")
	assert.Contains(t, asks(known.Hermes, "terminal", "hermes update"), "proposal 1,")
	w.Decide("approve", 1)
	assert.Equal(t, w.State(1), change.Failed)
	assert.Contains(t, w.Get(1).Outcome, "no network")

	w.Must(os.Remove(w.Path("programs/hermes")))
	assert.Contains(t, asks(known.Hermes, "terminal", "hermes update"), "not on the service's PATH")
	assert.Contains(t, w.Call("agent", "POST", "/v1/hook", `{"agent": "sh", "update": true}`).Says(), "knows no update command")
	assert.Contains(t, w.Call("agent", "POST", "/v1/hook", `{"agent": "openclaw", "update": true, "edits": [{"path": "a"}]}`).Says(), "send each by itself")
	assert.Equal(t, len(w.All()), 1)
}
