package cli

import (
	"net/url"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"aerie/internal/cli/client"
	"aerie/internal/eagle/memory"
	"aerie/internal/platform/config"
	"aerie/internal/server/api"
)

func (p *program) memoryCommand() *cobra.Command {
	return commandGroup("memory", "a subcommand: view, clear or use", p.memoryViewCommand(), p.memoryClearCommand(), p.memoryUseCommand())
}

func withUser(cmd *cobra.Command, user *string) *cobra.Command {
	cmd.Flags().StringVar(user, "user", "", "whose, if not yours: owner at the terminal, or a chat user such as zulip:12")
	return cmd
}

func (p *program) memoryViewCommand() *cobra.Command {
	var user string
	return withUser(command("memory view", cobra.NoArgs, func(cmd *cobra.Command, _ []string) error {
		v, err := client.Get[memory.View](cmd.Context(), p.Client, "/v1/memory", url.Values{"user": {user}})
		return p.printResult(v, err, func() {
			p.printf("Backend: %s\nUser: %s\nSummarised conversations: %d\nTurns not yet taken in: %d", v.Backend, v.User, v.Summaries, v.Turns)
			if v.Bank != "" {
				p.printf("Hindsight's bank: %s", v.Bank)
			}
			if v.Waiting > 0 {
				p.printf("Documents waiting for Hindsight: %d", v.Waiting)
			}
			if v.Summary != "" || v.Memory != "" {
				p.printf("\nmemory_summary.md:\n%s\n\nMEMORY.md:\n%s", v.Summary, v.Memory)
			}
		})
	}), &user)
}

func (p *program) memoryClearCommand() *cobra.Command {
	var user string
	return withUser(command("memory clear", cobra.NoArgs, func(cmd *cobra.Command, _ []string) error {
		cleared, err := client.Post[api.MemoryUser](cmd.Context(), p.Client, "/v1/memory/clear", api.MemoryUser{User: user})
		return p.printResult(cleared, err, func() {
			p.printf("Cleared the memory and journal of %s. Anything sent to Hindsight is still there.", cleared.User)
		})
	}), &user)
}

func (p *program) memoryUseCommand() *cobra.Command {
	oneBackend := func(_ *cobra.Command, args []string) error {
		if len(args) != 1 || !slices.Contains(config.MemoryBackends, args[0]) {
			return usage("memory use takes one backend: off, local or hindsight")
		}
		return nil
	}
	cmd := command("memory use", oneBackend, func(cmd *cobra.Command, args []string) error {
		used, err := client.Post[api.MemoryBackend](cmd.Context(), p.Client, "/v1/memory/backend", api.MemoryBackend{Backend: args[0]})
		return p.printResult(used, err, func() { p.printf("Memory is now %s.", used.Backend) })
	})
	cmd.ValidArgs = config.MemoryBackends
	return cmd
}

func (p *program) journalCommand() *cobra.Command {
	var user string
	var limit int
	cmd := command("journal", cobra.NoArgs, func(cmd *cobra.Command, _ []string) error {
		if limit < 1 {
			return usage("--limit must be 1 or more")
		}
		journal, err := client.Get[api.Journal](cmd.Context(), p.Client, "/v1/journal", url.Values{"user": {user}, "limit": {strconv.Itoa(limit)}})
		return p.printResult(journal, err, func() {
			if len(journal.Entries) == 0 {
				p.printf("The journal of %s is empty. The task curiosity writes it, when it has stored a finding.", journal.User)
			}
			for _, entry := range journal.Entries {
				p.printf("%s  %s", entry.At.Format(minute), entry.Text)
			}
		})
	})
	cmd.Flags().IntVarP(&limit, "limit", "n", 20, "how many of the newest entries to show")
	return withUser(cmd, &user)
}
