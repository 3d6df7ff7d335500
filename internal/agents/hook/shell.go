package hook

import (
	"slices"

	"aerie/internal/agents/known"
	"aerie/internal/gate/policy"
	"aerie/internal/platform/process"
)

// asDraft returns the reason to block a line of shell with commands that change governed files, or "". It ends with the line to run instead.
func (h Hook) asDraft(p *policy.Policy, call known.Call, commands []known.Access) string {
	words, line := h.DraftWords(), commands[0].Starts.Line
	if !h.Agent.SetsSession && call.Session != "" {
		words = h.Agent.SessionVariable + "=" + process.Word(call.Session) + " " + words
	}
	for _, a := range slices.Backward(commands) {
		if paths, err := spellings(a.Path, call.Dir); err == nil && p.Intercepts(paths...) {
			line = line[:a.Starts.Offset] + words + line[a.Starts.Offset:]
		}
	}
	if line == commands[0].Starts.Line {
		return ""
	}
	return "Not run: that changes files which Aerie governs. Run exactly this instead, and the owner is asked:\n" + line
}
