package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"aerie/internal/install/setup"
	"aerie/internal/platform/config"
	"aerie/internal/platform/process"
	"aerie/internal/server/api"
)

func (p *program) chatSetupCommand() *cobra.Command {
	var s setup.Server
	var zuliprc, token string
	cmd := &cobra.Command{
		Use:   "setup (telegram | zulip | mattermost)",
		Short: "Connect a Telegram, Zulip or Mattermost bot",
		Long: `For Telegram, ask for the bot's token, show a link, and make whoever opens it the approver,
once you have said that it was you. For the others, check the bot's token and channels, and
turn the names in --approver into user ids. On Zulip, with no --approver or an address that
the server hides, show a code to send to the bot instead.

Then post a test message, and write the settings.
The rest of aerie.yaml, and its comments, stay as they are.

The token may be env:NAME, file:PATH or cmd:COMMAND, which is written as it is. A token
given as itself, or as - for standard input, is kept in a file in Aerie's home.`,
		Example: `  aerie chat setup telegram
  aerie chat setup zulip --zuliprc ~/Downloads/zuliprc --approver me@example.test --channel eagle
  aerie chat setup mattermost --url https://mm.example.test --token - --approver me --channel eagle`,
		ValidArgs: []string{"telegram", "zulip", "mattermost"},
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			s.Dialog = p.dialog()
			if args[0] == "telegram" && (token == "" || token == "-") {
				token, err = s.Dialog.Secret(setup.BotFatherQuestion)
			} else if token == "-" {
				token, err = p.read(token, 4096)
			}
			if err != nil {
				return err
			}
			s.Name, s.Token = args[0], config.Secret(strings.TrimSpace(token))
			if s.Name == "zulip" && zuliprc != "" {
				if err := s.ReadZuliprc(zuliprc); err != nil {
					return err
				}
			}
			switch {
			case s.Name == "telegram" && (s.Email+s.Team+zuliprc != "" || len(s.Approvers) > 0 || cmd.Flags().Changed("channel")):
				return usage("telegram takes only --token and --url")
			case s.Name == "mattermost" && len(s.Approvers) == 0:
				return usage(`required flag(s) "approver" not set`)
			case s.Name == "zulip" && (s.URL == "" || s.Email == "" || s.Token == "" || s.Team != ""):
				return usage("zulip takes --zuliprc, or --url, --email and --token")
			case s.Name == "mattermost" && (s.URL == "" || s.Token == "" || s.Email != "" || zuliprc != ""):
				return usage("mattermost takes --url and --token, and --team if the bot is on several")
			}
			joined, err := setup.Chat(cmd.Context(), p.home, s)
			if err != nil {
				return err
			}
			if len(joined.Approvers) == 0 {
				return p.print(joined, func() { p.printf("Removed the webhook. The running service gets the bot's messages again.") })
			}
			next := "Next: aerie serve"
			if process.Held(p.home.Lock()) {
				p.warned.Do(func() {}) // any warning is about the old settings
				if _, err := post[api.Reloaded](cmd.Context(), p, "/v1/reload", nil); err != nil {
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
	flags.StringVar(&zuliprc, "zuliprc", "", "the Zulip bot's zuliprc `FILE`")
	flags.StringVar(&s.URL, "url", "", "the server's address")
	flags.StringVar(&token, "token", "", "the bot's token or API key")
	flags.StringVar(&s.Email, "email", "", "the Zulip bot's e-mail address")
	flags.StringVar(&s.Team, "team", "", "the Mattermost team, as its URL names it")
	flags.StringArrayVar(&s.Approvers, "approver", nil, "who may confirm, by `NAME`, e-mail address or id; may be repeated")
	flags.StringArrayVar(&s.Channels, "channel", []string{"eagle"}, "the `NAME` of a channel that the bot is in; may be repeated, and cards go to the first")
	return cmd
}
