package realtest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

func TestRecordedCallsGetTheSameVerdictAndDiff(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.json") // The pattern is well formed.
	if len(files) == 0 {
		t.Fatal("there are no recordings: run make test-real RECORD=1")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			stored, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			var recorded tape
			if err := json.Unmarshal(stored, &recorded); err != nil {
				t.Fatal(err)
			}
			New(t, Setup{Agent: recorded.Agent, Init: recorded.Init, Env: recorded.Env}).replay(recorded.Turns)
		})
	}
}
