package known

import (
	"cmp"
	"embed"
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/platform/config"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/layout"
)

// OpenClaw is the agent of that name, with its gateway. Its tools and its schedule each have a file beside this one.
var OpenClaw = &Agent{
	Name: "openclaw", Title: "OpenClaw", Program: "openclaw", Root: "openclaw", UsualFolder: "~/.openclaw", FolderVariable: "OPENCLAW_STATE_DIR",
	Start:   Start{Args: []string{"gateway"}, SystemdUnit: "openclaw-gateway", LaunchdJob: "ai.openclaw.gateway"},
	Update:  []string{"update"},
	Budgets: openclawBudgets, Inherits: openclawInherits,
	ModelKeys: []string{"agents.defaults.model.primary", "agents.defaults.model"},
	Installed: openclawRelease,
	Newest:    "2026.9",
	Presets: []Preset{
		{Name: "openclaw", Root: "openclaw", Rules: openclawRules, Asked: config.Asks{Memory: config.Ask, Reminders: config.Ask}},
		{Name: "openclaw-workspace", Root: "workspace", Rules: openclawWorkspaceRules, Asked: config.Asks{Memory: config.Ask}},
		{Name: "openclaw-skills", Root: "openclaw-skills", Rules: sharedSkills(litter[0], ".*/**")},
	},
	Folders:  openclawFolders,
	Packages: func(p Place) []string { return npmPackages(programPaths(p, "openclaw"), "openclaw") },
	Loads:    []string{".agents/skills"}, EnvFiles: []string{".env", "workspace/.env", "gateway.systemd.env"}, RunsInDocker: openclawRunsInDocker,
	Soul: func(p Place) string { return filepath.Join(openclawWorkspaces(p)[0], "SOUL.md") },
	Tools: map[string]Tool{
		"read": tool(openclawRead), "memory_get": tool(openclawRead), "file_fetch": tool(openclawRead), "dir_fetch": tool(openclawFetchFolder),
		"message": tool(openclawSend), "write": tool(openclawWrite), "edit": tool(openclawEdit), "apply_patch": tool(openclawPatch),
		"file_write": tool(openclawUpload), "skill_workshop": tool(openclawSkill), "plugins": tool(openclawPlugins), "openclaw": openclawSetup,
		"automations": tool(openclawAutomation), "cron": tool(openclawAutomation), "gateway": tool(openclawGateway),
		"exec": shell(
			Command{"openclaw", "config", "set unset patch", openclawFile}, Command{"openclaw", "models", "set set-image", openclawFile},
			Command{"openclaw", "models aliases", "add remove", openclawFile}, Command{"openclaw", "models fallbacks", "add remove clear", openclawFile},
			Command{"openclaw", "plugins", "install update uninstall enable disable", openclawFile}, Command{"openclaw", "hooks", "install update enable disable", openclawFile},
			Command{"openclaw", "mcp", "add set unset", openclawFile}, Command{"openclaw", "agents", "add bind unbind set-identity", openclawFile},
			Command{"openclaw", "skills", "install update", anySkill},
			Command{"openclaw", "update", "status repair cleanup", nothingGoverned}, Command{"openclaw", "", "update --update", ownProgram},
		),
	},
	Loaders: openclawLoaders, Imports: openclawImports, Whole: openclawWhole, ReadsOutside: []string{"web_fetch", "web_search", "x_search", "browser", "*__*"},
	SessionVariable: "DRAFT_OPENCLAW_SESSION",
	CwdUnreliable:   true,
	Link: Link{
		Settings: openclawFile, Format: layout.JSON5, Servers: layout.Path{"mcp", "servers"},
		Instructions: func(p Place) string { return filepath.Join(openclawWorkspaces(p)[0], "AGENTS.md") },
		Advice:       "If you do not see those tools, find them with tool_search for aerie, and run them with tool_call.\n",
		ToolEvent:    "before_tool_call", TurnEvent: "before_prompt_build", EndEvent: "agent_end",
		Tell: func(news string) []byte { return []byte(news) },
		Read: func(path string) (string, map[string]string) { return "read", map[string]string{"path": path} },
		Plugin: &Plugin{
			Files: pluginFiles, Dir: "extensions/aerie", Enable: enablePlugin, Disable: disablePlugin,
			Hook: func(settings *layout.Document) []string { return settings.Texts(pluginEntry.To("config", "hook")) },
		},
	},
	Schedule: openclawSchedule,
	HooksOff: openclawHooksOff,
}

const openclawFile = "openclaw.json"

var (
	//go:embed openclaw-plugin
	embedded       embed.FS
	pluginFiles, _ = fs.Sub(embedded, "openclaw-plugin") // Only a malformed name fails.

	pluginEntry    = layout.Path{"plugins", "entries", "aerie"}
	allowedPlugins = layout.Path{"plugins", "allow"}
)

func openclawRelease(p Place) Release { return npmRelease(programPaths(p, "openclaw"), "openclaw") }

// openclawSettings has its includes filled in. It is empty if it cannot be read, which the doctor reports by itself.
func openclawSettings(p Place) *layout.Document {
	whole, _ := openclawWhole(p, OnDisk)
	return parsedOrEmpty(layout.JSON5, whole)
}

var openclawAgentKey = text.LazyRegexp(`^agents\.(?:entries\.)?[^.]+\.(.+)$`)

// openclawInherits knows that one agent's own setting overrides that of all agents, in both of OpenClaw's files.
func openclawInherits(key string) []string {
	m := openclawAgentKey().FindStringSubmatch(key)
	if m == nil {
		return nil
	}
	return []string{"agents.defaults." + m[1], "defaults." + m[1], m[1]}
}

// openclawWorkspaces returns the main agent's workspace, and then any other that the settings name.
func openclawWorkspaces(p Place) (folders []string) {
	settings, entries, list := openclawSettings(p), layout.Path{"agents", "entries"}, layout.Path{"agents", "list"}
	add := func(written string) {
		dir, _ := fspath.Expand(os.Expand(written, p.Getenv), p.Dir) // It fails only for a user with no home, who has no p.Dir either.
		if !slices.Contains(folders, dir) {
			folders = append(folders, dir)
		}
	}
	agents := map[string]layout.Path{}
	for _, id := range settings.Keys(entries) {
		agents[id] = entries.To(id)
	}
	for i := range settings.Len(list) { // as older versions have them
		agents[settings.Text(list.To(layout.Index(i), "id"))] = list.To(layout.Index(i))
	}
	ids := slices.Sorted(maps.Keys(agents))
	first := "main"
	for _, id := range ids {
		if len(ids) == 1 || settings.Is(agents[id].To("default"), true) {
			first = id
		}
	}
	usual := cmp.Or(settings.Text(layout.Path{"agents", "defaults", "workspace"}), p.Getenv("OPENCLAW_WORKSPACE_DIR"))
	add(cmp.Or(settings.Text(agents[first].To("workspace")), usual, "workspace"))
	// Which of several agents keeps the usual workspace depends on how they were set up, so each also gets its own.
	for _, id := range ids {
		switch own := settings.Text(agents[id].To("workspace")); {
		case own != "":
			add(own)
		case len(ids) == 1:
		case usual != "":
			add(filepath.Join(usual, id))
		default:
			add("workspace-" + id)
		}
	}
	return folders
}

func openclawRules() []Rule {
	var validate []string
	if _, err := exec.LookPath("openclaw"); err == nil {
		validate = []string{"env", "OPENCLAW_STATE_DIR=.", "openclaw", "config", "validate"}
	}
	return append([]Rule{
		{What: "Its model, approvals, plugins and MCP servers.", Match: openclawFile, Tier: change.Approval, Watch: change.WatchNotify, Health: validate},
		{Match: "exec-approvals.json", Tier: change.Approval},
		{What: "What it can run.", Match: "{skills,hooks,extensions,agents/*/agent/workshop-skills}/**", Except: skillLitter, Tier: change.Approval, Watch: change.WatchNotify},
		{What: "Its secrets. The first database also has its jobs, which are proposed one by one and made through its gateway.",
			Match: "{state/**,.env,*.key,credentials/**,identity/**,devices/**,agents/*/agent/auth*.json,agents/*/agent/*.sqlite*}", Tier: change.Deny, Hidden: true},
	}, inFolder("workspace", openclawWorkspaceRules())...)
}

func openclawWorkspaceRules() []Rule {
	return []Rule{
		{What: "Its personality.", Match: "{SOUL.md,AGENTS.md,IDENTITY.md,TOOLS.md,HEARTBEAT.md,BOOT.md,BOOTSTRAP.md}", Tier: change.Free, Watch: change.WatchNotify},
		{What: "Its memory.", Match: "{MEMORY,USER}.md", Tier: change.Free, Watch: change.WatchRecord, Memory: true},
		{What: "Its daily notes, which it writes all day.", Match: "{memory/**/*.md,DREAMS.md}", Tier: change.Free, Watch: change.WatchRecord},
		{What: "What it can run from the workspace.", Match: "{skills,hooks,.agents/skills,.openclaw/extensions}/**", Except: skillLitter, Tier: change.Approval, Watch: change.WatchNotify},
		{Match: ".env", Tier: change.Deny, Hidden: true},
	}
}

// openclawFolders leaves out the usual workspace, which the agent's own preset covers.
func openclawFolders(p Place) map[string][]string {
	var shared []string
	for _, written := range append([]string{"~/.agents/skills"}, openclawSettings(p).Texts(layout.Path{"skills", "load", "extraDirs"})...) {
		if dir, err := fspath.Expand(written, p.Dir); err == nil {
			shared = append(shared, dir)
		}
	}
	workspaces := slices.DeleteFunc(openclawWorkspaces(p), func(dir string) bool { return dir == filepath.Join(p.Dir, "workspace") })
	return map[string][]string{"openclaw-workspace": workspaces, "openclaw-skills": shared}
}

func enablePlugin(settings *layout.Document, hook []string) error {
	// It needs access to conversations in order to tell the agent its outcomes.
	err := errors.Join(settings.Set(pluginEntry.To("enabled"), true), settings.Set(pluginEntry.To("hooks", "allowConversationAccess"), true),
		settings.Set(pluginEntry.To("config", "hook"), hook))
	if allowed := settings.Texts(allowedPlugins); len(allowed) > 0 && !slices.Contains(allowed, "aerie") {
		err = errors.Join(err, settings.Set(allowedPlugins.To(layout.Index(len(allowed))), "aerie"))
	}
	return err
}

func disablePlugin(settings *layout.Document) (err error) {
	// An empty list would allow every plugin.
	if allowed := settings.Texts(allowedPlugins); len(allowed) > 1 && slices.Contains(allowed, "aerie") {
		err = settings.Remove(allowedPlugins.To(layout.Index(slices.Index(allowed, "aerie"))))
	}
	return errors.Join(err, settings.Remove(pluginEntry))
}

func openclawHooksOff(p Place) (found []Problem) {
	settings := openclawSettings(p)
	allowed := settings.Texts(allowedPlugins)
	for _, off := range []struct {
		is   bool
		path layout.Path
	}{
		{settings.Is(layout.Path{"plugins", "enabled"}, false), layout.Path{"plugins", "enabled"}},
		{settings.Is(pluginEntry.To("enabled"), false), pluginEntry.To("enabled")},
		{slices.Contains(settings.Texts(layout.Path{"plugins", "deny"}), "aerie"), layout.Path{"plugins", "deny"}},
		{settings.Has(pluginEntry) && len(allowed) > 0 && !slices.Contains(allowed, "aerie"), allowedPlugins},
	} {
		if off.is {
			found = append(found, Problem{strings.Join(off.path, ".") + " keeps OpenClaw from loading Aerie's plugin", "change that in " + filepath.Join(p.Dir, openclawFile)})
		}
	}
	return found
}
