package setup_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/install/setup"
	"aerie/internal/platform/config"
	"aerie/internal/platform/homedir"
)

// newHome gives the test an environment in which git knows no identity.
func newHome(t *testing.T) homedir.Home {
	dir := t.TempDir()
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); name != "PATH" {
			t.Setenv(name, "")
			must(t, os.Unsetenv(name))
		}
	}
	t.Setenv("HOME", dir)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	return homedir.Home(filepath.Join(dir, "aerie home"))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "git", append([]string{"-C", dir}, args...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("git %v: %v: %s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func TestSampleInsideAnotherRepository(t *testing.T) {
	home := newHome(t)
	outer := filepath.Dir(string(home))
	git(t, outer, "init", "-q")
	_, err := setup.Sample(t.Context(), home)
	must(t, err)
	for _, name := range []string{"os", "vault"} {
		dir := home.Path("sample", name)
		if log, dirty := git(t, dir, "log", "--format=%s"), git(t, dir, "status", "--porcelain", "--ignored"); log != "Start the sample" || dirty != "" {
			t.Errorf("%s has the log %q, and leaves out %q", name, log, dirty)
		}
	}
	if seen := git(t, outer, "status", "--porcelain", "-uall"); strings.Contains(seen, "sample") {
		t.Errorf("the outer repository sees the sample:\n%s", seen)
	}
	for name, want := range map[string]os.FileMode{".": 0o700, "aerie.yaml": 0o600, "owner.token": 0o600, "agent.token": 0o600} {
		info, err := os.Stat(home.Path(name))
		must(t, err)
		if info.Mode().Perm() != want {
			t.Errorf("%s has the mode %v, want %v", name, info.Mode(), want)
		}
	}
}

func TestInterruptedSampleIsFinishedWithoutOverwriting(t *testing.T) {
	home := newHome(t)
	path := os.Getenv("PATH")
	t.Setenv("PATH", t.TempDir())
	if _, err := setup.Sample(t.Context(), home); err == nil || !strings.Contains(err.Error(), "git") || change.Hint(err) == "" {
		t.Errorf("without git: %v, with the hint %q", err, change.Hint(err))
	}
	soul := home.Path("sample", "hermes", "SOUL.md")
	must(t, os.WriteFile(soul, []byte("mine\n"), 0o600))

	t.Setenv("PATH", path)
	_, err := setup.Sample(t.Context(), home)
	must(t, err)
	if got, _ := os.ReadFile(soul); string(got) != "mine\n" {
		t.Errorf("an edited file became %q", got)
	}
	if _, err := setup.Sample(t.Context(), home); !errors.Is(err, change.ErrConflict) {
		t.Errorf("on a finished home: %v, want a conflict", err)
	}
}

func TestPresetKeepsAwkwardPaths(t *testing.T) {
	for _, name := range []string{"My Notes", `a "b" \c`, "a: #b, {c}", "Büro 🦅", "no\u00a0break"} {
		t.Run(name, func(t *testing.T) {
			home := newHome(t)
			vault, hermes := filepath.Join(os.Getenv("HOME"), name), filepath.Join(os.Getenv("HOME"), "agent")
			t.Setenv("HERMES_HOME", hermes)
			must(t, os.Mkdir(vault, 0o700))
			made, err := setup.Preset(home, "personal-os", map[string]string{"vault": vault})
			must(t, err)
			settings, err := config.Load(home, nil)
			must(t, err)
			for i, want := range map[int]setup.Root{1: {Name: "hermes", Path: hermes}, 2: {Name: "vault", Path: vault, Exists: true}} {
				if made.Roots[i] != want || filepath.Base(settings.Roots[i].Path) != filepath.Base(want.Path) {
					t.Errorf("reported %+v and wrote %+v, want %+v", made.Roots[i], settings.Roots[i], want)
				}
			}
		})
	}
}

func TestRefusedPresetMakesNothing(t *testing.T) {
	home := newHome(t)
	for preset, paths := range map[string]map[string]string{"other": nil, "personal-os": {"valt": "notes"}} {
		if _, err := setup.Preset(home, preset, paths); !errors.Is(err, change.ErrInvalid) || change.Hint(err) == "" {
			t.Errorf("%s with %v: %v, want a refusal with a hint", preset, paths, err)
		}
	}
	if _, err := os.Stat(string(home)); err == nil {
		t.Error("the home was made")
	}
}
