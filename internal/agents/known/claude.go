package known

import (
	"errors"
	"path/filepath"

	"aerie/internal/agents/known/layout"
	"aerie/internal/change"
	"aerie/internal/gate/intercept"
)

// ClaudeCode is Anthropic's coding agent.
var ClaudeCode = &Agent{
	Name: "claude-code", Title: "Claude Code", Program: "claude", Root: "claude", UsualFolder: "~/.claude",
	Preset: claudePreset,
	Tools: map[string]Tool{
		"Read": tool(claudeRead), "Grep": tool(claudeGrep), "Write": tool(claudeWrite), "Edit": tool(claudeEdit), "MultiEdit": tool(claudeEdit),
		"NotebookEdit": tool(claudeNotebook),
	},
	Link: Link{
		Settings: "settings.json", Format: layout.JSON, Servers: layout.Path{"mcpServers"}, ProjectServers: ".mcp.json",
		AddServer: "claude mcp add --scope user aerie --", RemoveServer: "claude mcp remove aerie",
		Instructions: func(p Place) string { return filepath.Join(p.Dir, "CLAUDE.md") },
		ToolEvent:    "PreToolUse", TurnEvent: "UserPromptSubmit", Hooks: layout.Path{"hooks"}, Grouped: true,
		Tell: func(news string) []byte { return []byte(news) },
		Read: func(path string) (string, map[string]string) { return "Read", map[string]string{"file_path": path} },
	},
}

func claudePreset(p Place) Preset {
	preset := Preset{Rules: []Rule{
		{What: "Its instructions.", Match: "claude:CLAUDE.md", Tier: change.Free, Watch: change.WatchNotify},
		{What: "Its permissions, hooks and MCP servers.", Match: "claude:{settings*.json,.mcp.json}", Tier: change.Approval, Watch: change.WatchNotify},
		{What: "What can grant tools or run programs.", Match: "claude:{commands,agents,skills,hooks}/**", Except: litter, Tier: change.Approval, Watch: change.WatchNotify},
		{What: "Its secrets.", Match: "claude:.credentials.json", Tier: change.Deny, Hidden: true},
	}}
	if p.Project != "" {
		preset.Roots = []Root{{ProjectRoot, p.Project}}
		preset.Rules = append(preset.Rules,
			Rule{What: "The same in the project.", Match: "project:{CLAUDE.md,CLAUDE.local.md,.claude/CLAUDE.md}", Tier: change.Free, Watch: change.WatchNotify},
			Rule{Match: "project:{.mcp.json,.claude/settings*.json}", Tier: change.Approval, Watch: change.WatchNotify},
			Rule{Match: "project:.claude/{commands,agents,skills,hooks}/**", Except: litter, Tier: change.Approval, Watch: change.WatchNotify},
			Rule{Match: "project:.env", Tier: change.Deny, Hidden: true})
	}
	return preset
}

type claudeFile struct {
	File     string        `json:"file_path"`
	Path     string        `json:"path"`
	Notebook string        `json:"notebook_path"`
	Content  *string       `json:"content"`
	Edits    []replacement `json:"edits"`
	replacement
}

func claudeRead(_ Call, in claudeFile) ([]Access, error) {
	return []Access{{Path: in.File, Reads: true}}, nil
}

func claudeGrep(_ Call, in claudeFile) ([]Access, error) {
	return []Access{{Path: in.Path, Reads: true, Searches: func(string) bool { return true }}}, nil
}

func claudeWrite(_ Call, in claudeFile) ([]Access, error) {
	return []Access{writes(in.File, content(in.Content))}, nil
}

func claudeEdit(_ Call, in claudeFile) ([]Access, error) {
	if len(in.Edits) == 0 {
		in.Edits = []replacement{in.replacement}
	}
	var edits []intercept.LooseEdit
	for _, r := range in.Edits {
		e := intercept.LooseEdit{Edit: intercept.Edit{Old: r.Old, New: r.New}, All: r.All}
		if r.Old != nil && *r.Old == "" { // that is how Edit makes a file
			e = content(r.New)
		}
		edits = append(edits, e)
	}
	return []Access{writes(in.File, edits...)}, nil
}

func claudeNotebook(_ Call, in claudeFile) ([]Access, error) {
	return []Access{{Path: in.Notebook, Edits: func() ([]intercept.LooseEdit, error) {
		return nil, errors.New("a notebook's cell cannot be proposed; write the whole file instead")
	}}}, nil
}
