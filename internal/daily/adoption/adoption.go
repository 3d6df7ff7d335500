// Package adoption finds out whether Aerie can write to tables that the owner made, and what they need if not.
//
// It makes Aerie's real writes on a throwaway copy. When one is refused, it changes the copy and
// tries again, so every fix that it reports is one after which the writes worked.
// Start reading at Examiner.Examine.
package adoption

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"aerie/internal/change"
	"aerie/internal/daily/adoption/store"
	"aerie/internal/platform/postgres"
)

const (
	// mostFixes bounds the changes that are tried on one table before it is set aside.
	mostFixes = 40
	// retryAfter is how long a failure to make the copy is remembered.
	retryAfter = 10 * time.Minute
)

// Trial makes Aerie's writes to one table. It may rely on the tables of the trials before it.
type Trial struct {
	Table string
	Write func(context.Context, *pgxpool.Pool) error
}

// Need is what one table lacks.
type Need struct {
	Table string
	// Safe are statements that lose nothing, and after which all that worked on the table still does.
	Safe []string
	// Conflicts say why that is not enough, and Fix is SQL that ends them, after Safe. Only the owner can weigh it.
	Conflicts, Fix []string
	// SetAside says that Fix renames the table, so that the next start makes Aerie's own.
	SetAside bool
}

// Config is what an Examiner is made of.
type Config struct {
	DB *postgres.DB
	// OnCopy lends the login to a throwaway copy of public.
	OnCopy func(context.Context, func(*pgx.ConnConfig) error) error
	Trials []Trial
	Now    func() time.Time
}

// Examiner keeps its last answer for as long as the tables keep their shape.
type Examiner struct {
	Config

	doubted atomic.Bool
	// turn guards the fields below it.
	turn    chan struct{}
	shape   string
	needs   []Need
	failure error
	at      time.Time
}

// New makes an Examiner.
func New(c Config) *Examiner { return &Examiner{Config: c, turn: make(chan struct{}, 1)} }

// Doubt reports that a real write was refused. From then on, tables that Aerie made are tried too.
func (e *Examiner) Doubt() { e.doubted.Store(true) }

// Examine returns what the tables need, which is nothing if every write works. It changes nothing live.
func (e *Examiner) Examine(ctx context.Context) ([]Need, error) {
	select {
	case e.turn <- struct{}{}:
		defer func() { <-e.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	shape, adopted, err := e.look(ctx)
	if err != nil {
		return nil, err
	}
	if !adopted && !e.doubted.Load() {
		return nil, nil
	}
	if shape == e.shape && (e.failure == nil || e.Now().Sub(e.at) < retryAfter) {
		return e.needs, e.failure
	}
	var needs []Need
	err = e.OnCopy(ctx, func(login *pgx.ConnConfig) (err error) {
		needs, err = e.tryAll(ctx, login)
		return err
	})
	if ctx.Err() == nil {
		e.shape, e.needs, e.failure, e.at = shape, needs, err, e.Now()
	}
	return needs, err
}

// look returns the shape of the tables, and whether any is not as Aerie made it. Aerie knows its own by their comments.
func (e *Examiner) look(ctx context.Context) (shapes string, adopted bool, err error) {
	missing, err := e.DB.MissingColumns(ctx)
	if err != nil {
		return "", false, err
	}
	var names []string
	for _, trial := range e.Trials {
		names = append(names, trial.Table)
	}
	tables, err := store.New(e.DB.Service).Shapes(ctx, store.ShapesParams{Role: e.DB.SQL.Config().ConnConfig.User, Tables: names})
	for _, t := range tables {
		if !t.Writable {
			return "", false, change.Errorf(change.ErrForbidden, "Aerie may not write to the table %s, which has not been adopted", t.Name).Hintf("run aerie adopt")
		}
		shapes += t.Shape
		adopted = adopted || !strings.Contains(usual(t.Name).Create, "'"+strings.ReplaceAll(t.Comment, "'", "''")+"';")
	}
	return shapes, adopted || missing != "", err
}

func usual(name string) postgres.Table {
	all := postgres.Tables()
	return all[slices.IndexFunc(all, func(t postgres.Table) bool { return t.Name == name })]
}

func (e *Examiner) tryAll(ctx context.Context, login *pgx.ConnConfig) (needs []Need, err error) {
	config := e.DB.SQL.Config()
	config.ConnConfig, config.MaxConns = login.Copy(), 1
	// The writes use the service's own protocol, which decides how their values get their types.
	config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheStatement
	config.ConnConfig.RuntimeParams["statement_timeout"] = "60s"
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	defer pool.Close()
	for _, trial := range e.Trials {
		t := &table{Table: usual(trial.Table), pool: pool, need: Need{Table: trial.Table}}
		if err := t.fit(ctx, trial); err != nil {
			return nil, fmt.Errorf("try the writes to %s on a copy: %w", trial.Table, err)
		}
		if len(t.need.Safe)+len(t.need.Fix) > 0 {
			needs = append(needs, t.need)
		}
	}
	return needs, nil
}
