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

	"aerie/internal/agents/known"
	"aerie/internal/app"
	"aerie/internal/change"
	"aerie/internal/cli/client"
	"aerie/internal/cli/hookcmd"
	"aerie/internal/model"
	"aerie/internal/server/api"
)

func (p *program) mcpCommand() *cobra.Command {
	var name string
	cmd := command("mcp", cobra.NoArgs, func(cmd *cobra.Command, _ []string) error {
		p.AsAgent = true
		// Where there are no settings to tell, every tool is listed.
		rules, unknown := hookcmd.New(p.Client, nil).Policy()
		err := app.NewMCP(unknown != nil || rules.Scheduled, func(ctx context.Context, caller string, call model.Call) model.Result {
			hookcmd.New(p.Client, known.Named(name)).NoteCall()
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
	cmd := command("hook", cobra.NoArgs, func(cmd *cobra.Command, _ []string) error {
		self, _ := os.Executable() // The hook was started by that path.
		if status := hookcmd.Run(cmd.Context(), p.Client, name, self); status != 0 {
			os.Exit(status)
		}
		return nil
	})
	// A home that cannot be found must block too, which the root's own step would not.
	cmd.PersistentPreRun = func(*cobra.Command, []string) {}
	cmd.Flags().StringVar(&name, "agent", "", "the `NAME` of the agent that calls: "+strings.Join(known.Names(), ", "))
	return cmd
}
