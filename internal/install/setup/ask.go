package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"aerie/internal/agents/guard"
	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/chat/systems"
	"aerie/internal/chat/transport"
	"aerie/internal/model"
	"aerie/internal/platform/config"
	"aerie/internal/platform/config/amend"
	"aerie/internal/platform/dialog"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/homedir"
)

// Questions are the choices of a new owner. Each is asked only if the settings do not answer it,
// and is written as soon as it is made, so that a second run goes on from where the first stopped.
type Questions struct {
	dialog.Dialog
	Home homedir.Home
	// ChatURLs, by the name of a chat system, and AsanaURL take the place of those services' own addresses.
	ChatURLs map[string]string
	AsanaURL string
}

// errDeclined is a step's result when the owner wants none of it.
var errDeclined = errors.New("declined")

// Ask goes through them all, but for those that were declined. A step that fails says why, and is asked again.
func (q Questions) Ask(ctx context.Context) error {
	declined := Declined{q.Home}
	for _, step := range []struct {
		what string
		ask  func(context.Context, *config.Settings) error
	}{
		{"commits", q.dotfiles}, {"Docker in the guard", q.docker}, {"a chat", q.chat}, {"a model", q.model}, {"a brief", q.brief},
		{"Asana", q.asana}, {"ActivityWatch", q.activity}, {"a calendar", q.calendar}, {"tasks in notes", q.notes},
	} {
		for !declined.Has(step.what) {
			settings, err := config.Load(q.Home, nil)
			if err != nil {
				return err
			}
			if err = step.ask(ctx, settings); errors.Is(err, errDeclined) {
				err = declined.Add(step.what)
			}
			if err == nil {
				break
			}
			if errors.Is(err, dialog.ErrUnanswered) || change.Hint(err) == "" {
				return err
			}
			q.Say("That did not work: %s\n", text.Safe(change.WithHint(err)))
		}
	}
	return nil
}

func (q Questions) docker(_ context.Context, settings *config.Settings) error {
	agent, sockets := guard.NeedsDocker(settings, os.Environ())
	if agent == nil {
		return nil
	}
	q.Say("\n%s's settings use Docker. The guard hides Docker, since whoever can start a container can change any of your files.", agent.Title)
	allowed, err := q.Confirm("Let guarded agents use Docker all the same? If not, what needs it fails inside the guard.", false)
	if !allowed {
		return cmp.Or(err, errDeclined)
	}
	return amend.Set(q.Home, "guard.allow", slices.Concat(settings.Guard.Allow, sockets).String())
}

func (q Questions) chat(ctx context.Context, settings *config.Settings) error {
	if len(settings.Approvers()) > 0 {
		return nil
	}
	var options []string
	for _, system := range systems.Offered {
		options = append(options, system.Title)
	}
	usual, thisMachine := 0, len(options)
	if fspath.IsFolder(q.Home.Path("logs")) { // The service has run with no chat, so that was the owner's choice.
		usual = thisMachine
	}
	choice, err := q.Choose("\nWhere should the cards go, which you answer with a yes or a no?", usual, append(options, "This machine: a terminal or a browser")...)
	if err != nil || choice == thisMachine {
		return cmp.Or(err, errDeclined)
	}
	system := systems.Offered[choice]
	s := transport.Setup{URL: q.ChatURLs[system.Name], Dialog: q.Dialog, Literal: true, Approvers: []string{""}, Channels: []string{"eagle"}, Flags: map[string]string{}}
	if err := system.Ask(&s); err != nil {
		return err
	}
	if _, err = systems.Join(ctx, q.Home, system, s); err == nil {
		q.Say("A test message has been posted. From now on you confirm changes there.")
	}
	return err
}

// keep stores a secret in a file of the home, and returns the reference to it.
func (q Questions) keep(file, secret string) (config.Secret, error) {
	return config.Secret("file:" + file), q.Home.Publish(q.Home.Path(file), secret, 0o600)
}

func (q Questions) model(ctx context.Context, settings *config.Settings) error {
	if settings.Model != nil {
		return nil
	}
	choice, err := q.Choose("\nA model lets you ask for changes in plain words, and writes your briefs. The gate needs none.", 0,
		"None for now", "Anthropic", "OpenAI", "Ollama, or another server with OpenAI's API", "The claude command")
	m, key := config.Model{Provider: "openai"}, ""
	fields := []dialog.Field{{Question: "The model's name", Answer: &m.Name}, {Question: "Your API key", Answer: &key, Secret: true}}
	switch {
	case err != nil || choice == 0:
		return cmp.Or(err, errDeclined)
	case choice == 1:
		m.Provider = "anthropic"
	case choice == 3:
		m.URL, fields[1].Question = "http://localhost:11434/v1", "Its API key, if it wants one"
		fields = slices.Insert(fields, 0, dialog.Field{Question: "Its address", Answer: &m.URL})
	case choice == 4:
		if _, err := exec.LookPath("claude"); err != nil {
			return change.Errorf(change.ErrNotFound, "there is no claude command on the PATH").Hintf("choose another")
		}
		return amend.Set(q.Home, "model", "{provider: command, command: [claude, -p]}")
	}
	if err := dialog.Fill(q, fields...); err != nil {
		return err
	}
	entry := fmt.Sprintf("provider: %s, name: %q", m.Provider, m.Name)
	if m.URL != "" {
		entry += fmt.Sprintf(", url: %q", m.URL)
	}
	// The key is stored only once it works, since its file may hold an earlier one.
	if key, err = config.Secret(key).Reveal(ctx, q.Home, "the key"); err != nil {
		return err
	}
	m.Key = config.Secret(key)
	if err := q.tryModel(ctx, &m); err != nil {
		return err
	}
	if key != "" {
		reference, err := q.keep("model.key", key)
		if err != nil {
			return err
		}
		entry += fmt.Sprintf(", key: %q", string(reference))
	}
	return amend.Set(q.Home, "model", "{"+entry+"}")
}

// tryModel costs no tokens.
func (q Questions) tryModel(ctx context.Context, m *config.Model) error {
	if m.Name == "" {
		return change.Errorf(change.ErrInvalid, "the model needs a name").Hintf("give one, or choose none for now")
	}
	if m.URL == "" && m.Key == "" {
		return change.Errorf(change.ErrInvalid, "the model needs a key").Hintf("give one, or choose none for now")
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	found, offered, err := model.Lookup(ctx, m, q.Home)
	switch {
	case err != nil:
		return change.Errorf(change.ErrUnavailable, "%v", err).Hintf("%s, or choose none for now", cmp.Or(change.Hint(err), "check the key and the address"))
	case !found && len(offered) > 0:
		return change.Errorf(change.ErrNotFound, "the provider has no model %q", m.Name).Hintf("the nearest are %s", strings.Join(offered[:min(len(offered), 3)], ", "))
	}
	return nil
}
