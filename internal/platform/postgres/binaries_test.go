package postgres_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	embedded "github.com/fergusstrange/embedded-postgres/v2"

	"aerie/internal/change"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres"
	"aerie/internal/platform/postgres/pgtest"
)

func offline(t *testing.T, places ...string) postgres.Binaries {
	return postgres.Binaries{Places: places, Download: embedded.DownloadProvider{CacheDir: t.TempDir(), Offline: true}}
}

func TestAnInstalledPostgresIsChosenByVersion(t *testing.T) {
	dir := t.TempDir()
	for _, major := range []string{"9", "14", "15", "16"} {
		must(t, os.Mkdir(filepath.Join(dir, major), 0o700))
		must(t, os.WriteFile(filepath.Join(dir, major, "initdb"), []byte("#!/bin/sh\necho 'initdb (PostgreSQL) "+major+".4'\n"), 0o700))
	}
	all := offline(t, filepath.Join(dir, "missing"), filepath.Join(dir, "*"))
	for major, want := range map[int]string{0: "16", 15: "15"} {
		if got, err := all.Dir(t.Context(), major, silent); got != filepath.Join(dir, want) {
			t.Errorf("for version %d: got %q, %v; want %s", major, got, err, want)
		}
	}
	_, err := all.Dir(t.Context(), 17, silent)
	refusal(t, err, change.ErrUnavailable, "apt install postgresql-17")
	_, err = all.Dir(t.Context(), 99, silent)
	refusal(t, err, change.ErrUnavailable, "no download of that version")
	_, err = offline(t, filepath.Join(dir, "14")).Dir(t.Context(), 0, silent)
	refusal(t, err, change.ErrUnavailable, "is not installed")
}

func TestABadDownloadIsNotKept(t *testing.T) {
	for status, words := range map[int]string{http.StatusNotFound: "404", http.StatusOK: "SHA-256 mismatch"} {
		t.Run(words, func(t *testing.T) {
			t.Parallel()
			var asked atomic.Bool
			mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				asked.Store(strings.HasPrefix(r.URL.Path, "/"+string(embedded.V16)+"/"))
				w.WriteHeader(status)
				fmt.Fprint(w, "not Postgres")
			}))
			defer mirror.Close()
			cache := t.TempDir()
			binaries := postgres.Binaries{Download: embedded.DownloadProvider{CacheDir: cache, BaseURL: mirror.URL, Client: mirror.Client()}}
			_, err := binaries.Dir(t.Context(), 16, silent)
			refusal(t, err, change.ErrUnavailable, words)
			if !asked.Load() {
				t.Error("the mirror was not asked for version 16")
			}
			entries, err := os.ReadDir(cache)
			must(t, err)
			for _, entry := range entries {
				if filepath.Ext(entry.Name()) != ".lock" {
					t.Errorf("%s was kept", entry.Name())
				}
			}
		})
	}
}

func TestAPrivateServerThatCannotStartKeepsItsData(t *testing.T) {
	assert.Slow(t)
	t.Parallel()
	binaries := pgtest.Binaries()
	binaries.Download.Offline = true
	dir, logFile := filepath.Join(t.TempDir(), "postgres"), filepath.Join(t.TempDir(), "postgres.log")
	server, err := postgres.StartPrivate(t.Context(), dir, logFile, binaries, silent)
	must(t, err)
	pgtest.Exec(t, server.URL, "CREATE TABLE kept AS SELECT 7 AS n")
	server.Stop()

	_, err = postgres.StartPrivate(t.Context(), dir, logFile, offline(t), silent)
	refusal(t, err, change.ErrUnavailable, "is not installed")

	settings := filepath.Join(dir, "data", "postgresql.auto.conf")
	must(t, os.WriteFile(settings, []byte("not a setting\n"), 0o600))
	_, err = postgres.StartPrivate(t.Context(), dir, logFile, binaries, silent)
	refusal(t, err, change.ErrUnavailable, logFile)
	must(t, os.WriteFile(settings, nil, 0o600))

	secret := filepath.Join(dir, "password")
	right, err := os.ReadFile(secret)
	must(t, err)
	must(t, os.WriteFile(secret, []byte(password), 0o600))
	_, err = postgres.StartPrivate(t.Context(), dir, logFile, binaries, silent)
	refusal(t, err, change.ErrUnavailable, "password authentication failed")
	must(t, os.WriteFile(secret, right, 0o600))

	// A damaged cluster must not be taken for none, which would replace its password.
	version := filepath.Join(dir, "data", "PG_VERSION")
	must(t, os.Rename(version, version+".aside"))
	_, err = postgres.StartPrivate(t.Context(), dir, logFile, binaries, silent)
	refusal(t, err, change.ErrUnavailable, "PG_VERSION")
	must(t, os.Rename(version+".aside", version))

	// After a reboot the old process id may be anyone's: here it is this test's.
	must(t, os.WriteFile(filepath.Join(dir, "data", "postmaster.pid"), fmt.Appendln(nil, os.Getpid()), 0o600))
	server, err = postgres.StartPrivate(t.Context(), dir, logFile, binaries, silent)
	must(t, err)
	defer server.Stop()
	is(t, server.URL, "SELECT n FROM kept", "7")
}
