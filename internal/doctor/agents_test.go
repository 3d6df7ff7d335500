package doctor_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"aerie/internal/doctor"
	"aerie/internal/platform/config"
)

func TestTheLastCallIsTheLaterOfHomeAndShare(t *testing.T) {
	home, share := config.Home(t.TempDir()), config.Home(t.TempDir())
	m := doctor.Machine{Home: home, Settings: &config.Settings{Share: string(share)}, Now: time.Now()}
	for _, step := range []struct {
		in            config.Home
		content, want string
		age           time.Duration
	}{
		{share, "", "it has never called", 0},
		{home, ".", "it last called 3 hours ago", 3 * time.Hour},
		{share, ".", "it last called 5 min ago", 5 * time.Minute},
		{home, ".", "it last called 1 min ago", time.Minute},
	} {
		path := step.in.HookCall("hermes")
		if err := os.WriteFile(path, []byte(step.content), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := os.Chtimes(path, m.Now, m.Now.Add(-step.age)); err != nil {
			t.Fatal(err)
		}
		got := m.Connection(doctor.Link{Agent: "hermes", TakesHook: true, Command: []string{"/bin/sh", "hook"}})[0]
		if got.Level != doctor.OK || !strings.HasSuffix(got.Message, step.want) {
			t.Errorf("got %+v, want %q", got, step.want)
		}
	}
}
