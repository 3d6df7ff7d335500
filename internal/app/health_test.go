package app_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres"
	"aerie/internal/platform/postgres/pgtest"
	"aerie/internal/server/api"
)

// smallDisk moves a folder onto a file system of its own, of 4 MB.
func smallDisk(w *apptest.World, name string) {
	w.Must(os.Rename(w.Path(name), w.Path("carried")))
	w.Must(os.Mkdir(w.Path(name), 0o755))
	if out, err := w.Try("", "mount", "-t", "tmpfs", "-o", "size=4m", "none", w.Path(name)); err != nil {
		w.T.Skip("a small disk cannot be mounted here: ", out, err)
	}
	w.T.Cleanup(func() { _ = exec.Command("umount", "--lazy", w.Path(name)).Run() }) //nolint:noctx // The test's context has ended.
	w.Run("cp", "-a", w.Path("carried")+"/.", w.Path(name))
}

func healthIs(w *apptest.World, status int) (r apptest.Reply) {
	w.T.Helper()
	assert.Eventually(w.T, fmt.Sprint("/healthz to be ", status), func() bool {
		r = w.Call("", "GET", "/healthz", "")
		return r.Status == status
	})
	return r
}

// worksAgain waits until a change can be proposed, and applies it.
func worksAgain(w *apptest.World) {
	w.T.Helper()
	healthIs(w, http.StatusOK)
	var p apptest.Reply
	assert.Eventually(w.T, "a proposal to be taken", func() bool {
		p = w.Offer(gatetest.Append(gatetest.BriefPath, "ten\n"))
		return p.State == change.Pending
	})
	assert.Eventually(w.T, "it to be applied", func() bool { return w.Decide("approve", p.ID).State == change.Applied })
	assert.Equal(w.T, w.Read(gatetest.BriefFile), gatetest.BriefText+"ten\n")
	assert.Equal(w.T, apptest.Decode[change.Audit](w, "/v1/audit").OK, true)
}

func TestAFullDiskShowsAndPasses(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	home := string(w.Home)
	if out, err := exec.CommandContext(t.Context(), "mount", "-t", "tmpfs", "-o", "size=128m", "tmpfs", home).CombinedOutput(); err != nil {
		t.Skipf("a small file system cannot be mounted here, which needs root on Linux: %v: %s", err, out)
	}
	t.Cleanup(func() {
		w.Stop()
		// A program that another test is just starting holds this process's files for a moment.
		assert.Eventually(t, "nothing to be left on the disk", func() bool { return syscall.Unmount(home, 0) == nil })
	})
	w.Database = "" // the private Postgres, on the same disk
	w.Configure("")
	w.Start()
	filler, err := os.Create(w.Home.Path("filler"))
	w.Must(err)
	defer filler.Close()
	fill := func() {
		for err = nil; err == nil; {
			_, err = filler.Write(make([]byte, 1<<20))
		}
		assert.Equal(t, errors.Is(err, syscall.ENOSPC), true)
	}
	var r apptest.Reply
	assert.Eventually(t, "a request to fail", func() bool {
		fill()
		var content strings.Builder
		for range 5000 {
			content.WriteString(strings.ToLower(rand.Text()[:12]) + "\n")
		}
		r = w.Submit(api.NewProposal{Title: "large", Edits: []api.Edit{gatetest.Put("os:prompts/large.md", content.String())}})
		return r.Status != http.StatusCreated
	})
	w.Expect(r, 503, "", "home is full", "free some space")
	w.Expect(w.Call("", "GET", "/healthz", ""), 503, "", "home is full")
	w.Fails([]string{"doctor"}, "❌ disk: the disk that holds Aerie's home is full", "Fix: free some space")

	t.Log("with room for small files but not for its WAL, Postgres stops and cannot start")
	info, err := filler.Stat()
	w.Must(err)
	w.Must(filler.Truncate(info.Size() - 4<<20))
	private := postgres.RunningURL(w.Home.Path("postgres"))
	assert.Contains(t, private, "personal_os")
	assert.Eventually(t, "Postgres to stay down", func() bool {
		if conn, err := pgx.Connect(t.Context(), private); err == nil {
			_, _ = conn.Exec(t.Context(), "SELECT count(pg_logical_emit_message(false, 'a', repeat('x', 500))) FROM generate_series(1, 200000)")
			_ = conn.Close(t.Context())
		}
		return strings.Count(w.Log.String(), "the private Postgres stopped") >= 2
	})
	w.Expect(w.Offer(gatetest.Append(gatetest.BriefPath, "ten\n")), 503, "", "home is full", "free some space")
	w.Expect(w.Call("", "GET", "/healthz", ""), 503, "", "home is full")
	w.Fails([]string{"doctor"}, "❌ database: the disk that holds Aerie's home is full", "Fix: free some space")

	w.Must(filler.Truncate(0))
	worksAgain(w)
	// Chat learns that the database is back only at its next try.
	assert.Eventually(t, "a doctor's report with no fault", func() bool { return w.Examine().OK })
}

func TestADatabaseThatCannotWriteShowsAndPasses(t *testing.T) {
	w := apptest.Started(t, "")
	readOnly := func(on bool) {
		pgtest.Exec(t, w.Database, "SET default_transaction_read_only = off",
			fmt.Sprintf("ALTER DATABASE %s SET default_transaction_read_only = %t", w.SQL("SELECT current_database()"), on),
			"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()")
	}
	readOnly(true)
	assert.Eventually(t, "the cause to show", func() bool { return strings.Contains(healthIs(w, 503).Detail, "cannot write") })
	assert.Eventually(t, "a request to name it", func() bool {
		return strings.Contains(w.Offer(gatetest.Append(gatetest.BriefPath, "ten\n")).Detail, "the database cannot write")
	})
	w.Fails([]string{"doctor"}, "❌ database: the database cannot write", "read-only", "Fix: free some space")
	readOnly(false)
	worksAgain(w)
}

func TestWhatKeepsFailingHoldsUpNothingElse(t *testing.T) {
	w := apptest.Started(t, "  - {match: 'hermes:config.yaml', activate: ['true']}\n")
	waiting := w.Propose(gatetest.Append(gatetest.BriefPath, "a"))
	w.Stop()
	pgtest.Exec(t, w.Database, "INSERT INTO aerie.follow_ups (proposal_id, request, same_yes) VALUES (1, 'not JSON', false), (1, '{\"kind\": \"land\", \"title\": \"with nothing to land\"}', false)",
		strings.Replace(pastProposals(1, "applying"), "'files'", "'unknown'", 1))
	w.Start()
	applied := w.Apply(gatetest.Append("hermes:config.yaml", "a: b"))
	assert.Eventually(t, "its activation", func() bool { _ = w.Service.Sweep(t.Context()); return w.All()[0].Follows == applied.ID })
	assert.Eventually(t, "the doctor to name all three", func() bool {
		w.Pass(24 * time.Hour)
		_ = w.Service.Sweep(t.Context())
		return strings.Count(fmt.Sprint(w.Examine()), "is not settled") == 3 && w.State(waiting.ID) == change.Expired
	})
}

func TestADiskThatFillsDuringTheCommit(t *testing.T) {
	assert.Slow(t)
	t.Parallel()
	w := apptest.New(t)
	smallDisk(w, "os")
	w.Write("os/.git/info/exclude", "/filler\n")
	w.Configure("  - {match: 'os:prompts/**', verify: [sh, -c, 'cat /dev/zero >filler; true']}\n")
	w.Start()
	w.Write(gatetest.BriefFile, gatetest.BriefText+"by hand\n")
	before := w.Snapshot()
	p := w.Propose(gatetest.Append(gatetest.BriefPath, "proposed"))
	w.Script("os/.git/hooks/reference-transaction", `[ -e filler ] && cat /dev/zero >>filler; true`)

	t.Log("the file is back at once, and the earlier commit cannot be taken back yet")
	w.Expect(w.Decide("approve", p.ID), 409, change.Applying, "cannot be put back yet", "No space left")
	assert.Equal(t, w.Read(gatetest.BriefFile), gatetest.BriefText+"by hand\n")
	w.Must(w.Service.Sweep(t.Context()))
	assert.Contains(t, w.Get(p.ID).Stuck, "cannot be put back yet")
	assert.Contains(t, fmt.Sprint(w.Examine()), "proposal 1 is not settled")
	assert.Equal(t, w.SQL("SELECT count(*) FROM aerie.events WHERE type = 'stuck'"), "1")
	w.Expect(w.Apply(gatetest.Append(gatetest.BriefPath, "another")), 409, change.Pending, "proposal 1, on the same file, is not settled")
	w.Expect(w.Apply(gatetest.Append("hermes:SOUL.md", "elsewhere")), 200, change.Applied)

	w.Must(os.Remove(w.Path("os/filler")))
	assert.Eventually(t, "the sweep to put it back", func() bool { return w.Service.Sweep(t.Context()) == nil && w.State(p.ID) == change.Failed })
	assert.Equal(t, w.Snapshot(), before)
	assert.Lacks(t, fmt.Sprint(w.Examine()), "is not settled")
}
