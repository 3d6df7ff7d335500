package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"aerie/internal/platform/postgres/pgtest"
)

// reader is someone who has Hermes and the program, in a home folder of their own.
type reader struct {
	*testing.T
	home string
	env  []string
}

func newReader(t *testing.T) *reader {
	r := &reader{T: t, home: t.TempDir()}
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

// run wants a failure exactly where shown has one, and each line of shown somewhere in the output.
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

// shows reports whether out has the whole line, in which … stands for any text.
func shows(out []byte, line string) bool {
	pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSuffix(line, "\n")), "…", ".*")
	return regexp.MustCompile("(?m)^" + pattern + "$").Match(out)
}
