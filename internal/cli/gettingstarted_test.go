package cli

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"aerie/internal/platform/postgres/pgtest"
)

var (
	terminalBlock = regexp.MustCompile("(?s)```(console|text)\n(.*?)```")
	typedAnswer   = regexp.MustCompile(`^(go|no) \d+$`)
)

// TestGettingStarted does what the page says. A console block holds commands, each with some
// lines of its output. A text block holds lines of the service's terminal, and answers typed there.
func TestGettingStarted(t *testing.T) {
	t.Parallel()
	r := newReader(t)
	for _, block := range terminalBlock.FindAllStringSubmatch(readPage(t, "docs/getting-started.md"), -1) {
		if block[1] == "text" {
			r.converse(block[2])
			continue
		}
		for _, step := range strings.Split("\n"+block[2], "\n$ ")[1:] {
			command, shown, _ := strings.Cut(step, "\n")
			if strings.HasPrefix(command, "aerie serve") {
				r.serve(command)
			} else {
				r.run(command, shown)
			}
		}
	}
	for name, want := range map[string]string{"SOUL.md": "Be kind.\nBe brief.\n", "config.yaml": "aerie hook"} {
		if got, err := os.ReadFile(filepath.Join(r.home, ".hermes", name)); err != nil || !strings.Contains(string(got), want) {
			t.Errorf("after the page, %s holds %q (%v); want %q in it", name, got, err, want)
		}
	}
}

// reader is someone who has Hermes and the program, and follows the page.
type reader struct {
	*testing.T
	home, screen string
	env          []string
	keyboard     io.WriteCloser
}

func newReader(t *testing.T) *reader {
	r := &reader{T: t, home: t.TempDir(), screen: filepath.Join(t.TempDir(), "screen")}
	r.env = []string{
		"HOME=" + r.home, "PATH=" + os.Getenv("PATH"), "GORACE=" + os.Getenv("GORACE"), "GIT_CONFIG_NOSYSTEM=1",
		"AERIE_LISTEN=127.0.0.1:0", "AERIE_DATABASE__URL=" + pgtest.Database(t),
	}
	hermes := filepath.Join(r.home, ".hermes")
	r.must(os.Mkdir(hermes, 0o700))
	r.must(os.WriteFile(filepath.Join(hermes, "SOUL.md"), []byte("Be kind.\n"), 0o600))
	r.must(os.WriteFile(filepath.Join(hermes, "config.yaml"), []byte("model: example\n"), 0o600))
	return r
}

func (r *reader) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *reader) shell(command string) *exec.Cmd {
	cmd := exec.CommandContext(r.Context(), "sh", "-c", command)
	cmd.Dir, cmd.Env = r.home, r.env
	return cmd
}

// run wants a failure exactly where the page shows one.
func (r *reader) run(command, shown string) {
	out, err := r.shell(command).CombinedOutput()
	if (err != nil) != strings.Contains(shown, "\naerie: ") {
		r.Fatalf("%s: %v\n%s", command, err, out)
	}
	for line := range strings.Lines(shown) {
		if !shows(out, line) {
			r.Fatalf("%s did not print %q:\n%s", command, line, out)
		}
	}
}

func (r *reader) serve(command string) {
	screen, err := os.Create(r.screen)
	r.must(err)
	defer screen.Close()
	service := r.shell("exec " + command)
	service.Stdout, service.Stderr = screen, screen
	service.Cancel, service.WaitDelay = func() error { return r.keyboard.Close() }, patience
	r.keyboard, err = service.StdinPipe()
	r.must(err)
	r.must(service.Start())
	r.Cleanup(func() {
		if _ = service.Wait(); !service.ProcessState.Success() {
			r.Errorf("at the end of its input, the service ended with %s", service.ProcessState)
		}
	})
	r.await("Nothing is pending…")
}

func (r *reader) converse(block string) {
	for line := range strings.Lines(block) {
		if !typedAnswer.MatchString(strings.TrimSpace(line)) {
			r.await(line)
			continue
		}
		_, err := fmt.Fprint(r.keyboard, line)
		r.must(err)
	}
}

func (r *reader) await(line string) {
	var screen []byte
	if err := eventually(func() bool {
		screen, _ = os.ReadFile(r.screen)
		return shows(screen, line)
	}); err != nil {
		r.Fatalf("the service's terminal never showed %q:\n%s", line, screen)
	}
}

// shows reports whether out has the whole line, in which … stands for any text.
func shows(out []byte, line string) bool {
	pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSuffix(line, "\n")), "…", ".*")
	return regexp.MustCompile("(?m)^" + pattern + "$").Match(out)
}
