package cli

import (
	_ "embed"
	"fmt"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"aerie/internal/agents/known"
	"aerie/internal/change/text"
	"aerie/internal/server/api"
)

// helpText has a section for each command. That starts with the command's words in brackets and its
// arguments, and goes on with a summary, a longer text if there is one, and the examples.
//
//go:embed help.txt
var helpText string

var helpSections = sync.OnceValue(func() map[string]string {
	filled := strings.NewReplacer(
		"{agents}", text.List(known.Names(), "and"),
		"{agent|agent}", strings.Join(known.Names(), "|"),
		"{query limits}", fmt.Sprintf("%s, %d rows and %d MiB", api.QueryTime, api.QueryRows, api.QueryBytes>>20),
		"{when}", "WHEN is a proposal's number (just before it), today, yesterday, a span such as 3h or 2d,\n"+
			"a date (its start), or a time such as 14:30 or '2026-12-24 18:00', in the owner's zone.",
	).Replace(helpText)
	sections := map[string]string{}
	for section := range strings.SplitSeq("\n"+filled, "\n[") {
		words, rest, _ := strings.Cut(section, "]")
		sections[words] = strings.TrimSuffix(rest, "\n")
	}
	return sections
})

// command makes the command with these words, such as "cron next", and gives it its section of help.txt.
func command(words string, args cobra.PositionalArgs, run func(*cobra.Command, []string) error) *cobra.Command {
	arguments, rest, _ := strings.Cut(helpSections()[words], "\n")
	rest, examples, _ := strings.Cut(rest, "\n\nExamples:\n")
	short, long, _ := strings.Cut(rest, "\n\n")
	name := words[strings.LastIndexByte(words, ' ')+1:]
	return &cobra.Command{Use: name + arguments, Short: short, Long: long, Example: examples, Args: args, RunE: run}
}

// commandGroup makes a command that only holds others. needs is its answer when it is given none of them.
func commandGroup(name, needs string, subcommands ...*cobra.Command) *cobra.Command {
	cmd := command(name, cobra.NoArgs, func(*cobra.Command, []string) error { return usage("%s needs %s", name, needs) })
	cmd.AddCommand(subcommands...)
	return cmd
}
