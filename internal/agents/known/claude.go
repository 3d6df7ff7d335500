package known

import (
	"cmp"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"aerie/internal/change"
	"aerie/internal/gate/check"
	"aerie/internal/gate/intercept"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/layout"
)

// ClaudeCode is Anthropic's coding agent.
var ClaudeCode = &Agent{
	Name: "claude-code", Title: "Claude Code", Program: "claude", Root: "claude", UsualFolder: "~/.claude", FolderVariable: "CLAUDE_CONFIG_DIR",
	Installed: claudeRelease,
	Newest:    claudeNewest,
	Update:    []string{"update"},
	Presets:   []Preset{{Name: "claude-code", Root: "claude", Rules: claudeRules}, {Name: "claude-code-project", Root: ProjectRoot, Rules: claudeProjectRules}},
	Folders:   claudeFolders,
	Code:      []string{"local"}, Packages: claudePackages,
	Loads: []string{"CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".mcp.json"}, OwnLoads: []string{"settings.json", "settings.local.json"},
	Tools: map[string]Tool{
		"Read": tool(claudeRead), "Grep": tool(claudeGrep), "Write": tool(claudeWrite), "Edit": tool(claudeEdit), "MultiEdit": tool(claudeEdit),
		"NotebookEdit": tool(claudeNotebook),
		"Bash": shell(
			Command{"claude", "plugin", "install i uninstall remove enable disable update", "settings.json"}, Command{"claude", "plugin marketplace", "add remove rm", "settings.json"},
			Command{"claude", "", "/config", "settings.json"}, Command{"claude", "", "update upgrade", ownProgram},
		),
	},
	Loaders: claudeLoaders, Imports: claudeImports, ReadsOutside: []string{"WebFetch", "WebSearch", "mcp__*"},
	SessionVariable: "DRAFT_CLAUDE_SESSION",
	Link: Link{
		Settings: "settings.json", Format: layout.JSON, Servers: layout.Path{"mcpServers"}, ProjectServers: ".mcp.json",
		AddServer: "claude mcp add --scope user aerie --", RemoveServer: "claude mcp remove aerie",
		Instructions: func(p Place) string { return filepath.Join(p.Dir, "CLAUDE.md") },
		ToolEvent:    "PreToolUse", TurnEvent: "UserPromptSubmit", EndEvent: "Stop", Hooks: layout.Path{"hooks"}, Grouped: true,
		Tell: func(news string) []byte { return []byte(news) },
		Read: func(path string) (string, map[string]string) { return "Read", map[string]string{"file_path": path} },
	},
	ProjectStore: ".claude/scheduled_tasks.json",
	HooksOff:     claudeHooksOff,
	FrontMatter:  []check.FrontMatterFolder{{Under: ".claude", Name: "agents", Needs: []string{"name", "description"}}, {Under: ".claude", Name: "commands"}},
}

const (
	claudePackage = "@anthropic-ai/claude-code"
	claudeNewest  = "2.1"
)

// claudeRelease also knows its own installer and Homebrew, which put the version in the program's path.
func claudeRelease(p Place) Release {
	paths := programPaths(p, "claude")
	if m := regexp.MustCompile(`(?m)/(?:claude/versions|Caskroom/claude-code[^/]*)/(\d[\d.]*)$`).FindStringSubmatch(strings.Join(paths, "\n")); m != nil {
		return Release{Number: m[1]}
	}
	return npmRelease(paths, claudePackage)
}

const claudePrograms = "{commands,agents,skills,hooks,workflows}/**"

func claudeRules() []Rule {
	return []Rule{
		{What: "Its instructions.", Match: "{CLAUDE.md,loop.md,rules/**,output-styles/**}", Except: litter, Tier: change.Free, Watch: change.WatchNotify},
		{What: "The notes that it keeps as it works.", Match: "{projects/*/memory,agent-memory}/**/*.md", Tier: change.Free, Watch: change.WatchRecord, Memory: true},
		{What: "Its model, permissions, hooks, plugins and MCP servers.", Match: "{settings*.json,.mcp.json}", Tier: change.Approval, Watch: change.WatchNotify},
		{What: "What can grant tools or run programs.", Match: claudePrograms, Except: skillLitter, Tier: change.Approval, Watch: change.WatchNotify},
		{What: "Its plugins' code, which it updates by itself.", Match: "plugins/{cache,marketplaces}/**", Tier: change.Approval},
		{What: "Its secrets.", Match: "{.credentials.json,.claude.json,backups/**}", Tier: change.Deny, Hidden: true},
	}
}

func claudeProjectRules() []Rule {
	return []Rule{
		{What: "A project's instructions.", Match: "{CLAUDE.md,CLAUDE.local.md,AGENTS.md,.claude/CLAUDE.md,.claude/loop.md,.claude/rules/**,.claude/output-styles/**}", Except: litter, Tier: change.Free, Watch: change.WatchNotify},
		{What: "The notes that it keeps there.", Match: ".claude/{agent-memory,agent-memory-local}/**/*.md", Tier: change.Free, Watch: change.WatchRecord, Memory: true},
		{What: "The project's settings, jobs and programs.", Match: "{.mcp.json,.claude/settings*.json,.claude/scheduled_tasks.json}", Tier: change.Approval, Watch: change.WatchNotify},
		{Match: ".claude/" + claudePrograms, Except: skillLitter, Tier: change.Approval, Watch: change.WatchNotify},
		{What: "The project's secrets.", Match: ".env", Tier: change.Deny, Hidden: true},
	}
}

func claudeFolders(p Place) map[string][]string {
	if p.Project == "" {
		return nil
	}
	return map[string][]string{"claude-code-project": {p.Project}}
}

func claudeHooksOff(p Place) (found []Problem) {
	managed := "/etc/claude-code/managed-settings.json"
	if runtime.GOOS == "darwin" {
		managed = "/Library/Application Support/ClaudeCode/managed-settings.json"
	}
	files := []string{filepath.Join(p.Dir, "settings.json"), managed}
	if p.Project != "" {
		files = append(files, filepath.Join(p.Project, ".claude", "settings.json"), filepath.Join(p.Project, ".claude", "settings.local.json"))
	}
	for _, file := range files {
		settings := settingsOf(layout.JSON, file)
		for _, key := range []string{"disableAllHooks", "allowManagedHooksOnly"} {
			if settings.Is(layout.Path{key}, true) && (key == "disableAllHooks" || file == managed) {
				found = append(found, Problem{key + " is set, so Claude Code does not call the hook", "take it out of " + file})
			}
		}
	}
	for _, name := range []string{"CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"} {
		if value := cmp.Or(p.Getenv(name), "0"); value != "0" && value != "false" {
			found = append(found, Problem{name + " is set, so Claude Code does not call the hook", "take it out of your environment"})
		}
	}
	return found
}

type claudeFile struct {
	File    string        `json:"file_path"`
	Path    string        `json:"path"`
	Glob    string        `json:"glob"`
	Type    string        `json:"type"`
	Content *string       `json:"content"`
	Edits   []replacement `json:"edits"`
	replacement
}

func claudeRead(_ Call, in claudeFile) ([]Access, error) {
	return []Access{{Path: in.File, Reads: true}}, nil
}

// sourceTypes has the files that Grep reads for the commonest values of its type. Any other counts as every file.
var sourceTypes = map[string]string{
	"go": "*.go", "py": "*.{py,pyi}", "python": "*.{py,pyi}", "js": "*.{js,jsx,cjs,mjs,vue}", "ts": "*.{ts,tsx,cts,mts}", "rust": "*.rs",
	"java": "*.{java,jsp,jspx,properties}", "css": "*.{css,scss}", "html": "*.{html,htm,ejs}", "md": "*.{md,mdx,markdown,mdown,mdwn,mkd,mkdn}",
}

func claudeGrep(_ Call, in claudeFile) ([]Access, error) {
	var globs []string
	for _, glob := range strings.Fields(in.Glob) {
		if globs = append(globs, glob); !strings.Contains(glob, "{") {
			globs = append(globs, strings.Split(glob, ",")...)
		}
	}
	if glob := sourceTypes[in.Type]; glob != "" && len(globs) == 0 {
		globs = []string{glob}
	}
	return []Access{searches(in.Path, globs...)}, nil
}

// claudeWrites is writes. It refuses ~/.claude.json, which has the MCP servers of every project:
// that lies outside every root, and changes at every start.
func claudeWrites(call Call, file string, edits ...intercept.LooseEdit) ([]Access, error) {
	access := writes(file, edits...)
	path, err := fspath.Expand(file, call.Dir)
	if state, _ := fspath.Expand("~/.claude.json", "."); err == nil && path == state {
		access.Refusal = "Aerie cannot govern that file, so only the owner changes it. An MCP server can be proposed in the project's .mcp.json."
	}
	return []Access{access}, nil
}

func claudeWrite(call Call, in claudeFile) ([]Access, error) {
	return claudeWrites(call, in.File, content(in.Content))
}

func claudeEdit(call Call, in claudeFile) ([]Access, error) {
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
	return claudeWrites(call, in.File, edits...)
}
