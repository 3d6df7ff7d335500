//go:build linux && amd64

package faults_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"aerie/internal/change"
	"aerie/internal/executor"
	"aerie/internal/feature"
	"aerie/internal/gate"
	"aerie/internal/gate/governed"
	"aerie/internal/gate/policy"
	"aerie/internal/gate/watch"
	"aerie/internal/platform/postgres"
	"aerie/internal/platform/process"
	"aerie/internal/target/files"
	"aerie/internal/target/schema"
	"aerie/internal/target/set"
)

// subjectVariable makes the test binary the process under test, and holds its subjectOptions.
const subjectVariable = "FAULTS_SUBJECT"

type subjectOptions struct {
	Dir, Database string
	// Ahead is how far its clock is from the real one.
	Ahead time.Duration
	// Whole opens the database as the service does, with its migrations, its roles and the SQL target.
	// Otherwise the subject only connects, which halves the time of a restart.
	Whole bool
	// Guarded has it write files in place, as it does while a guard runs.
	Guarded bool
	// Migrations is where it commits each script, if anywhere.
	Migrations string
}

// order is one thing that the subject is told to do, as a line of its standard input.
type order struct {
	Verb    string
	ID      int64
	Request change.Request
}

type outcome struct {
	Proposal change.Proposal
	Error    string
}

// subject is the gate with its targets and its watcher, wired as in the service. It has none of
// the service's background work, so that the same order makes the same calls each time.
type subject struct {
	subjectOptions
	gate    *gate.Gate
	runner  *process.Runner
	targets map[change.Kind]gate.Target
	tables  *schema.Target
}

func runSubject(options string) error {
	ctx, s := context.Background(), &subject{}
	if err := json.Unmarshal([]byte(options), &s.subjectOptions); err != nil {
		return err
	}
	if err := trapOwnCalls(3); err != nil {
		return err
	}
	if err := s.wire(ctx); err != nil {
		return err
	}
	orders, answers := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var o order
		if orders.Decode(&o) != nil {
			return nil //nolint:nilerr // There are no more orders.
		}
		p, err := s.obey(ctx, o)
		answer := outcome{Proposal: p}
		if err != nil {
			answer.Error = err.Error()
		}
		if err := answers.Encode(answer); err != nil {
			return err
		}
	}
}

func (s *subject) now() time.Time { return time.Now().Add(s.Ahead) }

func (s *subject) wire(ctx context.Context) error {
	log := slog.New(slog.DiscardHandler)
	db, err := s.connect(ctx, log)
	if err != nil {
		return err
	}
	home := filepath.Join(s.Dir, "home")
	s.runner = &process.Runner{Dir: filepath.Join(home, "children"), Env: func() []string { return process.Environ([]string{subjectVariable}) }}
	current := new(policy.Current)
	onDisk, err := files.New(files.Config{Roots: current.Roots, Judge: current.Judge, Runner: s.runner, Now: s.now, Guarded: func() bool { return s.Guarded }})
	if err != nil {
		return err
	}
	if s.gate, err = gate.New(gate.Config{Pool: db.Service, Current: current, Disk: onDisk, HeadFile: filepath.Join(home, "audit.head"), Now: s.now, Log: log}); err != nil {
		return err
	}
	// A landing that no run made needs only this much of the executor.
	s.targets = (&executor.Executor{Config: executor.Config{Core: feature.Core{DB: db, Gate: s.gate, Files: onDisk}}}).Offer().Targets
	s.tables, err = schema.New(schema.Config{
		DB: db, SaveDir: filepath.Join(home, "saved"), MostCopied: schema.MostCopied, Now: s.now, Notify: ignoreNotice,
		Client:   func(_ context.Context, program string) (string, error) { return exec.LookPath(program) },
		Settings: func() schema.Settings { return schema.Settings{Migrations: s.Migrations, Timeout: time.Minute} },
	})
	s.targets[change.KindFiles], s.targets[change.KindSQL] = onDisk, s.tables
	s.targets[change.KindSet] = set.Target{Files: onDisk, Schema: s.tables}
	return err
}

func (s *subject) connect(ctx context.Context, log *slog.Logger) (*postgres.DB, error) {
	if s.Whole {
		return postgres.Open(ctx, s.Database, log)
	}
	pool, err := pgxpool.New(ctx, s.Database)
	return &postgres.DB{Service: pool}, err
}

func ignoreNotice(context.Context, change.Notice) error { return nil }

func (s *subject) obey(ctx context.Context, o order) (p change.Proposal, err error) {
	owner := change.Actor{ID: "owner", Owner: true, Approver: true}
	yes := change.Decision{By: owner, Go: true, Named: true}
	switch o.Verb {
	case "wait": // An answer shows that it has started.
		return p, nil
	case "open":
		return p, s.open(ctx)
	case "propose":
		o.Request.Origin.Actor = owner
		p, _, err = s.gate.Propose(ctx, o.Request)
		return p, err
	case "approve":
		return s.gate.Approve(ctx, o.ID, yes)
	case "reject":
		return s.gate.Reject(ctx, o.ID, yes)
	case "withdraw":
		return s.gate.Withdraw(ctx, o.ID, yes)
	case "undo":
		return s.gate.Undo(ctx, o.ID, yes, change.Origin{})
	case "watch":
		watcher, err := watch.New(watch.Config{Gate: s.gate, Notify: ignoreNotice, Runner: s.runner, Now: s.now, Log: slog.New(slog.DiscardHandler)})
		if err != nil {
			return p, err
		}
		for range 2 { // The first round finds the files, and by the second they have settled.
			err = errors.Join(err, watcher.Look(ctx))
			s.Ahead += 10 * time.Second
		}
		return p, err
	case "audit":
		audit, err := s.gate.Verify(ctx)
		if err == nil && !audit.OK {
			err = fmt.Errorf("the record is broken: %v", audit.Faults)
		}
		return p, err
	}
	return p, fmt.Errorf("no order is named %s", o.Verb)
}

func (s *subject) open(ctx context.Context) error {
	if err := s.runner.AwaitOrphans(ctx); err != nil {
		return err
	}
	if s.Whole {
		if err := s.tables.Open(ctx); err != nil {
			return err
		}
	}
	return s.gate.Open(ctx, governed.Settings{ExpireAfter: 1000 * time.Hour, Policy: &policy.Policy{
		Home:  filepath.Join(s.Dir, "home"),
		Roots: []change.Root{{Name: "os", Dir: filepath.Join(s.Dir, "work", "os")}, {Name: "plain", Dir: filepath.Join(s.Dir, "work", "plain")}},
		Rules: []change.Rule{
			{Root: "os", Glob: "**", Tier: change.Free},
			{Root: "os", Glob: "guarded/**", Watch: change.WatchRevert},
			{Root: "plain", Glob: "**", Tier: change.Free},
			{Root: "plain", Glob: "notes/**", Verify: []string{"/bin/true"}},
			{Root: "plain", Glob: "watched/**", Watch: change.WatchNotify},
		},
	}}, gate.Parts{Targets: s.targets})
}
