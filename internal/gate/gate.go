// Package gate is the state machine, and the one door to a proposal.
//
//	refused
//	pending ─→ applying ─→ applied | failed
//	   └─→ rejected | withdrawn | expired | superseded | stale
//
// Each transition is one guarded statement. In the same transaction it appends its
// event to the record, and queues a job for each subscriber. The gate knows nothing
// of chat or HTTP, and leaves all that depends on a proposal's kind to its Target.
//
// A method that decides returns the proposal as it stands afterwards, also beside an
// error of the class change.ErrConflict, which says why it did not go as asked.
package gate

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"aerie/internal/change"
	"aerie/internal/gate/policy"
	"aerie/internal/gate/store"
	"aerie/internal/platform/postgres"
)

// Target is what one kind of change is applied to.
type Target interface {
	// Plan has no lasting effect.
	Plan(context.Context, change.Request) (change.Plan, error)
	// Prepare has no lasting effect either. What it returns is stored with the move to
	// applying, and comes back as the proposal's Checkpoint. A *change.MovedError closes
	// the proposal; any other error leaves it pending.
	Prepare(context.Context, change.Proposal) ([]byte, error)
	// Apply makes the whole change, or puts everything back and fails.
	Apply(context.Context, change.Proposal) (change.Result, error)
	// Recover is Apply after a crash.
	Recover(context.Context, change.Proposal) (change.Result, error)
	// Discard is told that a proposal was closed unapplied.
	Discard(context.Context, change.Proposal) error
}

// Check looks at one file of a plan.
type Check func(context.Context, change.Subject) change.Report

// Plain makes a Check of one that needs only the file, and has only findings.
func Plain(check func(context.Context, change.File) []change.Finding) Check {
	return func(ctx context.Context, s change.Subject) change.Report {
		return change.Report{Findings: check(ctx, s.File)}
	}
}

// Settings are what a reload replaces.
type Settings struct {
	Policy      *policy.Policy
	ExpireAfter time.Duration
}

// Gate holds the proposals. Its exported fields are set once, before Open.
type Gate struct {
	Targets     map[change.Kind]Target
	Checks      []Check
	Subscribers []Subscriber
	Jobs        *postgres.Jobs
	Disk        Disk
	// Narrow reports whether a proposer is kept from a path that policy allows.
	Narrow func(change.Origin, change.Path) bool

	pool     *pgxpool.Pool
	store    *store.Queries
	record   *record
	now      func() time.Time
	log      *slog.Logger
	settings atomic.Pointer[Settings]
	// seeded is the policy whose files have their approved bytes. It follows settings.
	seeded atomic.Pointer[policy.Policy]
	locks  sync.Map // of a plan's Lock to its *sync.Mutex
	// following is held while follow-ups are filed.
	following sync.Mutex
}

// New makes a gate that keeps the head of its record in headFile.
func New(pool *pgxpool.Pool, headFile string, now func() time.Time, log *slog.Logger) *Gate {
	return &Gate{pool: pool, store: store.New(pool), record: &record{file: headFile}, now: now, log: log}
}

// Open takes up the record, and settles what a crash left unfinished. No child of an
// earlier run may still be at work.
func (g *Gate) Open(ctx context.Context, s Settings) error {
	files := survey(s.Policy)
	g.settings.Store(&s)
	g.seeded.Store(new(policy.Policy))
	if err := g.openRecord(ctx); err != nil {
		return err
	}
	if err := g.recoverAll(ctx, true); err != nil {
		return err
	}
	if err := g.seedApproved(ctx, s.Policy, files); err != nil {
		return err
	}
	return g.followUp(ctx)
}

// Configure puts new settings in force.
func (g *Gate) Configure(ctx context.Context, s Settings) error {
	files := survey(s.Policy)
	g.settings.Store(&s)
	return g.seedApproved(ctx, s.Policy, files)
}

// Policy returns the newest policy whose files have their approved bytes.
func (g *Gate) Policy() *policy.Policy { return g.seeded.Load() }

// Roots returns the roots that are in force.
func (g *Gate) Roots() []change.Root { return g.settings.Load().Policy.Roots }

// Judge asks the policy that is in force about one file, known by these paths.
func (g *Gate) Judge(paths ...string) change.Verdict { return g.settings.Load().Policy.Judge(paths...) }

func (g *Gate) lock(key string) *sync.Mutex {
	lock, _ := g.locks.LoadOrStore(key, new(sync.Mutex))
	return lock.(*sync.Mutex) //nolint:forcetypeassert // nothing else is stored
}

// system is the actor of what the gate does by itself.
const system = "aerie"
