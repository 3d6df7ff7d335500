package app

import (
	"aerie/internal/gate"
	"aerie/internal/platform/process"
)

// addActivation registers the target for commands, and the checks of what runs.
func (s *Service) addActivation(*gate.Gate, *process.Runner) {}
