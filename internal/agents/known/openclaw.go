package known

import (
	"path/filepath"

	"aerie/internal/agents/known/layout"
	"aerie/internal/change"
)

// OpenClaw is the agent of that name, with its gateway.
var OpenClaw = &Agent{
	Name: "openclaw", Title: "OpenClaw", Program: "openclaw", Root: "openclaw", UsualFolder: "~/.openclaw",
	Preset: openclawPreset,
	Link: Link{
		Settings: "openclaw.json", Format: layout.JSON, Servers: layout.Path{"mcp", "servers"},
		Instructions: func(p Place) string { return filepath.Join(p.Dir, "workspace", "AGENTS.md") },
		Plugin: &Plugin{
			Enable:  func(*layout.Document, []string) error { return nil },
			Disable: func(*layout.Document) error { return nil },
			Hook:    func(*layout.Document) []string { return nil },
		},
	},
}

func openclawPreset(Place) Preset {
	return Preset{Soul: "openclaw:workspace/SOUL.md", Rules: []Rule{
		{What: "Its personality and memory.", Match: "openclaw:workspace/{SOUL.md,AGENTS.md,USER.md,IDENTITY.md,MEMORY.md}", Tier: change.Free, Watch: change.WatchNotify},
		{What: "Its daily notes.", Match: "openclaw:workspace/memory/*.md", Tier: change.Free},
		{What: "Its settings and approvals.", Match: "openclaw:openclaw.json", Tier: change.Approval, Watch: change.WatchNotify},
		{Match: "openclaw:exec-approvals.json", Tier: change.Approval},
		{What: "What it can run.", Match: "openclaw:{skills,workspace/skills}/**", Except: litter, Tier: change.Approval, Watch: change.WatchNotify},
		{What: "Its secrets.", Match: "openclaw:{.env,workspace/.env,credentials/**,identity/**,agents/*/agent/auth*.json}", Tier: change.Deny, Hidden: true},
	}}
}
