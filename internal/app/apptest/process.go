package apptest

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"

	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

// Spawn runs the service as a process, and returns once it is ready. Its pid is in the
// file pid. wait returns when it has ended.
func (w *World) Spawn(program string, env ...string) (process *os.Process, wait func()) {
	w.T.Helper()
	w.Must(os.RemoveAll(w.Home.Address()))
	process, wait = w.Launch(program, "serve", env...)
	w.Write("pid", fmt.Sprint(process.Pid))
	assert.Eventually(w.T, "the service to be ready", func() bool {
		if w.URL = strings.TrimSpace(w.Read("home/serve.url")); w.URL == gatetest.Absent {
			return false
		}
		r, _ := w.Request("", "GET", "/healthz", "")
		return r.Status == http.StatusOK
	})
	return process, wait
}

// Launch starts a command of aerie that runs until the test ends, and does not wait for it.
func (w *World) Launch(program, command string, env ...string) (process *os.Process, wait func()) {
	w.T.Helper()
	cmd := exec.CommandContext(w.T.Context(), program, command)
	cmd.Env, cmd.Stderr = append(append(os.Environ(), "BE_AERIE=1", "AERIE_HOME="+string(w.Home)), env...), &w.Log
	if w.Database == "" { // A killed service would leave its private Postgres running.
		cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	}
	w.Must(cmd.Start())
	wait = sync.OnceFunc(func() { _ = cmd.Wait() })
	w.T.Cleanup(wait)
	return cmd.Process, wait
}

// CLI runs aerie on the world's home, and returns all that it printed.
func (w *World) CLI(stdin string, args ...string) (string, error) {
	cmd := exec.CommandContext(w.T.Context(), os.Args[0], args...)
	cmd.Env, cmd.Stdin, cmd.Dir = append(os.Environ(), "BE_AERIE=1", "AERIE_HOME="+string(w.Home)), strings.NewReader(stdin), w.Dir
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// Fails runs aerie, which must fail with the words and a hint.
func (w *World) Fails(args []string, words ...string) {
	w.T.Helper()
	out, err := w.CLI("", args...)
	if assert.Contains(w.T, out, append(words, "hint: ")...); err == nil {
		w.T.Fatalf("aerie %v did not fail", args)
	}
}
