//go:build linux && amd64

package faults_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// failure is how a call goes wrong.
type failure string

const (
	errorOnce failure = "an error, once"
	// errorFromThenOn fails every later call of the same class too, as a full disk does.
	errorFromThenOn failure = "an error from then on"
	// killCaller kills git if the call is git's, and else Aerie. What Aerie started goes on.
	killCaller failure = "a kill of the caller"
	killAll    failure = "a kill of everything"
	// killFromThenOn is killAll, and also kills the recovery that follows.
	killFromThenOn failure = "a kill from then on"
	// lostReply is for a database call that takes effect unseen.
	lostReply failure = "a lost reply"
)

var failures = []failure{errorOnce, errorFromThenOn, killCaller, killAll, killFromThenOn, lostReply}

// fault is one failure, at one step.
type fault struct {
	failure
	step int
	// meanwhile runs while that step's call waits.
	meanwhile func()
}

// running is a subject, with the faults that it is under.
type running struct {
	cmd     *exec.Cmd
	orders  *json.Encoder
	answers *json.Decoder
	printed bytes.Buffer
	ended   chan struct{}

	mu    sync.Mutex
	fault *fault
	steps int
	// struck is the class of the call that the fault met, once it has met one.
	struck class
	// dying has every further call end its process.
	dying bool
}

func startSubject(o subjectOptions) (*running, error) {
	sockets, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(sockets[0])
	theirs := os.NewFile(uintptr(sockets[1]), "socket")
	options, _ := json.Marshal(o)
	r := &running{cmd: exec.Command(os.Args[0]), ended: make(chan struct{})} //nolint:noctx // stop ends it.
	r.cmd.Env, r.cmd.ExtraFiles, r.cmd.Stderr = append(os.Environ(), subjectVariable+"="+string(options), "GOMAXPROCS=1"), []*os.File{theirs}, &r.printed
	in, _ := r.cmd.StdinPipe()
	out, _ := r.cmd.StdoutPipe()
	r.orders, r.answers = json.NewEncoder(in), json.NewDecoder(out)
	err = r.cmd.Start()
	if theirs.Close(); err != nil {
		return nil, err
	}
	listener, err := receiveListener(sockets[0])
	if err != nil {
		_ = r.cmd.Wait()
		return nil, fmt.Errorf("%w: %s", err, &r.printed)
	}
	go func() {
		supervise(listener, r.decide)
		close(r.ended)
	}()
	return r, nil
}

func (r *running) decide(c call) syscall.Errno {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.dying {
		_ = syscall.Kill(int(c.thread), syscall.SIGKILL)
		return syscall.EIO
	}
	if r.fault == nil {
		return 0
	}
	pid, kind := r.cmd.Process.Pid, c.class()
	errno := map[class]syscall.Errno{fileWrite: syscall.ENOSPC, programStart: syscall.ENOMEM, databaseCall: syscall.ECONNRESET}[kind]
	// The hundreds of queries in one pg_dump can only end it, which its start and its writes stand for.
	if kind == "" || (kind == databaseCall && !c.by(pid)) || (r.fault.failure == lostReply && kind != databaseCall) {
		return 0
	}
	if r.steps++; r.steps != r.fault.step {
		if r.fault.failure == errorFromThenOn && kind == r.struck {
			return errno
		}
		return 0
	}
	r.struck = kind
	r.fault.meanwhile()
	switch r.fault.failure {
	case lostReply:
		if c.cutSocket(pid, unix.SHUT_RD) == nil {
			return 0
		}
	case killAll, killFromThenOn:
		r.dying = true
		_ = r.cmd.Process.Kill()
		fallthrough
	case killCaller:
		_ = syscall.Kill(int(c.thread), syscall.SIGKILL)
	}
	return errno
}

// do gives an order under a fault, which may be nil. alive is false if the subject did not answer.
// steps is how many calls the fault could have met.
func (r *running) do(o order, f *fault) (answer outcome, steps int, alive bool) {
	r.mu.Lock()
	r.fault, r.steps, r.struck = f, 0, ""
	r.mu.Unlock()
	hung := time.AfterFunc(2*time.Minute, func() { _ = r.cmd.Process.Signal(syscall.SIGQUIT) })
	defer hung.Stop()
	alive = r.orders.Encode(o) == nil && r.answers.Decode(&answer) == nil
	r.mu.Lock()
	defer r.mu.Unlock()
	r.fault = nil
	return answer, r.steps, alive
}

// stop kills the subject, and returns what it printed. What it started may go on.
func (r *running) stop() string {
	_ = r.cmd.Process.Kill()
	_ = r.cmd.Wait()
	r.mu.Lock()
	dying := r.dying
	r.mu.Unlock()
	if dying {
		<-r.ended
	}
	return r.printed.String()
}
