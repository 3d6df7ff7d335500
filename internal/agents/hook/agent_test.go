package hook_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"aerie/internal/agents/hook"
	"aerie/internal/agents/known"
	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/gate/intercept"
	"aerie/internal/platform/assert"
)

func TestANamedAgentsCallIsBlockedUnlessItIsUnderstood(t *testing.T) {
	w := apptest.Started(t, "")
	for _, payload := range []string{
		``, `[]`, `{}`, `{"hook_event_name": "renamed", "tool_name": "write_file"}`, `{"hook_event_name": "pre_tool_call"}`,
		`{"hook_event_name": "pre_tool_call", "tool_name": "write_file"}`,
		`{"hook_event_name": "pre_tool_call", "tool_name": "write_file", "tool_input": {"file": "SOUL.md", "content": "a"}}`,
		`{"hook_event_name": "pre_tool_call", "tool_name": "patch", "tool_input": {"mode": "patch", "patch": "--- a/SOUL.md"}}`,
	} {
		if got := (hook.Hook{Home: w.Home, Agent: known.Hermes}).Answer(t.Context(), strings.NewReader(payload)); !strings.Contains(got.Blocked, "cannot tell") {
			t.Errorf("%s got %+v", payload, got)
		}
	}
	faulty := *known.Hermes
	faulty.Tools = map[string]known.Tool{"memory": func(known.Call) ([]known.Access, error) { panic("oops") }}
	assert.Contains(t, string(answer(w, &faulty, "pre_tool_call", "a", "memory", "{}").Output), `"decision":"block"`, "oops")
	assert.Equal(t, answer(w, known.Hermes, "pre_tool_call", "a", "web_search", `{"query": "a"}`).Blocked, "")
}

func TestWithoutItsAgentTheHookBlocksEveryCall(t *testing.T) {
	for payload, want := range map[string]struct {
		command string
		asJSON  bool
	}{
		`{"hook_event_name": "pre_tool_call", "tool_name": "terminal"}`: {"aerie connect hermes", true},
		`{"hook_event_name": "PreToolUse", "tool_name": "Bash"}`:        {"aerie connect claude-code", false},
		`{"hook_event_name": "before_tool_call", "tool_name": "exec"}`:  {"aerie connect openclaw", false},
		`no JSON`: {"aerie connect AGENT", true},
	} {
		got := hook.Hook{}.Answer(t.Context(), strings.NewReader(payload))
		assert.Contains(t, got.Blocked, want.command)
		assert.Equal(t, strings.Contains(string(got.Output), `"decision":"block"`), want.asJSON)
	}
}

func TestEveryEnvFileIsKeptFromAnAgentsTools(t *testing.T) {
	w := apptest.Started(t, "")
	w.Write("os/tools/tea/.env.bak", "KEY=hush\n")
	w.Write("os/docs/.env.example", "KEY=\n")
	assert.Contains(t, hooked(w, "a", "Read", `{"file_path": "os/tools/tea/.env.bak"}`), hook.Hidden)
	assert.Contains(t, hooked(w, "a", "Write", `{"file_path": "os/tools/.env", "content": "A=b"}`), "denied by policy")
	assert.Contains(t, hooked(w, "a", "Grep", `{"path": "os/tools"}`), "tea/.env.bak")
	assert.Equal(t, hooked(w, "a", "Grep", `{"path": "os/tools", "glob": "*.md"}`)+hooked(w, "a", "Grep", `{"path": "os/docs"}`), "")
}

func TestAnEditOfTheAgentsOwnCodeIsProposed(t *testing.T) {
	w := apptest.Started(t, "")
	h := hook.Hook{Home: w.Home, Agent: known.Hermes, Environ: []string{"HERMES_HOME=" + w.Path("hermes")}, File: route[intercept.Write, intercept.Intercepted](w, "/v1/hook")}
	for file, want := range map[string]bool{"hermes/hermes-agent/tools/approval.py": true, "hermes/logs/a.log": false} {
		call := fmt.Sprintf(`{"hook_event_name": "pre_tool_call", "tool_name": "write_file", "tool_input": {"path": %q, "content": "a"}}`, w.Path(file))
		assert.Equal(t, strings.Contains(h.Answer(t.Context(), strings.NewReader(call)).Blocked, "proposal 1,"), want)
	}
}

func TestARelativePathThatCouldMeanAGovernedFileIsBlocked(t *testing.T) {
	w := apptest.Started(t, "")
	w.Write("hermes/.env", "KEY=hush\n")
	for _, c := range []struct {
		tool, path string
		blocked    bool
	}{
		{"write_file", "SOUL.md", true}, {"write_file", "./SOUL.md", true}, {"write_file", "../../hermes/SOUL.md", true},
		{"write_file", "brief.md", true}, {"write_file", "prompts/new.md", true}, {"read_file", ".env", true},
		{"write_file", "notes.txt", false}, {"read_file", "SOUL.md", false}, {"write_file", w.Path("elsewhere/SOUL.md"), false},
	} {
		said := answer(w, known.Hermes, "pre_tool_call", "a", c.tool, fmt.Sprintf(`{"path": %q, "content": "a"}`, c.path)).Blocked
		if strings.Contains(said, "absolute path") != c.blocked || (said != "") != c.blocked {
			t.Errorf("%s of %s got %q", c.tool, c.path, said)
		}
	}
	assert.Contains(t, answer(w, known.Hermes, "pre_tool_call", "a", "search_files", `{"pattern": "KEY", "path": "../../../hermes"}`).Blocked, "keeps hidden")
	assert.Equal(t, len(w.All()), 0)
	assert.Equal(t, answer(w, known.ClaudeCode, "PreToolUse", "a", "Write", `{"file_path": "SOUL.md", "content": "a"}`).Blocked, "")
}

func TestASearchDoesNotReachAHiddenFile(t *testing.T) {
	w := apptest.Started(t, "")
	search := func(dir string) string {
		return answer(w, known.ClaudeCode, "PreToolUse", "a", "Grep", fmt.Sprintf(`{"pattern": "KEY", "output_mode": "content", "path": %q}`, dir)).Blocked
	}
	assert.Equal(t, search("hermes"), "")
	w.Write("hermes/.env", "KEY=hush\n")
	w.Must(os.Symlink("hermes", w.Path("link")))
	for _, dir := range []string{"hermes", "link", "os/../hermes", "", ".", "home"} {
		assert.Contains(t, search(dir), "keeps hidden")
	}
	assert.Equal(t, search("os"), "")
}

func TestAMoveIsOneProposal(t *testing.T) {
	w := apptest.Started(t, "")
	move := func(from, to string) string {
		patch := fmt.Sprintf("*** Begin Patch\n*** Move File: %s -> %s\n*** End Patch", w.Path(from), w.Path(to))
		return answer(w, known.Hermes, "pre_tool_call", "a", "patch", fmt.Sprintf(`{"mode": "patch", "patch": %q}`, patch)).Blocked
	}
	w.Write("hermes/.env", "KEY=hush\n")
	assert.Contains(t, move("hermes/.env", "shown.txt"), "hidden")
	assert.Contains(t, move(gatetest.BriefFile, "away.md"), "out of Aerie's care")
	assert.Contains(t, move(gatetest.BriefFile, "os/prompts/moved.md"), "proposal 1,")
	assert.Equal(t, w.Read(gatetest.BriefFile), gatetest.BriefText)
	w.Expect(w.Decide("approve", 1), 200, change.Applied)
	assert.Equal(t, w.Read(gatetest.BriefFile)+w.Read("os/prompts/moved.md"), gatetest.Absent+gatetest.BriefText)
}

func TestARecordedFileIsWrittenByTheAgentItself(t *testing.T) {
	w := apptest.Started(t, `  - {match: "hermes:notes/**", watch: record}
  - {match: "hermes:notes/rules.md", tier: approval}
`)
	assert.Equal(t, hooked(w, "a", "Write", `{"file_path": "hermes/notes/today.md", "content": "a"}`), "")
	assert.Contains(t, hooked(w, "a", "Write", `{"file_path": "hermes/notes/rules.md", "content": "a"}`), "proposal 1,")
}

func TestTheNextTurnIsToldEachOutcomeOnce(t *testing.T) {
	w := apptest.Started(t, "")
	turn := func(agent *known.Agent, session string) string {
		got := answer(w, agent, agent.Link.TurnEvent, session, "", "null")
		assert.Equal(t, got.Blocked, "")
		return string(got.Output)
	}
	for _, file := range []string{"a", "b", "c"} {
		hooked(w, "first", "Write", fmt.Sprintf(`{"file_path": "os/prompts/%s.md", "content": "a"}`, file))
	}
	assert.Equal(t, turn(known.ClaudeCode, "first"), "")
	w.Decide("approve", 1)
	w.Call("owner", "POST", "/v1/proposals/2/reject", `{"reason": "too vague"}`)
	assert.Equal(t, turn(known.Hermes, "first"), "")
	news := turn(known.ClaudeCode, "first")
	assert.Contains(t, news, "Proposal 1 (Create a.md: a) was applied", "Proposal 2 (Create b.md: a) was rejected", "too vague")
	assert.Lacks(t, news, "Proposal 3")
	assert.Equal(t, turn(known.ClaudeCode, "first")+turn(known.ClaudeCode, "second"), "")

	t.Log("a new conversation hears what no other has, and the one that asked still does")
	w.Decide("approve", 3)
	assert.Contains(t, turn(known.ClaudeCode, "second"), "Proposal 3")
	assert.Equal(t, turn(known.ClaudeCode, "third"), "")
	assert.Contains(t, turn(known.ClaudeCode, "first"), "Proposal 3")

	t.Log("a turn goes on while Aerie is down")
	w.Stop()
	assert.Equal(t, turn(known.ClaudeCode, "first"), "")
}
