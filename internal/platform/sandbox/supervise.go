package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"strconv"
	"sync"
	"syscall"

	"aerie/internal/change"
)

// Signals are those that people and terminals send to a program.
var Signals = []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGTSTP, syscall.SIGTTIN, syscall.SIGTTOU}

// Catch delivers Signals to a channel, except those that are ignored, as under nohup: a command inherits that.
func Catch() <-chan os.Signal {
	caught := make(chan os.Signal, len(Signals))
	for _, s := range Signals {
		if !signal.Ignored(s) {
			signal.Notify(caught, s)
		}
	}
	return caught
}

// supervisor is the process between Start's caller and the command.
type supervisor struct {
	mu      sync.Mutex
	reports *json.Encoder
}

// Supervise returns at once, unless this process was started by Start with a plan of the type P.
// Every program that calls Start calls it first, from an init function.
func Supervise[P Plan]() {
	fd, err := strconv.ParseUint(os.Getenv(socketVariable), 10, 16)
	if err != nil {
		return
	}
	_ = os.Unsetenv(socketVariable) // The name is well formed.
	Catch()                         // The command gets its signals by itself, or over the socket.
	syscall.CloseOnExec(int(fd))
	socket := os.NewFile(uintptr(fd), "sandbox")
	s, orders := &supervisor{reports: json.NewEncoder(socket)}, json.NewDecoder(socket)
	var o order[P]
	s.must(orders.Decode(&o))
	layout := o.Plan.Layout(true)
	keepClosed, err := closeSandbox(o.Plan, layout)
	s.must(err)
	s.must(selfTest(layout))
	if o.Path == "" {
		s.report(report{})
		os.Exit(0)
	}
	pid, err := startCommand(o.Path, o.Args, o.PID, o.Started)
	s.must(err)
	s.report(report{Vacant: layout.Vacant})
	// A listener that has stalled must not hold up the mending.
	changed := make(chan struct{}, 1)
	go func() { s.must(keepClosed(changed)) }()
	go func() {
		for range changed {
			s.report(report{Changed: true})
		}
	}()
	go func() {
		for sent := syscall.Signal(0); orders.Decode(&sent) == nil; {
			_ = syscall.Kill(pid, sent) // It may just have ended.
		}
		endAll(pid, 1)
	}()
	s.wait(pid)
}

func (s *supervisor) report(r report) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.reports.Encode(r) // If nobody listens, the end of the orders ends everything.
}

// must ends the supervisor on an error, and with it the command.
func (s *supervisor) must(err error) {
	if err != nil {
		s.report(report{Error: err.Error(), Hint: change.Hint(err), Unavailable: errors.Is(err, ErrUnavailable)})
		os.Exit(1)
	}
}

// selfTest tries a write that changes nothing, and a read.
func selfTest(l Layout) error {
	for _, try := range []struct {
		path, verb string
		flag       int
	}{{l.Unwritable, "written", os.O_WRONLY}, {l.Unreadable, "read", os.O_RDONLY}} {
		f, err := os.OpenFile(try.path, try.flag, 0)
		if err == nil {
			_ = f.Close()
			return unavailable(fmt.Errorf("in its test, %s could be %s from inside", try.path, try.verb))
		}
		if try.flag == os.O_WRONLY && errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("the sandbox cannot be tested: %w", err)
		}
	}
	return nil
}

// wait reports each stop of the command, and exits as a shell would report its end. On Linux the
// supervisor also inherits every orphan in the sandbox, and clears those away.
func (s *supervisor) wait(command int) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WUNTRACED, nil)
		if errors.Is(err, syscall.EINTR) {
			continue
		}
		if s.must(err); pid != command {
			continue
		}
		switch s.report(report{Status: status}); {
		case status.Signaled():
			endAll(0, 128+int(status.Signal()))
		case status.Exited():
			endAll(0, status.ExitStatus())
		}
	}
}

func forkExec(path string, args []string) (int, error) {
	pid, err := syscall.ForkExec(path, args, &syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 1, 2}})
	if err != nil {
		return 0, fmt.Errorf("%s cannot be started: %w", path, err)
	}
	return pid, nil
}
