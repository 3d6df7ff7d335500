package cli

import (
	"context"
	"net/url"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"aerie/internal/change"
	"aerie/internal/chat"
	"aerie/internal/chat/terminal"
	"aerie/internal/cli/client"
	"aerie/internal/server/api"
)

func (p *program) chatCommand() *cobra.Command {
	cmd := command("chat", cobra.NoArgs, func(cmd *cobra.Command, _ []string) error { return p.converse(cmd.Context(), remoteChat{p}) })
	cmd.AddCommand(p.chatSetupCommand(), p.chatStatusCommand())
	return cmd
}

func (p *program) converse(ctx context.Context, service terminal.Service) error {
	screen := terminal.NewScreen(p.out)
	return terminal.Converse(ctx, service, p.in, func(post chat.Line) {
		_ = p.print(post, func() { screen.Show(post.Text + "\n") })
	})
}

// remoteChat reaches the conversation over the API.
type remoteChat struct{ p *program }

func (r remoteChat) Join(ctx context.Context) (chat.Page, error) {
	return client.Post[chat.Page](ctx, r.p.Client, "/v1/chat/join", nil)
}

func (r remoteChat) Read(ctx context.Context, after int64) (chat.Page, error) {
	return client.Get[chat.Page](ctx, r.p.Client, "/v1/chat/posts", url.Values{"after": {strconv.FormatInt(after, 10)}})
}

func (r remoteChat) Say(ctx context.Context, line string, seen int64) (chat.Page, error) {
	return client.Post[chat.Page](ctx, r.p.Client, "/v1/chat/posts", api.Typed{Text: line, Seen: seen})
}

func (p *program) chatStatusCommand() *cobra.Command {
	return command("chat status", cobra.NoArgs, func(cmd *cobra.Command, _ []string) error {
		p.SkipWarnings() // the result says the same
		status, err := client.Get[api.ChatStatus](cmd.Context(), p.Client, "/v1/chat/status", nil)
		err = p.printResult(status, err, func() {
			for _, t := range status.Transports {
				state := "connected"
				if !t.Connected {
					state = "not connected"
				}
				p.printf("%-11s %s", t.Name, state)
			}
		})
		for _, t := range slices.Backward(status.Transports) {
			if err == nil && t.Problem != "" {
				return &change.Error{Message: t.Name + ": " + t.Problem, Hint: t.Hint}
			}
		}
		return err
	})
}
