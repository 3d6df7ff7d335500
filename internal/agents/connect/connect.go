// Package connect works out what another agent's files must hold for it to use Aerie: the MCP
// server, the hook and a paragraph of instructions. It writes nothing; its edits become proposals.
// Start reading at Connection.Files.
package connect

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/platform/build"
	"aerie/internal/platform/config"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/layout"
)

// Connection is the wish to connect an agent, or to disconnect it.
type Connection struct {
	Agent *known.Agent
	known.Place
	// Program is Aerie's own path. Home is empty if the program finds it untold.
	Program, Home string
	// HookProgram, if set, answers the hook in place of Program.
	HookProgram string
	Remove      bool
}

// Locate fills in where the agent, the program and the home are.
func (c *Connection) Locate(home homedir.Home, settings *config.Settings, environ []string) (err error) {
	place, _ := c.Agent.Find(settings.Roots, environ)
	c.Dir, c.Environ = place.Dir, place.Environ
	if c.Project, err = fspath.Expand(c.Project, "."); err != nil {
		return err
	}
	if !fspath.IsFolder(c.Project) {
		return change.Errorf(change.ErrInvalid, "the project %s is no folder", c.Project).Hintf("give --project the folder in which you start %s", c.Agent.Title)
	}
	// An agent on another account has another ~, so a shared home is always named.
	if usual, _ := homedir.Find("~/.aerie"); settings.Share != "" || home != usual {
		c.Home = cmp.Or(settings.Share, string(home))
	}
	if c.Program, err = os.Executable(); err != nil {
		return change.Errorf(change.ErrUnavailable, "the program's own path is not known: %v", err).Hintf("run it by its full path")
	}
	c.HookProgram = build.Hook(c.Program)
	return nil
}

// File is one of the agent's files, with Aerie's part in it.
type File struct {
	Path string
	// Holds names that part, as in "hook".
	Holds string
	// Text is that part, for the owner to add or take out by hand. Command, if set, does as much.
	Text, Command string
	// With has the files that are proposed together with it, such as the plugin that it names.
	With []File

	edit func(source string) (string, error)
	// emptyForm is a text that says as little as an empty file, and so is no reason to keep the file.
	emptyForm string
}

// Files lists the files to change in each of the agent's homes, the settings first.
func (c Connection) Files() (files []File) {
	for _, c.Place = range c.Agent.Homes(c.Place) {
		files = append(files, c.homeFiles()...)
	}
	return files
}

func (c Connection) homeFiles() []File {
	link := c.Agent.Link
	settings := filepath.Join(c.Dir, link.Settings)
	instructions := File{Path: link.Instructions(c.Place), Holds: "instructions", Text: c.paragraph() + "\n", edit: c.editParagraph}
	if link.ProjectServers == "" {
		both := c.settingsFile(settings, "MCP server and hook", Connection.editServer, Connection.editHooks)
		both.With = c.hookFiles()
		return []File{both, instructions}
	}
	servers := c.settingsFile(filepath.Join(c.Project, link.ProjectServers), "MCP server", Connection.editServer)
	servers.Command, servers.emptyForm = link.AddServer+" "+CommandLine(append([]string{c.Program}, c.server().Args...)...), "{}"
	if c.Remove {
		servers.Command = link.RemoveServer
	}
	return []File{c.settingsFile(settings, "hook", Connection.editHooks), servers, instructions}
}

// hookFiles returns what the hook needs besides its entry in the settings: a plugin, or the owner's acceptance.
func (c Connection) hookFiles() (files []File) {
	link := c.Agent.Link
	if link.Allowlist != "" {
		files = append(files, File{Path: filepath.Join(c.Dir, link.Allowlist), emptyForm: "{}", edit: c.editor(layout.JSON, Connection.editAllowlist)})
	}
	if link.Plugin == nil {
		return files
	}
	names, _ := fs.Glob(link.Plugin.Files, "*") // Only a malformed pattern fails.
	for _, name := range names {
		files = append(files, File{Path: filepath.Join(c.Dir, link.Plugin.Dir, name), edit: func(string) (string, error) {
			if c.Remove {
				return "", nil
			}
			shipped, err := fs.ReadFile(link.Plugin.Files, name)
			return string(shipped), err
		}})
	}
	return files
}

// settingsEdit puts one of Aerie's entries in a file of settings, or takes it out.
type settingsEdit func(Connection, *layout.Document) error

func (c Connection) settingsFile(path, holds string, edits ...settingsEdit) File {
	adding := c
	adding.Remove = false
	entries, _ := adding.editor(c.Agent.Link.Format, edits...)("") // an empty file takes any entry
	return File{Path: path, Holds: holds, Text: entries, edit: c.editor(c.Agent.Link.Format, edits...)}
}

// editor makes all the edits or none.
func (c Connection) editor(format layout.Format, edits ...settingsEdit) func(string) (string, error) {
	return func(source string) (string, error) {
		d, err := layout.Parse(format, source)
		if err != nil {
			return "", err
		}
		parsed := d.String()
		for _, edit := range edits {
			if err := edit(c, d); err != nil {
				return "", err
			}
		}
		if d.String() == parsed {
			return source, nil
		}
		return d.String(), nil
	}
}

// Edit returns what the file holds, and what it should. Its error says why it cannot be edited safely.
func (f File) Edit() (before, after change.Version, err error) {
	if before, err = known.ReadFile(f.Path); err != nil {
		return before, after, err
	}
	edited, err := f.edit(before.Text)
	switch {
	case err != nil || edited == before.Text:
		return before, before, err
	case edited == "" || (f.emptyForm != "" && strings.TrimSpace(edited) == f.emptyForm):
		return before, change.Version{}, nil
	}
	return before, change.Holding(edited), nil
}
