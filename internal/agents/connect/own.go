package connect

import (
	"fmt"
	"path/filepath"
	"strings"

	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/platform/config"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/homedir"
)

// OwnEntry says what connecting is for, if a change to a file is byte for byte what connecting an agent
// to this program and this home writes there. Otherwise it returns "".
func OwnEntry(home homedir.Home, settings *config.Settings, environ []string, f change.FileChange) string {
	if !strings.Contains(strings.ToLower(f.After.Text), serverName) || f.Before.Text == f.After.Text || f.After.Mode != f.Before.Mode {
		return ""
	}
	for _, agent := range known.Agents {
		c := Connection{Agent: agent}
		c.Project = filepath.Dir(f.Path.Asked())
		if !fspath.IsFolder(c.Project) {
			c.Project = "/"
		}
		if c.Locate(home, settings, environ) != nil {
			continue
		}
		for _, file := range c.Files() {
			for _, one := range append(file.With, file) {
				if fspath.Real(one.Path) != f.Path.File {
					continue
				}
				if edited, err := one.edit(f.Before.Text); err == nil && edited == f.After.Text {
					return fmt.Sprintf("The hook turns %s's changes to itself into cards like this one. The MCP server lets it propose others, and the paragraph tells it how.", agent.Title)
				}
			}
		}
	}
	return ""
}
