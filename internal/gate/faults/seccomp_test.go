//go:build linux && amd64

package faults_test

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// class is what a system call is for.
type class string

const (
	fileWrite    class = "file write"
	programStart class = "start of a program"
	databaseCall class = "database call"
)

var (
	writes      = []uint32{unix.SYS_WRITE, unix.SYS_WRITEV, unix.SYS_PWRITE64, unix.SYS_SENDTO}
	otherCalls  = []uint32{unix.SYS_EXECVE, unix.SYS_FSYNC, unix.SYS_FDATASYNC, unix.SYS_RENAME, unix.SYS_RENAMEAT, unix.SYS_RENAMEAT2, unix.SYS_UNLINK, unix.SYS_UNLINKAT}
	folderCalls = []uint32{unix.SYS_MKDIR, unix.SYS_MKDIRAT, unix.SYS_RMDIR, unix.SYS_LINK, unix.SYS_LINKAT, unix.SYS_SYMLINK, unix.SYS_SYMLINKAT}
)

// trapOwnCalls makes this process, and all that it starts, wait before each call that can be
// failed. It sends the descriptor on which they wait over the socket.
func trapOwnCalls(socket int) error {
	const load, ifEqual, ifSet, answer = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, unix.BPF_JMP | unix.BPF_JSET | unix.BPF_K, unix.BPF_RET | unix.BPF_K
	const numberAt, thirdArgumentAt = 0, 32
	ask := unix.SockFilter{Code: answer, K: unix.SECCOMP_RET_USER_NOTIF}
	filter := []unix.SockFilter{{Code: load, K: numberAt}}
	for _, calls := range [][]uint32{writes, otherCalls, folderCalls} {
		for _, call := range calls {
			filter = append(filter, unix.SockFilter{Code: ifEqual, K: call, Jf: 1}, ask)
		}
	}
	filter = append(filter, unix.SockFilter{Code: ifEqual, K: unix.SYS_OPENAT, Jf: 3}, unix.SockFilter{Code: load, K: thirdArgumentAt},
		unix.SockFilter{Code: ifSet, K: unix.O_CREAT, Jf: 1}, ask, unix.SockFilter{Code: answer, K: unix.SECCOMP_RET_ALLOW})
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_TSYNC | unix.SECCOMP_FILTER_FLAG_TSYNC_ESRCH | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return errno
	}
	return errors.Join(unix.Sendmsg(socket, []byte{0}, unix.UnixRights(int(listener)), nil, 0), unix.Close(int(listener)), unix.Close(socket))
}

func receiveListener(socket int) (int, error) {
	rights := make([]byte, unix.CmsgSpace(4))
	_, n, _, _, err := unix.Recvmsg(socket, []byte{0}, rights, unix.MSG_CMSG_CLOEXEC)
	if err != nil {
		return 0, err
	}
	messages, err := unix.ParseSocketControlMessage(rights[:n])
	if err != nil || len(messages) == 0 {
		return 0, errors.Join(errors.ErrUnsupported, err)
	}
	descriptors, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return 0, err
	}
	return descriptors[0], nil
}

// call is the kernel's struct seccomp_notif.
type call struct {
	id            uint64
	thread, _     uint32
	number, _     uint32
	_             uint64
	descriptor, _ uint64
	_             [4]uint64
}

// class returns "" for a write that is to neither a file nor a socket.
func (c call) class() class {
	switch c.number {
	case unix.SYS_EXECVE:
		return programStart
	case unix.SYS_WRITE, unix.SYS_WRITEV, unix.SYS_PWRITE64, unix.SYS_SENDTO:
		switch target, _ := os.Readlink(fmt.Sprintf("/proc/%d/fd/%d", c.thread, c.descriptor)); {
		case strings.HasPrefix(target, "socket:"):
			return databaseCall
		case !strings.HasPrefix(target, "/") || target == os.DevNull:
			return ""
		}
	}
	return fileWrite
}

// by reports whether the process itself makes the call, and not a program that it started.
func (c call) by(pid int) bool {
	_, err := os.Stat(fmt.Sprintf("/proc/%d/task/%d", pid, c.thread))
	return err == nil
}

// cutSocket shuts down the socket that the process writes to, in one direction or both.
func (c call) cutSocket(pid, how int) error {
	process, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return err
	}
	defer unix.Close(process)
	socket, err := unix.PidfdGetfd(process, int(c.descriptor), 0)
	if err != nil {
		return err
	}
	return errors.Join(unix.Shutdown(socket, how), unix.Close(socket))
}

// supervise lets each call go on, or fails it with the error that decide returns, until the last
// process under the listener has ended.
func supervise(listener int, decide func(call) syscall.Errno) {
	defer unix.Close(listener)
	for {
		waiting := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
		if _, err := unix.Poll(waiting, -1); err == nil && waiting[0].Revents&unix.POLLIN == 0 {
			return
		} else if err != nil {
			continue
		}
		var c call
		if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(listener), unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&c))); errno != 0 {
			continue // Its process has ended.
		}
		response := struct {
			id           uint64
			_            int64
			error, flags int32
		}{id: c.id, error: -int32(decide(c))}
		if response.error == 0 {
			response.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
		}
		for {
			if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(listener), unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&response))); errno != unix.EINTR {
				break
			}
		}
	}
}
