package app_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/platform/postgres/pgtest"
	"aerie/internal/server/api"
)

// Every program that an apply starts passes through this script, twice: before and after
// its work. At the step numbered in the file stop, it kills the service, and goes on.
const stepScript = `
step() {
	[ -e "$here/stop" ] || return 0
	n=$(($(cat "$here/step") + 1)); echo $n > "$here/step"
	[ $n = "$(cat "$here/stop")" ] || return 0
	rm "$here/stop"; echo "$1" > "$here/killed"; kill -9 "$(cat "$here/pid")"
}
`

// crashWorld has a proposal that modifies a file with earlier edits, creates one and
// deletes one, under a verify and a hook.
type crashWorld struct {
	*world
	shim string
}

func newCrashWorld(t *testing.T, verdict string) crashWorld {
	t.Parallel()
	w := newWorld(t)
	prelude := "here='" + w.dir + "'" + stepScript
	w.configure("  - {match: 'os:prompts/**', verify: [" + w.script("verify", prelude+"step 'in verify'; exit "+verdict) + "]}\n")
	w.script("os/.git/hooks/pre-commit", prelude+"step 'in the hook'")
	return crashWorld{w, w.gitShim(stepScript + `step "before git $*"; "$git" "$@"; status=$?; step "after git $*"; exit $status`)}
}

func (w crashWorld) prepare(round int) (p reply, before string) {
	w.write(fmt.Sprintf("os/prompts/doomed-%d.md", round), "x\n")
	w.git("add", ".")
	w.git("commit", "-qm", "next round")
	w.write(briefFile, fmt.Sprintln("by hand", round))
	p = w.propose(add(briefPath, "proposed"), put(fmt.Sprintf("os:prompts/new-%d/a.md", round), "new\n"), remove(fmt.Sprintf("os:prompts/doomed-%d.md", round)))
	return p, w.snapshot()
}

// check holds the third promise: applied and committed once, or not at all.
func (w crashWorld) check(p reply, round int, before string) {
	w.t.Helper()
	got := w.get(p.ID)
	if got.State != change.Applied {
		equal(w.t, got.State == change.Pending || got.State == change.Failed, true)
		equal(w.t, w.snapshot(), before)
		return
	}
	equal(w.t, w.commitsOf(p.ID), 1)
	equal(w.t, got.Commit, w.git("rev-parse", "HEAD"))
	equal(w.t, w.git("show", "--format=", "--numstat", "--no-renames"), fmt.Sprintf("1\t0\tprompts/brief.md\n0\t1\tprompts/doomed-%d.md\n1\t0\tprompts/new-%[1]d/a.md", round))
	equal(w.t, w.git("log", "-1", "--format=%s", "HEAD~2"), "next round")
	equal(w.t, w.read(briefFile), fmt.Sprintf("by hand %d\nproposed\n", round))
	equal(w.t, w.git("status", "--porcelain", "-uall"), "")
	equal(w.t, w.sql(fmt.Sprint("SELECT count(*) FROM aerie.events WHERE type = 'applied' AND proposal_id = ", p.ID)), "1")
}

func TestAKillAtEachStep(t *testing.T) {
	for verdict, end := range map[string]change.State{"0": change.Applied, "1": change.Failed} {
		t.Run(string(end), func(t *testing.T) {
			w := newCrashWorld(t, verdict)
			_, wait := w.spawn(os.Args[0], w.shim)
			for stop := 1; ; stop++ {
				p, before := w.prepare(stop)
				w.write("step", "0")
				w.write("stop", fmt.Sprint(stop))
				if _, err := w.request("owner", "POST", fmt.Sprint("/v1/proposals/", p.ID, "/approve"), ""); err == nil {
					if stop < 12 {
						t.Fatalf("an apply had only %d steps", stop)
					}
					break
				}
				wait()
				t.Logf("killed %.60s", w.read("killed"))
				_, wait = w.spawn(os.Args[0], w.shim)
				w.check(p, stop, before)
				equal(t, w.decide("approve", p.ID).State, end)
				w.check(p, stop, before)
			}
			equal(t, decode[change.Audit](w.world, "/v1/audit").OK, true)
		})
	}
}

// The steps that start no program are caught by making them wait for a lock.
func TestAKillInEachTransaction(t *testing.T) {
	w := newCrashWorld(t, "0")
	process, wait := w.spawn(os.Args[0], w.shim)
	pgtest.Exec(t, w.database, `CREATE FUNCTION aerie.hold() RETURNS trigger LANGUAGE plpgsql AS
		$$BEGIN PERFORM pg_advisory_xact_lock_shared(hashtext(NEW.type || TG_ARGV[0])); RETURN NEW; END$$`,
		"CREATE TRIGGER early BEFORE INSERT ON aerie.events FOR EACH ROW EXECUTE FUNCTION aerie.hold(' before commit')",
		"CREATE CONSTRAINT TRIGGER late AFTER INSERT ON aerie.events INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION aerie.hold(' in commit')")
	for round, where := range []string{"approved before commit", "approved in commit", "applied before commit", "applied in commit"} {
		p, before := w.prepare(round)
		conn, err := pgx.Connect(t.Context(), w.database)
		w.must(err)
		_, err = conn.Exec(t.Context(), "SELECT pg_advisory_lock(hashtext($1))", where)
		w.must(err)
		cutOff := make(chan error)
		go func() {
			_, err := w.request("owner", "POST", fmt.Sprint("/v1/proposals/", p.ID, "/approve"), "")
			cutOff <- err
		}()
		await(t, where, func() bool {
			return w.sql("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'advisory' AND datname = current_database()") == "1"
		})
		w.must(process.Kill())
		wait()
		equal(t, <-cutOff != nil, true)
		w.must(conn.Close(t.Context()))
		process, wait = w.spawn(os.Args[0], w.shim)
		w.check(p, round, before)
		equal(t, w.decide("approve", p.ID).State, change.Applied)
		w.check(p, round, before)
	}
	equal(t, decode[change.Audit](w.world, "/v1/audit").OK, true)
}

func TestAKillBetweenTwoWrites(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	// However late the kill lands, the apply cannot have ended.
	w.configure("  - {match: 'os:prompts/**', verify: [" + w.script("verify", "until [ -e '"+w.path("killed")+"' ]; do sleep 0.05; done") + "]}\n")
	process, wait := w.spawn(os.Args[0])
	var edits []api.Edit
	for i := range change.MaxFiles {
		edits = append(edits, put(fmt.Sprintf("os:prompts/many/%03d.md", i), "new\n"))
	}
	p := w.propose(edits...)
	cutOff := make(chan struct{})
	go func() {
		_, _ = w.request("owner", "POST", "/v1/proposals/1/approve", "")
		close(cutOff)
	}()
	await(t, "the first write", func() bool { return w.read("os/prompts/many/000.md") != absent })
	w.must(process.Kill())
	wait()
	<-cutOff
	w.write("killed", "")
	w.spawn(os.Args[0])
	equal(t, w.state(p.ID), change.Applied)
	equal(t, strings.Count(w.git("show", "--format=", "--name-only"), "many/"), change.MaxFiles)
	equal(t, w.git("status", "--porcelain", "-uall"), "")
}

func TestAnEditMadeWhileItWasDownIsKept(t *testing.T) {
	w := newCrashWorld(t, "0")
	w.script("verify", fmt.Sprintf(`kill -9 "$(cat '%s')"`, w.path("pid")))
	_, wait := w.spawn(os.Args[0])
	p := w.propose(add(briefPath, "proposed"), put("os:prompts/other.md", "x\n"))
	_, _ = w.request("owner", "POST", "/v1/proposals/1/approve", "")
	wait()
	w.write(briefFile, "typed meanwhile\n")
	w.spawn(os.Args[0])
	got := w.get(p.ID)
	equal(t, got.State, change.Failed)
	contains(t, got.Outcome, briefPath)
	equal(t, w.read(briefFile)+w.read("os/prompts/other.md"), "typed meanwhile\n"+absent)
}

func TestRecoveryFindsACommitThatHasMovedOutOfSight(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.git("branch", "other")
	w.script("os/.git/hooks/post-commit", fmt.Sprintf(`kill -9 "$(cat '%s')"`, w.path("pid")))
	_, wait := w.spawn(os.Args[0])
	p := w.propose(add(briefPath, "proposed"))
	_, _ = w.request("owner", "POST", "/v1/proposals/1/approve", "")
	wait()
	w.git("switch", "-q", "other")
	w.must(os.Rename(w.path("os"), w.path("unmounted")))
	w.spawn(os.Args[0])
	equal(t, w.state(p.ID), change.Applying)
	w.must(os.Rename(w.path("unmounted"), w.path("os")))
	equal(t, w.decide("approve", p.ID).Commit, w.git("rev-parse", "main"))
	equal(t, w.read(briefFile)+w.git("status", "--porcelain"), briefText)
}
