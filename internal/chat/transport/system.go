package transport

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/platform/config"
	"aerie/internal/platform/dialog"
	"aerie/internal/platform/homedir"
)

// System describes one chat system to the rest of Aerie.
type System struct {
	// Name is its key under `chat` in the settings, and Title its name in a sentence.
	Name, Title string
	// Settings is an empty value of its section.
	Settings Settings
	// URL is the address of its own service. It is empty if each owner has a server.
	URL string
	// Help and Example are its part of the help of `aerie chat setup`. Flags has the help of each flag that only it takes.
	Help, Example string
	Flags         map[string]string
	// TokenQuestion, if set, is asked when `aerie chat setup` is given no token.
	TokenQuestion string
	// CheckFlags completes a Setup that was made of flags. A wrong choice of flags is an ErrFlags.
	CheckFlags func(*Setup) error
	// Ask fills in a Setup by asking, for `aerie init`.
	Ask func(*Setup) error
	// Join checks the server, finds the approvers and posts a test message. It returns its section of the settings,
	// written on one line, or "" if that stays as it is. token is what s.Token refers to.
	Join func(ctx context.Context, s Setup, token string) (section string, approvers []Member, _ error)
}

// Settings is a system's section of aerie.yaml.
type Settings interface {
	config.ChatSettings
	// Connect makes the transport, and contacts nobody. token is the Secret, revealed.
	Connect(token string) (Transport, error)
}

// ErrFlags is the class of an error in the use of `aerie chat setup`.
var ErrFlags = errors.New("wrong flags")

// Setup is what the owner knows of a chat server.
type Setup struct {
	URL   string
	Token config.Secret
	// Literal says that Token is the token itself, whatever it looks like.
	Literal bool
	// Approvers are names, addresses or ids.
	Approvers, Channels []string
	// Flags has the value of each flag that was given, by its name.
	Flags map[string]string
	// Dialog has an approver prove who they are.
	Dialog dialog.Dialog
	// Home and Before, which is the system's present settings or nil, are filled in for Join.
	Home   homedir.Home
	Before config.ChatSettings
}

// HasFlagBut reports whether any other flag than these was given.
func (s *Setup) HasFlagBut(taken ...string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(s.Flags)), func(name string) bool { return !slices.Contains(taken, name) })
}

// Greeting is the test message for a system whose cards go to a channel.
const Greeting = "Aerie is set up. Proposals will appear in this channel, each in a thread of its own. Say `help` for the answers."

// AskForChannel asks the first questions, and then for a channel and an approver.
func (s *Setup) AskForChannel(first ...dialog.Field) error {
	return dialog.Fill(s.Dialog, append(first,
		dialog.Field{Question: "A channel that the bot is in", Answer: &s.Channels[0]},
		dialog.Field{Question: "Your name or e-mail address there", Answer: &s.Approvers[0]})...)
}

const pairingTime = 10 * time.Minute

// AwaitApprover returns whoever does what the owner has just been asked to, once the owner has said that it was them.
func (s *Setup) AwaitApprover(ctx context.Context, did string, wait func(context.Context) (Member, error)) (Member, error) {
	const again = "run the command again for a new one"
	waiting, cancel := context.WithTimeout(ctx, pairingTime)
	defer cancel()
	member, err := wait(waiting)
	if errors.Is(waiting.Err(), context.DeadlineExceeded) {
		err = change.Errorf(change.ErrUnavailable, "nobody %s within %.0f minutes", did, pairingTime.Minutes()).Hintf(again)
	}
	if err != nil {
		return member, err
	}
	mine, err := s.Dialog.Confirm(fmt.Sprintf("%s, with the id %s, %s. Is that you?", text.Line(member.Name, 100), member.ID, did), false)
	if err == nil && !mine {
		err = change.Errorf(change.ErrConflict, "nobody was made an approver").Hintf(again)
	}
	return member, err
}
