package connect

import (
	"slices"

	"aerie/internal/platform/process"
)

// Guarded says how to start the agent inside `aerie guard`.
func (c Connection) Guarded() string {
	guard := []string{c.Program, "guard"}
	if c.Home != "" {
		guard = append(guard, "--home", c.Home)
	}
	command := process.Line(slices.Concat(guard, []string{"--", c.Agent.Program}, c.Agent.Start.Args))
	return "So that its shell cannot go around the gate, start it guarded:\n\n  " + command +
		"\n\nTo have its service or your shell always start it so, run: aerie guard install " + c.Agent.Name
}
