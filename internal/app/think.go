package app

import (
	"context"
	"path"
	"strings"
	"time"

	"aerie/internal/change"
	"aerie/internal/eagle/store"
	"aerie/internal/model"
	"aerie/prompts"
)

// think runs the tool loop on the model that is set up, within its limits and the day's budget,
// and records the usage under purpose. steps, if above zero, is a lower limit on steps.
func (s *Service) think(ctx context.Context, purpose string, req model.Request, steps int) (model.Outcome, error) {
	m := s.settings.Load().Model
	if m == nil {
		return model.Outcome{}, change.Errorf(change.ErrConflict, "no model is set up").Hintf("set model in aerie.yaml")
	}
	now, q := s.localNow(), store.New(s.db.Service)
	used, err := q.UsedSince(ctx, time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location()))
	if err != nil {
		return model.Outcome{}, err
	}
	if used >= m.DailyTokens {
		return model.Outcome{}, change.Errorf(change.ErrTooLarge, "today's budget of %d tokens is used up", m.DailyTokens).Hintf("wait until tomorrow, or raise model.daily_tokens")
	}
	provider, err := s.provider(ctx, m)
	if err != nil {
		return model.Outcome{}, err
	}
	limits := model.Limits{Steps: int(m.MaxSteps), Tokens: min(m.MaxTokens, m.DailyTokens-used), Window: m.Window, Time: m.Timeout}
	if steps > 0 {
		limits.Steps = min(limits.Steps, steps)
	}
	outcome, failure := model.Loop(ctx, provider, req, limits)
	usage := store.RecordUsageParams{At: now, Purpose: purpose, Input: outcome.Usage.Input, Output: outcome.Usage.Output, Failed: failure != nil}
	if err := q.RecordUsage(context.WithoutCancel(ctx), usage); err != nil {
		s.Log.WarnContext(ctx, "a model's usage could not be recorded", "err", err)
	}
	return outcome, failure
}

// instructions returns a prompt by its file name: the owner's in agent.prompts, else the default.
func (s *Service) instructions(ctx context.Context, name string) (string, error) {
	if folder := s.settings.Load().Agent.Prompts; folder != "" {
		if file, err := s.approved(ctx, path.Join(folder, name)); err != nil || file.Exists {
			return strings.TrimPrefix(file.Text, "\uFEFF"), err
		}
	}
	b, err := prompts.Files.ReadFile(name)
	return string(b), err
}
