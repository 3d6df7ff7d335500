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
// Start reading at Propose in propose.go and Approve in apply.go.
//
// A method that decides returns the proposal as it stands afterwards, also beside an
// error of the class change.ErrConflict, which says why it did not go as asked.
package gate

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/time/rate"

	"aerie/internal/change"
	"aerie/internal/gate/approved"
	"aerie/internal/gate/assess"
	"aerie/internal/gate/check"
	"aerie/internal/gate/governed"
	"aerie/internal/gate/places"
	"aerie/internal/gate/policy"
	"aerie/internal/gate/proposals"
	"aerie/internal/gate/secrets"
	"aerie/internal/gate/store"
	"aerie/internal/platform/postgres"
	"aerie/internal/platform/required"
)

// Target is what one kind of change is applied to.
type Target interface {
	// Plan has no lasting effect.
	Plan(context.Context, change.Request) (change.Plan, error)
	// Prepare has no lasting effect either. What it returns is stored with the move to
	// applying, and comes back as the proposal's Checkpoint. A *change.MovedError closes
	// the proposal; any other error leaves it pending.
	Prepare(context.Context, change.Proposal) ([]byte, error)
	// Apply makes the whole change, or puts everything back and fails. If it can do neither for
	// now, its error is change.ErrUnsettled, and Recover is called until that ends.
	Apply(context.Context, change.Proposal) (change.Result, error)
	// Recover is Apply after a crash.
	Recover(context.Context, change.Proposal) (change.Result, error)
}

// Discarder is a target that wants to be told when a proposal has been closed unapplied.
type Discarder interface {
	Discard(context.Context, change.Proposal) error
}

// BaseChecker is a target that can tell, more cheaply than Prepare, that a proposal's base is gone.
type BaseChecker interface {
	// CheckBase has no lasting effect. It fails with a *change.MovedError if the base is gone.
	CheckBase(context.Context, change.Proposal) error
}

// Check looks at one file of a plan.
type Check = check.Func

// Config is what a gate is made of.
type Config struct {
	Pool *pgxpool.Pool
	// Queue takes the jobs that tell the subscribers. A gate with no subscribers needs none.
	Queue *postgres.Queue `optional:""`
	// Current is the policy, which Disk and the targets share with the gate.
	Current *policy.Current
	Disk    Disk
	// HeadFile keeps the end of the record outside the database.
	HeadFile string
	Now      func() time.Time
	Log      *slog.Logger
}

// Parts are what a gate works with. Most of them need the gate themselves, so they are given to Open.
type Parts struct {
	Targets map[change.Kind]Target
	// Checks run after those that every text file gets.
	Checks      []Check
	Subscribers []Subscriber
	// ForbidsPath, if set, reports whether a proposer is kept from a path that policy allows.
	ForbidsPath func(change.Origin, change.Path) bool
	// OwnEntry, if set, knows the changes that only put Aerie's own entries in a file. See assess.Assessor.
	OwnEntry func(change.FileChange) string
	// Provenance, if set, says which conversation a change comes from. For one that was made outside the gate, it is given the files.
	Provenance func(ctx context.Context, from change.Origin, seenOnDisk []string) (change.Provenance, error)
}

// Gate holds the proposals.
type Gate struct {
	Config
	*proposals.Reader
	// Approved has the last approved version of each file that is tracked.
	Approved approved.Files

	parts    Parts
	assessor assess.Assessor
	places   *places.Current
	store    *store.Queries
	record   *record
	settings atomic.Pointer[governed.Settings]
	locks    sync.Map // of each of a plan's Locks to its *sync.Mutex
	// following is held while follow-ups are filed.
	following sync.Mutex
	rates     rates
	hidden    secrets.Hidden
}

// New makes a gate, which allows nothing until it is opened.
func New(c Config) (*Gate, error) {
	g := &Gate{Config: c, places: &places.Current{}, store: store.New(c.Pool), record: &record{file: c.HeadFile}, rates: rates{buckets: map[string]*rate.Limiter{}}}
	if err := required.Fields(c); err != nil {
		return nil, err
	}
	g.settings.Store(&governed.Settings{})
	g.Reader, g.Approved = proposals.NewReader(c.Pool, g.places, c.Current, c.Disk, c.Now), approved.New(c.Pool, g.places, c.Current, c.Disk.Locate)
	return g, nil
}

// Open takes up the record, and settles what a crash left unfinished. What cannot be settled is
// left to Sweep. No child of an earlier run may still be at work.
func (g *Gate) Open(ctx context.Context, s governed.Settings, parts Parts) error {
	g.parts = parts
	g.assessor = assess.Assessor{Policy: g.Current, Checks: slices.Concat(check.All, parts.Checks), ForbidsPath: parts.ForbidsPath, OwnEntry: parts.OwnEntry, PendingOn: g.PendingOn}
	if err := g.openRecord(ctx); err != nil {
		return err
	}
	if err := g.Configure(ctx, s); err != nil {
		return err
	}
	// The clock may have been set back since a proposal was filed.
	if err := errors.Join(g.recoverAll(ctx, g.Now().AddDate(100, 0, 0)), g.followUp(ctx)); err != nil {
		g.Log.WarnContext(ctx, "some unfinished work could not be settled yet", "err", err)
	}
	return ctx.Err()
}

// Configure puts new settings in force. After an error the old ones still are.
func (g *Gate) Configure(ctx context.Context, s governed.Settings) error {
	s.Policy = s.Policy.Indexed()
	files := approved.Survey(s.Policy)
	return g.transact(ctx, func(t *transaction) error {
		at, moved, err := places.Follow(ctx, t.Queries, folders(s))
		if err != nil {
			return fmt.Errorf("follow the folders that moved: %w", err)
		}
		t.committed = func() {
			g.places.Set(at)
			g.settings.Store(&s)
			g.Current.Set(s.Policy)
			g.hidden.Refresh(s.Policy, g.Now(), true)
		}
		return g.Approved.In(t.tx).Seed(ctx, s.Policy, files, at, moved)
	})
}

// Policy returns the policy that is in force.
func (g *Gate) Policy() *policy.Policy { return g.Current.Get() }

// Roots returns the roots that are in force.
func (g *Gate) Roots() []change.Root { return g.Current.Roots() }

// Judge asks the policy that is in force about one file, known by these paths.
func (g *Gate) Judge(paths ...string) change.Verdict { return g.Current.Judge(paths...) }

// Forbids reports whether a proposer is kept from a path, whatever policy says of it.
func (g *Gate) Forbids(from change.Origin, path change.Path) bool {
	return g.assessor.Forbids(from, path)
}

// Plan works out what a request would do, and files nothing.
func (g *Gate) Plan(ctx context.Context, req change.Request) (change.Plan, error) {
	target, known := g.parts.Targets[req.Kind]
	if !known {
		return change.Plan{}, change.Errorf(change.ErrInvalid, "there is no kind of proposal named %q", req.Kind)
	}
	return target.Plan(ctx, req)
}

// decider is who or what ends a proposal's wait.
type decider struct {
	name string
	via  change.Via
}

// system is the gate acting by itself.
var system = decider{"aerie", change.ViaAerie}

func person(by change.Actor) decider { return decider{by.String(), change.ViaPerson} }

func automatic(p change.Proposal) decider {
	if p.Origin.Actor == change.OwnerByHand {
		return decider{"owner (their own edit)", change.ViaAuto}
	}
	return decider{"auto (" + p.Rule + ")", change.ViaAuto}
}

// folders are all that are followed when they move, by their names.
func folders(s governed.Settings) map[string]string {
	all := map[string]string{places.Home: s.Policy.Home}
	for _, root := range s.Policy.Roots {
		all["root "+root.Name] = root.Dir
	}
	for _, repo := range s.Repositories {
		all["repository "+repo.Name] = repo.Dir
	}
	return all
}
