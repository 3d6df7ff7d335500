// Package connect works out what another agent's files must hold for it to use Aerie: the MCP
// server, the hook and a paragraph of instructions. It writes nothing; its edits become proposals.
// Start reading at the Agent values in agent.go.
package connect

import (
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/agents/connect/layout"
	"aerie/internal/platform/config"
)

// Agent is a program that Aerie can stand in front of.
type Agent struct {
	// Name is its name on the command line, and Title in a sentence.
	Name, Title string
	// Root is what a preset calls its folder.
	Root string

	folder, folderVariable string
	// These are files in its folder. Claude Code's servers are in a project's file instead.
	settings, instructions, allowlist, projectServers string
	format                                            layout.Format
	// These lead to its servers and hooks. OpenClaw has no hook.
	servers, hooks layout.Path
	matcher        string
	// grouped is set if each entry of hooks has a list of commands, and not one command.
	grouped bool
}

// The agents that Aerie knows.
var (
	Hermes = &Agent{
		Name: "hermes", Title: "Hermes", Root: "hermes", folder: "~/.hermes", folderVariable: "HERMES_HOME",
		settings: "config.yaml", instructions: "SOUL.md", allowlist: "shell-hooks-allowlist.json", format: layout.YAML,
		servers: layout.Path{"mcp_servers"}, hooks: layout.Path{"hooks", "pre_tool_call"}, matcher: "write_file|patch|read_file|search_files",
	}
	OpenClaw = &Agent{
		Name: "openclaw", Title: "OpenClaw", Root: "openclaw", folder: "~/.openclaw",
		settings: "openclaw.json", instructions: "workspace/AGENTS.md", format: layout.JSON, servers: layout.Path{"mcp", "servers"},
	}
	ClaudeCode = &Agent{
		Name: "claude-code", Title: "Claude Code", Root: "claude", folder: "~/.claude",
		settings: "settings.json", instructions: "CLAUDE.md", projectServers: ".mcp.json", format: layout.JSON,
		servers: layout.Path{"mcpServers"}, hooks: layout.Path{"hooks", "PreToolUse"}, matcher: "Write|Edit|MultiEdit|NotebookEdit|Read|Grep", grouped: true,
	}
	Agents = []*Agent{Hermes, OpenClaw, ClaudeCode}
)

// Names lists the agents' names.
func Names() (names []string) {
	for _, a := range Agents {
		names = append(names, a.Name)
	}
	return names
}

// Named returns the agent of that name, or nil.
func Named(name string) *Agent {
	if i := slices.Index(Names(), name); i >= 0 {
		return Agents[i]
	}
	return nil
}

// UsualFolder is where the agent itself looks for its files. It may start with ~.
func (a *Agent) UsualFolder(environ []string) string {
	for _, entry := range slices.Backward(environ) {
		if name, value, _ := strings.Cut(entry, "="); name == a.folderVariable && name != "" && value != "" {
			if dir, err := config.Expand(value, "."); err == nil {
				return dir
			}
		}
	}
	return a.folder
}

// Folder is the usual folder, unless that is no root and a root has the agent's name.
func (a *Agent) Folder(roots []config.Root, environ []string) (dir string, isRoot bool) {
	dir, _ = config.Expand(a.UsualFolder(environ), ".")
	resolved, _, _ := config.Follow(filepath.Clean(dir))
	i := slices.IndexFunc(roots, func(r config.Root) bool { return r.Path == resolved })
	if i < 0 {
		i = slices.IndexFunc(roots, func(r config.Root) bool { return r.Name == a.Root })
	}
	if i < 0 {
		return dir, false
	}
	return roots[i].Path, true
}
