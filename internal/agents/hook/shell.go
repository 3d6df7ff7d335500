package hook

import (
	"context"
	"fmt"
	"slices"

	"aerie/internal/agents/known"
	"aerie/internal/gate/intercept"
	"aerie/internal/gate/policy"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/process"
)

// judgeShell answers a line of shell with commands that change the agent. Outside a guard an agent can update itself.
func (h Hook) judgeShell(ctx context.Context, p *policy.Policy, call known.Call, commands []known.Access) Answer {
	isGuarded := fspath.Real(string(h.Home)) == string(homedir.Home(p.Home).Inside())
	if isGuarded && slices.ContainsFunc(commands, func(a known.Access) bool { return a.Updates }) {
		return h.block(h.fileUpdate(ctx, call))
	}
	return h.say(h.asDraft(p, call, commands))
}

// fileUpdate asks for the agent's update, and returns what the agent is told.
func (h Hook) fileUpdate(ctx context.Context, call known.Call) string {
	filed, err := h.File(ctx, intercept.Write{Agent: h.Agent.Name, Session: call.Session, Update: true})
	if err != nil || !filed.State.Open() {
		return verdict(proposal{name: "your program"}, filed, err, false)
	}
	return fmt.Sprintf("Nothing in that line was run: you cannot update yourself inside Aerie's guard. Your update is proposal %d, and the owner has been asked. %s "+
		"Once the owner confirms, Aerie runs %s, with no other option.", filed.ID, stayPut, process.Spell(append([]string{h.Agent.Program}, h.Agent.Update...)))
}

// asDraft returns the reason to block a line of shell with commands that change governed files, or "". It ends with the line to run instead.
func (h Hook) asDraft(p *policy.Policy, call known.Call, commands []known.Access) string {
	words, line := h.DraftWords(), commands[0].Starts.Line
	if !h.Agent.SetsSession && call.Session != "" {
		words = h.Agent.SessionVariable + "=" + process.Word(call.Session) + " " + words
	}
	for _, a := range slices.Backward(commands) {
		if paths, err := spellings(a.Path, call.Dir); err == nil && !a.Updates && p.Intercepts(paths...) {
			line = line[:a.Starts.Offset] + words + line[a.Starts.Offset:]
		}
	}
	if line == commands[0].Starts.Line {
		return ""
	}
	return "Not run: that changes files which Aerie governs. Run exactly this instead, and the owner is asked:\n" + line
}
