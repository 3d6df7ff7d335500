package known

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/gate/intercept"
	"aerie/internal/platform/config"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/layout"
)

// Hermes is Nous Research's agent. Its memory, skills, jobs and versions have files beside this one.
var Hermes = &Agent{
	Name: "hermes", Title: "Hermes", Program: "hermes", Root: "hermes", UsualFolder: "~/.hermes", FolderVariable: "HERMES_HOME",
	Start:     Start{Args: []string{"gateway"}, SystemdUnit: "hermes-gateway", LaunchdJob: "ai.hermes.gateway", PIDFile: "gateway.pid", LockFile: "gateway.lock"},
	Update:    []string{"update"},
	Budgets:   hermesBudgets,
	ModelKeys: []string{"model.default", "model.model", "model"}, ProviderKeys: []string{"model.provider", "model.base_url"},
	Installed: hermesRelease, Newest: "0.21",
	Profiles: "profiles/*",
	Presets: []Preset{
		{Name: "hermes", Root: "hermes", Rules: hermesRules, Asked: config.Asks{Memory: config.Ask, Reminders: config.Ask}},
		{Name: "hermes-skills", Root: "hermes-skills", Rules: sharedSkills(hermesLitter("")...)},
	},
	Bookkeeping: []string{"skills/.usage.json", "skills/.usage.json.lock", "skills/.curator_state", "skills/.curator_backups/", "skills/.hub/"},
	Folders: func(p Place) map[string][]string {
		return map[string][]string{"hermes-skills": hermesSkillFolders(p)[1:]}
	},
	Soul: hermesSoul,
	Code: []string{"hermes-agent", "node", "bin"}, Packages: hermesPackages,
	Loads:    []string{".hermes.md", "HERMES.md", "AGENTS.md", "agents.md", "CLAUDE.md", "claude.md", ".cursorrules", ".cursor/rules"},
	EnvFiles: []string{".env", ".op.env"}, RunsInDocker: hermesRunsInDocker,
	Tools: map[string]Tool{
		"read_file": tool(hermesRead), "search_files": tool(hermesSearch), "write_file": tool(hermesWrite), "patch": tool(hermesPatch),
		"memory": tool(hermesMemory), "skill_manage": tool(hermesSkill), "skill_view": tool(hermesViewSkill),
		"cronjob": tool(hermesCron), "cronjob_manage": tool(hermesCron),
		"terminal": shell(
			Command{"hermes", "config", "set unset migrate", "config.yaml"}, Command{"hermes", "tools", "enable disable", "config.yaml"},
			Command{"hermes", "mcp", "add install remove rm", "config.yaml"}, Command{"hermes", "fallback", "add remove rm clear", "config.yaml"},
			Command{"hermes", "plugins", "install update remove rm uninstall enable disable", "config.yaml"},
			Command{"hermes", "skills", "install update uninstall reset", anySkill}, Command{"hermes", "profile", "use create import install update", "active_profile"},
			Command{"hermes", "", "update", ownProgram},
		),
	},
	Loaders: hermesLoaders, ReadsOutside: []string{"web_search", "web_extract", "x_search", "browser_navigate", "mcp_*"},
	SessionVariable: "HERMES_SESSION_ID", SetsSession: true,
	CwdUnreliable: true,
	Link: Link{
		Settings: "config.yaml", Format: layout.YAML, Servers: layout.Path{"mcp_servers"},
		Instructions: hermesSoul,
		ToolEvent:    "pre_tool_call", TurnEvent: "pre_llm_call", EndEvent: "on_session_end", Hooks: layout.Path{"hooks"},
		Tell: func(news string) []byte { return encode(map[string]string{"context": news}) },
		// Version 0.19 takes no notice of the exit status.
		Block:     func(reason string) []byte { return encode(map[string]string{"decision": "block", "reason": reason}) },
		Read:      func(path string) (string, map[string]string) { return "read_file", map[string]string{"path": path} },
		Allowlist: "shell-hooks-allowlist.json",
	},
	Schedule: hermesSchedule,
	HooksOff: hermesHooksOff,
}

func hermesSettings(dir string) *layout.Document { return settingsOf(layout.YAML, dir, "config.yaml") }

func hermesSoul(p Place) string { return filepath.Join(p.Dir, "SOUL.md") }

func hermesRules() []Rule {
	rules := []Rule{
		{What: "Its personality.", Match: "{SOUL.md,AGENTS.md,USER.md}", Tier: change.Free, Watch: change.WatchNotify},
		{What: "Its memory.", Match: "memories/{MEMORY,USER}.md", Tier: change.Free, Watch: change.WatchRecord, Memory: true},
		{What: "Its model, approvals, hooks and MCP servers.", Match: "config.yaml", Tier: change.Approval, Watch: change.WatchNotify},
		{Match: "shell-hooks-allowlist.json", Tier: change.Approval, Watch: change.WatchNotify},
		{What: "What it can run.", Match: "{skills,skill-bundles,scripts,hooks,plugins}/**", Except: slices.Concat(hermesLitter("**/skills/"), workingData("**/skills/")), Tier: change.Approval, Watch: change.WatchNotify},
		{What: "Version 0.19 loads a skill even from among the backups.", Match: "skills/.curator_backups/**/SKILL.md", Tier: change.Approval, Watch: change.WatchNotify},
		{What: "Other instructions that it loads when it works in its own folder.", Match: "{.hermes.md,HERMES.md,CLAUDE.md,.cursorrules}", Tier: change.Approval, Watch: change.WatchNotify},
		{What: "Its jobs, which are proposed one by one and made with hermes cron.", Match: hermesStore, Tier: change.Deny},
		{What: "Its secrets.", Match: "{.env,auth.json,auth/**,.anthropic_oauth.json,mcp-tokens/**,pairing/**,webhook_subscriptions.json," +
			"cache/bws_cache.json,slack_tokens.json,google_token.json,google_oauth_pending.json,honcho.json,mem0.json,credentials/**,state-snapshots/**," +
			"whatsapp/**,matrix/store/**,platforms/pairing/**,platforms/whatsapp/**,platforms/matrix/store/**}", Tier: change.Deny, Hidden: true},
	}
	profiles := inFolder("profiles/*", rules)
	for i := range profiles {
		profiles[i].What = ""
	}
	profiles[0].What = "The same in each of its profiles."
	return slices.Concat(rules, profiles, []Rule{{What: "Which profile it starts with.", Match: "active_profile", Tier: change.Approval, Watch: change.WatchNotify}})
}

func hermesHooksOff(p Place) []Problem {
	yes := []string{"1", "true", "yes", "on"}
	variables, _ := ReadVariables(filepath.Join(p.Dir, ".env"))
	if !slices.Contains(yes, strings.ToLower(variables["HERMES_SAFE_MODE"])) && !slices.Contains(yes, strings.ToLower(p.Getenv("HERMES_SAFE_MODE"))) {
		return nil
	}
	return []Problem{{"HERMES_SAFE_MODE is set, so Hermes calls no hook", "take it out of your environment and of " + filepath.Join(p.Dir, ".env")}}
}

func isHermesProfile(dir string) bool { return filepath.Base(filepath.Dir(dir)) == "profiles" }

// hermesHome is the place of the profile that made a call.
func hermesHome(call Call) Place {
	place := call.Place
	if dir := place.Dir; cmp.Or(call.Profile, "default") != "default" && !isHermesProfile(dir) {
		if profile := filepath.Join(dir, "profiles", filepath.Base(call.Profile)); fspath.IsFolder(profile) {
			place.Dir = profile
		}
	}
	return place
}

type hermesFile struct {
	Path    string  `json:"path"`
	Content *string `json:"content"`
	Mode    string  `json:"mode"`
	Patch   string  `json:"patch"`
	Target  string  `json:"target"`
	Glob    string  `json:"file_glob"`
	replacement
}

func hermesRead(_ Call, in hermesFile) ([]Access, error) {
	return []Access{{Path: in.Path, Reads: true}}, nil
}

func hermesSearch(call Call, in hermesFile) ([]Access, error) {
	switch {
	case in.Target == "files" || in.Target == "find": // It returns only names.
		return []Access{{Path: cmp.Or(in.Path, "."), Reads: true}}, nil
	case in.Glob != "":
		return []Access{searches(in.Path, in.Glob)}, nil
	}
	start, err := fspath.Expand(cmp.Or(in.Path, "."), call.Dir)
	if err != nil {
		return nil, err
	}
	// With no glob, it enters no folder whose name starts with a dot.
	return []Access{{Path: in.Path, Reads: true, Searches: func(file string) bool {
		below, ok := strings.CutPrefix(filepath.Dir(file), start)
		return !ok || !strings.Contains(below, "/.")
	}}}, nil
}

func hermesWrite(_ Call, in hermesFile) ([]Access, error) {
	return []Access{writes(in.Path, content(in.Content))}, nil
}

func hermesPatch(call Call, in hermesFile) ([]Access, error) {
	if in.Mode == "patch" || (in.Patch != "" && in.Path == "") {
		return parsePatch(call, in.Patch, strings.TrimSpace)
	}
	return []Access{writes(in.Path, in.loosely())}, nil
}

// loosely is the edit as Hermes makes it, which overlooks differences in spaces.
func (r replacement) loosely() intercept.LooseEdit {
	return intercept.LooseEdit{Edit: intercept.Edit{Old: r.Old, New: r.New}, All: r.All, Loose: true}
}
