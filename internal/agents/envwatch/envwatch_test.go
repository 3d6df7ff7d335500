package envwatch_test

import (
	"context"
	"fmt"
	"testing"

	"aerie/internal/agents/envwatch"
	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/config"
	"aerie/internal/platform/homedir"
)

func TestMain(m *testing.M) { apptest.Main(m) }

func TestAChangeIsToldByNamesAndRingsIfASafeguardGoesOff(t *testing.T) {
	w := apptest.Started(t, "")
	core := w.Service.Core
	core.Live = &config.Live{Home: homedir.Home(t.TempDir()), Now: w.Now} // The service's own watcher has its state in the real one.
	core.Replace(w.Service.Settings())
	var told []change.Notice
	start := func() *envwatch.Watcher {
		return &envwatch.Watcher{Core: core, Notify: func(_ context.Context, n change.Notice) error { told = append(told, n); return nil }}
	}
	const first = "API_KEY=first-hush\nTERMINAL_ENV=docker\nOLD=1\n"
	for _, step := range []struct {
		file  string
		rings bool
		words []string
	}{
		{file: first},
		{file: "# A comment.\r\n" + first},
		{"API_KEY='second-hush'\nTERMINAL_ENV=docker\nPEM=\"hush\nHUSH=\n\"\nc2VjcmV0hush==\n", false, []string{"API_KEY: changed\nOLD: removed\nPEM: added\na line with no plain name: added"}},
		{first + "HERMES_YOLO_MODE=0\n", false, []string{"HERMES_YOLO_MODE: added"}},
		{first + "HERMES_YOLO_MODE=0\nexport HERMES_YOLO_MODE=\"True\" # for now\n", true, []string{"hermes:.env switches a safeguard off", "without asking"}},
		{"API_KEY=first-hush\nAERIE_HOME=/hush\n", true, []string{"directly on this machine", "another home"}},
	} {
		// Each change is made while no watcher runs.
		told = nil
		w.Write("hermes/.env", step.file)
		watcher := start()
		for range 3 {
			w.Must(watcher.Look(t.Context()))
		}
		if assert.Equal(t, len(told), min(len(step.words), 1)); len(told) > 0 {
			assert.Contains(t, fmt.Sprint(told[0]), step.words...)
			assert.Lacks(t, fmt.Sprint(told[0]), "hush", "HUSH")
			assert.Equal(t, told[0].Topic == change.Failures, step.rings)
		}
	}
}

func TestTheServiceTellsOfASafeguardThatIsOffAlready(t *testing.T) {
	r := apptest.TerminalRoom(t)
	r.Write("hermes/profiles/work/.env", "API_KEY=hush-hush\nTERMINAL_ENV=local\nHERMES_YOLO_MODE=1\n")
	assert.Lacks(t, r.Hears("HERMES_YOLO_MODE", "without asking").Text, "TERMINAL_ENV", "API_KEY")
	assert.Lacks(t, r.Read("home/env-keys.json"), "hush")
}
