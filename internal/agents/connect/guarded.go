package connect

import (
	"fmt"
	"html"
	"slices"
	"strings"

	"aerie/internal/platform/process"
)

// Guarded says how to start the agent inside `aerie guard`, on the system that GOOS names.
func (c Connection) Guarded(system string) string {
	guard := []string{c.Program, "guard"}
	if c.Home != "" {
		guard = append(guard, "--home", c.Home)
	}
	guard = append(guard, "--")
	words := slices.Concat(guard, []string{c.Agent.Program}, c.Agent.Start.Args)
	for i, word := range words {
		words[i] = process.Word(word)
	}
	command := strings.Join(words, " ")
	how := "So that its shell cannot go around the gate, start it guarded:\n\n  " + command
	switch start := c.Agent.Start; {
	case system == "darwin" && start.LaunchdJob != "":
		how += fmt.Sprintf("\n\nIf launchd starts it, put these first in the ProgramArguments of ~/Library/LaunchAgents/%s.plist, and load that again:\n", start.LaunchdJob)
		for _, word := range guard {
			how += "\n  <string>" + html.EscapeString(word) + "</string>"
		}
	case system == "linux" && start.SystemdUnit != "":
		how += "\n\nIf systemd starts it, run: aerie guard install " + c.Agent.Name
	}
	return how
}
