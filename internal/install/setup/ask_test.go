package setup_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"aerie/internal/install/setup"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/config"
	"aerie/internal/platform/dialog"
	"aerie/internal/platform/homedir"
)

// script is an owner who gives these answers in turn, and then leaves.
type script struct {
	answers []string
	heard   strings.Builder
}

func (s *script) Say(format string, args ...any) { fmt.Fprintf(&s.heard, format+"\n", args...) }

func (s *script) Secret(string) (answer string, _ error) {
	if len(s.answers) == 0 {
		return "", dialog.ErrUnanswered
	}
	answer, s.answers = s.answers[0], s.answers[1:]
	return answer, nil
}

func (s *script) Text(question, _ string) (string, error) { return s.Secret(question) }

func (s *script) Confirm(question string, _ bool) (bool, error) {
	answer, err := s.Secret(question)
	return answer == "y", err
}

func (s *script) Choose(question string, _ int, _ ...string) (int, error) {
	answer, err := s.Secret(question)
	n, _ := strconv.Atoi(answer)
	return n - 1, err
}

// governedHome has settings that answer none of the questions.
func governedHome(t *testing.T) homedir.Home {
	home := newHome(t)
	must(t, os.Mkdir(filepath.Join(os.Getenv("HOME"), ".hermes"), 0o700))
	found, err := setup.Find(home)
	must(t, err)
	_, err = setup.Govern(home, found)
	must(t, err)
	return home
}

func serving(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func refuse(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }

func TestARefusedKeyIsAskedForAgain(t *testing.T) {
	home, url := governedHome(t), serving(t, refuse)
	owner := &script{answers: []string{"4", "4", url, "large", "mistyped", "1", "7:30", "mistyped", "", "n", url, "", ""}}
	must(t, setup.Questions{Dialog: owner, Home: home, AsanaURL: url}.Ask(t.Context()))
	assert.Contains(t, owner.heard.String(), "or choose none for now", "or leave it empty")
	assert.Equal(t, len(owner.answers), 0)
}

func TestALocalModelWithNoNameIsNotAskedForAKey(t *testing.T) {
	owner := &script{answers: []string{"4", "4", serving(t, refuse), "", "", "1", ""}}
	must(t, setup.Questions{Dialog: owner, Home: governedHome(t)}.Ask(t.Context()))
	assert.Contains(t, owner.heard.String(), "the model needs a name;")
	assert.Lacks(t, owner.heard.String(), "a key")
}

func TestAModelThatFailsLeavesAnEarlierKeyAlone(t *testing.T) {
	home := governedHome(t)
	must(t, home.Publish(home.Path("model.key"), "earlier", 0o600))
	kept := func() string {
		key, _ := os.ReadFile(home.Path("model.key"))
		return string(key)
	}
	during := make(chan string, 10) // It is what Ctrl-C would leave.
	url := serving(t, func(w http.ResponseWriter, r *http.Request) { during <- kept(); refuse(w, r) })
	owner := &script{answers: []string{"4", "4", url, "large", "mistyped", "1", ""}}
	must(t, setup.Questions{Dialog: owner, Home: home}.Ask(t.Context()))
	assert.Equal(t, <-during, "earlier\n")
	assert.Equal(t, kept(), "earlier\n")
}

func TestABriefSaysWhenItsTimeIsNotUsed(t *testing.T) {
	home := governedHome(t)
	list, mine := filepath.Join(os.Getenv("HOME"), "aerie-briefs", "crons.yaml"), "crons: []\n"
	must(t, os.Mkdir(filepath.Dir(list), 0o700))
	must(t, os.WriteFile(list, []byte(mine), 0o600))
	owner := &script{answers: []string{"4", "1", "6:15", "", "n", "", ""}}
	must(t, setup.Questions{Dialog: owner, Home: home}.Ask(t.Context()))
	kept, err := os.ReadFile(list)
	must(t, err)
	assert.Equal(t, string(kept), mine)
	assert.Contains(t, owner.heard.String(), "crons.yaml is there already", `"15 6 * * *"`)
}

func TestACalendarAndNotesAreOffered(t *testing.T) {
	home, notes := governedHome(t), filepath.Join(os.Getenv("HOME"), "my notes")
	must(t, os.Mkdir(notes, 0o700))
	url := serving(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "BEGIN:VCALENDAR\nBEGIN:VEVENT\nDTSTART:20200106T090000Z\nRRULE:FREQ=WEEKLY\nEND:VEVENT\nEND:VCALENDAR\n")
	}) + "/private-7f3a.ics"
	owner := &script{answers: []string{"4", "1", "7:30", "", "n", "calendar.example/private-7f3a.ics", url, "~/none", `~/my\ notes`}}
	must(t, setup.Questions{Dialog: owner, Home: home}.Ask(t.Context()))
	assert.Contains(t, owner.heard.String(), "the calendar cannot be read", "It has 1 event in", "there is no folder")
	written, err := os.ReadFile(home.Path("aerie.yaml"))
	must(t, err)
	assert.Lacks(t, owner.heard.String()+string(written), "7f3a")
	settings, err := config.Load(home, nil)
	must(t, err)
	kept, err := settings.Calendars[0].URL.Reveal(t.Context(), home, "the url")
	must(t, err)
	assert.Equal(t, kept, url)
	assert.Equal(t, slices.Contains(home.Lasting(), "calendar.url"), true) // A backup takes it.
	assert.Equal(t, home.Foreign(), "")
	assert.Equal(t, settings.InRoot(settings.Notes.Tasks[0]), filepath.Join(notes, "**", "*.md"))
}

func TestDockerIsAskedAboutWhereTheAgentUsesIt(t *testing.T) {
	home := governedHome(t)
	socket := filepath.Join(os.Getenv("HOME"), "docker.sock")
	t.Setenv("DOCKER_HOST", "unix://"+socket)
	must(t, os.WriteFile(socket, nil, 0o600))
	must(t, os.WriteFile(filepath.Join(os.Getenv("HOME"), ".hermes", "config.yaml"), []byte("terminal: {backend: docker}\n"), 0o600))
	for _, round := range []struct {
		answers               []string
		again, asked, allowed bool
	}{
		{answers: []string{"n", "4", "1", ""}, asked: true},
		{},
		{answers: []string{"y", "4", "1", ""}, again: true, asked: true, allowed: true},
		{answers: []string{"4", "1", ""}, again: true, allowed: true},
	} {
		if round.again {
			must(t, setup.Declined{Home: home}.Forget())
		}
		owner := &script{answers: round.answers}
		must(t, setup.Questions{Dialog: owner, Home: home}.Ask(t.Context()))
		settings, err := config.Load(home, nil)
		must(t, err)
		assert.Equal(t, strings.Contains(owner.heard.String(), "Hermes's settings use Docker"), round.asked)
		assert.Equal(t, slices.Contains(settings.Guard.Allow, socket), round.allowed)
	}
}

func TestDotfilesAreAskedAboutOnce(t *testing.T) {
	for answer, want := range map[string]string{"y": "commit: true", "n": "commit: false"} {
		home := governedHome(t)
		git(t, os.Getenv("HOME"), "init", "-q")
		for _, answers := range [][]string{{answer, "4", "1", ""}, nil} {
			owner := &script{answers: answers}
			must(t, setup.Questions{Dialog: owner, Home: home}.Ask(t.Context()))
			assert.Equal(t, strings.Contains(owner.heard.String(), "your next git pull diverges"), answers != nil)
		}
		text, err := config.ReadText(home.Settings())
		must(t, err)
		assert.Contains(t, text, want)
	}
}
