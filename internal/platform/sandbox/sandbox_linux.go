package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// SurvivesRenames says that a path is protected whichever file stands there, and before any does.
// A mount belongs to the file, so a rename over it from outside drops the protection until the
// supervisor has mounted the new one.
const SurvivesRenames = false

// HasPrivateFolders says that a Private folder is replaced, and not just hidden.
const HasPrivateFolders = true

// capabilities are the supervisor's. They count only for the sandbox's own mounts and clock, and its user's own files.
var capabilities = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_DAC_READ_SEARCH, unix.CAP_SETPCAP, unix.CAP_SYS_TIME}

func remedy() string {
	setting := func(name string) string {
		value, _ := os.ReadFile("/proc/sys/" + name) // Most systems lack most of them.
		return strings.TrimSpace(string(value))
	}
	switch self, _ := os.Executable(); {
	case setting("kernel/apparmor_restrict_unprivileged_userns") == "1":
		return fmt.Sprintf(`AppArmor must allow it: as root, write "profile aerie %s flags=(unconfined) { userns, }" to /etc/apparmor.d/aerie, and run apparmor_parser -r on that file`, self)
	case setting("user/max_user_namespaces") == "0":
		return "allow user namespaces: sudo sysctl user.max_user_namespaces=10000"
	case setting("kernel/unprivileged_userns_clone") == "0":
		return "allow user namespaces: sudo sysctl kernel.unprivileged_userns_clone=1"
	}
	return "it needs Linux 5.12 and user namespaces, which a container or a unit with RestrictNamespaces= forbids; run it outside those, or use a separate account (docs/reference/security.md)"
}

// startSupervisor makes it the first process of new namespaces, under the same user. So no process
// outside can be named from inside, and the kernel kills all that is inside when the supervisor ends.
func startSupervisor(cmd *exec.Cmd, _ Plan) error {
	inNamespaces(cmd, unix.CLONE_NEWPID)
	cmd.Path, cmd.Args = "/proc/self/exe", []string{"aerie-sandbox"}
	if err := cmd.Start(); err != nil {
		return unavailable(err)
	}
	return nil
}

// inNamespaces gives a command its own mounts, and the right to change them, under the same user.
func inNamespaces(cmd *exec.Cmd, more uintptr) {
	attr := cmp.Or(cmd.SysProcAttr, &syscall.SysProcAttr{})
	attr.Cloneflags, attr.AmbientCaps = unix.CLONE_NEWUSER|unix.CLONE_NEWNS|more, capabilities
	attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}}
	attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}}
	cmd.SysProcAttr = attr
}

// closeSandbox makes the mounts. keepClosed mends them for as long as it can, and then says why not.
func closeSandbox(plan Plan, layout Layout) (keepClosed func(changed chan<- struct{}) error, _ error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, fmt.Errorf("the working folder is gone: %w", err)
	}
	// The command may neither trace the supervisor, nor inherit a descriptor from before the mounts.
	err = errors.Join(unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0), unix.CloseRange(3, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC))
	if err != nil {
		return nil, unavailable(err)
	}
	if err := unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
		return nil, unavailable(fmt.Errorf("mounting /proc: %w", err))
	}
	if err := copySSHSettings(); err != nil {
		return nil, unavailable(fmt.Errorf("copying ssh's settings: %w", err))
	}
	m, err := newMounts(plan)
	if err == nil {
		err = m.adopt(layout)
	}
	if err != nil {
		return nil, unavailable(err)
	}
	// The old working folder would lead around the mounts.
	if err := os.Chdir(dir); err != nil {
		return nil, fmt.Errorf("the working folder is hidden in the sandbox: %w", err)
	}
	return m.keep, nil
}

// restrictThread sees to it that a program which this thread starts has no capability, and can gain
// none. Such a program gets at most those that the thread has and that are in its bounding set.
func restrictThread() (err error) {
	var held [2]unix.CapUserData
	for _, capability := range capabilities {
		held[0].Permitted |= 1 << capability
		err = errors.Join(err, unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0))
	}
	held[0].Effective = held[0].Permitted
	err = errors.Join(err, unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &held[0]), unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	if err != nil {
		return fmt.Errorf("dropping capabilities: %w", err)
	}
	scopeSignals()
	return forbidTyping()
}

// scopeSignals keeps a signal to the whole process group inside, on Linux 6.12 and later. On a
// terminal that group may hold other programs of the owner's.
func scopeSignals() {
	attr := unix.LandlockRulesetAttr{Scoped: unix.LANDLOCK_SCOPE_SIGNAL}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0) //nolint:gosec // The call takes a pointer.
	if errno == 0 {
		_, _, _ = unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0)
		_ = unix.Close(int(ruleset))
	}
}

// forbidTyping refuses the two requests that put text into a terminal's input, where the owner's
// shell would run it later.
func forbidTyping() error {
	terminal, err := os.Open("/dev/tty")
	if errors.Is(err, unix.ENXIO) { // They work only on a process's own terminal, and a filter slows every system call.
		return nil
	}
	_ = terminal.Close()
	const callNumber, request = 0, 24 // These are offsets in the kernel's seccomp_data.
	load := func(offset uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
	}
	skipIf := func(value uint32, ifEqual, ifNot uint8) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jt: ifEqual, Jf: ifNot}
	}
	filter := []unix.SockFilter{
		load(callNumber),
		skipIf(unix.SYS_IOCTL, 2, 0),
		skipIf(54, 1, 0),         // This is ioctl for a 32-bit program, on x86 and on ARM.
		skipIf(0x40000202, 0, 4), // This is ioctl for an x32 program.
		load(request),
		skipIf(unix.TIOCSTI, 1, 0),
		skipIf(unix.TIOCLINUX, 0, 1),
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}                                                                             //nolint:gosec // It is short.
	_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW, uintptr(unsafe.Pointer(&program))) //nolint:gosec // The call takes a pointer.
	if errno != 0 {
		return fmt.Errorf("filtering system calls: %w", errno)
	}
	return nil
}

// endAll exits, at which the kernel kills all that is in the sandbox.
func endAll(_, status int) { os.Exit(status) }

// ssh refuses an included file of settings that belongs to neither root nor the user, and inside
// the sandbox root's files seem to be nobody's. These are the ones that distributions include.
const (
	sshIncludes  = "/etc/ssh/ssh_config.d"
	cryptoPolicy = "/etc/crypto-policies/back-ends/openssh.config"
)

// copySSHSettings covers those files with read-only copies that are the user's own.
func copySSHSettings() error {
	const policyCopy = sshIncludes + "/.crypto-policy"
	paths, _ := filepath.Glob(sshIncludes + "/*.conf") // The pattern is well formed.
	if len(paths) == 0 {
		return nil
	}
	copies := map[string][]byte{}
	for _, path := range append(paths, cryptoPolicy) {
		if content, err := os.ReadFile(path); err == nil && path == cryptoPolicy {
			copies[policyCopy] = content
		} else if err == nil {
			copies[path] = content
		}
	}
	if err := unix.Mount("tmpfs", sshIncludes, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=700,size=1m"); err != nil {
		return err
	}
	var err error
	for path, content := range copies {
		err = errors.Join(err, os.WriteFile(path, content, 0o600))
	}
	err = errors.Join(err, unix.MountSetattr(unix.AT_FDCWD, sshIncludes, 0, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}))
	if copies[policyCopy] != nil {
		err = errors.Join(err, unix.Mount(policyCopy, cryptoPolicy, "", unix.MS_BIND, ""))
	}
	return err
}
