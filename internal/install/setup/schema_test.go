package setup_test

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v4"

	"aerie/internal/install/setup"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/config"
	"aerie/internal/platform/homedir"
)

// againstSchema validates settings with the schema that their first line names.
func againstSchema(t *testing.T, home homedir.Home, settings string) error {
	t.Helper()
	first, _, _ := strings.Cut(settings, "\n")
	published, err := os.ReadFile(home.Path(strings.TrimPrefix(first, "# yaml-language-server: $schema=")))
	must(t, err)
	var schema jsonschema.Schema
	must(t, json.Unmarshal(published, &schema))
	resolved, err := schema.Resolve(nil)
	must(t, err)
	var values any
	must(t, yaml.Unmarshal([]byte(settings), &values))
	return resolved.Validate(values)
}

func TestEachPresetFitsTheSchema(t *testing.T) {
	for _, name := range setup.Presets {
		home := newHome(t)
		_, err := setup.Preset(home, name, nil)
		must(t, err)
		written, err := os.ReadFile(home.Settings())
		must(t, err)
		must(t, againstSchema(t, home, string(written)))
		for _, wrong := range []string{"expire_afterr: 3d", "memory: {backend: other}", "chat: {telegram: {approvers: [me]}}"} {
			if againstSchema(t, home, string(written)+wrong+"\n") == nil {
				t.Errorf("the schema takes %s", wrong)
			}
		}
	}
}

func TestWhatThePersonalOSPresetSuggestsWorks(t *testing.T) {
	home := newHome(t)
	_, err := setup.Preset(home, setup.PersonalOS, nil)
	must(t, err)
	written, err := os.ReadFile(home.Settings())
	must(t, err)
	uncommented := regexp.MustCompile(`(?m)^# ((?:[a-z]+:|  ).*)$`).ReplaceAllString(string(written), "$1")
	must(t, againstSchema(t, home, uncommented))
	settings, err := config.Parse(home, uncommented, nil)
	must(t, err)
	assert.Equal(t, settings.Memory.Backend+" "+settings.Executor.Repos[0].Name+" "+settings.Schedule.Tasks[2].Task, "local os review")
	for _, secret := range settings.Secrets(nil) {
		if _, fromShell := secret.Value.Variable(); fromShell && secret.InUse {
			t.Errorf("%s comes from the shell, which a service does not have", secret.Key)
		}
	}
}
