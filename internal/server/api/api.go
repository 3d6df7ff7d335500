// Package api turns HTTP requests into calls on the gate and the chat hub.
//
// There are two tokens. The agent's can read, propose and withdraw its own proposals;
// the owner's can also decide, though it confirms only while local_approvals is on.
// Start reading at handler, and go on to proposals.go.
package api

import (
	"bytes"
	"context"
	"crypto/subtle"
	"errors"
	"io"
	"net/http"
	"reflect"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"
	"github.com/go-chi/chi/v5"
	"golang.org/x/time/rate"

	"aerie/internal/agents"
	"aerie/internal/change"
	"aerie/internal/chat"
	"aerie/internal/daily"
	"aerie/internal/doctor"
	"aerie/internal/eagle"
	"aerie/internal/executor"
	"aerie/internal/feature"
	"aerie/internal/platform/required"
	"aerie/internal/schedule"
	"aerie/internal/server/mcp"
	"aerie/internal/server/metrics"
	"aerie/internal/server/wire"
)

// mostBody leaves room for a proposal at its limit, in base64.
const mostBody = change.MaxProposalBytes * 3 / 2

// Config is what the routes call.
type Config struct {
	feature.Core
	Chat      *chat.Hub
	Scheduler *schedule.Scheduler
	Daily     *daily.Daily
	Eagle     *eagle.Eagle
	Executor  *executor.Executor
	Agents    *agents.Agents
	Doctor    *doctor.Doctor
	Backups   func() (doctor.Diagnosis, []change.Backup)
	Commands  []feature.Command
	Reload    func(context.Context) (Reloaded, error)
}

// Edges are the routes' ties to the HTTP server that they are part of.
type Edges struct {
	OwnerToken, AgentToken string
	// Owner is the holder of that token, with the rights of the moment.
	Owner func() change.Actor
	// Invite makes a link that logs in to the review page.
	Invite func() Link
	// Stopping ends when the service begins to stop, which ends the long polls.
	Stopping context.Context
}

// Server has the routes.
type Server struct {
	Config
	Edges

	api huma.API
}

// New returns the routes.
func New(c Config, edges Edges) (http.Handler, error) {
	if err := errors.Join(required.Fields(c), required.Fields(edges)); err != nil {
		return nil, err
	}
	return (&Server{Config: c, Edges: edges}).handler(), nil
}

func (s *Server) handler() http.Handler {
	router := chi.NewRouter()
	router.Use(s.authenticate, readBody)
	router.NotFound(func(w http.ResponseWriter, _ *http.Request) {
		writeProblem(w, newProblem(http.StatusNotFound, "there is no such route", "docs/reference/api.md lists them"))
	})
	router.MethodNotAllowed(func(w http.ResponseWriter, r *http.Request) {
		writeProblem(w, newProblem(http.StatusMethodNotAllowed, "this route does not take "+r.Method, "docs/reference/api.md lists the routes"))
	})
	config := huma.DefaultConfig("Aerie", "1")
	config.CreateHooks, config.DocsPath, config.SchemasPath = nil, "", ""
	config.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", schemaName)
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer", Description: "agent.token or owner.token, from Aerie's home"}}
	config.Security = []map[string][]string{{"token": {}}}
	s.api = humachi.New(router, config)
	s.proposalRoutes()
	s.amendRoutes()
	s.serviceRoutes()
	s.chatRoutes()
	s.sqlRoutes()
	s.statusRoutes()
	s.scheduleRoutes()
	s.memoryRoutes()
	s.agentRoutes()
	s.runRoutes()
	router.Method(http.MethodGet, "/metrics", metrics.Handler(metrics.Sources{Gate: s.Gate, Chat: s.Chat, Executor: s.Executor, Scheduler: s.Scheduler}))
	router.Handle("/mcp", mcp.Handler(s.mcpServer()))
	return router
}

// schemaName tells the executor's Run from the schedule's.
func schemaName(t reflect.Type, hint string) string {
	if t == reflect.TypeFor[executor.Run]() {
		return "ExecutorRun"
	}
	return huma.DefaultSchemaNamer(t, hint)
}

// route registers a handler, and turns its errors into problems.
func route[In, Out any](s *Server, method, path, summary string, handle func(context.Context, *In) (*Out, error)) {
	op := huma.Operation{OperationID: huma.GenerateOperationID(method, path, new(Out)), Method: method, Path: path, Summary: summary, MaxBodyBytes: -1}
	if path == "/healthz" {
		op.Security = []map[string][]string{{}} // none
	}
	huma.Register(s.api, op, func(ctx context.Context, in *In) (*Out, error) {
		out, err := handle(ctx, in)
		if err != nil {
			return nil, s.problem(ctx, err)
		}
		return out, nil
	})
}

// reply is a successful answer's body.
type reply[T any] struct{ Body T }

func replyWith[T any](body T, err error) (*reply[T], error) { return &reply[T]{body}, err }

type actorKey struct{}

func actor(ctx context.Context) change.Actor {
	a, _ := ctx.Value(actorKey{}).(change.Actor)
	return a
}

// forOwner makes a handler that the agent's token cannot reach.
func forOwner[In, Out any](s *Server, handle func(context.Context, *In) (Out, error)) func(context.Context, *In) (*reply[Out], error) {
	return func(ctx context.Context, in *In) (*reply[Out], error) {
		if err := s.onlyOwner(ctx); err != nil {
			return nil, err
		}
		return replyWith(handle(ctx, in))
	}
}

// onlyOwner refuses any other caller, and puts that on record.
func (s *Server) onlyOwner(ctx context.Context) error {
	if actor(ctx).Owner {
		return nil
	}
	if err := s.Gate.Admit(ctx, actor(ctx), 0); err != nil {
		return err
	}
	s.refused(ctx, actor(ctx).ID, "a route that is the owner's alone was refused")
	return change.Errorf(change.ErrForbidden, "the agent's token cannot do this").Hintf("ask the owner")
}

// refused puts a refusal on record. The request is refused even if that fails.
func (s *Server) refused(ctx context.Context, who, what string) {
	if err := s.Gate.Note(ctx, change.Event{Type: change.EventIgnored, Actor: who, Detail: what}); err != nil {
		s.Log.WarnContext(ctx, "a refusal could not be recorded", "err", err)
	}
}

func (s *Server) authenticate(next http.Handler) http.Handler {
	strangers := rate.Sometimes{Interval: time.Minute} // or anyone could fill the record
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		is := func(want string) bool {
			return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare([]byte(strings.TrimSpace(token)), []byte(want)) == 1
		}
		var who change.Actor
		switch {
		case is(s.OwnerToken):
			who = s.Owner()
			s.warn(w)
		case is(s.AgentToken):
			who = change.Actor{ID: change.Agent}
		case r.URL.Path != "/healthz":
			if r.Method == http.MethodPost {
				strangers.Do(func() { s.refused(r.Context(), "unknown", "a request with a missing or wrong token was refused") })
			}
			w.Header().Set("WWW-Authenticate", "Bearer")
			writeProblem(w, newProblem(http.StatusUnauthorized, "the token is missing or wrong",
				"send Authorization: Bearer with the token in agent.token or owner.token in Aerie's home; on the command line, unset or correct AERIE_TOKEN"))
			return
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), actorKey{}, who)))
	})
}

func (s *Server) warn(w http.ResponseWriter) {
	for _, status := range s.Chat.Statuses() {
		if status.NeedsOwner {
			w.Header().Add(wire.WarningHeader, status.Problem+"; "+status.Hint)
		}
	}
}

// readBody holds a body to the limit, and to UTF-8: the JSON decoder would replace other
// bytes silently. Every body is JSON, whatever its Content-Type says.
func readBody(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost || actor(r.Context()).ID == "" {
			next.ServeHTTP(w, r)
			return
		}
		var body []byte
		var err error
		if r.ContentLength <= mostBody {
			body, err = io.ReadAll(io.LimitReader(r.Body, mostBody+1))
		}
		switch {
		case r.ContentLength > mostBody || len(body) > mostBody:
			writeProblem(w, newProblem(http.StatusRequestEntityTooLarge, "the request is past the limits of 25 MiB for a file and 100 MiB for a proposal", "split it into several proposals"))
		case err != nil:
			writeProblem(w, newProblem(http.StatusBadRequest, "the request was cut off", "send it again"))
		case !utf8.Valid(body):
			writeProblem(w, newProblem(http.StatusUnprocessableEntity, "the request is binary or in another encoding, not UTF-8 text", "send UTF-8, and give a file that is not text as base64"))
		default:
			r.Body = io.NopCloser(bytes.NewReader(bytes.TrimPrefix(body, []byte("\uFEFF"))))
			r.Header.Set("Content-Type", "application/json")
			next.ServeHTTP(w, r)
		}
	})
}
