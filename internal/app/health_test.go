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

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/platform/postgres"
	"aerie/internal/platform/postgres/pgtest"
	"aerie/internal/server/api"
)

func (w *world) healthIs(status int) (r reply) {
	w.t.Helper()
	await(w.t, fmt.Sprint("/healthz to be ", status), func() bool {
		r = w.call("", "GET", "/healthz", "")
		return r.Status == status
	})
	return r
}

// worksAgain waits until a change can be proposed, and applies it.
func (w *world) worksAgain() {
	w.t.Helper()
	w.healthIs(http.StatusOK)
	var p reply
	await(w.t, "a proposal to be taken", func() bool {
		p = w.offer(add(briefPath, "ten\n"))
		return p.State == change.Pending
	})
	await(w.t, "it to be applied", func() bool { return w.decide("approve", p.ID).State == change.Applied })
	equal(w.t, w.read(briefFile), briefText+"ten\n")
	equal(w.t, decode[change.Audit](w, "/v1/audit").OK, true)
}

func TestAFullDiskShowsAndPasses(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	home := string(w.home)
	if out, err := exec.CommandContext(t.Context(), "mount", "-t", "tmpfs", "-o", "size=128m", "tmpfs", home).CombinedOutput(); err != nil {
		t.Skipf("a small file system cannot be mounted here, which needs root on Linux: %v: %s", err, out)
	}
	t.Cleanup(func() {
		w.stop()
		w.must(syscall.Unmount(home, 0))
	})
	w.database = "" // the private Postgres, on the same disk
	w.configure("")
	w.start()
	filler, err := os.Create(w.home.Path("filler"))
	w.must(err)
	defer filler.Close()
	fill := func() {
		for err = nil; err == nil; {
			_, err = filler.Write(make([]byte, 1<<20))
		}
		equal(t, errors.Is(err, syscall.ENOSPC), true)
	}
	var r reply
	await(t, "a request to fail", func() bool {
		fill()
		var content strings.Builder
		for range 5000 {
			content.WriteString(strings.ToLower(rand.Text()[:12]) + "\n")
		}
		r = w.submit(api.NewProposal{Title: "large", Edits: []api.Edit{put("os:prompts/large.md", content.String())}})
		return r.Status != http.StatusCreated
	})
	w.expect(r, 503, "", "home is full", "free some space")
	w.expect(w.call("", "GET", "/healthz", ""), 503, "", "home is full")
	w.fails([]string{"doctor"}, "❌ disk: the disk that holds Aerie's home is full", "Fix: free some space")

	t.Log("with room for small files but not for its WAL, Postgres stops and cannot start")
	info, err := filler.Stat()
	w.must(err)
	w.must(filler.Truncate(info.Size() - 4<<20))
	private := postgres.RunningURL(w.home.Path("postgres"))
	contains(t, private, "personal_os")
	await(t, "Postgres to stay down", func() bool {
		if conn, err := pgx.Connect(t.Context(), private); err == nil {
			_, _ = conn.Exec(t.Context(), "SELECT count(pg_logical_emit_message(false, 'a', repeat('x', 500))) FROM generate_series(1, 200000)")
			_ = conn.Close(t.Context())
		}
		return strings.Count(w.logged.String(), "the private Postgres stopped") >= 2
	})
	w.expect(w.offer(add(briefPath, "ten\n")), 503, "", "home is full", "free some space")
	w.expect(w.call("", "GET", "/healthz", ""), 503, "", "home is full")
	w.fails([]string{"doctor"}, "❌ database: the disk that holds Aerie's home is full", "Fix: free some space")

	w.must(filler.Truncate(0))
	w.worksAgain()
	lacks(t, w.service.Examine(t.Context()).String(), "❌")
}

func TestADatabaseThatCannotWriteShowsAndPasses(t *testing.T) {
	w := started(t, "")
	readOnly := func(on bool) {
		pgtest.Exec(t, w.database, "SET default_transaction_read_only = off",
			fmt.Sprintf("ALTER DATABASE %s SET default_transaction_read_only = %t", w.sql("SELECT current_database()"), on),
			"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()")
	}
	readOnly(true)
	await(t, "the cause to show", func() bool { return strings.Contains(w.healthIs(503).Detail, "cannot write") })
	await(t, "a request to name it", func() bool {
		return strings.Contains(w.offer(add(briefPath, "ten\n")).Detail, "the database cannot write")
	})
	w.fails([]string{"doctor"}, "❌ database: the database cannot write", "read-only", "Fix: free some space")
	readOnly(false)
	w.worksAgain()
}
