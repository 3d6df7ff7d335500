package cli

import (
	"cmp"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"aerie/internal/change"
	"aerie/internal/cli/client"
	"aerie/internal/platform/fspath"
	"aerie/internal/server/api"
)

// proposal holds the flags of `aerie propose`.
type proposal struct {
	api.NewProposal
	from, old, replacement, addition, moveTo, patchFile, editsFile, sqlFile, downFile, base string
	delete, executable                                                                      bool
}

func (p *program) proposeCommand() *cobra.Command {
	var f proposal
	cmd := command("propose", cobra.MatchAll(cobra.MaximumNArgs(1), hasChangeAndTitle), func(cmd *cobra.Command, args []string) error {
		if err := p.fill(&f, cmd, args); err != nil {
			return err
		}
		answer, err := client.Post[api.Answer](cmd.Context(), p.Client, "/v1/proposals", f.NewProposal)
		if err != nil {
			return err
		}
		return p.report(answer, true)
	})
	cmd.ValidArgsFunction = p.completePath
	flags := cmd.Flags()
	flags.StringVarP(&f.Title, "message", "m", "", "the `TITLE`, which becomes the commit's subject")
	flags.StringVar(&f.Reason, "reason", "", "why the change is wanted")
	flags.Int64Var(&f.Replaces, "replaces", 0, "supersede the pending proposal `N`")
	flags.StringVar(&f.from, "from", "", "take the whole new content from `FILE`, or make a folder hold just what a folder does")
	flags.StringVar(&f.old, "old", "", "the `TEXT` to replace, which must occur exactly once")
	flags.StringVar(&f.replacement, "new", "", "the `TEXT` to put in its place")
	flags.StringVar(&f.addition, "append", "", "add `TEXT` as the last lines")
	flags.StringVar(&f.moveTo, "move", "", "move the file or folder to `PATH`")
	flags.BoolVar(&f.delete, "delete", false, "delete the file or folder")
	flags.BoolVar(&f.executable, "executable", false, "set the file's run bit, or with =false clear it")
	flags.StringVar(&f.base, "base", "", "refuse unless the file still has this `SHA256`")
	flags.StringVar(&f.patchFile, "patch", "", "take the change from the unified diff in `FILE`")
	flags.StringVar(&f.editsFile, "edits", "", "take edits to files in any roots from `FILE`, a JSON list as POST /v1/proposals takes it")
	flags.StringVar(&f.Root, "root", "", "the root that the patch's paths start from, where they fit several")
	flags.StringVar(&f.sqlFile, "sql", "", "run the script in `FILE`, after a rehearsal on a copy")
	flags.StringVar(&f.downFile, "down", "", "the script that takes --sql back, in `FILE`")
	cmd.MarkFlagsRequiredTogether("old", "new")
	cmd.MarkFlagsMutuallyExclusive(changeFlags...)
	cmd.MarkFlagsMutuallyExclusive("base", "patch", "edits")
	cmd.MarkFlagsMutuallyExclusive("executable", "patch", "edits")
	return cmd
}

// pathFlags are the ways to change the PATH, and changeFlags all the ways to change files.
var (
	pathFlags   = []string{"from", "old", "append", "move", "delete"}
	changeFlags = append([]string{"patch", "edits"}, pathFlags...)
)

// hasChangeAndTitle stands in for cobra's required flags, whose messages do not say what to type.
func hasChangeAndTitle(cmd *cobra.Command, _ []string) error {
	switch given := cmd.Flags().Changed; {
	case !slices.ContainsFunc(changeFlags, given) && !given("sql") && !given("executable"):
		return usage("say what changes, with --from, --old and --new, --append, --move, --delete, --patch, --edits or --sql")
	case !given("message"):
		return usage("give the change a title: -m TITLE")
	}
	return nil
}

// fill turns the flags into the request's edit or patch.
func (p *program) fill(f *proposal, cmd *cobra.Command, args []string) (err error) {
	given := cmd.Flags().Changed
	onePath := slices.ContainsFunc(pathFlags, given) || given("executable")
	if onePath != (len(args) == 1) || (given("base") && !onePath) || (given("root") && !given("patch")) || (given("down") && !given("sql")) {
		return usage("give either a PATH, or --patch with or without --root, or --edits; and --down only with --sql")
	}
	if given("sql") {
		if f.SQL, err = p.readScript(f.sqlFile); err == nil && given("down") {
			f.Down, err = p.readScript(f.downFile)
		}
		if err != nil || (!slices.ContainsFunc(changeFlags, given) && !onePath) {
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
		if f.Patch, err = p.readLong(f.patchFile); err != nil {
			return err
		}
		return change.CheckEncoding(f.patchFile, f.Patch)
	}
	edit := api.Edit{Path: args[0], Delete: f.delete, MoveTo: f.moveTo, Base: f.base}
	switch {
	case given("from"):
		err = p.takeFrom(f.from, &edit)
	case given("old"):
		edit.Old, edit.New = &f.old, &f.replacement
	case given("append"):
		edit.Append = &f.addition
	}
	if given("executable") {
		edit.Executable = &f.executable
	}
	err = cmp.Or(err, inServiceTerms(&edit))
	f.Edits = []api.Edit{edit}
	// JSON cannot carry what is not UTF-8, so that is refused here.
	return cmp.Or(err, change.CheckText("the text", f.old+"\n"+f.replacement+"\n"+f.addition))
}

func inServiceTerms(e *api.Edit) (err error) {
	if e.Path, err = servicePath(e.Path); err == nil && e.MoveTo != "" {
		e.MoveTo, err = servicePath(e.MoveTo)
	}
	return err
}

// takeFrom gives an edit the content of a file or of standard input, or all the files of a folder.
func (p *program) takeFrom(from string, edit *api.Edit) error {
	if from == "-" || !fspath.IsFolder(from) {
		_, err := p.takeContent(from, edit)
		if info, _ := os.Stat(from); info != nil && info.Mode().IsRegular() && info.Mode()&0o100 != 0 && edit.Base64 != nil {
			edit.Executable = new(true)
		}
		return err
	}
	total := 0
	err := fs.WalkDir(os.DirFS(from), ".", func(rel string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		switch {
		case err != nil:
			return change.Errorf(change.ErrInvalid, "%s cannot be read: %v", from, err).Hintf("check the path")
		case entry.IsDir() && slices.Contains(notProposed, entry.Name()):
			return fs.SkipDir
		case entry.IsDir() || slices.Contains(notProposed, entry.Name()):
			return nil
		case !info.Mode().IsRegular():
			return change.Errorf(change.ErrInvalid, "%s is a symlink or a special file", filepath.Join(from, rel)).Hintf("put a copy of the file in its place, or remove it")
		}
		file := api.Edit{Path: rel, Executable: new(info.Mode()&0o100 != 0)}
		size, err := p.takeContent(filepath.Join(from, rel), &file)
		edit.Files, total = append(edit.Files, file), total+size
		return cmp.Or(err, change.CheckEncoding("the name "+strconv.Quote(rel), rel), change.CheckSize(len(edit.Files), total))
	})
	if err == nil && len(edit.Files) == 0 {
		err = change.Errorf(change.ErrInvalid, "the folder %s holds no file", from).Hintf("to delete a folder, use --delete")
	}
	return err
}

// notProposed are the names in a folder that only git, the Finder and Python keep for themselves.
var notProposed = []string{".git", ".DS_Store", "__pycache__"}

func (p *program) takeContent(name string, edit *api.Edit) (size int, _ error) {
	content, err := p.read(name, change.MaxFileBytes)
	if change.CheckEncoding(name, content) == nil {
		edit.Content = &content
	} else {
		edit.Base64 = []byte(content)
	}
	return len(content), cmp.Or(err, change.CheckFileSize(name, len(content)))
}

func (p *program) readEdits(name string) (edits []api.Edit, err error) {
	saved, err := p.readLong(name)
	if err != nil {
		return nil, err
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
		if err := inServiceTerms(&edits[i]); err != nil {
			return nil, err
		}
	}
	return edits, nil
}

// readLong reads a patch or a list of edits.
func (p *program) readLong(name string) (string, error) {
	content, err := p.read(name, change.MaxProposalBytes)
	return content, cmp.Or(err, change.CheckSize(0, len(content)))
}

// readScript takes a script as an editor saved it.
func (p *program) readScript(name string) (string, error) {
	saved, err := p.read(name, change.MaxTextBytes)
	if err != nil || len(saved) > change.MaxTextBytes {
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
