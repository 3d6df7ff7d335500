package known

import (
	"path/filepath"

	"aerie/internal/agents/known/layout"
	"aerie/internal/change"
	"aerie/internal/gate/intercept"
)

// Hermes is Nous Research's agent.
var Hermes = &Agent{
	Name: "hermes", Title: "Hermes", Program: "hermes", Root: "hermes", UsualFolder: "~/.hermes", FolderVariable: "HERMES_HOME",
	Preset: hermesPreset,
	Tools: map[string]Tool{
		"read_file": tool(hermesRead), "search_files": tool(hermesRead), "write_file": tool(hermesWrite), "patch": tool(hermesPatch),
	},
	Wanders: true,
	Link: Link{
		Settings: "config.yaml", Format: layout.YAML, Servers: layout.Path{"mcp_servers"},
		Instructions: func(p Place) string { return filepath.Join(p.Dir, "SOUL.md") },
		ToolEvent:    "pre_tool_call", TurnEvent: "pre_llm_call", Hooks: layout.Path{"hooks"},
		Tell:      func(news string) []byte { return encode(map[string]string{"context": news}) },
		Read:      func(path string) (string, map[string]string) { return "read_file", map[string]string{"path": path} },
		Allowlist: "shell-hooks-allowlist.json", Accept: "in a terminal and accept the hook, or start it once with --accept-hooks",
	},
}

func hermesPreset(Place) Preset {
	return Preset{Soul: "hermes:SOUL.md", Rules: []Rule{
		{What: "Its personality and memory.", Match: "hermes:{SOUL.md,AGENTS.md,USER.md,memories/MEMORY.md,memories/USER.md}", Tier: change.Free, Watch: change.WatchNotify},
		{What: "Its settings, approvals and hooks.", Match: "hermes:config.yaml", Tier: change.Approval, Watch: change.WatchNotify},
		{Match: "hermes:shell-hooks-allowlist.json", Tier: change.Approval, Watch: change.WatchNotify},
		{What: "What it can run.", Match: "hermes:{skills,scripts}/**", Except: litter, Tier: change.Approval, Watch: change.WatchNotify},
		{What: "Its secrets.", Match: "hermes:{.env,auth.json,mcp-tokens/**,pairing/**}", Tier: change.Deny, Hidden: true},
	}}
}

type hermesFile struct {
	Path    string  `json:"path"`
	Content *string `json:"content"`
	Mode    string  `json:"mode"`
	Patch   string  `json:"patch"`
	replacement
}

func hermesRead(_ Call, in hermesFile) ([]Access, error) {
	return []Access{{Path: in.Path, Reads: true}}, nil
}

func hermesWrite(_ Call, in hermesFile) ([]Access, error) {
	return []Access{writes(in.Path, content(in.Content))}, nil
}

func hermesPatch(call Call, in hermesFile) ([]Access, error) {
	if in.Mode == "patch" || (in.Patch != "" && in.Path == "") {
		return parsePatch(call, in.Patch)
	}
	return []Access{writes(in.Path, intercept.LooseEdit{Edit: intercept.Edit{Old: in.Old, New: in.New}, All: in.All, Loose: true})}, nil
}
