package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"aerie/internal/change/text"
)

// Agent says where Eagle's files are, as root:path, and which other servers give it tools.
// AGENTS.md and USER.md stand beside Soul.
type Agent struct {
	Soul       string      `koanf:"soul"`
	Prompts    string      `koanf:"prompts"`
	MCPServers []MCPServer `koanf:"mcp_servers"`
	// LogTables are the owner's tables to which a tool may add a row without a card.
	LogTables Names `koanf:"log_tables"`
}

// MCPServer is one of the owner's own, reached by Command or by URL. Only Tools are used.
type MCPServer struct {
	Name    string  `koanf:"name"`
	Command Command `koanf:"command"`
	URL     string  `koanf:"url"`
	Token   Secret  `koanf:"token"`
	Tools   Names   `koanf:"tools"`
}

// Model is what answers and writes the briefs. After loading, each limit is set.
type Model struct {
	Provider string  `koanf:"provider"`
	Name     string  `koanf:"name"`
	Key      Secret  `koanf:"key"`
	URL      string  `koanf:"url"`
	Command  Command `koanf:"command"`
	// Follow is root:path of an agent's settings. The model that they name, as last approved, takes the place of Name.
	Follow string `koanf:"follow"`

	MaxSteps    int64         `koanf:"max_steps"`
	MaxTokens   int64         `koanf:"max_tokens"`
	DailyTokens int64         `koanf:"daily_tokens"`
	Window      int64         `koanf:"window"`
	Timeout     time.Duration `koanf:"timeout"`
}

// ModelPlaceholder, in the command of the provider command, stands for the model's name.
const ModelPlaceholder = "{model}"

var modelName = text.LazyRegexp(`^\w[\w.:/@+-]{0,199}$`)

// IsModelName reports whether a name from a governed file is safe to put in a request or a command.
func IsModelName(name string) bool { return modelName().MatchString(name) }

// TakesName reports whether another name makes it another model.
func (m *Model) TakesName() bool {
	return m.Provider != "command" || slices.ContainsFunc(m.Command, func(arg string) bool { return strings.Contains(arg, ModelPlaceholder) })
}

func (s *Settings) completeAgent(f *Faults) {
	for i, server := range s.Agent.MCPServers {
		repeated := slices.ContainsFunc(s.Agent.MCPServers[:i], func(m MCPServer) bool { return m.Name == server.Name })
		whole := rootName().MatchString(server.Name) && !repeated && (len(server.Command) == 0) != (server.URL == "") && len(server.Tools) > 0
		f.Check(whole, fmt.Sprintf("agent.mcp_servers[%d]", i), "needs a name of its own, either command or url, and the tools to use")
	}
	m := s.Model
	if m == nil {
		return
	}
	m.MaxSteps, m.MaxTokens, m.DailyTokens = cmp.Or(m.MaxSteps, 20), cmp.Or(m.MaxTokens, 400_000), cmp.Or(m.DailyTokens, 2_000_000)
	m.Timeout = cmp.Or(m.Timeout, 10*time.Minute) // The default of Window depends on the server, so model.Window has it.
	f.Check(min(m.MaxSteps, m.MaxTokens, m.DailyTokens, m.Window) >= 0, "model", "has a limit below zero")
	switch m.Provider {
	case "command":
		f.Check(len(m.Command) > 0, "model.command", "is missing; write it as [claude, -p]")
		if m.TakesName() {
			f.Required("model", "name", m.Name)
		} else {
			f.Check(m.Follow == "", "model.command", `needs a place for the name that it follows, as in [claude, -p, --model, "%s"]`, ModelPlaceholder)
		}
	case "anthropic", "openai":
		f.Required("model", "name", m.Name, "key", cmp.Or(string(m.Key), m.URL))
	default:
		*f = append(*f, faultAt("model.provider", "must be anthropic, openai or command"))
	}
}

// Personality returns the place of SOUL.md, or of another file beside it. It is empty if Soul is.
func (a Agent) Personality(name string) string {
	if a.Soul == "" || name == "SOUL.md" {
		return a.Soul
	}
	return a.Soul[:max(strings.Index(a.Soul, ":"), strings.LastIndex(a.Soul, "/"))+1] + name
}
