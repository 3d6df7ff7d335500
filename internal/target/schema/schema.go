// Package schema is the target for SQL on the owner's tables.
//
// A script is rehearsed on a throwaway copy of public, under a throwaway role, and its
// card shows what that did. A rolled-back transaction would be no sandbox. The same
// measuring runs around the real thing, which is rolled back if it destroys more.
// Start reading at Plan in plan.go, and go on to Apply in apply.go.
package schema

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/platform/postgres"
	"aerie/internal/platform/required"
)

const (
	// lockTimeout keeps a script from queueing every other query behind it.
	lockTimeout = 5 * time.Second
	// copyTimeout is for copying or saving tables.
	copyTimeout = 10 * time.Minute
	// MostCopied is the size of public past which a rehearsal has the structure only.
	MostCopied = 1 << 30
	// MostGrowth is how much a script may add to its rehearsal's copy. It lets the largest
	// copy be rewritten with its indexes.
	MostGrowth = 4 << 30
	// rehearsalTempFiles is how much each process of a rehearsal may write to temporary files.
	rehearsalTempFiles = "2GB"
)

// Settings are what a reload replaces.
type Settings struct {
	// Migrations and Page are root:path, or empty where there is no such place.
	Migrations, Page string
	Timeout          time.Duration
}

// Config is what a Target is made of.
type Config struct {
	DB *postgres.DB
	// Client finds one of Postgres's own programs.
	Client   func(ctx context.Context, program string) (string, error)
	Settings func() Settings
	// Used lists the columns that Aerie itself needs, by table.
	Used map[string][]string
	// SaveDir takes the tables that a destructive change affects.
	SaveDir string
	// Home is Aerie's home where a command has to be told it, and else "".
	Home                   string
	MostCopied, MostGrowth int64
	Notify                 func(context.Context, change.Notice) error
	Now                    func() time.Time
	// Try, if set, checks a file that may read tables, on the database of the login.
	Try func(context.Context, *pgx.ConnConfig, change.File) change.Report `optional:""`
}

// Target applies proposals of the kind sql.
type Target struct {
	Config

	lanes [laneCount]sync.Mutex
	// replaced is the approved script whose card is about to be replaced.
	replaced atomic.Pointer[string]
	// changing is held from a look at the schema until what was seen is stored, so that
	// Aerie's own change never passes for another's.
	changing sync.Mutex
	// copying is shared while the live tables are copied. A script waits for that here, since in
	// the database it would run into its lock timeout.
	copying sync.RWMutex
}

// New makes the target.
func New(c Config) (*Target, error) {
	return &Target{Config: c}, required.Fields(c)
}

// payload is all that a proposal's digest covers.
type payload struct {
	SQL  string `json:"sql"`
	Down string `json:"down"`
	consequences
}

func (p payload) request() *change.Request {
	return &change.Request{Kind: change.KindSQL, SQL: p.SQL, Down: p.Down}
}

// Request asks again for the script of a proposal that has its payload.
func (*Target) Request(proposal change.Proposal) (*change.Request, error) {
	var p payload
	err := json.Unmarshal(proposal.Payload, &p)
	return p.request(), err
}

// Discard has nothing to do, since a rehearsal leaves nothing behind.
func (*Target) Discard(context.Context, change.Proposal) error { return nil }

// live returns a new login of the SQL role's. A script gets a connection of its own, since
// what it sets there would reach the next user of a pooled one.
func (t *Target) live(name string) *pgx.ConnConfig {
	c := t.DB.SQL.Config().ConnConfig
	c.DefaultQueryExecMode = pgx.QueryExecModeExec // a script could replace a prepared statement
	c.RuntimeParams["application_name"] = name
	c.RuntimeParams["lock_timeout"] = fmt.Sprint(lockTimeout.Milliseconds())
	return c
}

// program prepares one of Postgres's own programs. Its error has the program's words.
func (t *Target) program(ctx context.Context, login *pgx.ConnConfig, name string, args ...string) (_ *exec.Cmd, explain func(error) error, _ error) {
	path, err := t.Client(ctx, name)
	if err != nil {
		return nil, nil, err
	}
	cmd := exec.CommandContext(ctx, path, append(args, "--no-password")...)
	var said bytes.Buffer
	cmd.Env, cmd.Stderr, cmd.WaitDelay = postgres.ClientEnv(login), &said, time.Second
	return cmd, func(err error) error {
		if err == nil {
			return nil
		}
		words, hint := strings.TrimSpace(said.String()), "mend that, and try again"
		switch {
		case strings.Contains(words, "permission denied"):
			hint = "the SQL role must own all of public: run aerie adopt"
		case strings.Contains(words, "statement timeout"):
			words, hint = "a table stayed locked past the lock timeout: "+words, "end the transaction that holds it, and try again"
		}
		return change.Errorf(change.ErrConflict, "%s failed: %v: %s", name, errors.Join(err, ctx.Err()), words).Hintf("%s", hint)
	}, nil
}

func (t *Target) pgDump(ctx context.Context, login *pgx.ConnConfig, args ...string) (*exec.Cmd, func(error) error, error) {
	return t.program(ctx, login, "pg_dump", append(args, fmt.Sprint("--lock-wait-timeout=", lockTimeout.Milliseconds()))...)
}

// dumpNoise is pg_dump's comments and settings, which stand in blocks of their own.
var dumpNoise = text.LazyRegexp(`(?m)^--\n-- (?:Name: .*; Type: .*|PostgreSQL database dump.*)\n--\n|^-- Dumped (?:from|by) .*\n|^\\(?:un)?restrict \w+\n|^SET \w+ = [\w']+;\n|^SELECT pg_catalog.set_config\('search_path', '', false\);\n`)

// structure returns the schema of public as SQL, less all that differs from dump to dump.
func (t *Target) structure(ctx context.Context, login *pgx.ConnConfig) (string, error) {
	cmd, explain, err := t.pgDump(ctx, login, "--schema-only", "--schema=public", "--no-owner")
	if err != nil {
		return "", err
	}
	out, err := cmd.Output()
	if err != nil {
		return "", explain(err)
	}
	var b strings.Builder
	for line := range strings.Lines(dumpNoise().ReplaceAllString(string(out), "")) {
		if line != "\n" {
			b.WriteString(line)
		}
	}
	return b.String(), nil
}
