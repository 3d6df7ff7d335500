package connect

import (
	"os"
	"path/filepath"

	"aerie/internal/agents/connect/layout"
	"aerie/internal/doctor"
)

// Inspect reads how far the agent whose folder is dir has been connected.
func (a *Agent) Inspect(dir string) doctor.Link {
	link := doctor.Link{Agent: a.Name, Settings: filepath.Join(dir, a.settings), TakesHook: a.hooks != nil}
	d, err := parse(a.format, link.Settings)
	if link.Unreadable = err; err != nil {
		return link
	}
	if !link.TakesHook {
		if server := a.servers.To(serverName); d.Has(server) {
			link.Command = []string{d.Text(server.To("command"))}
		}
		return link
	}
	program, _ := os.Executable() // without it, the hook is known by its name
	hooks := a.ownHooks(d, program)
	if len(hooks) == 0 {
		return link
	}
	link.Command = hooks[0].words
	if a.allowlist != "" {
		link.Allowlist = filepath.Join(dir, a.allowlist)
		link.Accepted = accepted(link.Allowlist, a.hooks[len(a.hooks)-1], d.Text(hooks[0].path.To("command")))
	}
	return link
}

func accepted(allowlist, event, command string) bool {
	d, err := parse(layout.JSON, allowlist)
	approvals := layout.Path{"approvals"}
	for i := 0; err == nil && i < d.Len(approvals); i++ {
		if entry := approvals.To(layout.Index(i)); d.Text(entry.To("event")) == event && d.Text(entry.To("command")) == command {
			return true
		}
	}
	return false
}

func parse(format layout.Format, path string) (*layout.Document, error) {
	file, err := read(path)
	if err != nil {
		return nil, err
	}
	return layout.Parse(format, file.Text)
}
