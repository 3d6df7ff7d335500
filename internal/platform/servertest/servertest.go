// Package servertest runs the real servers that `make test-real` installs, on loopback and in a scratch home.
package servertest

import (
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

// patience only turns a hang into a failure.
const patience = 10 * time.Minute

// Path finds something that is installed.
func Path(name string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(file, "../../../../.tools/servers", name)
}

// Server is a program that takes --host and --port, or else its address from a variable.
type Server struct {
	// Program is as Path takes it. Env is added to an environment that is otherwise nearly empty.
	Program   string
	Args, Env []string
	// AddressVariable, if set, names the variable that gets host:port in place of the two flags.
	AddressVariable string
	// AddressFlag, if set, is a flag that does so.
	AddressFlag string
	// Ready is a path that answers 200 once the server has started.
	Ready string
}

// Start returns the address of a server that lasts as long as the test. A test that fails prints the end of its log.
func (s Server) Start(t *testing.T) (url string) {
	t.Helper()
	home := t.TempDir()
	log, err := os.Create(filepath.Join(home, "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	// Whatever it would fetch from outside is sent here, and refused.
	outside := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(outside.Close)
	free := httptest.NewServer(nil)
	free.Close()
	host, port, _ := net.SplitHostPort(free.Listener.Addr().String())

	switch {
	case s.AddressVariable != "":
		s.Env = append([]string{s.AddressVariable + "=" + host + ":" + port}, s.Env...)
	case s.AddressFlag != "":
		s.Args = append([]string{s.AddressFlag, host + ":" + port}, s.Args...)
	default:
		s.Args = append([]string{"--host", host, "--port", port}, s.Args...)
	}
	cmd := exec.CommandContext(t.Context(), Path(s.Program), s.Args...)
	// An interrupt lets a server end the processes that it started.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 10*time.Second
	cmd.Env = slices.Concat([]string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "HTTP_PROXY=" + outside.URL, "HTTPS_PROXY=" + outside.URL, "NO_PROXY=" + host}, s.Env)
	cmd.Dir, cmd.Stdout, cmd.Stderr = home, log, log
	if err := cmd.Start(); err != nil {
		t.Fatalf("%v; make test-real installs it", err)
	}
	ended := make(chan struct{})
	go func() { _ = cmd.Wait(); close(ended) }()
	t.Cleanup(func() {
		if <-ended; t.Failed() {
			said, _ := os.ReadFile(log.Name())
			t.Logf("the log of %s ends:\n%s", s.Program, said[max(0, len(said)-6000):])
		}
	})
	for late := time.After(patience); Send(t, http.MethodGet, free.URL+s.Ready, "") != http.StatusOK; {
		select {
		case <-ended:
			t.Fatalf("%s ended", s.Program)
		case <-late:
			t.Fatalf("%s did not start", s.Program)
		case <-time.After(200 * time.Millisecond):
		}
	}
	return free.URL
}

// Send sends JSON, and returns the status of the answer, or zero if there is none.
func Send(t *testing.T, method, url, body string) int {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}
