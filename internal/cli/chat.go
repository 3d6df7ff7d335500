package cli

import (
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/chat"
	"aerie/internal/chat/systems"
	"aerie/internal/chat/terminal"
	"aerie/internal/chat/transport"
	"aerie/internal/cli/client"
	"aerie/internal/platform/config"
	"aerie/internal/platform/process"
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

func (p *program) chatSetupCommand() *cobra.Command {
	var s transport.Setup
	var token string
	var names, titles, help, examples []string
	for _, system := range systems.Offered {
		names, titles, help = append(names, system.Name), append(titles, system.Title), append(help, system.Help)
		examples = append(examples, strings.TrimRight("  aerie chat setup "+system.Name+" "+system.Example, " "))
	}
	cmd := &cobra.Command{
		Use:   "setup (" + strings.Join(names, " | ") + ")",
		Short: "Connect a " + text.List(titles, "or") + " bot",
		Long: `Check the bot's token and channels, and turn the names in --approver into user ids.
Then post a test message, and write the settings.
The rest of aerie.yaml, and its comments, stay as they are.
The token may be env:NAME, file:PATH or cmd:COMMAND, which is written as it is. A token
given as itself, or as - for standard input, is kept in a file in Aerie's home.

` + strings.Join(help, "\n"),
		Example:   strings.Join(examples, "\n"),
		ValidArgs: names,
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			system := systems.Offered[slices.Index(names, args[0])]
			s.Dialog, s.Flags = p.dialog(), map[string]string{}
			cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
				if flag.Changed && flag.Value.String() != "" {
					s.Flags[flag.Name] = flag.Value.String()
				}
			})
			if system.TokenQuestion != "" && (token == "" || token == "-") {
				token, err = s.Dialog.Secret(system.TokenQuestion)
			} else if token == "-" {
				token, err = p.read(token, 4096)
			}
			if err != nil {
				return err
			}
			s.Token = config.Secret(strings.TrimSpace(token))
			if err := system.CheckFlags(&s); err != nil {
				return err
			}
			joined, err := systems.Join(cmd.Context(), p.Home, system, s)
			if err != nil {
				return err
			}
			if len(joined.Approvers) == 0 {
				return p.print(joined, func() { p.printf("Removed the webhook. The running service gets the bot's messages again.") })
			}
			next := "Next: aerie serve"
			if process.Held(p.Home.Lock()) {
				p.SkipWarnings() // any warning is about the old settings
				if _, err := p.reload(cmd.Context()); err != nil {
					return err
				}
				next = "The running service has taken it up."
			}
			return p.print(joined, func() {
				p.printf("Posted a test message in %s on %s, and wrote chat.%s in %s.", append(joined.Channels, "your private chat")[0], joined.URL, joined.Chat, joined.Settings)
				for _, m := range joined.Approvers {
					p.printf("Approver: %s (id %s)", m.Name, m.ID)
				}
				p.printf("From now on only chat confirms, unless the settings have local_approvals: true.\n%s", next)
			})
		},
	}
	flags := cmd.Flags()
	for _, system := range systems.Offered {
		for name, help := range system.Flags {
			flags.String(name, "", help)
		}
	}
	flags.StringVar(&s.URL, "url", "", "the server's address")
	flags.StringVar(&token, "token", "", "the bot's token or API key")
	flags.StringArrayVar(&s.Approvers, "approver", nil, "who may confirm, by `NAME`, e-mail address or id; may be repeated")
	flags.StringArrayVar(&s.Channels, "channel", []string{"eagle"}, "the `NAME` of a channel that the bot is in; may be repeated, and cards go to the first")
	return cmd
}
