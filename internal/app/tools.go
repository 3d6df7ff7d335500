package app

import (
	"cmp"
	"context"

	"aerie/internal/change"
	"aerie/internal/daily/corrections"
	"aerie/internal/eagle/tool"
	"aerie/internal/model"
)

// Tools returns Aerie's own tools, acting for from.
func (s *Service) Tools(from change.Origin) []model.Tool { return s.toolSet(from).Tools() }

func (s *Service) toolSet(from change.Origin) tool.Set {
	return tool.Set{
		From: from, Gate: s.Gate, DB: s.db, Settings: s.settings.Load, Runs: s.runTools(from),
		Files: func(ctx context.Context) (tool.Files, error) {
			workspace, err := s.Executor.Workspace(ctx, from)
			return tool.In(*s.Gate.Policy(), workspace), err
		},
		Now:    s.localNow,
		Status: s.renderStatus,
		Correct: func(ctx context.Context, c tool.Correction) error {
			_, err := s.daily().Correct(ctx, corrections.Correction{
				Source: cmp.Or(from.Task, from.Actor.ID), Correction: c.Correction, OriginalPlan: c.OriginalPlan, DeferredGids: c.DeferredGids, ReasonTag: c.ReasonTag,
			})
			return err
		},
	}
}
