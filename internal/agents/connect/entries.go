package connect

import (
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/shlex"

	"aerie/internal/agents/connect/layout"
	"aerie/internal/platform/process"
)

const (
	serverName  = "aerie"
	hookSeconds = 60
)

type server struct {
	Command string   `json:"command" yaml:"command"`
	Args    []string `json:"args" yaml:"args,flow"`
}

type hermesHook struct {
	Command    string `yaml:"command"`
	Matcher    string `yaml:"matcher"`
	Timeout    int    `yaml:"timeout"`
	FailClosed bool   `yaml:"fail_closed"`
}

type claudeGroup struct {
	Matcher string       `json:"matcher"`
	Hooks   []claudeHook `json:"hooks"`
}

type claudeHook struct {
	Type      string `json:"type"`
	Command   string `json:"command"`
	Timeout   int    `json:"timeout"`
	OnFailure string `json:"onFailure"`
}

var plainWord = regexp.MustCompile(`^[\w@%+:,./-]+$`)

// CommandLine quotes words so that a shell and Python's shlex both split them as they were.
func CommandLine(words ...string) string {
	words = slices.Clone(words)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = process.Quote(word)
		}
	}
	return strings.Join(words, " ")
}

func (c Connection) args(args ...string) []string {
	if c.Home != "" {
		args = append(args, "--home", c.Home)
	}
	return args
}

func (c Connection) server() server { return server{c.Program, c.args("mcp", "--agent", c.Name)} }

func (c Connection) hookCommand() string { return CommandLine(c.args(c.Program, "hook")...) }

// hook is the entry for the agent's list of hooks.
func (c Connection) hook() any {
	if c.grouped {
		return claudeGroup{c.matcher, []claudeHook{{"command", c.hookCommand(), hookSeconds, "block"}}}
	}
	return hermesHook{c.hookCommand(), c.matcher, hookSeconds, true}
}

// editServer keeps what the owner has added to the entry, such as env.
func (c Connection) editServer(d *layout.Document) error {
	path, want := c.servers.To(serverName), c.server()
	switch {
	case c.Remove:
		return d.Remove(path)
	case d.Has(path.To("url")):
		return errors.New("its server named aerie is reached by URL; leave that as it is, or replace it")
	case d.Has(path):
		return errors.Join(d.Set(path.To("command"), want.Command), d.Set(path.To("args"), want.Args))
	}
	return d.Set(path, want)
}

// editHook leaves one hook of Aerie's, or none. One that is there already keeps its place.
func (c Connection) editHook(d *layout.Document) error {
	found := c.ownHooks(d, c.Program)
	kept := slices.IndexFunc(found, func(h ownHook) bool { return !c.Remove && h.alone })
	var err error
	if kept >= 0 {
		h := found[kept]
		err = errors.Join(d.Set(h.path.To("command"), c.hookCommand()), d.Set(h.entry.To("matcher"), c.matcher), d.Set(h.path.To("timeout"), hookSeconds))
		if c.grouped {
			err = errors.Join(err, d.Set(h.path.To("onFailure"), "block"))
		} else {
			err = errors.Join(err, d.Set(h.path.To("fail_closed"), true))
		}
	}
	for i, h := range slices.Backward(found) {
		if i == kept || err != nil {
			continue
		}
		if d.Len(h.entry.To("hooks")) > 1 {
			err = d.Remove(h.path)
		} else {
			err = d.Remove(h.entry)
		}
	}
	if err != nil {
		return err
	}
	if c.Remove || kept >= 0 {
		return nil
	}
	return d.Set(c.hooks.To(layout.Index(d.Len(c.hooks))), c.hook())
}

// ownHook is a hook that runs Aerie.
type ownHook struct {
	// entry is its entry in the list of hooks, and path the part of that with the command.
	entry, path layout.Path
	// alone is unset if it shares the entry's matcher with other commands.
	alone bool
	words []string
}

// ownHooks finds the hooks that run `hook` of program, or of any program named for Aerie.
func (a *Agent) ownHooks(d *layout.Document, program string) (found []ownHook) {
	for i := range d.Len(a.hooks) {
		entry := a.hooks.To(layout.Index(i))
		paths := []layout.Path{entry}
		if a.grouped {
			paths = nil
			for j := range d.Len(entry.To("hooks")) {
				paths = append(paths, entry.To("hooks", layout.Index(j)))
			}
		}
		for _, path := range paths {
			words, _ := shlex.Split(d.Text(path.To("command")))
			if len(words) > 1 && words[1] == "hook" && (words[0] == program || strings.HasPrefix(filepath.Base(words[0]), "aerie")) {
				found = append(found, ownHook{entry, path, len(paths) == 1, words})
			}
		}
	}
	return found
}
