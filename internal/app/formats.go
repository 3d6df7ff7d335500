package app

import "aerie/internal/gate"

// formatChecks are those of the files whose formats belong to a feature.
func (s *Service) formatChecks() []gate.Check { return nil }
