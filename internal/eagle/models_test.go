package eagle_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/gate/gatetest"
	"aerie/internal/model/modeltest"
	"aerie/internal/platform/assert"
)

func TestOllamaKeepsTheQuestionWithNoSetting(t *testing.T) {
	r, m := apptest.EagleRoom(t, "ollama", "")
	r.Write(gatetest.BriefFile, strings.Repeat("A line of the prompt.\n", 900))
	m.Script(apptest.Calling("read_file", `{"path":%q}`, gatetest.BriefPath), modeltest.Step{Text: "It is long."})
	r.Owner.Say("", "how long is my brief?")
	r.Hears("It is long.")
	assert.Contains(t, apptest.LastSeen(m).Text, "how long is my brief?", "A line of the prompt.")
}

func TestEagleFitsAModelWithASmallWindow(t *testing.T) {
	r, _ := apptest.EagleRoom(t, "ollama", "")
	small := modeltest.New(t, "ollama")
	small.Ollama.Trained = 8192
	small.Script(modeltest.Step{Text: "Good morning."})
	r.Reload(apptest.WithEagle + small.Settings())
	r.Owner.Say("", "hello")
	r.Hears("Good morning.")
}

func TestABriefIsShortenedToTheRealWindow(t *testing.T) {
	t.Parallel()
	for _, wire := range []string{"ollama", "openai"} {
		t.Run(wire, func(t *testing.T) {
			r, m := apptest.EagleRoom(t, wire, "")
			small := modeltest.New(t, wire)
			small.Ollama.Trained = 4096
			small.Answer(func(seen modeltest.Seen) modeltest.Step {
				if wire == "openai" && len(seen.System+seen.Text) > 16_000 {
					return modeltest.Step{Status: http.StatusBadRequest, Text: "the request exceeds the available context size"}
				}
				return modeltest.Step{Text: "The second brief."}
			})
			m.Script(modeltest.Step{Text: "The first brief."})
			r.Write("hermes/USER.md", strings.Repeat("It goes on and on.\n", 1500))
			r.Owner.Say("", "run morning")
			r.Hears("The first brief.")
			r.Reload(apptest.WithEagle + small.Settings())
			r.Owner.Say("", "run morning")
			r.Hears("The second brief.", "was not given all of", "USER.md")
			assert.Contains(t, apptest.LastSeen(small).Text, "seven", "The first brief.")
		})
	}
}

func TestABriefThatBreaksOffIsNotPostedAndTheCauseHasItsNextStep(t *testing.T) {
	r, m := apptest.EagleRoom(t, "openai", "")
	m.Script(modeltest.Step{Text: "Today you have", BreaksOff: true})
	r.Owner.Say("", "run morning")
	r.Hears("this is the status page itself")
	assert.Lacks(t, fmt.Sprint(r.Owner.Posts()), "Today you have")
	assert.Contains(t, fmt.Sprint(r.Examine().Findings), "failed before the end of its answer", "try again")
}
