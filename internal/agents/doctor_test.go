package agents_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"aerie/internal/agents"
	"aerie/internal/doctor"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/config"
	"aerie/internal/platform/homedir"
)

func TestTheLastCallIsTheLaterOfHomeAndShare(t *testing.T) {
	home, share := homedir.Home(t.TempDir()), homedir.Home(t.TempDir())
	hermes := t.TempDir()
	m := doctor.Machine{Home: home, Settings: &config.Settings{Share: string(share), Roots: []config.Root{{Name: "hermes", Path: hermes}}}, Now: time.Now()}
	if err := os.WriteFile(filepath.Join(hermes, "config.yaml"), []byte("hooks: {pre_tool_call: [{command: aerie hook}]}"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		in            homedir.Home
		content, want string
		age           time.Duration
	}{
		{share, "", "it has never called", 0},
		{home, ".", "it last called 3 hours ago, from outside any guard", 3 * time.Hour},
		{share, ".", "it last called 5 min ago, by the shared home", 5 * time.Minute},
		{home.Inside(), ".", "it last called 2 min ago, from inside a guard", 2 * time.Minute},
		{home, ".", "it last called 1 min ago, from outside any guard", time.Minute},
	} {
		path := step.in.HookCall("hermes")
		if err := errors.Join(step.in.Make(), os.WriteFile(path, []byte(step.content), 0o600)); err != nil {
			t.Fatal(err)
		}
		if err := os.Chtimes(path, m.Now, m.Now.Add(-step.age)); err != nil {
			t.Fatal(err)
		}
		got, err := agents.Probes(m, nil)[0].Run(t.Context())
		if err != nil || !strings.HasSuffix(got[0].Message, step.want) {
			t.Errorf("got %+v, %v; want %q", got, err, step.want)
		}
	}
}

func TestAnAgentThatIsNewerThanAnyKnownGetsANote(t *testing.T) {
	hermes := t.TempDir()
	source := filepath.Join(hermes, "hermes-agent", "hermes_cli", "__init__.py")
	assert.Equal(t, os.MkdirAll(filepath.Dir(source), 0o700), nil)
	m := doctor.Machine{Home: homedir.Home(t.TempDir()), Settings: &config.Settings{Roots: []config.Root{{Name: "hermes", Path: hermes}}}}
	for line, want := range map[string]string{
		`__version__ = "0.19.0"`: "",
		`__version__ = "0.21.5"`: "",
		`__version__ = "0.30.1"`: "note: Hermes 0.30.1 is newer than any that Aerie knows, which is up to 0.21",
		`__version__: str`:       "note: Hermes names no version, and is later than 0.21.5, so it may be newer than any that Aerie knows",
	} {
		assert.Equal(t, os.WriteFile(source, []byte(line), 0o600), nil)
		got := ""
		for _, found := range doctor.Examine(t.Context(), agents.Probes(m, []string{"HERMES_HOME=" + hermes})).Findings {
			if strings.Contains(found.Message, "newer") {
				got += string(found.Level) + ": " + found.Message
			}
		}
		assert.Equal(t, got, want)
	}
}
