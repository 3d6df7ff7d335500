package hook

import (
	"context"
	"fmt"

	"aerie/internal/agents/known"
	"aerie/internal/gate/intercept"
	"aerie/internal/gate/policy"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/process"
)

// isGuarded reports whether the call comes from inside a guard, where the hook finds only that folder of the home.
func (h Hook) isGuarded(p *policy.Policy) bool {
	return fspath.Real(string(h.Home)) == string(homedir.Home(p.Home).Inside())
}

// fileUpdate asks for the agent's update, and returns what the agent is told.
func (h Hook) fileUpdate(ctx context.Context, call known.Call) string {
	filed, err := h.File(ctx, intercept.Write{Conversation: h.conversation(call), Update: true})
	if err != nil || !filed.State.Open() {
		return verdict(proposal{name: "your program"}, filed, err, false)
	}
	return fmt.Sprintf("Nothing was run: you cannot update yourself inside Aerie's guard. Your update is proposal %d, and the owner has been asked. %s "+
		"Once the owner confirms, Aerie runs %s, with no other option.", filed.ID, stayPut, process.Spell(append([]string{h.Agent.Program}, h.Agent.Update...)))
}
