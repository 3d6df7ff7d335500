package gatetest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"aerie/internal/platform/homedir"
	"aerie/internal/platform/postgres/pgtest"
)

// The brief is the file that most tests change: its name in a proposal, its name in the
// workspace, and its first content.
const (
	BriefPath = "os:prompts/brief.md"
	BriefFile = "os/prompts/brief.md"
	BriefText = "one\ntwo\nthree\nfour\nfive\nsix\nseven\neight\nnine\n"
)

// UsualRules are the rules of every workspace.
const UsualRules = `
  - {match: "os:prompts/**", tier: free, label: prompt}
  - {match: "os:auto/**", tier: free, auto: true}
  - {match: "os:wiki/**", tier: deny, writers: [wiki-ingest]}
  - {match: "hermes:SOUL.md", tier: free}
  - {match: "hermes:config.yaml", tier: approval}
  - {match: "hermes:.env", tier: deny, hidden: true}
`

// Watching is more rules, which put files under the watcher.
const Watching = `  - {match: "os:prompts/**", watch: notify}
  - {match: "os:auto/**", watch: notify}
  - {match: "hermes:SOUL.md", watch: notify}
  - {match: "hermes:config.yaml", watch: revert}
`

// Workspace is one owner's folders, home, database and clock. The root os is a repository with
// one commit, and the root hermes is a plain folder.
type Workspace struct {
	T        *testing.T
	Dir      string
	Home     homedir.Home
	Database string

	ahead    atomic.Int64 // how far the clock is from the real one
	querying sync.Mutex
	conn     *pgconn.PgConn
}

// NewWorkspace makes a workspace that lasts as long as the test.
func NewWorkspace(t *testing.T) *Workspace {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	w := &Workspace{T: t, Dir: dir, Home: homedir.Home(filepath.Join(dir, "home")), Database: pgtest.Migrated(t)}
	w.Write(BriefFile, BriefText)
	w.Write("os/sync.js", "sync()\n")
	w.Write("hermes/SOUL.md", "Be brief.\n")
	w.Write("hermes/config.yaml", "model: a\n")
	w.Git("init", "-q", "-b", "main")
	w.Git("add", ".")
	w.Git("-c", "maintenance.auto=false", "commit", "-qm", "start")
	w.Configure("")
	return w
}

// Configure writes aerie.yaml. The file ends with the usual rules and then more, so more may
// have further rules, followed by other settings.
func (w *Workspace) Configure(more string) {
	w.Write("home/aerie.yaml", fmt.Sprintf("listen: 127.0.0.1:0\ntimezone: UTC\ndatabase: {url: %q}\nroots: [{name: os, path: ../os}, {name: hermes, path: ../hermes}]\nrules:%s%s",
		w.Database, UsualRules, more))
}

// Must ends the test if there is an error.
func (w *Workspace) Must(err error) {
	w.T.Helper()
	if err != nil {
		w.T.Fatal(err)
	}
}

// Now reads the workspace's clock.
func (w *Workspace) Now() time.Time { return time.Now().Add(time.Duration(w.ahead.Load())) }

// Pass moves the workspace's clock on.
func (w *Workspace) Pass(d time.Duration) { w.ahead.Add(int64(d)) }

// SetClock takes a time in January 2027, in UTC, such as "04 09:30". The 4th is a Monday.
func (w *Workspace) SetClock(at string) {
	when, err := time.Parse("2006-01-02 15:04", "2027-01-"+at)
	w.Must(err)
	w.ahead.Store(int64(time.Until(when) + time.Second))
}

// Path returns the full path of a file in the workspace.
func (w *Workspace) Path(name string) string { return filepath.Join(w.Dir, name) }

// Write writes a file, as its owner would outside Aerie.
func (w *Workspace) Write(name, content string) {
	w.T.Helper()
	w.Must(os.MkdirAll(filepath.Dir(w.Path(name)), 0o755))
	w.Must(os.WriteFile(w.Path(name), []byte(content), 0o644))
}

// Absent is what Read returns for a file that is not there.
const Absent = "(no such file)"

// Read returns a file's content, or Absent.
func (w *Workspace) Read(name string) string {
	content, err := os.ReadFile(w.Path(name))
	if err != nil {
		return Absent
	}
	return string(content)
}

// Script writes an executable shell script, and returns its path.
func (w *Workspace) Script(name, body string) string {
	w.T.Helper()
	// Another process makes the copy, or another test's fork could hold it open while it is run.
	w.Write(name+".sh", "#!/bin/sh\n"+body+"\n")
	w.Run("install", "-m", "755", w.Path(name+".sh"), w.Path(name))
	return w.Path(name)
}

// Try runs a program in the root os, and returns all that it printed.
func (w *Workspace) Try(stdin string, argv ...string) (string, error) {
	cmd := exec.CommandContext(w.T.Context(), argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdin = w.Path("os"), strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	return strings.TrimRight(string(out), "\n"), err
}

// Run is Try for a program that must succeed.
func (w *Workspace) Run(argv ...string) string {
	w.T.Helper()
	out, err := w.Try("", argv...)
	if err != nil {
		w.T.Fatalf("%v: %v\n%s", argv, err, out)
	}
	return out
}

// Git runs git in the root os.
func (w *Workspace) Git(args ...string) string {
	w.T.Helper()
	return w.Run(append([]string{"git"}, args...)...)
}

// GitIn runs git in another folder of the workspace.
func (w *Workspace) GitIn(repo string, args ...string) string {
	w.T.Helper()
	return w.Git(append([]string{"-C", w.Path(repo)}, args...)...)
}

// CommitsOf counts the commits that carry a proposal's trailer.
func (w *Workspace) CommitsOf(id int64) int {
	w.T.Helper()
	return len(strings.Fields(w.Git("log", "--format=%H", "--grep", fmt.Sprintf("^Aerie-Proposal: %d$", id))))
}

// Snapshot is all of the repository that a failed apply must leave as it was.
func (w *Workspace) Snapshot() string {
	w.T.Helper()
	head, _ := w.Try("", "git", "rev-parse", "HEAD")
	return strings.Join([]string{head, w.Git("status", "--porcelain", "-uall"), w.Git("ls-files", "--stage"), w.Git("diff"), w.Run("find", ".", "-name", ".git", "-prune", "-o", "-print")}, "\n")
}

// GitShim returns a PATH on which git is a script. There, $git is the real one, and $here
// is the workspace's folder.
func (w *Workspace) GitShim(body string) (path string) {
	git, err := exec.LookPath("git")
	w.Must(err)
	w.Script("bin/git", fmt.Sprintf("git='%s' here='%s'\n%s", git, w.Dir, body))
	return w.Path("bin") + ":" + os.Getenv("PATH")
}

// SQL runs a query as the superuser, and returns its rows as pgtest.Query does.
func (w *Workspace) SQL(query string) string {
	w.T.Helper()
	// The connection is kept, since tests poll and a new one costs far more than a query.
	w.querying.Lock()
	defer w.querying.Unlock()
	if w.conn == nil || w.conn.Ping(w.T.Context()) != nil {
		conn, err := pgconn.Connect(w.T.Context(), w.Database)
		w.Must(err)
		w.T.Cleanup(func() { _ = conn.Close(context.Background()) })
		w.conn = conn
	}
	return pgtest.QueryOn(w.T, w.conn, query)
}

// AsSQLRole runs statements as the owner would in `aerie psql`.
func (w *Workspace) AsSQLRole(statements ...string) {
	w.T.Helper()
	pgtest.Exec(w.T, w.Database, append([]string{"SET ROLE " + w.SQL("SELECT current_database()") + "_sql"}, statements...)...)
}
