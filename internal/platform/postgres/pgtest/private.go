package pgtest

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	osexec "os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	"aerie/internal/platform/postgres"
)

// SeedPrivate puts the files of a private server with a migrated database at dir, unless something
// is there. They belong to whoever owns the folder above. Making them anew would take a second.
func SeedPrivate(t testing.TB, dir string) {
	t.Helper()
	if _, err := os.Stat(dir); err == nil {
		return
	}
	seed, err := privateSeed()
	if err != nil {
		t.Fatal(err)
	}
	var above syscall.Stat_t
	if err := syscall.Stat(filepath.Dir(dir), &above); err != nil {
		t.Fatal(err)
	}
	const script = `cp -Rp "$1" "$2"; chown -R "$3" "$2"`
	if out, err := osexec.CommandContext(t.Context(), "sh", "-ec", script, "sh", seed, dir, fmt.Sprint(above.Uid, ":", above.Gid)).CombinedOutput(); err != nil {
		t.Fatalf("copying the private server: %v\n%s", err, out)
	}
}

// privateSeed is kept in the home that Main makes and removes.
var privateSeed = sync.OnceValues(func() (string, error) {
	ctx, dir, log := context.Background(), filepath.Join(os.Getenv("HOME"), "private-seed"), slog.New(slog.DiscardHandler)
	binaries := Binaries()
	binaries.Download.Offline = true
	private, err := postgres.StartPrivate(ctx, dir, dir+".log", binaries, log)
	if err != nil {
		return "", err
	}
	defer private.Abandon()
	db, err := postgres.Open(ctx, private.URL, log)
	if err == nil {
		db.Close()
	}
	return dir, err
})
