package preset

import (
	"aerie/internal/agents/known"
	"aerie/internal/change"
)

// PersonalOS is the preset for the home that Aerie is built for, less its agent. Each of its roots may be left out.
const PersonalOS = "personal-os"

func personalRules() []known.Rule {
	return []known.Rule{
		{What: "Your prompts, signals and scripts.", Match: "os:agent/prompts/*.md", Tier: change.Free, Label: "prompt", Watch: change.WatchNotify},
		{Match: "os:agent/prompts/executor-bug-fix.md", Tier: change.Approval},
		{Match: "os:aw-projects.json", Tier: change.Free, Label: "aw", Watch: change.WatchNotify},
		{Match: "os:signals/*.yaml", Tier: change.Free, Label: "status", Watch: change.WatchNotify},
		{Match: "os:{generate-status.js,sync.js}", Tier: change.Approval, Watch: change.WatchNotify},
		{What: "The vault.", Match: "vault:work/{projects,decisions}/*.md", Tier: change.Free},
		{Match: "vault:{personal,family}/**", Tier: change.Free},
		{Match: "vault:wiki/personal-os-schema.md", Tier: change.Free, Writers: []string{"schema-page"}},
		{Match: "vault:{wiki,work/wiki}/**", Tier: change.Deny, Except: []string{"wiki/personal-os-schema.md"}, Writers: []string{"wiki-ingest"}},
		{What: "The settings of Obsidian's plugins, where they keep their keys.", Match: "vault:.obsidian/plugins/*/data.json", Tier: change.Deny, Hidden: true},
		{What: "What launchd runs.", Match: "launchd:*.plist", Tier: change.Approval, Activate: []string{"launchd"}},
	}
}
