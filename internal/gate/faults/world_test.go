//go:build linux && amd64

package faults_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/platform/postgres/pgtest"
)

// world is an owner's folders and database, which one scenario uses for fault after fault.
// The root os is a repository, and plain is none.
type world struct {
	t *testing.T
	subjectOptions
	db      *pgx.Conn
	subject *running
	// about names the fault in hand, for a failure's message.
	about string
	// struck has the name of each fault that has struck.
	struck map[string]bool
	// rehearsing says that the last fault struck while a script was only being rehearsed.
	rehearsing bool
}

func newWorld(t *testing.T, s scenario) *world {
	w := &world{t: t, struck: map[string]bool{}, subjectOptions: subjectOptions{Dir: t.TempDir(), Database: pgtest.Migrated(t), Whole: true, Guarded: s.guarded, Migrations: s.migrations}}
	var err error
	w.db, err = pgx.Connect(t.Context(), w.Database)
	w.must(err)
	t.Cleanup(func() { _ = w.db.Close(context.Background()) })
	w.must(os.Mkdir(filepath.Join(w.Dir, "home"), 0o700))
	for _, name := range []string{"os/notes/a.md", "os/notes/b.md", "os/old/gone.md", "os/dirty.md", "os/guarded/a.md", "os/guarded/b.md", "plain/notes/a.md", "plain/old/gone.md", "plain/watched/a.md", "plain/watched/b.md"} {
		w.write(name, original)
	}
	for name, content := range s.files {
		w.write(name, content)
	}
	w.git("init", "--quiet", "--template=", "--initial-branch=main")
	w.git("config", "gc.auto", "0")
	w.git("config", "maintenance.auto", "false")
	w.git("add", ".")
	w.git("commit", "--quiet", "-m", "start")
	w.restart(nil)
	t.Cleanup(func() { w.subject.stop() })
	w.Whole = s.usesSQL
	if s.once != nil {
		s.once(w)
	}
	// The owner has other work in hand, which nothing may touch.
	w.write("os/dirty.md", "dirty\n")
	w.write("os/staged.md", "staged\n")
	w.git("add", "staged.md")
	w.git("repack", "--quiet", "-d")
	w.must(os.Rename(w.path(""), filepath.Join(w.Dir, "template")))
	return w
}

// reset gives the folders back what they held when the world was made.
func (w *world) reset() {
	w.must(os.RemoveAll(w.path("")))
	w.must(os.CopyFS(w.path(""), os.DirFS(filepath.Join(w.Dir, "template"))))
}

// restart starts a new subject, whose recovery runs under the fault, if there is one.
func (w *world) restart(f *fault) {
	if w.subject != nil {
		if printed := w.subject.stop(); printed != "" {
			w.failf("the subject printed:\n%s", printed)
		}
	}
	w.Ahead += 2 * time.Minute
	var err error
	if w.subject, err = startSubject(w.subjectOptions); errors.Is(err, errors.ErrUnsupported) {
		w.t.Skip("this kernel cannot hand system calls to a supervisor: ", err)
	}
	w.must(err)
	if f == nil {
		w.do(order{Verb: "open"})
		return
	}
	w.do(order{Verb: "wait"})
	w.subject.do(order{Verb: "open"}, f)
}

// do gives an order that must succeed.
func (w *world) do(o order) change.Proposal {
	w.t.Helper()
	answer, _, alive := w.subject.do(o, nil)
	if !alive {
		answer.Error = "the subject ended: " + w.subject.stop()
	}
	if answer.Error != "" {
		w.failf("%s: %s", o.Verb, answer.Error)
	}
	return answer.Proposal
}

func (w *world) failf(format string, args ...any) {
	w.t.Helper()
	w.t.Fatalf("%s\n%s", w.about, fmt.Sprintf(format, args...))
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.failf("%v", err)
	}
}

func (w *world) expect(what, got, want string) {
	w.t.Helper()
	if got != want {
		w.failf("%s:\ngot  %q\nwant %q\nthe proposals: %s", what, got, want, w.sql("SELECT string_agg(concat_ws(' ', id, state, outcome, stuck), E'\\n') FROM (SELECT * FROM aerie.proposals ORDER BY id DESC LIMIT 3) p"))
	}
}

func (w *world) path(name string) string { return filepath.Join(w.Dir, "work", name) }

func (w *world) write(name, content string) {
	w.must(os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	w.must(os.WriteFile(w.path(name), []byte(content), 0o644))
}

// typeInto adds a line to a file in place, as an editor that saves it would.
func (w *world) typeInto(name, line string) error {
	f, err := os.OpenFile(w.path(name), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = f.WriteString(line)
	return errors.Join(err, f.Close())
}

func (w *world) git(args ...string) string {
	w.t.Helper()
	cmd := exec.CommandContext(w.t.Context(), "git", append([]string{"--no-optional-locks"}, args...)...)
	cmd.Dir = w.path("os")
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.failf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimRight(string(out), "\n")
}

// sql returns a query's one value as text.
func (w *world) sql(query string, args ...any) string {
	w.t.Helper()
	var value *string
	if err := w.db.QueryRow(w.t.Context(), "SELECT ("+query+")::text", args...).Scan(&value); err != nil {
		w.failf("%s: %v", query, err)
	}
	if value == nil {
		return ""
	}
	return *value
}

// tree is every file and empty folder, by its path. Of .git it has only what should never stay there.
type tree map[string]string

const (
	emptyFolder    = "(an empty folder)"
	executableMark = "(executable)"
)

func (w *world) tree() tree {
	found := tree{}
	w.must(fs.WalkDir(os.DirFS(w.path("")), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name == "os/.git/objects":
			return fs.SkipDir
		case strings.HasPrefix(name, "os/.git") && !strings.HasSuffix(name, ".lock") && !strings.Contains(name, "aerie-"):
		case entry.IsDir():
			if entries, _ := os.ReadDir(w.path(name)); len(entries) == 0 {
				found[name] = emptyFolder
			}
		case entry.Type() == fs.ModeSymlink:
			found[name], err = os.Readlink(w.path(name))
		default:
			content, readErr := os.ReadFile(w.path(name))
			info, statErr := entry.Info()
			if found[name], err = string(content), errors.Join(readErr, statErr); err == nil && info.Mode()&0o100 != 0 {
				found[name] += executableMark
			}
		}
		return err
	}))
	return found
}
