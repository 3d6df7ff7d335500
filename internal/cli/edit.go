package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"aerie/internal/change"
	"aerie/internal/cli/client"
	"aerie/internal/gate/amend"
	"aerie/internal/server/api"
)

func (p *program) editCommand() *cobra.Command {
	var asked api.Amendment
	cmd := command("edit", cobra.MinimumNArgs(1), func(cmd *cobra.Command, args []string) error {
		id, err := parseID(args[0])
		if err != nil {
			return err
		}
		if len(args) == 1 && len(asked.Only)+len(asked.Without) > 0 {
			return p.amend(cmd.Context(), id, asked)
		}
		return p.amendInEditor(cmd.Context(), id, args[1:], asked)
	})
	cmd.ValidArgsFunction = p.completeID(change.Pending)
	cmd.Flags().StringArrayVar(&asked.Only, "only", nil, "keep only this `FILE`, folder or FILE#HUNK; repeat it for more")
	cmd.Flags().StringArrayVar(&asked.Without, "without", nil, "leave out this `FILE`, folder or FILE#HUNK; repeat it for more")
	cmd.Flags().StringVarP(&asked.Title, "message", "m", "", "give it a new `TITLE`")
	return cmd
}

func (p *program) amend(ctx context.Context, id int64, asked api.Amendment) error {
	answer, err := client.Post[api.Answer](ctx, p.Client, fmt.Sprintf("/v1/proposals/%d/edit", id), asked)
	if err != nil {
		return err
	}
	return p.report(answer, true)
}

// amendInEditor opens copies of the named texts, or of all. If the edit fails, the copies stay, and the next one opens them too.
func (p *program) amendInEditor(ctx context.Context, id int64, names []string, asked api.Amendment) error {
	proposed, err := client.Get[api.Parts](ctx, p.Client, fmt.Sprintf("/v1/proposals/%d/parts", id), nil)
	if err != nil {
		return err
	}
	wanted, err := textsToOpen(proposed.Parts, names)
	if err != nil {
		return err
	}
	dir := p.Home.Path("cache", fmt.Sprintf("edit-%d-%.8s", id, proposed.Digest))
	if _, err := os.Stat(dir); err == nil {
		fmt.Fprintf(p.err, "Going on from your last edit. To start anew, delete %s\n", dir)
	} else if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	var opened []amend.Part
	var copies []string
	for i, part := range proposed.Parts {
		// The number keeps files of one name apart, and keeps an editor from taking one for its own settings.
		name := filepath.Join(dir, fmt.Sprintf("%d-%s", i+1, copyName(part)))
		if _, err := os.Stat(name); err != nil || part.Text == nil {
			if !slices.Contains(wanted, i) {
				continue
			}
			if err := os.WriteFile(name, []byte(*part.Text), 0o600); err != nil {
				return err
			}
		}
		opened, copies = append(opened, part), append(copies, name)
	}
	asked.Digest, asked.Texts = proposed.Digest, map[string]string{}
	err = p.runEditor(ctx, copies)
	for i, part := range opened {
		err = cmp.Or(err, readBack(copies[i], part, &asked.Amendment))
	}
	if err == nil && len(asked.Texts)+len(asked.Only)+len(asked.Without)+len(asked.Title) == 0 {
		p.printf("Nothing was changed, so proposal %d waits as it was. If your editor returned at once, have it wait, as with EDITOR='code --wait'", id)
		return os.RemoveAll(dir)
	}
	if err == nil {
		err = p.amend(ctx, id, asked)
	}
	if err == nil || len(asked.Texts) == 0 {
		return errors.Join(err, os.RemoveAll(dir))
	}
	kept := fmt.Sprintf("Your edit is kept in %s, and aerie edit %d goes on from it as long as that proposal waits", dir, id)
	return change.Errorf(change.ErrInvalid, "%w", err).Hintf("%s", strings.TrimPrefix(change.Hint(err)+". "+kept, ". "))
}

// textsToOpen returns the places of the named parts, or of all, that have a text.
func textsToOpen(parts []amend.Part, names []string) (opened []int, _ error) {
	var named []int
	for _, name := range names {
		found, err := amend.Find(parts, name)
		if err != nil {
			return nil, err
		}
		named = append(named, found...)
	}
	for i, part := range parts {
		if part.Text != nil && (len(names) == 0 || slices.Contains(named, i)) {
			opened = append(opened, i)
		}
	}
	if len(opened) == 0 {
		return nil, change.Errorf(change.ErrInvalid, "there is no text to open: what is deleted or is not text cannot be edited").Hintf("to leave a file out, use --without FILE")
	}
	return opened, nil
}

// copyName has the ending by which an editor knows the language.
func copyName(part amend.Part) string {
	if _, file, isFile := strings.Cut(part.Name, ":"); isFile {
		return path.Base(file)
	}
	return part.Name + ".sql"
}

// runEditor reads the variable as git does: it is a command for the shell.
func (p *program) runEditor(ctx context.Context, files []string) error {
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")
	// Ctrl-C is the editor's own key, and must not end it with its text unsaved.
	cmd := exec.CommandContext(context.WithoutCancel(ctx), "sh", append([]string{"-c", editor + ` "$@"`, editor}, files...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = p.in, p.out, p.err
	if err := cmd.Run(); err != nil {
		return change.Errorf(change.ErrInvalid, "the editor %s ended with %v, so nothing was sent", editor, err).Hintf("to use another, set EDITOR")
	}
	return nil
}

// readBack adds to an amendment what was done to the copy of a part. One that was emptied or deleted is left out.
func readBack(name string, part amend.Part, a *amend.Amendment) error {
	saved, err := os.ReadFile(name)
	switch content := string(saved); {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case err == nil && content == *part.Text:
	case strings.TrimSpace(content) == "":
		a.Without = append(a.Without, part.Name)
	default:
		a.Texts[part.Name] = content
		return change.CheckText(name, content)
	}
	return nil
}
