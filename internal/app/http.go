package app

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"aerie/internal/change"
	"aerie/internal/chat"
	"aerie/internal/daily/corrections"
	"aerie/internal/server/api"
	"aerie/internal/server/web"
)

// front takes the port before the slow parts start. Until they have, /healthz says so
// and other requests wait.
type front struct {
	server        *http.Server
	ready         chan struct{}
	routes, pages http.Handler
}

func (f *front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != "/healthz" {
		select {
		case <-f.ready:
		case <-r.Context().Done():
		}
	}
	select {
	case <-f.ready:
		if web.Serves(r.URL.Path) {
			f.pages.ServeHTTP(w, r)
		} else {
			f.routes.ServeHTTP(w, r)
		}
	default:
		http.Error(w, "starting", http.StatusServiceUnavailable)
	}
}

func (s *Service) listen(ctx context.Context) (*front, error) {
	listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", s.started.Listen)
	if err != nil {
		return nil, change.Errorf(change.ErrConflict, "the API cannot listen on %s: %v", s.started.Listen, errors.Unwrap(err)).
			Hintf("stop what is using that port, or set listen in aerie.yaml; with 127.0.0.1:0 any free port is taken")
	}
	f := &front{ready: make(chan struct{})}
	f.server = &http.Server{Handler: f, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	go f.server.Serve(listener) //nolint:errcheck // it ends only when it is closed
	s.onStop(func() { _ = f.server.Close() })

	host, port, _ := net.SplitHostPort(listener.Addr().String())
	if net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	s.URL = "http://" + net.JoinHostPort(host, port)
	// The tokens come first: a command that finds the address will want one.
	if _, _, err := s.tokens(); err != nil {
		return nil, err
	}
	return f, publish(s.Home, s.Home.Address(), s.URL, 0o600)
}

func (s *Service) tokens() (owner, agent string, err error) {
	owner, ownerErr := s.Home.MakeToken("owner")
	agent, agentErr := s.Home.MakeToken("agent")
	if err = errors.Join(ownerErr, agentErr); err == nil && owner == agent {
		err = change.Errorf(change.ErrInvalid, "agent.token holds the owner's token").Hintf("remove agent.token, and a new one is made")
	}
	return owner, agent, err
}

func (s *Service) owner() change.Actor {
	return change.Actor{ID: chat.Owner, Owner: true, Approver: s.localApprovals()}
}

func (s *Service) serve(f *front) error {
	owner, agent, err := s.tokens()
	if err != nil {
		return err
	}
	stopping, stop := context.WithCancel(context.Background())
	site := &web.Site{
		Gate: s.Gate, Executor: s.Executor, Scheduler: s.Scheduler, Corrections: &corrections.Log{Pool: s.db.Reader, Zone: s.zone},
		Pool: s.db.Service, Health: s.Health, Status: s.renderStatus, Examine: s.Examine, Owner: s.owner, Key: owner, Now: s.localNow, Log: s.Log,
		Hosts: func() []string { return append([]string{s.started.Listen}, s.settings.Load().PageHosts...) },
	}
	f.pages = site.Handler()
	f.routes = (&api.Server{
		Health: s.Health, Metrics: s.metrics(), Invite: func() api.Link {
			path := site.Invite()
			return api.Link{URL: s.URL + path, Path: path}
		},
		Gate: s.Gate, Chat: s.Chat, OwnerToken: owner, AgentToken: agent, Owner: s.owner,
		Locate: s.files.Locate, Reload: s.Reload, DB: s.db, Client: s.client, SchemaPage: s.SchemaPage,
		Scheduler: s.Scheduler, Sync: s.Sync, Daily: s.daily(), Examine: s.Examine, Memory: s.memoryRoutes(),
		Agents: s.agentRoutes(stopping), Executor: s.Executor, Cancel: s.cancelRun, Now: s.files.Now, Stopping: stopping, Log: s.Log,
	}).Handler()
	close(f.ready)
	s.onStop(func() {
		stop()
		// Long enough for an apply with a slow verify and a slow hook. Recovery has the rest.
		patience, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
		defer cancel()
		_ = f.server.Shutdown(patience)
	})
	return nil
}
