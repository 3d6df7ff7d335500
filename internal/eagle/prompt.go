package eagle

import (
	"context"
	"fmt"
	"strings"

	"aerie/internal/change"
	"aerie/internal/eagle/store"
	"aerie/internal/feature"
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
	tools, limits, hangUp := e.toolsFor(ctx, turn.Origin, usualInConversation, feature.Brief{})
	defer hangUp()
	facts := fmt.Sprintf("It is now %s. %s", e.LocalNow().Format("Monday 2 January 2006, 15:04 MST"), e.places())
	if workspace, err := e.Workspaces.Workspace(ctx, turn.Origin); err == nil && workspace.Name != "" {
		facts += " The current repository is " + workspace.Name + ", and a relative path starts there."
	}
	if names := e.AgentServers(ctx); len(names) > 0 && e.Settings().Schedule.File != "" {
		facts += fmt.Sprintf(" The agent has the MCP servers %s. A job in %s gets one's reading tools with mcp_tools: [server], or any tool with [server.tool].", strings.Join(names, ", "), e.Settings().Schedule.File)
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
