package postgres

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
)

// Client returns the path of a client program, such as pg_dump, of the server's own major version.
func (b Binaries) Client(ctx context.Context, program string, major int, log *slog.Logger) (string, error) {
	places := slices.Clone(b.Places)
	if onPath, err := exec.LookPath(program); err == nil {
		places = append(places, filepath.Dir(onPath))
	}
	dir, err := Binaries{Places: places, Download: b.Download}.dirOf(ctx, program, major, log)
	return filepath.Join(dir, program), err
}

var tlsSetting = regexp.MustCompile(`\b(sslmode|sslrootcert|sslcert|sslkey)=([^&\s]+)`)

// ClientEnv is the environment in which Postgres's own programs log in as c does.
func ClientEnv(c *pgx.ConnConfig) []string {
	env := []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME"), "PGCLIENTENCODING=UTF8", "PGCONNECT_TIMEOUT=10",
		"PGHOST=" + c.Host, fmt.Sprint("PGPORT=", c.Port), "PGDATABASE=" + c.Database, "PGUSER=" + c.User, "PGPASSWORD=" + c.Password,
	}
	for _, m := range tlsSetting.FindAllStringSubmatch(c.ConnString(), -1) {
		if value, err := url.QueryUnescape(m[2]); err == nil {
			env = append(env, "PG"+strings.ToUpper(m[1])+"="+value)
		}
	}
	return env
}

// Client finds one of Postgres's own programs.
type Client func(ctx context.Context, program string) (path string, _ error)

// Call is one run of such a program. In and Out may be nil.
type Call struct {
	Program string
	Args    []string
	Login   *pgx.ConnConfig
	In      io.Reader
	Out     io.Writer
}

// Run waits for the program to end. Its error has the program's own words.
func (c Client) Run(ctx context.Context, call Call) error {
	path, err := c(ctx, call.Program)
	if err != nil {
		return err
	}
	var said strings.Builder
	cmd := exec.CommandContext(ctx, path, append(slices.Clip(call.Args), "--no-password")...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = ClientEnv(call.Login), call.In, call.Out, &said, 10*time.Second
	if err := cmd.Run(); err != nil {
		return change.Errorf(change.ErrUnavailable, "%s failed: %v: %s", call.Program, errors.Join(err, ctx.Err()), strings.TrimSpace(said.String())).
			Hintf("mend that, and try again")
	}
	return nil
}

func clientIn(dir string) Client {
	return func(_ context.Context, program string) (string, error) { return filepath.Join(dir, program), nil }
}

// Clients finds the programs for a server of that major version. It looks for each only once.
func (b Binaries) Clients(major int, log *slog.Logger) Client {
	var found sync.Map
	return func(ctx context.Context, program string) (string, error) {
		if path, ok := found.Load(program); ok {
			return fmt.Sprint(path), nil
		}
		path, err := b.Client(ctx, program, major, log)
		if err == nil {
			found.Store(program, path)
		}
		return path, err
	}
}
