package app_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres/pgtest"
	"aerie/internal/server/api"
)

// activationOf returns the pending activation that an applied proposal led to.
func activationOf(w *apptest.World, applied apptest.Reply) apptest.Reply {
	w.T.Helper()
	w.Expect(applied, http.StatusOK, change.Applied)
	r := w.Get(applied.ID + 1)
	w.Expect(r, http.StatusOK, change.Pending)
	assert.Equal(w.T, fmt.Sprint(r.Kind, " ", r.Tier, " ", r.Follows), fmt.Sprint("command approval ", applied.ID))
	return r
}

func TestActivationThroughLaunchctl(t *testing.T) {
	t.Parallel()
	const path = "hermes:a.plist"
	w := apptest.New(t)
	w.Configure(`  - {match: "hermes:*.plist", tier: approval, activate: launchd}` + "\n")
	w.Script("bin/launchctl", fmt.Sprintf(`cd %q; echo "$@" >> calls
case "$*" in
bootout*/two) exit 3;;
bootout*) touch leaving;;
print*) rm leaving || exit 113;;
*/crash.plist) kill -9 "$(cat pid)";;
*/bad.plist) echo "Bootstrap failed: 5" >&2; exit 5;;
esac`, w.Dir))
	env := "PATH=" + w.Path("bin") + ":" + os.Getenv("PATH")
	_, wait := w.Spawn(os.Args[0], env)
	const agent = "<plist><dict><key>Label</key><string>one</string><key>Program</key><string>/bin/true</string></dict></plist>\n"
	domain := fmt.Sprint("gui/", os.Getuid())
	load, unload := "bootstrap "+domain+" "+w.Path("hermes/a.plist")+"\n", "bootout "+domain+"/"
	calls := func(want string) {
		t.Helper()
		assert.Equal(t, w.Read("calls"), want)
		w.Must(os.RemoveAll(w.Path("calls")))
	}
	activate := func(applied apptest.Reply, want string) {
		t.Helper()
		r := activationOf(w, applied)
		calls(gatetest.Absent)
		for range 2 {
			w.Expect(w.Decide("approve", r.ID), http.StatusOK, change.Applied)
		}
		calls(want)
	}

	w.Expect(w.Offer(gatetest.Put(path, "<plist><dict/></plist>")), http.StatusUnprocessableEntity, change.Refused)
	created := w.Apply(gatetest.Put(path, agent))
	assert.Contains(t, fmt.Sprint(activationOf(w, created).Sections), "launchctl "+load, "runs: /bin/true")
	activate(created, load)
	activate(w.Apply(gatetest.Replace(path, "one", "two")), unload+"one\n"+strings.Repeat("print "+domain+"/one\n", 2)+unload+"two\n"+load)
	deleted := w.Apply(gatetest.Delete(path))
	activate(deleted, unload+"two\n")
	activate(w.Decide("approve", w.Decide("undo", deleted.ID).ID), load)

	moved := activationOf(w, w.Apply(gatetest.Replace(path, "true", "false")))
	w.Write("hermes/a.plist", agent)
	w.Expect(w.Decide("approve", moved.ID), http.StatusConflict, change.Stale, "changed after it was written")
	calls(gatetest.Absent)

	bad := activationOf(w, w.Apply(gatetest.Put("hermes:bad.plist", agent)))
	w.Expect(w.Decide("approve", bad.ID), http.StatusConflict, change.Failed, "Bootstrap failed: 5")
	w.Must(os.Remove(w.Path("calls")))

	own := w.Apply(gatetest.Put("hermes:own.plist", strings.Replace(agent, "one", "local.aerie", 1)))
	activate(own, "bootstrap "+domain+" "+w.Path("hermes/own.plist")+"\n")
	own = w.Get(w.Apply(gatetest.Replace("hermes:own.plist", "true", "false")).ID + 1)
	assert.Equal(t, own.State, change.Refused)
	assert.Contains(t, apptest.Findings(own), "would stop Aerie itself", "launchctl "+unload+"local.aerie; while launchctl print", "; launchctl bootstrap")
	calls(gatetest.Absent)

	crash := activationOf(w, w.Apply(gatetest.Put("hermes:crash.plist", agent)))
	if _, err := w.Request("owner", "POST", fmt.Sprintf("/v1/proposals/%d/approve", crash.ID), ""); err == nil {
		t.Fatal("the service outlived its kill")
	}
	wait()
	w.Spawn(os.Args[0], env)
	w.Expect(w.Decide("approve", crash.ID), http.StatusConflict, change.Failed, "outcome unknown")
	calls("bootstrap " + domain + " " + w.Path("hermes/crash.plist") + "\n")
}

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
	*apptest.World
	shim string
}

func newCrashWorld(t *testing.T, verdict string) crashWorld {
	t.Parallel()
	w := apptest.New(t)
	prelude := "here='" + w.Dir + "'" + stepScript
	w.Configure("  - {match: 'os:prompts/**', verify: [" + w.Script("verify", prelude+"step 'in verify'; exit "+verdict) + "]}\n")
	w.Script("os/.git/hooks/pre-commit", prelude+"step 'in the hook'")
	return crashWorld{w, "PATH=" + w.GitShim(stepScript+`step "before git $*"; "$git" "$@"; status=$?; step "after git $*"; exit $status`)}
}

func (w crashWorld) prepare(round int) (p apptest.Reply, before string) {
	w.Write(fmt.Sprintf("os/prompts/doomed-%d.md", round), "x\n")
	w.Git("add", ".")
	w.Git("commit", "-qm", "next round")
	w.Write(gatetest.BriefFile, fmt.Sprintln("by hand", round))
	p = w.Propose(gatetest.Append(gatetest.BriefPath, "proposed"), gatetest.Put(fmt.Sprintf("os:prompts/new-%d/a.md", round), "new\n"), gatetest.Delete(fmt.Sprintf("os:prompts/doomed-%d.md", round)))
	return p, w.Snapshot()
}

// check holds the third promise: applied and committed once, or not at all.
func (w crashWorld) check(p apptest.Reply, round int, before string) {
	w.T.Helper()
	got := w.Get(p.ID)
	if got.State != change.Applied {
		assert.Equal(w.T, got.State == change.Pending || got.State == change.Failed, true)
		assert.Equal(w.T, w.Snapshot(), before)
		return
	}
	assert.Equal(w.T, w.CommitsOf(p.ID), 1)
	assert.Equal(w.T, got.Commit, w.Git("rev-parse", "HEAD"))
	assert.Equal(w.T, w.Git("show", "--format=", "--numstat", "--no-renames"), fmt.Sprintf("1\t0\tprompts/brief.md\n0\t1\tprompts/doomed-%d.md\n1\t0\tprompts/new-%[1]d/a.md", round))
	assert.Equal(w.T, w.Git("log", "-1", "--format=%s", "HEAD~2"), "next round")
	assert.Equal(w.T, w.Read(gatetest.BriefFile), fmt.Sprintf("by hand %d\nproposed\n", round))
	assert.Equal(w.T, w.Git("status", "--porcelain", "-uall"), "")
	assert.Equal(w.T, w.SQL(fmt.Sprint("SELECT count(*) FROM aerie.events WHERE type = 'applied' AND proposal_id = ", p.ID)), "1")
}

func TestAKillAtEachStep(t *testing.T) {
	assert.Slow(t)
	for verdict, end := range map[string]change.State{"0": change.Applied, "1": change.Failed} {
		t.Run(string(end), func(t *testing.T) {
			w := newCrashWorld(t, verdict)
			_, wait := w.Spawn(os.Args[0], w.shim)
			for stop := 1; ; stop++ {
				p, before := w.prepare(stop)
				w.Write("step", "0")
				w.Write("stop", fmt.Sprint(stop))
				if _, err := w.Request("owner", "POST", fmt.Sprint("/v1/proposals/", p.ID, "/approve"), ""); err == nil {
					if stop < 12 {
						t.Fatalf("an apply had only %d steps", stop)
					}
					break
				}
				wait()
				t.Logf("killed %.60s", w.Read("killed"))
				_, wait = w.Spawn(os.Args[0], w.shim)
				w.check(p, stop, before)
				assert.Equal(t, w.Decide("approve", p.ID).State, end)
				w.check(p, stop, before)
			}
			assert.Equal(t, apptest.Decode[change.Audit](w.World, "/v1/audit").OK, true)
		})
	}
}

// The steps that start no program are caught by making them wait for a lock.
func TestAKillInEachTransaction(t *testing.T) {
	assert.Slow(t)
	w := newCrashWorld(t, "0")
	process, wait := w.Spawn(os.Args[0], w.shim)
	pgtest.Exec(t, w.Database, `CREATE FUNCTION aerie.hold() RETURNS trigger LANGUAGE plpgsql AS
		$$BEGIN PERFORM pg_advisory_xact_lock_shared(hashtext(NEW.type || TG_ARGV[0])); RETURN NEW; END$$`,
		"CREATE TRIGGER early BEFORE INSERT ON aerie.events FOR EACH ROW EXECUTE FUNCTION aerie.hold(' before commit')",
		"CREATE CONSTRAINT TRIGGER late AFTER INSERT ON aerie.events INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION aerie.hold(' in commit')")
	for round, where := range []string{"approved before commit", "approved in commit", "applied before commit", "applied in commit"} {
		p, before := w.prepare(round)
		conn, err := pgx.Connect(t.Context(), w.Database)
		w.Must(err)
		_, err = conn.Exec(t.Context(), "SELECT pg_advisory_lock(hashtext($1))", where)
		w.Must(err)
		cutOff := make(chan error)
		go func() {
			_, err := w.Request("owner", "POST", fmt.Sprint("/v1/proposals/", p.ID, "/approve"), "")
			cutOff <- err
		}()
		assert.Eventually(t, where, func() bool {
			return w.SQL("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'advisory' AND datname = current_database()") == "1"
		})
		w.Must(process.Kill())
		wait()
		assert.Equal(t, <-cutOff != nil, true)
		w.Must(conn.Close(t.Context()))
		process, wait = w.Spawn(os.Args[0], w.shim)
		w.check(p, round, before)
		assert.Equal(t, w.Decide("approve", p.ID).State, change.Applied)
		w.check(p, round, before)
	}
	assert.Equal(t, apptest.Decode[change.Audit](w.World, "/v1/audit").OK, true)
}

func TestAKillBetweenTwoWrites(t *testing.T) {
	assert.Slow(t)
	t.Parallel()
	w := apptest.New(t)
	// However late the kill lands, the apply cannot have ended.
	w.Configure("  - {match: 'os:prompts/**', verify: [" + w.Script("verify", "until [ -e '"+w.Path("killed")+"' ]; do sleep 0.05; done") + "]}\n")
	process, wait := w.Spawn(os.Args[0])
	var edits []api.Edit
	for i := range change.MaxFiles {
		edits = append(edits, gatetest.Put(fmt.Sprintf("os:prompts/many/%03d.md", i), "new\n"))
	}
	p := w.Propose(edits...)
	cutOff := make(chan struct{})
	go func() {
		_, _ = w.Request("owner", "POST", "/v1/proposals/1/approve", "")
		close(cutOff)
	}()
	assert.Eventually(t, "the first write", func() bool { return w.Read("os/prompts/many/000.md") != gatetest.Absent })
	w.Must(process.Kill())
	wait()
	<-cutOff
	w.Write("killed", "")
	w.Spawn(os.Args[0])
	assert.Equal(t, w.State(p.ID), change.Applied)
	assert.Equal(t, strings.Count(w.Git("show", "--format=", "--name-only"), "many/"), change.MaxFiles)
	assert.Equal(t, w.Git("status", "--porcelain", "-uall"), "")
}

func TestAnEditMadeWhileItWasDownIsKept(t *testing.T) {
	w := newCrashWorld(t, "0")
	w.Script("verify", fmt.Sprintf(`kill -9 "$(cat '%s')"`, w.Path("pid")))
	_, wait := w.Spawn(os.Args[0])
	p := w.Propose(gatetest.Append(gatetest.BriefPath, "proposed"), gatetest.Put("os:prompts/other.md", "x\n"))
	_, _ = w.Request("owner", "POST", "/v1/proposals/1/approve", "")
	wait()
	w.Write(gatetest.BriefFile, "typed meanwhile\n")
	w.Spawn(os.Args[0])
	got := w.Get(p.ID)
	assert.Equal(t, got.State, change.Failed)
	assert.Contains(t, got.Outcome, gatetest.BriefPath)
	assert.Equal(t, w.Read(gatetest.BriefFile)+w.Read("os/prompts/other.md"), "typed meanwhile\n"+gatetest.Absent)
}

func TestRecoveryFindsACommitThatHasMovedOutOfSight(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	w.Git("branch", "other")
	w.Script("os/.git/hooks/post-commit", fmt.Sprintf(`kill -9 "$(cat '%s')"`, w.Path("pid")))
	_, wait := w.Spawn(os.Args[0])
	p := w.Propose(gatetest.Append(gatetest.BriefPath, "proposed"))
	_, _ = w.Request("owner", "POST", "/v1/proposals/1/approve", "")
	wait()
	w.Git("switch", "-q", "other")
	w.Must(os.Rename(w.Path("os"), w.Path("unmounted")))
	w.Spawn(os.Args[0])
	assert.Equal(t, w.State(p.ID), change.Applying)
	w.Must(os.Rename(w.Path("unmounted"), w.Path("os")))
	assert.Equal(t, w.Decide("approve", p.ID).Commit, w.Git("rev-parse", "main"))
	assert.Equal(t, w.Read(gatetest.BriefFile)+w.Git("status", "--porcelain"), gatetest.BriefText)
}

// Each step is caught by making it wait for a lock, which the test holds in the live database.
func TestAKillAtEachStepOfAMigration(t *testing.T) {
	assert.Slow(t)
	t.Parallel()
	w := apptest.New(t)
	process, wait := w.Spawn(os.Args[0])
	withNotes(w).AsSQLRole(
		"CREATE FUNCTION hold(step text) RETURNS int LANGUAGE sql IMMUTABLE AS $$SELECT pg_advisory_xact_lock_shared(hashtext(step)); SELECT 1$$",
		"CREATE FUNCTION late() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN PERFORM public.hold(TG_ARGV[0]); RETURN NEW; END$$",
		"CREATE TABLE runs (step text)")
	pgtest.Exec(t, w.Database,
		"CREATE TRIGGER a BEFORE INSERT ON aerie.sql_attempts FOR EACH ROW EXECUTE FUNCTION public.late('storing its id')",
		"CREATE TRIGGER a BEFORE INSERT ON aerie.schema_seen FOR EACH ROW EXECUTE FUNCTION public.late('after its commit')",
		"CREATE TRIGGER a BEFORE INSERT ON aerie.follow_ups FOR EACH ROW EXECUTE FUNCTION public.late('recording its end')",
		"CREATE TRIGGER b BEFORE DELETE ON aerie.follow_ups EXECUTE FUNCTION public.late('filing a follow-up')")
	applied := 0
	for _, c := range []struct {
		step string
		want change.State
	}{
		{"storing its id", change.Failed}, {"in the script", change.Failed}, {"building an index", change.Failed},
		{"after its commit", change.Applied}, {"recording its end", change.Applied}, {"filing a follow-up", change.Applied},
	} {
		script := fmt.Sprintf("ALTER TABLE runs ADD %[1]q int; INSERT INTO runs VALUES ('%[1]s'); SELECT hold('in the script')", c.step)
		if c.step == "building an index" {
			script = "CREATE INDEX CONCURRENTLY slow ON notes (public.hold('building an index' || left(body, 0)))"
		}
		p := w.OfferSQL(script, "")
		conn, err := pgx.Connect(t.Context(), w.Database)
		w.Must(err)
		_, err = conn.Exec(t.Context(), "SELECT pg_advisory_lock(hashtext($1))", c.step)
		w.Must(err)
		cutOff := make(chan error)
		go func() {
			_, err := w.Request("owner", "POST", fmt.Sprint("/v1/proposals/", p.ID, "/approve"), "")
			cutOff <- err
		}()
		assert.Eventually(t, c.step, func() bool {
			return w.SQL("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'advisory' AND datname = current_database()") == "1"
		})
		w.Must(process.Kill())
		wait()
		assert.Equal(t, <-cutOff != nil, true)
		if c.step != "building an index" { // that one is still running when the service comes back
			w.Must(conn.Close(t.Context()))
		}
		process, wait = w.Spawn(os.Args[0])
		_ = conn.Close(t.Context())

		assert.Equal(t, w.Decide("approve", p.ID).State, c.want)
		runs := map[change.State]int{change.Applied: 1}[c.want]
		applied += runs
		assert.Equal(t, w.SQL(fmt.Sprintf("SELECT count(*) FROM public.runs WHERE step = '%s'", c.step)), fmt.Sprint(runs))
		assert.Equal(t, strings.Count(w.Git("ls-files"), "migrations/"), applied)
		assert.Equal(t, w.SQL("SELECT to_regclass('public.slow')"), "")
	}

	t.Log("a copy that a kill leaves behind is removed")
	cutOff := make(chan error)
	go func() {
		_, err := w.Request("agent", "POST", "/v1/proposals", `{"title":"x","sql":"SELECT pg_sleep(50)"}`)
		cutOff <- err
	}()
	assert.Eventually(t, "the rehearsal", func() bool {
		return w.SQL("SELECT count(*) FROM pg_stat_activity WHERE query = 'SELECT pg_sleep(50)'") == "1"
	})
	w.Must(process.Kill())
	wait()
	assert.Equal(t, <-cutOff != nil, true)
	assert.Equal(t, copies(w), "2")
	w.Spawn(os.Args[0])
	assert.Equal(t, copies(w), "0")
}
