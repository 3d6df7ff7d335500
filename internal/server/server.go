// Package server is the service's one HTTP port. It sends each request to the API, in api, or to the
// review page, in web. Start reading at Serve.
package server

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"aerie/internal/change"
	"aerie/internal/chat"
	"aerie/internal/server/api"
	"aerie/internal/server/web"
)

// Server takes the port before the slow parts of the service start. Until they have, /healthz says
// so and other requests wait.
type Server struct {
	// URL is where it listens.
	URL string

	address       string
	http          *http.Server
	ready         chan struct{}
	routes, pages http.Handler
	// stopping ends the long polls.
	stopping context.CancelFunc
}

// Listen takes the port.
func Listen(ctx context.Context, address string) (*Server, error) {
	listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, change.Errorf(change.ErrConflict, "the API cannot listen on %s: %w", address, errors.Unwrap(err)).
			Hintf("stop what is using that port, or set listen in aerie.yaml; with 127.0.0.1:0 any free port is taken")
	}
	host, port, _ := net.SplitHostPort(listener.Addr().String())
	if net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	s := &Server{URL: "http://" + net.JoinHostPort(host, port), address: address, ready: make(chan struct{})}
	s.http = &http.Server{Handler: s, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	go s.http.Serve(listener) //nolint:errcheck // It ends only when it is closed.
	return s, nil
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != "/healthz" {
		select {
		case <-s.ready:
		case <-r.Context().Done():
		}
	}
	select {
	case <-s.ready:
		if web.Serves(r.URL.Path) {
			s.pages.ServeHTTP(w, r)
		} else {
			s.routes.ServeHTTP(w, r)
		}
	default:
		http.Error(w, "starting", http.StatusServiceUnavailable)
	}
}

// Serve begins to answer with the API and the review page.
func (s *Server) Serve(c api.Config) error {
	ownerToken, agentToken, err := c.Home.Tokens()
	if err != nil {
		return err
	}
	owner := func() change.Actor {
		return change.Actor{ID: chat.Owner, Owner: true, Approver: c.Settings().MayApproveLocally()}
	}
	site, err := web.New(web.Config{
		Config: c, Owner: owner, Key: ownerToken,
		Hosts: func() []string { return append([]string{s.address}, c.Settings().PageHosts...) },
	})
	if err != nil {
		return err
	}
	edges := api.Edges{OwnerToken: ownerToken, AgentToken: agentToken, Owner: owner, Invite: func() api.Link {
		path := site.Invite()
		return api.Link{URL: s.URL + path, Path: path}
	}}
	edges.Stopping, s.stopping = context.WithCancel(context.Background())
	if s.routes, err = api.New(c, edges); err != nil {
		return err
	}
	s.pages = site.Handler()
	close(s.ready)
	return nil
}

// Drain, after Serve, waits for the requests in hand: long enough for an apply with a slow verify
// and a slow hook. Recovery takes care of what outlasts that.
func (s *Server) Drain() {
	s.stopping()
	patience, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	defer cancel()
	_ = s.http.Shutdown(patience)
}

// Close gives the port up at once.
func (s *Server) Close() { _ = s.http.Close() }
