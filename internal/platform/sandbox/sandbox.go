// Package sandbox runs a program so that the system itself refuses it some writes and reads, with no
// root. Linux does that with namespaces, and macOS with a Seatbelt profile.
//
// Start runs this same program again, as a supervisor. That closes the sandbox, tests it, starts the
// command, and stays beside it. The two talk over a socket, so each ends when the other does.
// Start reading at Start, and then Supervise.
package sandbox

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"aerie/internal/change"
	"aerie/internal/platform/poll"
)

// Access is what a path allows inside the sandbox. For a folder it holds for all that is below,
// until a longer path says otherwise.
type Access int

// The kinds of access, from the mildest to the strictest.
const (
	// Pinned can be neither renamed nor removed. It says nothing about what is below.
	Pinned Access = iota + 1
	Writable
	ReadOnly
	// Private is a folder whose contents are hidden. Where HasPrivateFolders is set, the command gets an empty one of its own there.
	Private
	Hidden
)

// Layout is what a sandbox refuses.
type Layout struct {
	// Paths are absolute, and only their last part may be a symlink. Linux can protect a path only
	// once it exists. Each folder above them is pinned too.
	Paths map[string]Access
	// Folders are watched for new entries, and Concerns says whether one calls for a new layout.
	Folders  []string
	Concerns func(path string, isFolder bool) bool
	// Vacant are read-only paths at which nothing stands yet. The sandbox only hands them on, as Box.Vacant.
	Vacant []string
	// Unwritable and Unreadable are files that exist. The command starts only if the sandbox refuses them.
	Unwritable, Unreadable string
}

// Plan makes a layout from the files as they are now. It reaches the supervisor as JSON.
type Plan interface {
	// Layout is called with first set before the command starts, and may then make files.
	Layout(first bool) Layout
}

// ErrUnavailable is the kind of error of a sandbox that the system does not allow, or does not enforce.
var ErrUnavailable = errors.New("the sandbox is not available")

// order is what the supervisor is told first. Any later message is a signal for the command.
type order[P Plan] struct {
	Plan P
	// Path is empty if the sandbox is only to be tested.
	Path string
	Args []string
	// PID, if set, is the number that the command should have inside.
	PID int
	// Started is when that process started, in the unit of startOf.
	Started int64
}

// report is a message from the supervisor. The first says whether the command has started.
type report struct {
	Error, Hint string
	Unavailable bool
	Status      syscall.WaitStatus
	Vacant      []string
	// Changed says only that something has appeared at a path of the layout.
	Changed bool
}

// socketVariable marks the supervisor, and has the number of its socket.
const socketVariable = "AERIE_SUPERVISOR_SOCKET"

// Box is a running sandbox. Closing it ends all that is inside.
type Box struct {
	// Vacant is that of the layout, as it was before the command started.
	Vacant []string
	// Changed gets a signal whenever something has appeared at a path of the layout.
	Changed chan struct{}

	socket *os.File
	// reports has those about the command. It is closed when the supervisor ends.
	reports chan report
}

// Start is cmd.Start for a command that is to run in a sandbox. It never runs it without one.
// The caller waits for cmd as usual, which then stands for the supervisor, and closes the box.
// A cmd with no Path only tests the sandbox.
//
// If pid is not zero, the command sees that as its own number where it can, and that process's start as its own.
// A file in which it leaves those then names that process to those outside.
func Start[P Plan](cmd *exec.Cmd, plan P, pid int) (*Box, error) {
	if _, err := os.Stat(cmp.Or(cmd.Dir, ".")); err != nil { // The start would fail as if the system had no sandbox.
		return nil, fmt.Errorf("the working folder is gone: %w", err)
	}
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	first := order[P]{Plan: plan, Path: cmd.Path, Args: cmd.Args, PID: pid, Started: startOf(pid)}
	cmd.Env = append(cmd.Environ(), fmt.Sprintf("%s=%d", socketVariable, 3+len(cmd.ExtraFiles)))
	cmd.ExtraFiles = append(cmd.ExtraFiles, theirs)
	if err = cmd.Err; err == nil {
		err = startSupervisor(cmd, plan)
	}
	if _ = theirs.Close(); err != nil {
		_ = ours.Close()
		return nil, err
	}
	box := &Box{Changed: make(chan struct{}, 1), socket: ours, reports: make(chan report, 1)}
	if err := box.begin(json.NewEncoder(ours).Encode(first)); err != nil {
		box.Close()
		_ = cmd.Wait() // Its report has said why it ends.
		return nil, err
	}
	return box, nil
}

// begin waits for the first report, and from then on listens for the others.
func (b *Box) begin(sending error) error {
	var r report
	reports := json.NewDecoder(b.socket)
	if err := errors.Join(sending, reports.Decode(&r)); err != nil {
		return unavailable(fmt.Errorf("its supervisor ended at once: %w", err))
	}
	switch {
	case r.Unavailable:
		return change.Errorf(ErrUnavailable, "%s", r.Error).Hintf("%s", r.Hint)
	case r.Error != "":
		return errors.New(r.Error)
	}
	b.Vacant = r.Vacant
	go b.listen(reports)
	return nil
}

// listen passes the supervisor's reports on. It never waits for the caller, who need not ask for them.
func (b *Box) listen(reports *json.Decoder) {
	defer close(b.reports)
	for {
		var r report
		if reports.Decode(&r) != nil {
			return
		}
		if r.Changed {
			poll.Wake(b.Changed)
			continue
		}
		select {
		case <-b.reports: // A later report says more of the command than one that nobody has read.
		default:
		}
		b.reports <- r
	}
}

func unavailable(cause error) error {
	return change.Errorf(ErrUnavailable, "this system does not allow the sandbox: %v", cause).Hintf("%s", remedy())
}

func socketPair() (ours, theirs *os.File, _ error) {
	// macOS cannot make the sockets close-on-exec in one step, so no program may start meanwhile.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, fmt.Errorf("making the sandbox's socket: %w", err)
	}
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	_ = syscall.SetNonblock(fds[0], true) // A blocking read would keep it open after Close. This fails only for a bad descriptor.
	return os.NewFile(uintptr(fds[0]), "sandbox"), os.NewFile(uintptr(fds[1]), "sandbox"), nil
}

// Signal sends the command a signal, unless it has ended.
func (b *Box) Signal(signal syscall.Signal) { _ = json.NewEncoder(b.socket).Encode(signal) }

// Next waits until the command stops or ends. It fails if the sandbox broke, which ends the command.
func (b *Box) Next() (syscall.WaitStatus, error) {
	r, open := <-b.reports
	if !open {
		return 0, errors.New("the sandbox's supervisor was killed")
	}
	if r.Error != "" {
		return 0, errors.New(r.Error)
	}
	return r.Status, nil
}

// Close ends whatever still runs inside.
func (b *Box) Close() { _ = b.socket.Close() }
