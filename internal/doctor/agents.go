package doctor

import (
	"os"
	"os/exec"
	"strings"
	"time"

	"aerie/internal/platform/config"
)

// Link is what another agent's settings say of Aerie.
type Link struct {
	Agent, Settings string
	// Unreadable is why the settings say nothing.
	Unreadable error
	// TakesHook is unset for an agent that can only have the MCP server.
	TakesHook bool
	// Command is the hook's, or else the server's. It is nil if that is not installed.
	Command []string
	// Allowlist is the file in which the agent must have accepted the hook, if it has one.
	Allowlist string
	Accepted  bool
}

// Connection says whether an agent's hook is installed and accepted, and when it last called.
func (m Machine) Connection(l Link) []Diagnosis {
	connect, what := "run aerie connect "+l.Agent, "hook"
	if !l.TakesHook {
		what = "MCP server"
	}
	var d Diagnosis
	switch {
	case l.Unreadable != nil:
		d = Found(Note, connect+", which prints what the file should hold", "whether the %s is installed cannot be told from %s: %v", what, l.Settings, l.Unreadable)
	case l.Command == nil:
		d = Found(Note, connect+", and approve its proposals", "it is not connected: the %s is not installed in %s", what, l.Settings)
	case missing(l.Command[0]):
		d = Found(Fault, connect+" again", "the %s is installed, but its program %s is missing or cannot be run", what, l.Command[0])
	case !l.TakesHook:
		d = Fine("the MCP server is installed; this agent takes no hook, so only the watcher sees its own writes")
	case l.Allowlist != "" && !l.Accepted:
		d = Found(Fault, "start "+l.Agent+" in a terminal and accept the hook, or start it once with --accept-hooks",
			"the hook is installed but not accepted in %s, so it is skipped; %s", l.Allowlist, m.lastCall(l.Agent))
	case l.Allowlist != "":
		d = Fine("the hook is installed and accepted; %s", m.lastCall(l.Agent))
	default:
		d = Fine("the hook is installed; %s", m.lastCall(l.Agent))
	}
	return []Diagnosis{d}
}

// missing judges only a full path, since the agent has its own PATH and variables.
func missing(program string) bool {
	if !strings.HasPrefix(program, "/") || strings.Contains(program, "${") {
		return false
	}
	_, err := exec.LookPath(program)
	return err != nil
}

func (m Machine) lastCall(agent string) string {
	var last time.Time
	for _, home := range []config.Home{m.Home, config.Home(m.Settings.Share)} {
		if info, err := os.Stat(home.HookCall(agent)); home != "" && err == nil && info.Size() > 0 && info.ModTime().After(last) {
			last = info.ModTime()
		}
	}
	if last.IsZero() {
		return "it has never called"
	}
	return "it last called " + Ago(m.Now.Sub(last))
}
