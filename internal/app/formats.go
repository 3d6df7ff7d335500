package app

import (
	"os"

	"aerie/internal/change"
	"aerie/internal/daily/activity"
	"aerie/internal/gate"
	"aerie/internal/schedule/crons"
)

// formatChecks are those of the files whose formats belong to a feature.
func (s *Service) formatChecks() []gate.Check {
	jobs := crons.Checker{Now: s.Now, Zone: s.zone, Roots: func() []change.Root { return s.Gate.Roots() }, Disk: os.DirFS("/")}
	return []gate.Check{jobs.Check, gate.Plain(activity.Check)}
}
