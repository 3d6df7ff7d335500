// Package vmtest runs Aerie under the real systemd, in a virtual machine that has no network.
//
// Its test has the build tag `real`, and `make test-real-systemd` runs it, once testdata/image.sh has
// built the machine. The processor is emulated, so the test needs no privilege, and is slow.
// Start reading at Boot.
package vmtest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

const (
	// image is where `make` has image.sh put the machine.
	image = "../../../.tools/vm"
	// patience only ends a wait that would otherwise go on for ever.
	patience = 10 * time.Minute
)

// Machine is a running virtual machine. What it writes to its disk is gone when the test ends.
type Machine struct {
	// Root has a shell of root's that is no login. Owner has the shell of the account owner, after LogIn.
	Root, Owner *Terminal
}

// Boot builds aerie, and starts the machine with that installed.
func Boot(t *testing.T) *Machine {
	t.Helper()
	dir := t.TempDir()
	files, disk := filepath.Join(dir, "files"), filepath.Join(dir, "files.img")
	must(t, os.CopyFS(files, os.DirFS("testdata/files")))
	build := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-o", files, "aerie/cmd/aerie")
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH=amd64")
	for _, cmd := range []*exec.Cmd{build, exec.CommandContext(t.Context(), "/sbin/mkfs.ext4", "-q", "-d", files, disk, "200M")} {
		if said, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", cmd, err, said)
		}
	}

	// The first serial port has the kernel's messages, and the other two are the terminals.
	ports, err := new(net.ListenConfig).Listen(t.Context(), "unix", filepath.Join(dir, "ports"))
	must(t, err)
	defer ports.Close()
	messages := filepath.Join(dir, "boot.log")
	qemu := exec.CommandContext(t.Context(), "qemu-system-x86_64", "-accel", "tcg", "-m", "2000", "-nic", "none", "-display", "none", "-device", "virtio-rng-pci",
		"-kernel", image+"/vmlinuz", "-initrd", image+"/initrd.img", "-append", "root=/dev/vda rw console=ttyS0",
		"-drive", "file="+image+"/disk.img,if=virtio,format=raw,snapshot=on", "-drive", "file="+disk+",if=virtio,format=raw,readonly=on",
		"-serial", "file:"+messages, "-serial", "unix:"+ports.Addr().String(), "-serial", "unix:"+ports.Addr().String())
	qemu.Stderr = os.Stderr
	must(t, qemu.Start())
	go func() {
		_ = qemu.Wait()   // The test's end kills it.
		_ = ports.Close() // If it cannot start, nothing waits for it to connect.
	}()
	t.Cleanup(func() {
		if said, _ := os.ReadFile(messages); t.Failed() {
			t.Logf("the machine's last messages:\n%s", said[max(0, len(said)-3000):])
		}
	})
	m := &Machine{Root: accept(t, "root", ports), Owner: accept(t, "owner", ports)}
	m.Root.ready("ready> ")
	return m
}

// Reboot restarts the machine in the orderly way.
func (m *Machine) Reboot() {
	m.Root.Type("systemctl reboot")
	m.Root.ready("ready> ")
}

// LogIn starts a login of the owner's, as at a console.
func (m *Machine) LogIn() {
	m.Root.Run("systemd-run --quiet agetty --autologin owner ttyS2 dumb")
	m.Owner.ready(`owner@machine:~\$ `)
}

// LogOut ends that login, and returns once logind has done all that follows from that.
func (m *Machine) LogOut() {
	m.Owner.Type("exit")
	m.Root.Await(`! loginctl list-sessions | grep owner`)
	m.Root.Await(`test -e /var/lib/systemd/linger/owner || ! pgrep -u owner`)
}

// Terminal is a serial port with a shell at its other end.
type Terminal struct {
	t      *testing.T
	name   string
	port   net.Conn
	unread string
}

func accept(t *testing.T, name string, ports net.Listener) *Terminal {
	t.Helper()
	port, err := ports.Accept()
	must(t, err)
	t.Cleanup(func() { _ = port.Close() })
	return &Terminal{t: t, name: name, port: port}
}

// ready waits for a shell's first prompt, and then has it print nothing but the output of its commands.
func (s *Terminal) ready(prompt string) {
	s.See(prompt)
	s.Run(`stty -echo cols 500 rows 50; PS1= PS2= HISTFILE=; export PAGER=cat SYSTEMD_PAGER= SYSTEMD_COLORS=0; test -z "$BASH" || set +o emacs +o history +H`)
}

// Type types a line.
func (s *Terminal) Type(line string) {
	s.t.Helper()
	_, err := fmt.Fprint(s.port, line, "\r")
	must(s.t, err)
}

// See waits for a pattern, and returns all that has come since the last one, up to its end.
func (s *Terminal) See(pattern string) string {
	s.t.Helper()
	wanted, chunk := regexp.MustCompile(pattern), make([]byte, 4096)
	must(s.t, s.port.SetReadDeadline(time.Now().Add(patience)))
	for !wanted.MatchString(s.unread) {
		n, err := s.port.Read(chunk)
		if s.unread += strings.ReplaceAll(string(chunk[:n]), "\r", ""); err != nil {
			s.t.Fatalf("%s never saw %q: %v\n%s", s.name, pattern, err, s.unread)
		}
	}
	end := wanted.FindStringIndex(s.unread)[1]
	seen := s.unread[:end]
	s.unread = s.unread[end:]
	return seen
}

// Answer is what is typed whenever a command's output ends in a pattern.
type Answer struct{ To, With string }

// Try runs a command, and returns its output and whether it succeeded.
func (s *Terminal) Try(command string, answers ...Answer) (said string, ok bool) {
	s.t.Helper()
	start, stops := time.Now(), `\[status \d+\]\n`
	for _, a := range answers {
		stops += "|" + a.To
	}
	s.Type(command + `; echo "[status $?]"`)
	for {
		said += s.See(stops)
		i := slices.IndexFunc(answers, func(a Answer) bool { return regexp.MustCompile(a.To + "$").MatchString(said) })
		if i < 0 {
			break
		}
		s.Type(answers[i].With)
	}
	end := strings.LastIndex(said, "[status ")
	s.t.Logf("%s$ %s (%.0f s)\n%s", s.name, command, time.Since(start).Seconds(), said[:end])
	return said[:end], said[end:] == "[status 0]\n"
}

// Run is Try for a command that must succeed.
func (s *Terminal) Run(command string, answers ...Answer) string {
	s.t.Helper()
	said, ok := s.Try(command, answers...)
	if !ok {
		s.t.Fatalf("%s's command failed: %s", s.name, command)
	}
	return said
}

// Await repeats a command until it succeeds.
func (s *Terminal) Await(command string) {
	s.t.Helper()
	s.Run("until (" + command + ") >/dev/null 2>&1; do sleep 3; done")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
