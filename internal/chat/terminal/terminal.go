// Package terminal is chat in the owner's terminal. In the service it is a transport
// with no server: its posts stay in the outbox, as one thread. In `aerie chat` it is
// the session that shows those posts and sends what is typed.
// Start reading at Transport.
package terminal

import (
	"context"

	"aerie/internal/chat"
	"aerie/internal/platform/config"
)

// Transport is the service's side of the terminal.
type Transport struct{}

// Name implements chat.Transport, as do the methods below.
func (Transport) Name() string                               { return chat.Terminal }
func (Transport) Account() string                            { return chat.Terminal }
func (Transport) Mention() string                            { return "" }
func (Transport) Limit() int                                 { return 0 }
func (Transport) CatchUp(context.Context, *chat.Inbox) error { return nil }
func (Transport) Defuse(markdown string) string              { return markdown }
func (Transport) Approvers() []string                        { return []string{chat.Owner} }

func (Transport) Direct(context.Context, string) (string, error) { return chat.Terminal, nil }

func (Transport) Listen(ctx context.Context, in *chat.Inbox) error {
	in.Ready(ctx, nil)
	<-ctx.Done()
	return ctx.Err()
}

func (Transport) Send(_ context.Context, post chat.Post) (chat.Receipt, error) {
	return chat.Receipt{Place: chat.Place{Thread: chat.Terminal}, Position: post.ID}, nil
}

// System is the chat.System of the terminal, which needs no settings.
func System(context.Context, config.Home, *config.Settings) (chat.Transport, string, error) {
	return Transport{}, chat.Terminal, nil
}
