// Package schema is the target for SQL on the owner's tables.
//
// A script is rehearsed on a throwaway copy of public, under a throwaway role, and its
// card shows what that did. A rolled-back transaction would be no sandbox. The same
// measuring runs around the real thing, which is rolled back if it destroys more.
// Start reading at Plan in plan.go, and go on to Apply in apply.go.
package schema

import (
	"context"
	"fmt"
	"io"
	"slices"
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
	DB       *postgres.DB
	Client   postgres.Client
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
	// ReadPage, if set, returns what the file at root:path holds now.
	ReadPage func(place string) string `optional:""`
	// Try, if set, checks a file that may read tables, on the database of the login.
	Try func(context.Context, *pgx.ConnConfig, change.FileChange) change.Report `optional:""`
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
	// copying is shared while the live tables are copied.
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

// live returns a new login of the SQL role's. A script gets a connection of its own, since
// what it sets there would reach the next user of a pooled one.
func (t *Target) live(name string) *pgx.ConnConfig {
	c := t.DB.SQL.Config().ConnConfig
	c.DefaultQueryExecMode = pgx.QueryExecModeExec // a script could replace a prepared statement
	c.RuntimeParams["application_name"] = name
	c.RuntimeParams["lock_timeout"] = fmt.Sprint(lockTimeout.Milliseconds())
	return c
}

// dump runs pg_dump on what args choose.
func (t *Target) dump(ctx context.Context, login *pgx.ConnConfig, out io.Writer, args ...string) error {
	args = append(args, fmt.Sprint("--lock-wait-timeout=", lockTimeout.Milliseconds()))
	err := t.Client.Run(ctx, postgres.Call{Program: "pg_dump", Args: args, Login: login, Out: out})
	switch {
	case err == nil:
		return nil
	case strings.Contains(err.Error(), "permission denied"):
		return change.Errorf(change.ErrConflict, "%v", err).Hintf("the SQL role must own all of public: run aerie adopt")
	case strings.Contains(err.Error(), "statement timeout"):
		return change.Errorf(change.ErrConflict, "a table stayed locked past the lock timeout: %v", err).Hintf("end the transaction that holds it, and try again")
	}
	return change.Errorf(change.ErrConflict, "%v", err).Hintf("%s", change.Hint(err))
}

// HoldScripts keeps approved scripts waiting until release is called. It is for whoever copies the
// live tables, since in the database a script would run into its lock timeout.
func (t *Target) HoldScripts() (release func()) {
	t.copying.RLock()
	return t.copying.RUnlock
}

// dumpNoise is pg_dump's comments and settings, which stand in blocks of their own.
var dumpNoise = text.LazyRegexp(`(?m)^--\n-- (?:Name: .*; Type: .*|PostgreSQL database dump.*)\n--\n|^-- Dumped (?:from|by) .*\n|^\\(?:un)?restrict \w+\n|^SET \w+ = [\w']+;\n|^SELECT pg_catalog.set_config\('search_path', '', false\);\n`)

// structure returns the schema of public as SQL, less all that differs from dump to dump.
func (t *Target) structure(ctx context.Context, login *pgx.ConnConfig) (string, error) {
	var out strings.Builder
	if err := t.dump(ctx, login, &out, "--schema=public", "--schema-only", "--no-owner"); err != nil {
		return "", err
	}
	lines := strings.Lines(dumpNoise().ReplaceAllString(out.String(), ""))
	return strings.Join(slices.DeleteFunc(slices.Collect(lines), func(line string) bool { return line == "\n" }), ""), nil
}
