package cli

import (
	"cmp"
	"encoding/json"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"aerie/internal/change"
	"aerie/internal/cli/client"
	"aerie/internal/server/api"
)

// proposal holds the flags of `aerie propose`.
type proposal struct {
	api.NewProposal
	from, old, replacement, addition, patchFile, editsFile, sqlFile, downFile, base string
	delete                                                                          bool
}

func (p *program) proposeCommand() *cobra.Command {
	var f proposal
	cmd := &cobra.Command{
		Use:   "propose [PATH (--from FILE | --old TEXT --new TEXT | --append TEXT | --delete) | --patch FILE | --edits FILE] [--sql FILE [--down FILE]] -m TITLE",
		Short: "Propose a change",
		Long: `Propose a change to one file, with --patch or --edits to several, and with --sql to the database.
All that is given is one proposal, and is applied whole or not at all.
Nothing is written until it is confirmed, unless the file's rule says auto.
A FILE of - is standard input.`,
		Example: `  aerie propose os:agent/prompts/morning-brief.md --append 'Mention the weather.' -m 'add weather'
  aerie propose ~/.hermes/SOUL.md --old 'say little' --new 'say less' -m 'be briefer' --reason 'you asked'
  aerie propose vault:personal/plan.md --from draft.md -m 'start a plan'
  aerie propose --patch fix.diff --root os -m 'tidy the prompts' --replaces 12
  aerie propose --sql add-mood.sql --down drop-mood.sql -m 'track mood' --reason 'for the weekly review'
  aerie propose os:signals/mood.yaml --from mood.yaml --sql add-mood.sql -m 'show mood in the status'`,
		Args:              cobra.MatchAll(cobra.MaximumNArgs(1), hasChangeAndTitle),
		ValidArgsFunction: p.completePath,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := p.fill(&f, cmd, args); err != nil {
				return err
			}
			answer, err := client.Post[api.Answer](cmd.Context(), p.Client, "/v1/proposals", f.NewProposal)
			if err != nil {
				return err
			}
			return p.report(answer, true)
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.Title, "message", "m", "", "the `TITLE`, which becomes the commit's subject")
	flags.StringVar(&f.Reason, "reason", "", "why the change is wanted")
	flags.Int64Var(&f.Replaces, "replaces", 0, "supersede the pending proposal `N`")
	flags.StringVar(&f.from, "from", "", "take the whole new content from `FILE`")
	flags.StringVar(&f.old, "old", "", "the `TEXT` to replace, which must occur exactly once")
	flags.StringVar(&f.replacement, "new", "", "the `TEXT` to put in its place")
	flags.StringVar(&f.addition, "append", "", "add `TEXT` as the last lines")
	flags.BoolVar(&f.delete, "delete", false, "delete the file")
	flags.StringVar(&f.base, "base", "", "refuse unless the file still has this `SHA256`")
	flags.StringVar(&f.patchFile, "patch", "", "take the change from the unified diff in `FILE`")
	flags.StringVar(&f.editsFile, "edits", "", "take edits to files in any roots from `FILE`, a JSON list as POST /v1/proposals takes it")
	flags.StringVar(&f.Root, "root", "", "the root that the patch's paths start from, where they fit several")
	flags.StringVar(&f.sqlFile, "sql", "", "run the script in `FILE`, after a rehearsal on a copy")
	flags.StringVar(&f.downFile, "down", "", "the script that takes --sql back, in `FILE`")
	cmd.MarkFlagsRequiredTogether("old", "new")
	cmd.MarkFlagsMutuallyExclusive(changeFlags...)
	cmd.MarkFlagsMutuallyExclusive("base", "patch", "edits")
	return cmd
}

var changeFlags = []string{"from", "old", "append", "delete", "patch", "edits"}

// hasChangeAndTitle stands in for cobra's required flags, whose messages do not say what to type.
func hasChangeAndTitle(cmd *cobra.Command, _ []string) error {
	switch given := cmd.Flags().Changed; {
	case !slices.ContainsFunc(changeFlags, given) && !given("sql"):
		return usage("say what changes, with --from, --old and --new, --append, --delete, --patch, --edits or --sql")
	case !given("message"):
		return usage("give the change a title: -m TITLE")
	}
	return nil
}

// fill turns the flags into the request's edit or patch.
func (p *program) fill(f *proposal, cmd *cobra.Command, args []string) (err error) {
	given := cmd.Flags().Changed
	onePath := slices.ContainsFunc([]string{"from", "old", "append", "delete"}, given)
	if onePath != (len(args) == 1) || (given("base") && !onePath) || (given("root") && !given("patch")) || (given("down") && !given("sql")) {
		return usage("give either a PATH, or --patch with or without --root, or --edits; and --down only with --sql")
	}
	if given("sql") {
		if f.SQL, err = p.readScript(f.sqlFile); err == nil && given("down") {
			f.Down, err = p.readScript(f.downFile)
		}
		if err != nil || !slices.ContainsFunc(changeFlags, given) {
			return err
		}
	}
	if err := change.CheckEncoding("the title or the reason", f.Title+"\n"+f.Reason); err != nil {
		return err
	}
	if given("edits") {
		f.Edits, err = p.readEdits(f.editsFile)
		return err
	}
	if given("patch") {
		f.Dir, _ = os.Getwd() // without it, the paths start from a root
		if f.Patch, err = p.read(f.patchFile, 2*change.MaxProposalBytes); err != nil {
			return err
		}
		if len(f.Patch) > 2*change.MaxProposalBytes {
			return change.Errorf(change.ErrTooLarge, "%s is past the limit of 8 MiB for a proposal", f.patchFile).Hintf("split it into several proposals")
		}
		return change.CheckEncoding(f.patchFile, f.Patch)
	}
	edit := api.Edit{Delete: f.delete, Base: f.base}
	if edit.Path, err = servicePath(args[0]); err != nil {
		return err
	}
	// JSON cannot carry what is not UTF-8, so that is refused here.
	name, content := "the text", f.old+"\n"+f.replacement+"\n"+f.addition
	switch {
	case given("from"):
		if content, err = p.read(f.from, change.MaxFileBytes); err != nil {
			return err
		}
		if name, edit.Content = f.from, &content; name == "-" {
			name = "standard input"
		}
	case given("old"):
		edit.Old, edit.New = &f.old, &f.replacement
	case given("append"):
		edit.Append = &f.addition
	}
	f.Edits = []api.Edit{edit}
	return change.CheckText(name, content)
}

func (p *program) readEdits(name string) (edits []api.Edit, err error) {
	saved, err := p.read(name, 2*change.MaxProposalBytes)
	if err != nil {
		return nil, err
	}
	if len(saved) > 2*change.MaxProposalBytes {
		return nil, change.Errorf(change.ErrTooLarge, "%s is past the limit of 8 MiB for a proposal", name).Hintf("split it into several proposals")
	}
	list, _, _ := transform.String(unicode.BOMOverride(transform.Nop), saved)
	if err := change.CheckEncoding(name, list); err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(strings.NewReader(list))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&edits); err != nil {
		return nil, change.Errorf(change.ErrInvalid, "%s is no JSON list of edits: %v", name, err).Hintf(`write it as [{"path": "os:notes.md", "append": "A line."}]`)
	}
	for i := range edits {
		if edits[i].Path, err = servicePath(edits[i].Path); err != nil {
			return nil, err
		}
	}
	return edits, nil
}

// readScript takes a script as an editor saved it.
func (p *program) readScript(name string) (string, error) {
	saved, err := p.read(name, change.MaxFileBytes)
	if err != nil || len(saved) > change.MaxFileBytes {
		return "", cmp.Or(err, change.CheckText(name, saved))
	}
	script, _, _ := transform.String(unicode.BOMOverride(transform.Nop), saved)
	if strings.TrimSpace(script) == "" {
		return "", change.Errorf(change.ErrInvalid, "%s is empty", name).Hintf("write the script there")
	}
	return strings.ReplaceAll(script, "\r\n", "\n"), change.CheckText(name, script)
}

// read returns a file or standard input, and stops one byte past limit.
func (p *program) read(name string, limit int64) (string, error) {
	unreadable := func(err error) error {
		return change.Errorf(change.ErrInvalid, "%v", err).Hintf("check the path; - stands for standard input")
	}
	source := p.in
	if name != "-" {
		f, err := os.Open(name)
		if err != nil {
			return "", unreadable(err)
		}
		defer f.Close()
		source = f
	}
	b, err := io.ReadAll(io.LimitReader(source, limit+1))
	if err != nil {
		return "", unreadable(err)
	}
	return string(b), nil
}
