// Package homedir knows the layout of Aerie's home, and which service holds it.
package homedir

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"aerie/internal/change"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/process"
)

// Home is the absolute path of the folder that holds all of Aerie's own files.
type Home string

// Find returns dir, else $AERIE_HOME, else ~/.aerie. The folder need not exist.
// Inside a guard it returns all of that home that can be seen.
func Find(dir string) (Home, error) {
	dir, err := fspath.Expand(cmp.Or(dir, os.Getenv("AERIE_HOME"), "~/.aerie"), ".")
	home := Home(dir)
	visible := func(path string) bool { _, err := os.Stat(path); return err == nil }
	if !visible(home.Settings()) && !visible(home.Path("owner.token")) && visible(home.Inside().Policy()) {
		return home.Inside(), err
	}
	return home, err
}

// Inside is the one folder of the home that a guarded agent sees. Like `share`, it has the agent's
// token, the service's address and the policy, and nothing of the owner's.
func (h Home) Inside() Home { return Home(h.Path("guard")) }

// These are patterns of all that Aerie makes at the top of the home. A backup takes the lasting
// entries, so a new one belongs there unless a start makes it anew.
var (
	lastingEntries = `aerie.yaml aerie.yaml.before-* format declined owner.token agent.token asana.token calendar.url
		model.key database.url audit.head wiki-ingest.ledger memory runs sample saved worker`
	otherEntries = `aerie.schema.json policy.json status.md hook-*.called serve.lock serve.pid serve.url guard.lock backup.lock
		env-keys.json made aside backups cache children fixes guard launchd logs postgres sandboxes .sandbox-* .write-check-* .DS_Store`
)

// RegisterLasting adds a name to the lasting entries. The package that makes that file calls it from an init function.
func RegisterLasting(name string) { lastingEntries += " " + name }

// Lasting names the entries at the top of the home that a new home could not make again.
func (h Home) Lasting() (names []string) {
	for pattern := range strings.FieldsSeq(lastingEntries) {
		matches, _ := fs.Glob(os.DirFS(string(h)), pattern) // It fails only for a malformed pattern.
		names = append(names, matches...)
	}
	return names
}

// Foreign names something at the top of the home that Aerie does not make, or returns "".
func (h Home) Foreign() string {
	own := strings.Fields(lastingEntries + " " + otherEntries)
	entries, _ := os.ReadDir(string(h)) // One that cannot be listed cannot be deleted either.
	for _, entry := range entries {
		if !slices.ContainsFunc(own, func(pattern string) bool { is, _ := filepath.Match(pattern, entry.Name()); return is }) {
			return entry.Name()
		}
	}
	return ""
}

// Settings is the path of aerie.yaml.
func (h Home) Settings() string { return h.Path("aerie.yaml") }

// EarlierSettings is the start of the path of each copy of aerie.yaml that an upgrade has kept.
func (h Home) EarlierSettings() string { return h.Settings() + ".before-upgrade" }

// Lock is the file that a running service keeps locked.
func (h Home) Lock() string { return h.Path("serve.lock") }

// Address is the file in which a running service leaves its URL.
func (h Home) Address() string { return h.Path("serve.url") }

// Policy is the file in which the service leaves its roots and rules for the hook.
func (h Home) Policy() string { return h.Path("policy.json") }

// HookCall is the file that the hook writes to at each call from an agent, so that its time
// says when that was.
func (h Home) HookCall(agent string) string { return h.Path("hook-" + agent + ".called") }

// Heartbeat is the log to which the scheduler adds a line each minute, and one for each run.
func (h Home) Heartbeat() string { return h.Path("logs", "heartbeat.log") }

// Waiting is a request that the service proposes at its next start.
func (h Home) Waiting() string { return h.Path("sample", "waiting.json") }

// Path joins names to the home.
func (h Home) Path(names ...string) string {
	return filepath.Join(append([]string{string(h)}, names...)...)
}

// Make creates the home if it is missing, and closes it to other users.
func (h Home) Make() error {
	if err := os.MkdirAll(string(h), 0o700); err != nil {
		return fmt.Errorf("make the home: %w", err)
	}
	return os.Chmod(string(h), 0o700) //nolint:gosec // a folder
}

// IsOfEarlierRelease reports whether a release of format 1 or 2 made the home, and no later one has upgraded it yet.
// Those left no file with the format's number. A home gets that file before its first token.
func (h Home) IsOfEarlierRelease() bool {
	return !fspath.Exists(h.Path("format")) && (fspath.Exists(h.Path("owner.token")) || fspath.Exists(h.Path("agent.token")))
}

// MarkCurrent notes that the home is as this release makes them.
func (h Home) MarkCurrent() error { return h.Publish(h.Path("format"), "3", 0o600) }

// Token reads the token of "owner" or "agent".
func (h Home) Token(holder string) (string, error) {
	b, err := os.ReadFile(h.Path(holder + ".token"))
	return strings.TrimSpace(string(b)), err
}

// MakeToken is Token, but makes the token if there is none.
func (h Home) MakeToken(holder string) (string, error) {
	token, err := h.Token(holder)
	if token != "" || (err != nil && !errors.Is(err, fs.ErrNotExist)) {
		return token, err
	}
	if !h.IsOfEarlierRelease() {
		if err := h.MarkCurrent(); err != nil {
			return "", err
		}
	}
	token = "aerie_" + holder + "_" + rand.Text()
	return token, renameio.WriteFile(h.Path(holder+".token"), []byte(token+"\n"), 0o600, renameio.WithTempDir(string(h)))
}

// Claim makes this the one service on the home, until release is called.
func (h Home) Claim(ctx context.Context) (release func(), _ error) {
	// A command that looks whether the service is up holds the lock for an instant.
	ctx, cancel := context.WithTimeout(ctx, 300*time.Millisecond)
	defer cancel()
	lock := flock.New(h.Lock())
	mine, err := lock.TryLockContext(ctx, 10*time.Millisecond)
	if !mine && ctx.Err() != nil {
		return nil, change.Errorf(change.ErrConflict, "another aerie serve is already running on the home %s", h).
			Hintf("use it (aerie chat, aerie list), stop it, or set AERIE_HOME to another folder")
	}
	if err != nil {
		return nil, fmt.Errorf("lock the home: %w", err)
	}
	// A backup holds the home's lock too, so a lock on the id's own file tells it from one that a crash left.
	alive := flock.New(h.process(), flock.SetFlag(os.O_RDWR))
	release = func() {
		_ = errors.Join(os.RemoveAll(h.Address()), os.RemoveAll(h.process()), alive.Unlock(), lock.Unlock())
	}
	if err := errors.Join(os.RemoveAll(h.Address()), os.RemoveAll(h.process())); err != nil {
		release()
		return nil, err
	}
	// A full disk must not keep the service from starting, and nothing that it does needs these.
	host, _ := os.Hostname()
	_ = errors.Join(h.Publish(h.process(), fmt.Sprint(os.Getpid(), " ", host), 0o600), alive.Lock())
	return release, nil
}

func (h Home) process() string { return h.Path("serve.pid") }

// Process returns the id of the service that holds the home's lock, or 0 if none does, or it runs on another machine or in a container.
func (h Home) Process() (pid int) {
	noted, _ := os.ReadFile(h.process()) // Without it, there is no id.
	here, _ := os.Hostname()
	var host string
	if _, err := fmt.Sscan(string(noted), &pid, &host); err != nil || host != here || !process.Held(h.process()) {
		return 0
	}
	return pid
}

// Publish replaces one of the home's files with a line, in one step.
func (h Home) Publish(path, line string, mode fs.FileMode) error {
	return renameio.WriteFile(path, []byte(line+"\n"), mode, renameio.WithTempDir(string(h)), renameio.IgnoreUmask())
}

// Tokens returns the owner's and the agent's, and makes those that are missing.
func (h Home) Tokens() (owner, agent string, err error) {
	owner, ownerErr := h.MakeToken("owner")
	agent, agentErr := h.MakeToken("agent")
	if err = errors.Join(ownerErr, agentErr); err == nil && owner == agent {
		err = change.Errorf(change.ErrInvalid, "agent.token holds the owner's token").Hintf("remove agent.token, and a new one is made")
	}
	return owner, agent, err
}
