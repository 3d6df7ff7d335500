package chat

import (
	"context"

	"aerie/internal/chat/transport"
)

// terminal is the transport with no server. Its posts stay in the outbox, as one thread, where `aerie chat` reads them.
type terminal struct{}

func (terminal) Name() string                                   { return Terminal }
func (terminal) Account() string                                { return Terminal }
func (terminal) Mention() string                                { return "" }
func (terminal) Limit() int                                     { return 0 }
func (terminal) CatchUp(context.Context, transport.Inbox) error { return nil }
func (terminal) Defuse(markdown string) string                  { return markdown }
func (terminal) Approvers() []string                            { return []string{Owner} }

func (terminal) Direct(context.Context, string) (string, error) { return Terminal, nil }

func (terminal) Listen(ctx context.Context, in transport.Inbox) error {
	in.Ready(ctx, nil)
	<-ctx.Done()
	return ctx.Err()
}

func (terminal) Send(_ context.Context, post transport.Post) (transport.Receipt, error) {
	return transport.Receipt{Place: transport.Place{Thread: Terminal}, Position: post.ID}, nil
}
