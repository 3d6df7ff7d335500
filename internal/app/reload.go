package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"aerie/internal/agents/reach"
	"aerie/internal/change"
	"aerie/internal/chat"
	"aerie/internal/platform/config"
	"aerie/internal/server/api"
)

// Reload takes up aerie.yaml, whole or not at all. After an error the last good settings are in force.
func (s *Service) Reload(ctx context.Context) (api.Reloaded, error) {
	ctx = context.WithoutCancel(ctx)
	s.reloading.Lock()
	defer s.reloading.Unlock()
	settings, err := config.Load(s.Home, s.Environ)
	if err != nil {
		return api.Reloaded{}, s.notReloaded(ctx, change.ErrInvalid, err)
	}
	next, err := s.connections.Next(ctx, s.Home, settings)
	if err != nil {
		return api.Reloaded{}, s.notReloaded(ctx, change.ErrInvalid, err)
	}
	detail := fmt.Sprintf("reloaded: %d roots, %d rules, local_approvals %t", len(settings.Roots), len(settings.AllRules()), settings.MayApproveLocally())
	if err := s.switchPolicy(ctx, reach.Extend(s.Home, settings, s.Environ), change.Event{Type: change.EventSettings, Actor: chat.Owner, Detail: detail}); err != nil {
		return api.Reloaded{}, s.notReloaded(ctx, change.ErrUnavailable, err)
	}

	// Nothing from here on can keep a setting from taking effect.
	s.Replace(settings)
	s.connections = next
	s.Pace.Stir()
	s.loaded.Pace.Stir()
	s.Agents.Watched.Pace.Stir()
	if err := errors.Join(s.jobs.Join(s.Executor.Worker.Queues()), s.Chat.Use(ctx, next)); err != nil {
		s.Log.WarnContext(ctx, "the new settings are in force, but some work that they lead to failed", "err", err)
	}
	result := api.Reloaded{Roots: len(settings.Roots), Rules: len(settings.AllRules()), NeedRestart: settings.NeedRestart(s.started)}
	s.Log.InfoContext(ctx, "settings reloaded", "need_restart", result.NeedRestart)
	return result, nil
}

// followAgents gives the policy what the agents have come to load, under the settings that are in force.
func (s *Service) followAgents(ctx context.Context) error {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	if !s.reach.Outdated() {
		return nil
	}
	next := reach.Extend(s.Home, s.Settings(), s.Environ)
	if next.SameAs(s.reach) {
		s.reach = next
		return nil
	}
	detail := fmt.Sprintf("the agents load other files: %d roots, %d rules", len(next.Policy.Roots), len(next.Policy.Rules))
	return s.switchPolicy(context.WithoutCancel(ctx), next, change.Event{Type: change.EventSettings, Actor: change.Watcher, Detail: detail})
}

// consulted lists the paths that followAgents looks at.
func (s *Service) consulted() []string {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	return s.reach.Consulted()
}

// switchPolicy does all of a reload that can fail. After an error the hook and the gate have
// their old policy.
func (s *Service) switchPolicy(ctx context.Context, next *reach.Reach, event change.Event) (err error) {
	// The old files are written too, so that going back cannot fail for want of room.
	old, err := s.Agents.StagePolicy(s.Gate.Policy())
	if err != nil {
		return err
	}
	defer old.Discard()
	staged, err := s.Agents.StagePolicy(next.Policy)
	if err != nil {
		return err
	}
	defer staged.Discard()
	defer func() {
		if err != nil {
			err = errors.Join(err, old.Publish())
		}
	}()
	if err := staged.Publish(); err != nil {
		return err
	}
	// The record comes before the gate, which cannot be taken back, so that no setting is ever
	// in force unrecorded. If the gate then fails, the next event says so.
	if err := s.Gate.Note(ctx, event); err != nil {
		return err
	}
	if err := s.Gate.Configure(ctx, next.Settings); err != nil {
		return err
	}
	s.reach = next
	return nil
}

// notReloaded records why the settings were not taken up, and returns the error for the owner.
func (s *Service) notReloaded(ctx context.Context, class, cause error) error {
	unrecorded := s.Gate.Note(ctx, change.Event{Type: change.EventSettings, Actor: chat.Owner, Detail: "not reloaded: " + cause.Error()})
	s.Log.ErrorContext(ctx, "the settings were not reloaded, and the last good ones stay in force", "err", errors.Join(cause, unrecorded))
	return change.Errorf(class, "%v", cause).Hintf("%s. The last good settings stay in force", cmp.Or(change.Hint(cause), "mend that, and reload again"))
}
