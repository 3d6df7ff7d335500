package connect

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"aerie/internal/agents/connect/layout"
	"aerie/internal/change"
)

// Connection is the wish to connect an agent, or to disconnect it.
type Connection struct {
	*Agent
	// Dir is the agent's folder, and Project the one whose MCP servers Claude Code is to have.
	Dir, Project string
	// Program is Aerie's own path. Home is empty if the program finds it untold.
	Program, Home string
	Remove        bool
}

// File is one of the agent's files, with Aerie's part in it.
type File struct {
	Path string
	// Holds names that part, as in "hook".
	Holds string
	// Text is that part, for the owner to add or take out by hand. Command, if set, does as much.
	Text, Command string

	edit func(source string) (string, error)
	// emptyForm is a text that says as little as an empty file, and so is no reason to keep the file.
	emptyForm string
}

// Files lists the files to change, the settings first.
func (c Connection) Files() []File {
	server := layout.Snippet(c.format, c.servers.To(serverName), c.server())
	hook := layout.Snippet(c.format, c.hooks.To(layout.Index(0)), c.hook())
	settings := filepath.Join(c.Dir, c.settings)
	instructions := File{Path: filepath.Join(c.Dir, c.instructions), Holds: "instructions", Text: paragraph + "\n", edit: c.editParagraph}
	switch {
	case c.hooks == nil:
		return []File{{Path: settings, Holds: "MCP server", Text: server, edit: c.editor(c.editServer)}, instructions}
	case c.projectServers == "":
		return []File{{Path: settings, Holds: "MCP server and hook", Text: server + hook, edit: c.editor(c.editServer, c.editHook)}, instructions}
	}
	command := "claude mcp add --scope user aerie -- " + CommandLine(append([]string{c.Program}, c.server().Args...)...)
	if c.Remove {
		command = "claude mcp remove aerie"
	}
	return []File{
		{Path: settings, Holds: "hook", Text: hook, edit: c.editor(c.editHook)},
		{Path: filepath.Join(c.Project, c.projectServers), Holds: "MCP server", Text: server, Command: command, edit: c.editor(c.editServer), emptyForm: "{}"},
		instructions,
	}
}

// editor makes all the edits or none.
func (c Connection) editor(edits ...func(*layout.Document) error) func(string) (string, error) {
	return func(source string) (string, error) {
		d, err := layout.Parse(c.format, source)
		if err != nil {
			return "", err
		}
		parsed := d.String()
		for _, edit := range edits {
			if err := edit(d); err != nil {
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
	if before, err = read(f.Path); err != nil {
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

func read(path string) (change.Version, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return change.Version{}, nil
	case err != nil:
		return change.Version{}, err
	case !info.Mode().IsRegular() || info.Size() > change.MaxFileBytes:
		return change.Version{}, errors.New("it is no ordinary file of at most 1 MiB")
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return change.Version{}, err
	}
	return change.Holding(string(content)), change.CheckEncoding("it", string(content))
}
