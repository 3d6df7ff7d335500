package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"aerie/internal/agents/hook"
	"aerie/internal/agents/known"
	"aerie/internal/agents/reach"
	"aerie/internal/app"
	"aerie/internal/change"
	"aerie/internal/cli/client"
	"aerie/internal/gate/intercept"
	"aerie/internal/gate/policy"
	"aerie/internal/model"
	"aerie/internal/platform/homedir"
	"aerie/internal/server/api"
)

func (p *program) mcpCommand() *cobra.Command {
	var name string
	cmd := command("mcp", cobra.NoArgs, func(cmd *cobra.Command, _ []string) error {
		p.AsAgent = true
		// Where there are no settings to tell, every tool is listed.
		rules, unknown := p.hook(nil).Policy()
		err := app.NewMCP(unknown != nil || rules.Scheduled, func(ctx context.Context, caller string, call model.Call) model.Result {
			p.hook(known.Named(name)).NoteCall()
			result, err := client.Post[api.ToolResult](ctx, p.Client, "/v1/tools/"+call.Name, api.ToolCall{Agent: cmp.Or(name, caller), Arguments: json.RawMessage(call.Arguments)})
			if err != nil {
				return model.Result{Text: fmt.Sprintf("error: %v\nhint: tell the owner: %s", err, change.Hint(err)), IsError: true}
			}
			return model.Result{Text: result.Text, IsError: result.IsError}
		}).Run(cmd.Context(), &sdk.StdioTransport{})
		if errors.Is(err, io.EOF) {
			return nil
		}
		return err
	})
	cmd.Flags().StringVar(&name, "agent", "", "the `NAME` that its proposals show, in place of the one that the client gives")
	return cmd
}

func (p *program) hookCommand() *cobra.Command {
	var name string
	cmd := command("hook", cobra.NoArgs, func(cmd *cobra.Command, _ []string) (err error) {
		p.Home, err = homedir.Find(string(p.Home))
		p.AsAgent = true
		var answer hook.Answer
		if h := p.hook(known.Named(name)); err != nil && h.Agent != nil {
			answer = h.Failed(err)
		} else {
			answer = h.Answer(cmd.Context(), p.in)
		}
		_, _ = p.out.Write(answer.Output) // The status below is all that can be done about a failure.
		if answer.Blocked != "" {
			fmt.Fprintln(p.err, answer.Blocked)
			os.Exit(2)
		}
		return nil
	})
	// A home that cannot be found must block too, which the root's own step would not.
	cmd.PersistentPreRun = func(*cobra.Command, []string) {}
	cmd.Flags().StringVar(&name, "agent", "", "the `NAME` of the agent that calls: "+strings.Join(known.Names(), ", "))
	return cmd
}

func (p *program) hook(agent *known.Agent) hook.Hook {
	return hook.Hook{
		Home: p.Home, Agent: agent, Environ: os.Environ(), DraftWords: p.draftWords,
		Load: func() (*policy.Policy, error) { return reach.Load(p.Home, os.Environ()) },
		File: func(ctx context.Context, write intercept.Write) (intercept.Intercepted, error) {
			return client.Post[intercept.Intercepted](ctx, p.Client, "/v1/hook", write)
		},
		News: func(ctx context.Context, c intercept.Conversation) (intercept.News, error) {
			return client.Post[intercept.News](ctx, p.Client, "/v1/hook/news", c)
		},
		Waiting: func(ctx context.Context, c intercept.Conversation) (intercept.Waiting, error) {
			return client.Post[intercept.Waiting](ctx, p.Client, "/v1/hook/waiting", c)
		},
		Reads: func(ctx context.Context, c intercept.Conversation) (struct{}, error) {
			return client.Post[struct{}](ctx, p.Client, "/v1/hook/reads", c)
		},
		Done: func(ctx context.Context, c intercept.Conversation) (struct{}, error) {
			return client.Post[struct{}](ctx, p.Client, "/v1/hook/done", c)
		},
	}
}
