package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"time"

	embedded "github.com/fergusstrange/embedded-postgres/v2"

	"aerie/internal/change"
)

const oldestMajor = 15

// Binaries finds a Postgres to run: an installed one, else a download.
type Binaries struct {
	// Places are patterns of folders that may hold postgres and initdb, best first.
	Places []string
	// Download fetches one where none is installed.
	Download embedded.DownloadProvider
}

// SystemBinaries looks on PATH and where Debian, Red Hat, Homebrew and Postgres.app
// install. It downloads into cacheDir.
func SystemBinaries(cacheDir string) Binaries {
	places := []string{
		"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/opt/homebrew/opt/postgresql*/bin",
		"/usr/local/opt/postgresql*/bin", "/Applications/Postgres.app/Contents/Versions/*/bin",
	}
	if onPath, err := exec.LookPath("postgres"); err == nil {
		if real, err := filepath.EvalSymlinks(onPath); err == nil {
			places = slices.Insert(places, 0, filepath.Dir(real))
		}
	}
	if os.Geteuid() == 0 {
		cacheDir = "/var/cache/aerie" // the user that Postgres runs as cannot enter root's home
	}
	return Binaries{Places: places, Download: embedded.DownloadProvider{
		CacheDir: cacheDir, Client: &http.Client{Timeout: 15 * time.Minute},
	}}
}

var versionLine = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// Dir returns the folder of the programs of a major version, or of any that will
// do if major is 0.
func (b Binaries) Dir(ctx context.Context, major int, log *slog.Logger) (string, error) {
	return b.dirOf(ctx, "initdb", major, log)
}

// installed returns the first folder in places that has the program in a major version that fits, or "".
func installed(ctx context.Context, places []string, program string, fits func(major int) bool) string {
	for _, place := range places {
		dirs, _ := filepath.Glob(place)
		for _, dir := range slices.Backward(dirs) {
			out, _ := exec.CommandContext(ctx, filepath.Join(dir, program), "--version").Output()
			if m := versionLine.FindSubmatch(out); m != nil {
				if major, _ := strconv.Atoi(string(m[1])); fits(major) {
					return dir
				}
			}
		}
	}
	return ""
}

func (b Binaries) dirOf(ctx context.Context, program string, major int, log *slog.Logger) (string, error) {
	if dir := installed(ctx, b.Places, program, func(found int) bool { return found == major || (major == 0 && found >= oldestMajor) }); dir != "" {
		return dir, nil
	}
	major = cmp.Or(major, 17)
	dir, err := b.download(ctx, major, log)
	if err != nil {
		return "", change.Errorf(change.ErrUnavailable, "Postgres %d is not installed, and could not be downloaded: %v", major, err).
			Hintf("install it (brew install postgresql@%[1]d, or apt install postgresql-%[1]d), or set database.url", major)
	}
	return dir, nil
}

func (b Binaries) download(ctx context.Context, major int, log *slog.Logger) (string, error) {
	version, ok := map[int]embedded.PostgresVersion{15: embedded.V15, 16: embedded.V16, 17: embedded.V17, 18: embedded.V18}[major]
	if !ok {
		return "", errors.New("there is no download of that version")
	}
	log.InfoContext(ctx, "no Postgres is installed; using a download", "version", version, "cache", b.Download.CacheDir)
	if b.Download.Client != nil {
		client := *b.Download.Client
		client.Transport = progress{cmp.Or(client.Transport, http.DefaultTransport), log}
		b.Download.Client = &client
	}
	got, err := b.Download.Acquire(ctx, embedded.BinaryRequest{Version: version, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH})
	if err != nil {
		return "", err
	}
	if os.Geteuid() == 0 {
		err = openToAll(b.Download.CacheDir)
	}
	return filepath.Join(got.Dir, "bin"), errors.Join(err, got.Release())
}

// openToAll gives every user the owner's right to read and run what is in dir.
func openToAll(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.Type() == fs.ModeSymlink {
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		owner := info.Mode().Perm() & 0o500
		return root.Chmod(path, info.Mode().Perm()|owner>>3|owner>>6)
	})
}

// progress says how far each large download has come.
type progress struct {
	http.RoundTripper
	log *slog.Logger
}

func (p progress) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := p.RoundTripper.RoundTrip(request)
	if err == nil {
		response.Body = &counted{ReadCloser: response.Body, total: response.ContentLength, log: p.log}
	}
	return response, err
}

type counted struct {
	io.ReadCloser
	read, total int64
	log         *slog.Logger
}

// Read logs a warning for each step, since a terminal in which someone waits shows only those.
func (c *counted) Read(p []byte) (int, error) {
	const step = 4 << 20
	n, err := c.ReadCloser.Read(p)
	before := c.read / step
	if c.read += int64(n); c.read/step > before {
		done := fmt.Sprintf("%d MiB", c.read>>20)
		if c.total > 0 {
			done += fmt.Sprint(" of ", c.total>>20)
		}
		c.log.WarnContext(context.Background(), "downloading Postgres, once", "done", done)
	}
	return n, err
}
