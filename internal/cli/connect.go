package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"aerie/internal/agents/connect"
	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/cli/client"
	"aerie/internal/platform/config"
	"aerie/internal/server/api"
)

// connected is the result of `aerie connect`. Its JSON form is public.
type connected struct {
	Agent string          `json:"agent"`
	Files []connectedFile `json:"files"`
	// Next is what the owner does once the changes are in place.
	Next string `json:"next,omitempty"`
	// Guard says how to start the agent guarded.
	Guard string `json:"guard,omitempty"`
	// card is the proposal, if any file needed one.
	card *api.Answer
}

type fileState string

const (
	fileProposed  fileState = "proposed"
	fileUnchanged fileState = "unchanged"
	fileManual    fileState = "manual"
	fileFailed    fileState = "failed"
)

type connectedFile struct {
	Path     string      `json:"path"`
	Holds    string      `json:"holds"`
	State    fileState   `json:"state"`
	Proposal *api.Answer `json:"proposal,omitempty"`
	Why      string      `json:"why,omitempty"`
	Text     string      `json:"text,omitempty"`
	Command  string      `json:"command,omitempty"`
}

func (p *program) connectCommand() *cobra.Command {
	var c connect.Connection
	cmd := command("connect", cobra.ExactArgs(1), func(cmd *cobra.Command, args []string) (err error) {
		if c.Agent, err = namedAgent(args[0]); err != nil {
			return err
		}
		if cmd.Flags().Changed("project") && c.Agent.Link.ProjectServers == "" {
			return usage("%s has no projects, so leave --project out", c.Agent.Title)
		}
		if _, err := p.Address(cmd.Context()); err != nil {
			return err
		}
		settings, err := config.Load(p.Home, os.Environ())
		if err != nil {
			return err
		}
		if err := c.Locate(p.Home, settings, os.Environ()); err != nil {
			return err
		}
		result, failure := p.connection(cmd.Context(), c)
		return cmp.Or(p.print(result, func() { p.showConnected(result, c.Remove) }), failure)
	})
	cmd.ValidArgs = known.Names()
	cmd.Flags().BoolVar(&c.Remove, "remove", false, "propose taking it all out again")
	cmd.Flags().StringVar(&c.Project, "project", ".", "for an agent with projects, put the MCP server in the settings of the project in `DIR`")
	return cmd
}

// connection files the proposal. It goes on after a file that fails, and returns the first failure at the end.
func (p *program) connection(ctx context.Context, c connect.Connection) (connected, error) {
	result := connected{Agent: c.Agent.Name}
	var failure error
	var edits []api.Edit
	var holds []string
	for _, f := range c.Files() {
		done, its, err := p.connectFile(ctx, c, f)
		if err != nil {
			done.State, done.Why, failure = fileFailed, text.Mask(err.Error()), cmp.Or(failure, err)
		}
		if result.Files = append(result.Files, done); done.State == fileProposed {
			edits = append(edits, its...)
			for part := range strings.SplitSeq(f.Holds, " and ") {
				if !slices.Contains(holds, part) { // Each of an agent's profiles has the same parts.
					holds = append(holds, part)
				}
			}
		}
	}
	var err error
	if len(edits) > 0 {
		result.card, err = p.proposeConnection(ctx, c, holds, edits)
	}
	for i := range result.Files {
		done := &result.Files[i]
		if done.State == fileProposed {
			if done.Proposal = result.card; err != nil {
				done.State, done.Why, failure = fileFailed, text.Mask(err.Error()), cmp.Or(failure, err)
			}
		}
		if done.State == fileProposed || done.State == fileManual {
			result.Next = "restart " + c.Agent.Title
		}
	}
	if result.Next != "" && !c.Remove {
		result.Next += "; then run aerie doctor"
	}
	if !c.Remove && (c.Home == "" || c.Home == string(p.Home)) { // An agent on its own account needs no guard.
		result.Guard = c.Guarded()
	}
	return result, failure
}

// connectFile returns the edits that a file needs.
func (p *program) connectFile(ctx context.Context, c connect.Connection, f connect.File) (connectedFile, []api.Edit, error) {
	done := connectedFile{Path: f.Path, Holds: f.Holds, State: fileUnchanged}
	byHand := func(why string) (connectedFile, []api.Edit, error) {
		done.State, done.Why, done.Text, done.Command = fileManual, text.Mask(why), f.Text, f.Command
		return done, nil, nil
	}
	policy, err := client.Get[change.Explanation](ctx, p.Client, "/v1/explain", url.Values{"path": {f.Path}})
	if err != nil {
		return done, nil, err
	}
	if policy.Tier == change.Deny && policy.Barred == "" { // it may be hidden, so it is not read
		return byHand("it is in the deny tier")
	}
	var edits []api.Edit
	for _, file := range append([]connect.File{f}, f.With...) {
		before, after, err := file.Edit()
		if err != nil && file.Path != f.Path {
			return done, nil, change.Errorf(change.ErrInvalid, "%s cannot be edited: %v", file.Path, err).Hintf("mend or remove that file, and run this again")
		} else if err != nil {
			return byHand(err.Error())
		}
		edit := api.Edit{Path: file.Path, Base: before.Digest(), Delete: !after.Exists}
		if after.Exists {
			edit.Content = &after.Text
		}
		if before != after {
			edits = append(edits, edit)
		}
	}
	switch {
	case len(edits) == 0 && (policy.Barred == "" || !c.Remove || f.Command == ""): // else the owner may have used the command
		return done, nil, nil
	case policy.Barred != "":
		return byHand("it " + policy.Barred)
	}
	done.State = fileProposed
	return done, edits, nil
}

// proposeConnection files the edits as one proposal.
func (p *program) proposeConnection(ctx context.Context, c connect.Connection, parts []string, edits []api.Edit) (*api.Answer, error) {
	holds := text.List(parts, "and")
	title, reason := fmt.Sprintf("add Aerie's %s to %s", holds, c.Agent.Title), "aerie connect "+c.Agent.Name
	if c.Remove {
		title, reason = fmt.Sprintf("remove Aerie's %s from %s", holds, c.Agent.Title), reason+" --remove"
	}
	filed, err := client.Post[api.Answer](ctx, p.Client, "/v1/proposals", api.NewProposal{Title: title, Reason: "You ran " + reason + ".", Edits: edits})
	if err != nil {
		return nil, err
	}
	if filed.Error != "" {
		err = &change.Error{Message: filed.Error, Hint: filed.Hint}
	}
	return &filed, err
}

func (p *program) showFiles(result connected, remove bool) {
	card := slices.IndexFunc(result.Files, func(f connectedFile) bool { return f.State == fileProposed })
	for i, f := range result.Files {
		if f.State == fileProposed && i != card {
			continue
		}
		if i > 0 {
			p.printf("")
		}
		switch {
		case f.State == fileProposed:
			_ = p.report(*f.Proposal, true) // it has no error, and this is no JSON
		case f.State == fileFailed:
			p.printf("%s was not changed: %s", f.Path, f.Why)
		case f.State == fileUnchanged && remove:
			p.printf("%s has nothing of Aerie's to remove.", f.Path)
		case f.State == fileUnchanged:
			p.printf("%s has Aerie's %s already.", f.Path, f.Holds)
		default:
			action := "Add this by hand, beside what it holds"
			if remove {
				action = "Take this out by hand, if it is there"
			}
			p.printf("Aerie cannot edit %s: %s.\n%s:\n\n%s", f.Path, f.Why, action, strings.TrimSuffix(f.Text, "\n"))
			if f.Command != "" {
				p.printf("\nOr run: %s", f.Command)
			}
		}
	}
}

func (p *program) showConnected(result connected, remove bool) {
	p.showFiles(result, remove)
	if result.Guard != "" {
		p.printf("\n%s", result.Guard)
	}
	if result.Next != "" {
		p.printf("\nOnce the changes are in place, %s.", result.Next)
	}
}
