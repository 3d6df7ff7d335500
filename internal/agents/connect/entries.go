package connect

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/shlex"

	"aerie/internal/agents/known"
	"aerie/internal/platform/layout"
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

// flatHook is an entry of an agent whose hooks are not grouped.
type flatHook struct {
	Command    string `yaml:"command"`
	Matcher    string `yaml:"matcher,omitempty"`
	Timeout    int    `yaml:"timeout"`
	FailClosed bool   `yaml:"fail_closed,omitempty"`
}

type hookGroup struct {
	Matcher string        `json:"matcher,omitempty"`
	Hooks   []groupedHook `json:"hooks"`
}

type groupedHook struct {
	Type      string `json:"type"`
	Command   string `json:"command"`
	Timeout   int    `json:"timeout"`
	OnFailure string `json:"onFailure,omitempty"`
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

func (c Connection) server() server { return server{c.Program, c.args("mcp", "--agent", c.Agent.Name)} }

func (c Connection) hookWords() []string {
	return c.args(cmp.Or(c.HookProgram, c.Program), "hook", "--agent", c.Agent.Name)
}

// Matcher is the regular expression for the names of the agent's tools that the hook judges, or whose sources it notes.
func Matcher(a *known.Agent) string {
	return strings.ReplaceAll(strings.Join(append(slices.Sorted(maps.Keys(a.Tools)), a.ReadsOutside...), "|"), "*", ".*")
}

// editServer keeps what the owner has added to the entry, such as env.
func (c Connection) editServer(d *layout.Document) error {
	path, want := c.Agent.Link.Servers.To(serverName), c.server()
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

// editHooks has the agent call the hook before each tool, and before and after each turn.
func (c Connection) editHooks(d *layout.Document) error {
	switch link := c.Agent.Link; {
	case link.Plugin != nil && c.Remove:
		return link.Plugin.Disable(d)
	case link.Plugin != nil:
		return link.Plugin.Enable(d, c.hookWords())
	case c.Remove: // in the opposite order, so that the earlier bytes come back
		return errors.Join(c.editHook(d, link.EndEvent), c.editHook(d, link.TurnEvent), c.editHook(d, link.ToolEvent))
	default:
		return errors.Join(c.editHook(d, link.ToolEvent), c.editHook(d, link.TurnEvent), c.editHook(d, link.EndEvent))
	}
}

// editHook leaves one hook of Aerie's for the event, or none. One that is there already keeps its place.
func (c Connection) editHook(d *layout.Document, event string) (err error) {
	link, command := c.Agent.Link, CommandLine(c.hookWords()...)
	// Only the hook before a tool blocks when it fails. A turn must go on without its news.
	flat, grouped := flatHook{Command: command, Timeout: hookSeconds}, groupedHook{Type: "command", Command: command, Timeout: hookSeconds}
	if event == link.ToolEvent {
		flat.Matcher, flat.FailClosed, grouped.OnFailure = Matcher(c.Agent), true, "block"
	}
	found := ownHooks(link, d, event, c.Program)
	kept := slices.IndexFunc(found, func(h ownHook) bool { return !c.Remove && h.alone })
	if kept >= 0 {
		h := found[kept]
		err = d.Set(h.path.To("command"), command)
		switch {
		case event != link.ToolEvent:
		case link.Grouped:
			err = errors.Join(err, d.Set(h.entry.To("matcher"), flat.Matcher), d.Set(h.path.To("timeout"), hookSeconds), d.Set(h.path.To("onFailure"), "block"))
		default:
			err = errors.Join(err, d.Set(h.entry.To("matcher"), flat.Matcher), d.Set(h.path.To("timeout"), hookSeconds), d.Set(h.path.To("fail_closed"), true))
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
	end := link.Hooks.To(event, layout.Index(d.Len(link.Hooks.To(event))))
	if link.Grouped {
		return d.Set(end, hookGroup{flat.Matcher, []groupedHook{grouped}})
	}
	return d.Set(end, flat)
}

// approvals leads to the entries of an allowlist.
var approvals = layout.Path{"approvals"}

type approval struct {
	Event   string `json:"event"`
	Command string `json:"command"`
}

// editAllowlist accepts the hook as it is now written, and no earlier form of it.
func (c Connection) editAllowlist(d *layout.Document) (err error) {
	command := CommandLine(c.hookWords()...)
	for i := d.Len(approvals) - 1; i >= 0; i-- {
		entry := approvals.To(layout.Index(i))
		if listed := d.Text(entry.To("command")); hookOf(c.Program, listed) != nil && (c.Remove || listed != command) {
			err = errors.Join(err, d.Remove(entry))
		}
	}
	for _, event := range c.Agent.Link.Events() {
		if !c.Remove && !accepted(d, event, command) {
			err = errors.Join(err, d.Set(approvals.To(layout.Index(d.Len(approvals))), approval{event, command}))
		}
	}
	return err
}

func accepted(allowlist *layout.Document, event, command string) bool {
	for i := range allowlist.Len(approvals) {
		if entry := approvals.To(layout.Index(i)); allowlist.Text(entry.To("event")) == event && allowlist.Text(entry.To("command")) == command {
			return true
		}
	}
	return false
}

// hookOf returns the words of a command that runs `hook` of program, or of any program named for Aerie. Otherwise it returns nil.
func hookOf(program, command string) []string {
	words, _ := shlex.Split(command)
	if len(words) > 1 && words[1] == "hook" && (words[0] == program || strings.HasPrefix(filepath.Base(words[0]), "aerie")) {
		return words
	}
	return nil
}

// ownHook is a hook that runs Aerie.
type ownHook struct {
	// entry is its entry in the list of hooks, and path the part of that with the command.
	entry, path layout.Path
	// alone is unset if it shares the entry's matcher with other commands.
	alone bool
	words []string
}

// ownHooks finds the hooks of an event that run Aerie.
func ownHooks(link known.Link, d *layout.Document, event, program string) (found []ownHook) {
	for i := range d.Len(link.Hooks.To(event)) {
		entry := link.Hooks.To(event, layout.Index(i))
		paths := []layout.Path{entry}
		if link.Grouped {
			paths = nil
			for j := range d.Len(entry.To("hooks")) {
				paths = append(paths, entry.To("hooks", layout.Index(j)))
			}
		}
		for _, path := range paths {
			if words := hookOf(program, d.Text(path.To("command"))); words != nil {
				found = append(found, ownHook{entry, path, len(paths) == 1, words})
			}
		}
	}
	return found
}
