package app

import (
	"aerie/internal/change"
	"aerie/internal/model"
)

// Tools returns Aerie's own tools, acting for from.
func (s *Service) Tools(from change.Origin) []model.Tool { return nil }
