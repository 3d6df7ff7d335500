package sandbox

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// tick is the unit of the times in /proc.
const tick = 10 * time.Millisecond

// startOf returns the ticks from the system's start to a process's, or 0.
func startOf(pid int) (ticks int64) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)) // There is no process 0.
	if fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:])); len(fields) > 19 {
		ticks, _ = strconv.ParseInt(fields[19], 10, 64)
	}
	return ticks
}

// startCommand gives it the number and the start time of a process outside, where it can. Hermes trusts
// its PID file only if both match. The command works with any others too.
func startCommand(path string, args []string, wantedPID int, started int64) (pid int, err error) {
	err = withNoRights(func() error {
		if wantedPID != 0 {
			_ = os.WriteFile("/proc/sys/kernel/ns_last_pid", []byte(strconv.Itoa(wantedPID-1)), 0o600)
		}
		if started != 0 {
			if err := setBootClock(time.Duration(started) * tick); err != nil {
				return err
			}
		}
		pid, err = forkExec(path, args)
		return err
	})
	if started != 0 && errors.Is(err, unix.EINVAL) { // Up to Linux 6.1, Go cannot start a child with another clock.
		return startCommand(path, args, wantedPID, 0)
	}
	return pid, err
}

// setBootClock has this thread's next child find that the system started that long ago. The time of day stays.
// Where the system does not allow that, it does nothing.
func setBootClock(to time.Duration) error {
	if refused := unix.Unshare(unix.CLONE_NEWTIME) != nil; refused {
		return nil
	}
	// The supervisor's own files in /proc are closed to it while it cannot be traced. Nothing runs inside yet that could.
	_ = unix.Prctl(unix.PR_SET_DUMPABLE, 1, 0, 0, 0)
	offsets, unopened := os.OpenFile(fmt.Sprintf("/proc/%d/timens_offsets", unix.Gettid()), os.O_WRONLY, 0)
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil || unopened != nil {
		return err
	}
	defer offsets.Close()
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &now) // Every system has that clock.
	offset := unix.NsecToTimespec(to.Nanoseconds() - now.Nano())
	_, _ = fmt.Fprintln(offsets, unix.CLOCK_BOOTTIME, offset.Sec, offset.Nsec)
	return nil
}
