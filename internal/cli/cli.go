// Package cli parses a command, calls the service or the package that does the work, and prints the result.
//
// The exit status is 0 when done, 1 when refused or failed, and 2 for bad usage.
package cli

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"

	"github.com/spf13/cobra"

	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/chat/transport"
	"aerie/internal/cli/client"
	"aerie/internal/platform/dialog"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/homedir"
	"aerie/internal/server/api"
)

// program is one run of the command line.
type program struct {
	*client.Client
	json bool
	// asks says that it will itself ask for the answer to a card that it shows.
	asks bool
	// began is set once the arguments have been accepted, and printed once a JSON result is out.
	began, printed bool

	in       io.Reader
	out, err io.Writer
}

var errUsage = errors.New("bad usage")

func usage(format string, args ...any) error { return change.Errorf(errUsage, format, args...) }

// Main runs the command in os.Args, and returns its exit status.
func Main() int {
	p := &program{Client: &client.Client{Warnings: os.Stderr}, in: os.Stdin, out: os.Stdout, err: os.Stderr}
	cmd, err := p.root().ExecuteContextC(context.Background())
	if err == nil {
		return 0
	}
	status, hint := 1, change.Hint(err)
	if !p.began || errors.Is(err, errUsage) || errors.Is(err, transport.ErrFlags) {
		status, hint = 2, "see "+cmd.CommandPath()+" --help"
	}
	// Parsing ends at the first fault, which may come before --json.
	if (p.json || (!p.began && slices.Contains(os.Args, "--json"))) && !p.printed {
		_ = p.printJSON(struct {
			Error string `json:"error"`
			Hint  string `json:"hint,omitempty"`
		}{text.Mask(err.Error()), hint})
	}
	fmt.Fprintln(p.err, "aerie:", text.Safe(strings.TrimSpace(err.Error())))
	if hint != "" {
		fmt.Fprintln(p.err, "hint:", text.Reveal(hint))
	}
	return status
}

func (p *program) root() *cobra.Command {
	root := command("aerie", nil, func(cmd *cobra.Command, _ []string) error { return p.overview(cmd.Context()) })
	root.SilenceErrors, root.SilenceUsage = true, true
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) (err error) {
		if err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups()); err != nil {
			return err
		}
		p.began = true
		p.Home, err = homedir.Find(string(p.Home))
		return err
	}
	root.PersistentFlags().BoolVar(&p.json, "json", false, "print the result as JSON")
	root.PersistentFlags().StringVar((*string)(&p.Home), "home", "", "use the home in `DIR`, in place of $AERIE_HOME")
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Set up:", []*cobra.Command{p.initCommand(), p.connectCommand(), p.guardCommand(), p.presetCommand(), p.uninstallAllCommand()}},
		{"Propose and decide:", append([]*cobra.Command{p.chatCommand(), p.openCommand(), p.listCommand(), p.showCommand(), p.editCommand(), p.proposeCommand(), p.draftCommand()}, p.decisionCommands()...)},
		{"Find out why, and go back:", []*cobra.Command{p.logCommand(), p.blameCommand(), p.rewindCommand(), p.explainCommand(), p.checkCommand(), p.auditCommand()}},
		{"Run your day:", []*cobra.Command{
			p.statusCommand(), p.agendaCommand(), p.correctCommand(), p.sqlCommand(), p.psqlCommand(), p.adoptCommand(), p.doCommand(),
			p.syncCommand(), p.schemaPageCommand(), p.cronCommand(), p.memoryCommand(), p.journalCommand(),
		}},
		{"Hand over a bug:", []*cobra.Command{p.runCommand(), p.runsCommand(), p.workerCommand()}},
		{"Keep it running:", []*cobra.Command{p.backupCommand(), p.restoreCommand(), p.serveCommand(), p.reloadCommand(), p.doctorCommand(), p.serviceCommand(), p.versionCommand()}},
		{"For agents to call:", []*cobra.Command{p.mcpCommand(), p.hookCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	// Cobra's own answer to an unknown shell is help and success, which a profile would source.
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Example = "  aerie completion fish | source"
		completion.RunE = func(*cobra.Command, []string) error {
			return usage("completion needs a shell: bash, zsh, fish or powershell")
		}
	}
	return root
}

// dialog asks on standard error, so that standard output holds only results.
func (p *program) dialog() dialog.Terminal { return dialog.New(p.in, p.err) }

// print writes a result as JSON if that was asked for, and else calls plain.
func (p *program) print(result any, plain func()) error {
	if p.json {
		return p.printJSON(result)
	}
	plain()
	return nil
}

// printResult is print for the result of a call that may have failed. It then returns that call's error.
func (p *program) printResult(result any, err error, plain func()) error {
	if err != nil {
		return err
	}
	return p.print(result, plain)
}

// printJSON also escapes the controls that JSON allows bare, since a terminal acts on them.
func (p *program) printJSON(result any) error {
	p.printed = true
	encoded, err := change.Encode(result)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(p.out, text.SpellInvisible(string(encoded), func(r rune) (escape string) {
		for _, unit := range utf16.AppendRune(nil, r) {
			escape += fmt.Sprintf(`\u%04x`, unit)
		}
		return escape
	}))
	return err
}

// printf writes a line in which nothing can drive the terminal.
func (p *program) printf(format string, args ...any) {
	fmt.Fprintln(p.out, text.Reveal(fmt.Sprintf(format, args...)))
}

func parseID(written string) (int64, error) {
	id, err := strconv.ParseInt(strings.TrimPrefix(written, "#"), 10, 64)
	if err != nil || id < 1 {
		return 0, usage("%q is not a proposal's number", written)
	}
	return id, nil
}

// servicePath makes a relative path absolute, since the service has its own directory.
func servicePath(written string) (string, error) {
	if root, _, named := strings.Cut(written, ":"); written == "" || (named && !strings.ContainsAny(root, "/. ")) {
		return written, nil
	}
	return fspath.Expand(written, ".")
}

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
