package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/chat"
	"aerie/internal/chat/mattermost"
	"aerie/internal/chat/terminal"
	"aerie/internal/chat/zulip"
	"aerie/internal/gate"
	"aerie/internal/gate/policy"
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
	next, err := s.transportsFor(ctx, settings)
	if err != nil {
		return api.Reloaded{}, s.notReloaded(ctx, change.ErrInvalid, err)
	}
	if err := s.switchPolicy(ctx, settings); err != nil {
		return api.Reloaded{}, s.notReloaded(ctx, change.ErrUnavailable, err)
	}

	// Nothing from here on can keep a setting from taking effect.
	s.settings.Store(settings)
	s.transports = next
	if err := errors.Join(s.shareQueues(), s.Chat.Use(ctx, next.list()...)); err != nil {
		s.Log.WarnContext(ctx, "the new settings are in force, but some work that they lead to failed", "err", err)
	}
	result := api.Reloaded{Roots: len(settings.Roots), Rules: len(settings.Rules), NeedRestart: []string{}}
	if settings.Listen != s.started.Listen {
		result.NeedRestart = append(result.NeedRestart, "listen")
	}
	if settings.Database != s.started.Database {
		result.NeedRestart = append(result.NeedRestart, "database")
	}
	if settings.Executor.Parallel != s.started.Executor.Parallel {
		result.NeedRestart = append(result.NeedRestart, "executor.parallel")
	}
	if settings.Share != s.started.Share {
		result.NeedRestart = append(result.NeedRestart, "share")
	}
	s.Log.InfoContext(ctx, "settings reloaded", "need_restart", result.NeedRestart)
	return result, nil
}

// switchPolicy does all of a reload that can fail. After an error the hook and the gate have
// their old policy.
func (s *Service) switchPolicy(ctx context.Context, settings *config.Settings) (err error) {
	next := gateSettings(s.Home, settings)
	// The old files are written too, so that going back cannot fail for want of room.
	old, err := s.stagePolicy(s.Gate.Policy())
	if err != nil {
		return err
	}
	defer old.discard()
	staged, err := s.stagePolicy(next.Policy)
	if err != nil {
		return err
	}
	defer staged.discard()
	defer func() {
		if err != nil {
			err = errors.Join(err, old.publish())
		}
	}()
	if err := staged.publish(); err != nil {
		return err
	}
	// The record comes before the gate, which cannot be taken back, so that no setting is ever
	// in force unrecorded. If the gate then fails, the next event says so.
	detail := fmt.Sprintf("reloaded: %d roots, %d rules, local_approvals %t", len(settings.Roots), len(settings.Rules), settings.MayApproveLocally())
	if err := s.Gate.Note(ctx, change.Event{Type: change.EventSettings, Actor: chat.Owner, Detail: detail}); err != nil {
		return err
	}
	return s.Gate.Configure(ctx, next)
}

// notReloaded records why the settings were not taken up, and returns the error for the owner.
func (s *Service) notReloaded(ctx context.Context, class, cause error) error {
	unrecorded := s.Gate.Note(ctx, change.Event{Type: change.EventSettings, Actor: chat.Owner, Detail: "not reloaded: " + cause.Error()})
	s.Log.ErrorContext(ctx, "the settings were not reloaded, and the last good ones stay in force", "err", errors.Join(cause, unrecorded))
	return change.Errorf(class, "%v", cause).Hintf("%s. The last good settings stay in force", cmp.Or(change.Hint(cause), "mend that, and reload again"))
}

// LoadPolicy reads the roots and rules from the settings, with no service.
func LoadPolicy(home config.Home, environ []string) (*policy.Policy, error) {
	settings, err := config.Load(home, environ)
	if err != nil {
		return nil, err
	}
	return gateSettings(home, settings).Policy, nil
}

func gateSettings(home config.Home, settings *config.Settings) gate.Settings {
	resolved := func(path string) string {
		if target, _, err := config.Follow(path); err == nil {
			return target
		}
		return path
	}
	p := &policy.Policy{Home: resolved(string(home))}
	for _, path := range []string{home.Settings(), home.Path("owner.token"), home.Path("agent.token"), home.Path("postgres", "password")} {
		p.Own = append(p.Own, resolved(path))
	}
	for _, secret := range settings.Secrets() {
		if path, ok := secret.File(home); ok {
			p.Own = append(p.Own, resolved(path))
		}
	}
	obeyed := []string{settings.Schedule.File, settings.Agent.Soul}
	if settings.Agent.Prompts != "" && len(settings.Executor.Repos) > 0 {
		obeyed = append(obeyed, settings.Agent.Prompts+"/"+workerPrompt)
	}
	for _, place := range obeyed {
		name, rel, _ := strings.Cut(place, ":")
		if i := slices.IndexFunc(settings.Roots, func(r config.Root) bool { return r.Name == name }); i >= 0 {
			p.Obeyed = append(p.Obeyed, filepath.Join(settings.Roots[i].Path, rel))
		}
	}
	for _, root := range settings.Roots {
		p.Roots = append(p.Roots, change.Root{Name: root.Name, Dir: root.Path})
	}
	for _, rule := range settings.Rules {
		p.Rules = append(p.Rules, rule.Rule())
	}
	all := gate.Settings{Policy: p, ExpireAfter: settings.ExpireAfter}
	for _, repo := range settings.Executor.Repos {
		all.Repositories = append(all.Repositories, change.Root{Name: repo.Name, Dir: repo.Path})
	}
	return all
}

// transports are the chat servers that are set up, each with the account it was made from.
type transports struct {
	zulip      connection[zulip.Account]
	mattermost connection[mattermost.Account]
}

type connection[Account any] struct {
	account   Account
	transport chat.Transport
}

// kept returns c if its account is unchanged, so that a reload does not disconnect it.
func kept[Account any, T chat.Transport](c connection[Account], account Account, connect func(Account) T) connection[Account] {
	if c.transport != nil && reflect.DeepEqual(c.account, account) {
		return c
	}
	return connection[Account]{account, connect(account)}
}

func (t transports) list() []chat.Transport {
	list := []chat.Transport{terminal.Transport{}}
	for _, transport := range []chat.Transport{t.zulip.transport, t.mattermost.transport} {
		if transport != nil {
			list = append(list, transport)
		}
	}
	return list
}

func (s *Service) transportsFor(ctx context.Context, settings *config.Settings) (next transports, err error) {
	if z := settings.Chat.Zulip; z != nil {
		key, err := z.Key.Reveal(ctx, s.Home, "chat.zulip.key")
		if err != nil {
			return next, err
		}
		next.zulip = kept(s.transports.zulip, zulip.Account{Site: z.Site, Email: z.Email, Key: key, Approvers: z.Approvers, Channels: z.Channels}, zulip.New)
	}
	if m := settings.Chat.Mattermost; m != nil {
		token, err := m.Token.Reveal(ctx, s.Home, "chat.mattermost.token")
		if err != nil {
			return next, err
		}
		account := mattermost.Account{URL: m.URL, Token: token, Team: m.Team, Approvers: m.Approvers, Channels: m.Channels}
		next.mattermost = kept(s.transports.mattermost, account, mattermost.New)
	}
	return next, nil
}
