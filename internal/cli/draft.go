package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"aerie/internal/agents/draft"
	"aerie/internal/agents/guard"
	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/cli/client"
	"aerie/internal/cli/hookcmd"
	"aerie/internal/gate/intercept"
	"aerie/internal/platform/config"
)

func (p *program) draftCommand() *cobra.Command {
	var title string
	cmd := command("draft", cobra.MinimumNArgs(1), func(cmd *cobra.Command, argv []string) error {
		ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		status, delegated := draft.Delegate(ctx)
		var err error
		if !delegated {
			status, err = p.draft(ctx, intercept.Draft{Conversation: known.ConversationIn(os.Environ()), Title: title, Command: argv})
		}
		if err == nil && status != 0 {
			guard.EndAs(status)
		}
		return err
	})
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVarP(&title, "message", "m", "", "the proposal's `TITLE`, in place of one that says what changes")
	return cmd
}

// draft returns how the command ended.
func (p *program) draft(ctx context.Context, asked intercept.Draft) (syscall.WaitStatus, error) {
	p.AsAgent = asked.Agent != ""
	earlier, err := client.Post[intercept.Earlier](ctx, p.Client, "/v1/drafts/earlier", asked.Conversation)
	if err != nil {
		return 0, err
	}
	var filed intercept.Intercepted
	d := draft.Draft{Argv: asked.Command, Earlier: earlier.Files, File: func(edits []intercept.Edit) (err error) {
		asked.Edits = edits
		filed, err = p.fileDraft(ctx, asked)
		return err
	}}
	if d.Policy, err = hookcmd.New(p.Client, nil).Policy(); err != nil {
		return 0, err
	}
	if !p.IsShared() {
		d.Guard = func(cmd *exec.Cmd) (func(), error) {
			settings, err := config.Load(p.Home, os.Environ())
			if err != nil {
				return nil, err
			}
			return guard.NewPlan(p.Home, settings, os.Environ()).Starter(ctx)(cmd)
		}
	}
	result, err := d.Run(ctx)
	for _, note := range result.Notes {
		fmt.Fprintln(p.err, "aerie:", text.Reveal(note))
	}
	if err != nil {
		return 0, err
	}
	if result.Status != 0 {
		fmt.Fprintln(p.err, "aerie: The command failed, so nothing is proposed.")
		return result.Status, nil
	}
	return 0, p.showDraft(filed)
}

// fileDraft fails unless the proposal waits, or has done its work.
func (p *program) fileDraft(ctx context.Context, asked intercept.Draft) (intercept.Intercepted, error) {
	filed, err := client.Post[intercept.Intercepted](ctx, p.Client, "/v1/drafts", asked)
	switch {
	case errors.Is(err, change.ErrNoChange):
		return filed, nil
	case err != nil || filed.State.Open() || filed.State == change.Applied || filed.State == change.Withdrawn:
		return filed, err
	}
	return filed, change.Errorf(change.ErrConflict, "proposal %d is %s: %s", filed.ID, filed.State, filed.Outcome).Hintf("tell the owner, and do not run the same command again")
}

func (p *program) showDraft(filed intercept.Intercepted) error {
	var said string
	switch {
	case filed.ID == 0:
		said = "The command changed no file that can be proposed, so nothing is."
	case filed.State.Open():
		said = fmt.Sprintf("Proposal %d is %s. Whatever the command says, its changes are made only once the owner confirms. Later drafts build on it.", filed.ID, filed.State)
	case filed.State == change.Applied:
		said = fmt.Sprintf("Proposal %d is applied.", filed.ID)
	default:
		said = fmt.Sprintf("That takes back the earlier draft, so proposal %d is withdrawn.", filed.ID)
	}
	return p.print(filed, func() { p.printf("%s", said) })
}
