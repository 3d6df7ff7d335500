package eagle

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/eagle/store"
	"aerie/internal/eagle/tool/servers"
	"aerie/internal/model"
)

// These are the tools that most conversations and most briefs need. The model asks for any other.
var (
	usualInConversation = []string{"read_file", "search_files", "query_sql", "status", "propose_edit", "edit_personality", "propose_tasks", "log_correction", "set_reminder", "add_row"}
	usualInBrief        = []string{"read_file", "search_files", "query_sql"}
)

// converse builds the system prompt anew for each turn, so that an applied change holds at once.
func (e *Eagle) converse(ctx context.Context, turn store.AerieTurn, messages []model.Message) (model.Outcome, error) {
	own, personality, err := e.character(ctx, nil)
	if err != nil {
		return model.Outcome{}, err
	}
	memory, memoryTools := e.recollect(ctx, e.person(ctx, turn.Origin.For), turn.Conversation, turn.Said)
	tools, limits, hangUp := e.toolsFor(ctx, turn.Origin, usualInConversation, false)
	defer hangUp()
	facts := fmt.Sprintf("It is now %s. %s", e.LocalNow().Format("Monday 2 January 2006, 15:04 MST"), e.places())
	if workspace, err := e.Workspaces.Workspace(ctx, turn.Origin); err == nil && workspace.Name != "" {
		facts += " The current repository is " + workspace.Name + ", and a relative path starts there."
	}
	system := strings.Join([]string{own, personality, memory, facts + limits}, "\n\n")
	return e.Thinker.Think(ctx, "conversation", model.Request{System: system, Messages: messages, Tools: append(tools, memoryTools...)}, 0)
}

// character returns the system prompt, and the files that say who Eagle and its owner are.
func (e *Eagle) character(ctx context.Context, proposed []change.FileChange) (own, personality string, err error) {
	if own, err = e.prompt(ctx, "system.md"); err != nil {
		return "", "", err
	}
	personality, err = e.Gate.Approved.Personality(ctx, proposed, e.Settings().Agent.Soul, "AGENTS.md", "USER.md", "memories/USER.md")
	return own, personality, err
}

// places tells the model where things are.
func (e *Eagle) places() string {
	settings := e.Settings()
	facts := "The roots are " + change.RootNames(e.Gate.Roots()) + "."
	if len(settings.Calendars) > 0 {
		facts += " The tool agenda has the calendar."
	}
	if settings.Agent.Prompts != "" {
		facts += " The prompts are in " + settings.Agent.Prompts + "."
	}
	for _, repo := range settings.Executor.Repos {
		facts += " " + repo.Name + " is a repository for start_run."
	}
	return facts
}

// toolsFor returns Aerie's tools and those of the owner's MCP servers, what to tell the model
// that it cannot reach, and the way to hang up on the servers.
func (e *Eagle) toolsFor(ctx context.Context, from change.Origin, usual []string, onlyReading bool) (tools []model.Tool, limits string, hangUp func()) {
	if m := e.Settings().Model; m == nil || m.Provider == "command" {
		return nil, "\nYou have Aerie's tools only if its MCP server is among your own. If it is not, say so when a request needs one.", func() {}
	}
	var unreachable []string
	var listed []servers.Server
	for i, server := range e.Settings().Agent.MCPServers {
		token, err := e.Reveal(ctx, server.Token, fmt.Sprintf("agent.mcp_servers[%d].token", i))
		if err != nil {
			unreachable = append(unreachable, fmt.Sprintf("%s cannot be reached: %v", server.Name, err))
			continue
		}
		listed = append(listed, servers.Server{Name: server.Name, Command: server.Command, Env: e.ChildEnv(), URL: server.URL, Token: token, Tools: server.Tools})
	}
	theirs, missing, hangUp := servers.Connect(ctx, listed)
	if unreachable = append(unreachable, missing...); len(unreachable) > 0 {
		limits = "\nThese cannot be reached now. Say so if a request needs them:\n" + strings.Join(unreachable, "\n")
	}
	if tools = e.Tools(from); onlyReading {
		tools, theirs = readOnly(tools), readOnly(theirs)
	}
	return append(model.OnlyWhenAsked(tools, usual...), theirs...), limits, hangUp
}

func readOnly(tools []model.Tool) []model.Tool {
	return slices.DeleteFunc(tools, func(t model.Tool) bool { return !t.ReadOnly })
}
