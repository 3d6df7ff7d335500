package app

import (
	"aerie/internal/change"
	"aerie/internal/gate"
	"aerie/internal/gate/check"
	"aerie/internal/platform/process"
	"aerie/internal/target/command"
)

// addActivation registers the target for commands, and the checks of what runs.
func (s *Service) addActivation(g *gate.Gate, runner *process.Runner) {
	g.Targets[change.KindCommand] = &command.Target{Runner: runner, AsWritten: s.files.AsWritten}
	g.Checks = append(g.Checks, check.Keys, command.CheckPlist, check.Validate(runner))
}
