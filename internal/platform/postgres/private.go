package postgres

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/platform/poll"
	"aerie/internal/platform/process"
)

const (
	// DatabaseName is the database that a private server holds.
	DatabaseName = "personal_os"
	serviceRole  = "aerie"
	socketPrefix = "aerie-pg-"
	patience     = 2 * time.Minute
	// newData is the folder in which data is made, so that what is half made is never taken for the data.
	newData = "data.new"
)

// Private is a Postgres server of Aerie's own. It listens on a Unix socket only.
type Private struct {
	// URL logs in as the service's role.
	URL string
	// Bin is the folder of its programs.
	Bin string

	binaries Binaries
	settings []string
	// service is URL, parsed.
	service *pgx.ConnConfig
	// major is the version of the data.
	major   int
	dir     *os.File
	socket  string
	runAs   *syscall.Credential
	logFile string
	log     *slog.Logger
	stop    context.CancelFunc
	stopped chan struct{}
}

// StartPrivate runs the server whose files are in dir, and makes them if need be.
// It first stops one that a killed Aerie left running, and starts it again if it dies.
// Data of a major version that is no longer installed is carried over to a later one.
// Any settings, such as "--fsync=off", override the usual ones.
func StartPrivate(ctx context.Context, dir, logFile string, binaries Binaries, log *slog.Logger, settings ...string) (_ *Private, err error) {
	p := &Private{binaries: binaries, settings: settings, logFile: logFile, log: log}
	defer func() {
		if err != nil {
			p.Abandon()
		}
	}()
	if err := p.prepare(dir); err != nil {
		return nil, fmt.Errorf("prepare the private Postgres: %w", err)
	}
	if err := p.stopLeftover(ctx); err != nil {
		return nil, err
	}
	if err := p.takeBackFormerData(); err != nil {
		return nil, p.failed("could not get its data back", err)
	}
	p.major = p.dataMajor()
	if entries, _ := os.ReadDir(p.path("data")); p.major == 0 && len(entries) > 0 {
		return nil, change.Errorf(change.ErrUnavailable, "the private Postgres has data, but %s cannot be read", p.path("data", "PG_VERSION")).
			Hintf("restore that file, or move %s away to start with an empty database", dir)
	}
	if p.major == 0 {
		if p.Bin, err = binaries.Dir(ctx, 0, log); err != nil {
			return nil, err
		}
		if err := p.initialise(ctx); err != nil {
			return nil, p.failed("could not be set up", err)
		}
	}
	password, err := os.ReadFile(p.path("password"))
	if err != nil {
		return nil, p.failed("has lost its password file", err)
	}
	p.URL = privateURL(p.socket, string(password))
	if p.service, err = pgx.ParseConfig(p.URL); err != nil {
		return nil, p.failed("did not start", err)
	}
	if p.Bin == "" {
		if err := p.findPrograms(ctx); err != nil {
			return nil, err
		}
	}
	if err := p.serve(ctx, "data"); err != nil {
		return nil, p.failed("did not start", err)
	}
	return p, os.RemoveAll(p.path("export")) // It is out of date from now on.
}

// dataMajor is the major version of the data, or 0 if that cannot be read.
func (p *Private) dataMajor() int {
	made, _ := os.ReadFile(p.path("data", "PG_VERSION"))
	major, _ := strconv.Atoi(strings.TrimSpace(string(made)))
	return major
}

// login is the service's to one database. Nothing in public stands in for a built-in function there.
func (p *Private) login(database string) *pgx.ConnConfig {
	config := p.service.Copy()
	config.Database, config.RuntimeParams["search_path"] = database, "pg_catalog"
	return config
}

func privateURL(socket, password string) string {
	return (&url.URL{
		Scheme: "postgres", User: url.UserPassword(serviceRole, password), Path: "/" + DatabaseName,
		RawQuery: url.Values{"host": {socket}, "port": {"5432"}, "sslmode": {"disable"}}.Encode(),
	}).String()
}

func (p *Private) failed(what string, err error) error {
	return change.Errorf(change.ErrUnavailable, "the private Postgres %s: %v", what, err).
		Hintf("read %s for the cause, or set database.url to use another server", p.logFile)
}

func (p *Private) path(names ...string) string {
	return filepath.Join(append([]string{p.dir.Name()}, names...)...)
}

// childPath is path as Postgres reaches it. As another user it cannot pass through
// the home, which is closed, so it goes by a descriptor that it inherits.
func (p *Private) childPath(name string) string {
	if p.runAs != nil && runtime.GOOS == "linux" {
		return "/proc/self/fd/3/" + name
	}
	return p.path(name)
}

func (p *Private) prepare(dir string) (err error) {
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.MkdirAll(filepath.Dir(p.logFile), 0o700)); err != nil {
		return err
	}
	if p.dir, err = os.Open(dir); err != nil {
		return err
	}
	// A socket's path may be about 100 bytes long, which rules out the home and a Mac's TMPDIR.
	if p.socket, err = os.MkdirTemp("/tmp", filepath.Base(SocketPrefix(dir))); err != nil {
		return err
	}
	if os.Geteuid() != 0 {
		return nil
	}
	// Postgres refuses to run as root. Files that exist keep the user that they have.
	p.runAs = &syscall.Credential{Uid: 65534, Gid: 65534}
	if account, err := user.Lookup("postgres"); err == nil {
		uid, _ := strconv.ParseUint(account.Uid, 10, 32)
		gid, _ := strconv.ParseUint(account.Gid, 10, 32)
		p.runAs = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	}
	var stat syscall.Stat_t
	if syscall.Stat(p.path("data"), &stat) == nil && stat.Uid != 0 {
		p.runAs = &syscall.Credential{Uid: stat.Uid, Gid: stat.Gid}
		return errors.Join(p.give(p.socket), p.give(dir))
	}
	return errors.Join(p.give(p.socket), filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, p.give(path))
	}))
}

func (p *Private) give(path string) error {
	if p.runAs == nil {
		return nil
	}
	return os.Lchown(path, int(p.runAs.Uid), int(p.runAs.Gid))
}

// readPIDFile returns a server's process id and the folder of its socket, as far as it has written them.
func readPIDFile(path string) (pid int, socket string) {
	b, _ := os.ReadFile(path)
	lines := append(strings.Split(string(b), "\n"), make([]string, 5)...)
	pid, _ = strconv.Atoi(lines[0])
	return pid, lines[4]
}

// stopLeftover ends a server that outlived its Aerie. Every process of ours inherits
// a lock, which is surer than a process id: after a reboot that may be anyone's.
func (p *Private) stopLeftover(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	pidFile := p.path(newData, "postmaster.pid")
	if _, err := os.Stat(pidFile); err != nil {
		pidFile = p.path("data", "postmaster.pid")
	}
	var socket string
	signalled := false
	err := poll.Until(ctx, func() bool {
		pid, named := readPIDFile(pidFile)
		socket = cmp.Or(named, socket)
		if !process.Held(p.path("running.lock")) {
			return true
		}
		if pid > 0 && !signalled {
			p.log.InfoContext(ctx, "stopping the Postgres that an earlier run left behind", "pid", pid)
			_, signalled = syscall.Kill(pid, syscall.SIGINT), true
		}
		return false
	})
	if err != nil {
		return p.failed("of an earlier run would not stop", err)
	}
	if socket != "" {
		if conn, err := (&net.Dialer{}).DialContext(ctx, "unix", filepath.Join(socket, ".s.PGSQL.5432")); err == nil {
			_ = conn.Close()
			return change.Errorf(change.ErrConflict, "a Postgres that Aerie did not start is running on %s", p.path("data")).
				Hintf("stop it with pg_ctl, then start again")
		}
	}
	if strings.HasPrefix(socket, "/tmp/"+socketPrefix) {
		_ = os.RemoveAll(socket)
	}
	return errors.Join(os.RemoveAll(pidFile), os.RemoveAll(p.path("data", "postmaster.pid")))
}

// start runs one of Postgres's programs, which ctx's end asks for a fast shutdown.
func (p *Private) start(ctx context.Context, program string, args ...string) (*exec.Cmd, error) {
	out, err := os.OpenFile(p.logFile, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	defer out.Close()
	lock, err := os.OpenFile(p.path("running.lock"), os.O_CREATE|os.O_RDONLY, 0o600)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	if err := poll.Until(ctx, func() bool { return syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil }); err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, filepath.Join(p.Bin, program), args...)
	cmd.Dir, cmd.Env = "/", []string{"PATH=" + p.Bin + ":/usr/bin:/bin", "LC_ALL=C"}
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = out, out, []*os.File{p.dir, lock}
	// In a session of its own it misses Ctrl-C, and so outlasts the work that needs it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: p.runAs}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGINT) }
	cmd.WaitDelay = patience
	return cmd, cmd.Start()
}

// initialise makes the first data, and its password.
func (p *Private) initialise(ctx context.Context) error {
	if err := errors.Join(os.WriteFile(p.path("password"), []byte(rand.Text()), 0o600), p.give(p.path("password"))); err != nil {
		return err
	}
	if err := p.initdb(ctx); err != nil {
		return err
	}
	err := os.Rename(p.path(newData), p.path("data"))
	p.major = p.dataMajor()
	return err
}

// initdb makes empty data in newData.
func (p *Private) initdb(ctx context.Context) error {
	if err := os.RemoveAll(p.path(newData)); err != nil {
		return err
	}
	cmd, err := p.start(ctx, "initdb", "--pgdata", p.childPath(newData), "--username", serviceRole,
		"--pwfile", p.childPath("password"), "--auth", "scram-sha-256", "--encoding", "UTF8", "--locale", utf8Locale())
	if err != nil {
		return err
	}
	if err := cmd.Wait(); err != nil {
		// An interrupted initdb does not wait for the server that it ran.
		ending, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
		defer cancel()
		return errors.Join(err, poll.Until(ending, func() bool { return !process.Held(p.path("running.lock")) }))
	}
	return nil
}

// utf8Locale knows the case of accented letters, and is on every such system.
func utf8Locale() string {
	if runtime.GOOS == "darwin" {
		return "en_US.UTF-8"
	}
	return "C.UTF-8"
}

// serverSettings suit one owner's laptop.
var serverSettings = []string{
	"--port=5432", "--listen_addresses=",
	// Failed statements stay out of the log, since they can quote a file.
	"--log_min_error_statement=panic", "--log_checkpoints=off",
	// The system's own cache holds the rest, and gives it back when it is needed.
	"--shared_buffers=4MB",
	// Nothing is replicated, so that needs no process.
	"--max_logical_replication_workers=0", "--max_wal_senders=0",
	// These processes would wake several times a second, or each minute for each database.
	"--bgwriter_delay=10s", "--autovacuum_naptime=15min", "--checkpoint_timeout=30min",
	// Compiling a query loads a library that is larger than the whole server.
	"--jit=off",
}

// serve starts the server on the data in that folder, and returns once its database takes connections.
func (p *Private) serve(ctx context.Context, data string) error {
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	p.stop, p.stopped = stop, make(chan struct{})
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	ctx, died := context.WithCancelCause(ctx)
	defer died(nil)
	go func() {
		defer close(p.stopped)
		stopRotating := poll.Every(life, time.Minute, func(context.Context) { rotateLog(p.logFile) })
		defer stopRotating()
		for life.Err() == nil {
			cmd, err := p.start(life, "postgres", slices.Concat([]string{"-D", p.childPath(data), "-k", p.socket}, serverSettings, p.settings)...)
			if err == nil {
				err = cmd.Wait()
			}
			if life.Err() != nil {
				return
			}
			died(errors.Join(errors.New("it exited"), err))
			p.log.ErrorContext(life, "the private Postgres stopped; starting it again", "err", err, "log", p.logFile)
			_ = poll.Sleep(life, time.Second)
		}
	}()

	var conn *pgx.Conn
	var err error
	if poll.Until(ctx, func() bool {
		conn, err = pgx.ConnectConfig(ctx, p.login("postgres"))
		return err == nil || code(err) == wrongPassword
	}) != nil {
		return context.Cause(ctx)
	}
	if err != nil {
		return innermost(err)
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, "CREATE DATABASE "+DatabaseName); err != nil && code(err) != duplicateDatabase {
		return err
	}
	return nil
}

// Stop exports the data, shuts the server down, and returns when it has ended.
func (p *Private) Stop() {
	ctx, cancel := context.WithTimeout(context.Background(), exportPatience)
	defer cancel()
	if p.stop != nil {
		if err := p.exportAndHalt(ctx); err != nil {
			p.log.WarnContext(ctx, "the private database was not exported, so its next start needs the same major version of Postgres", "err", err)
		}
	}
	p.Abandon()
}

// halt shuts the server down if it runs.
func (p *Private) halt() {
	if p.stop != nil {
		p.stop()
		<-p.stopped
		p.stop = nil
	}
}

// Abandon is Stop with no export, for a server whose data is thrown away.
func (p *Private) Abandon() {
	p.halt()
	if p.socket != "" {
		_ = os.RemoveAll(p.socket)
	}
	if p.dir != nil {
		_ = p.dir.Close()
	}
}
