package eagle_test

import (
	"fmt"
	"strings"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/model/modeltest"
	"aerie/internal/platform/assert"
)

func TestTheDoctorSaysWhenEagleDoesNotFitTheWindow(t *testing.T) {
	r, m := apptest.EagleRoom(t, "ollama", "")
	assert.Contains(t, fmt.Sprint(r.Examine().Findings), "{model ok a request may hold 24576 tokens")

	r.Reload(apptest.WithEagle + strings.Replace(m.Settings(), "{", "{window: 2000, ", 1))
	assert.Contains(t, fmt.Sprint(r.Examine().Findings), "{model fault a request may hold only 2000 tokens", "raise model.window")

	small := modeltest.New(t, "ollama")
	small.Ollama.Trained = 2048
	r.Reload(apptest.WithEagle + small.Settings())
	assert.Contains(t, fmt.Sprint(r.Examine().Findings), "{model fault a request may hold only 2048 tokens", "use a model with a larger window")
}
