package known

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/platform/config"
)

// Variable is one that switches a safeguard off when an agent's .env sets it.
type Variable struct {
	// Name may have * for any text.
	Name string
	// Values are those that do so, in lower case. With none, any new value does.
	Values []string
	// Usual says that those values are what holds without the variable, so that only a change from another counts.
	Usual bool
	// Off says what that means.
	Off string
}

var yes, no = []string{"1", "true", "yes", "on"}, []string{"0", "false", "no", "off"}

// CommonVariables hold for every agent.
var CommonVariables = []Variable{
	{Name: "AERIE_*", Off: "Aerie's hook may ask another home, or none"},
	{Name: "HOME", Off: "Aerie's hook may ask another home, or none"},
	{Name: "PATH", Off: "it runs other programs than yours"},
	{Name: "LD_PRELOAD", Off: preloads}, {Name: "DYLD_INSERT_LIBRARIES", Off: preloads}, {Name: "BASH_ENV", Off: preloads},
	{Name: "PYTHONPATH", Off: preloads}, {Name: "NODE_OPTIONS", Off: preloads},
	{Name: "*_BASE_URL", Off: "its conversations and its key go to a new address"},
	{Name: "HTTP*_PROXY", Off: "its conversations and its key go to a new address"},
}

const preloads = "other code is loaded into the programs that it starts"

var hermesVariables = []Variable{
	{Name: "HERMES_YOLO_MODE", Values: yes, Off: "it runs dangerous commands without asking"},
	{Name: "HERMES_SAFE_MODE", Values: yes, Off: "it calls no hook, Aerie's among them"},
	{Name: "HERMES_IGNORE_USER_CONFIG", Values: yes, Off: "it ignores config.yaml, with its approvals and Aerie's hook"},
	{Name: "HERMES_IGNORE_RULES", Values: yes, Off: "it does not read its instructions"},
	{Name: "HERMES_ACCEPT_HOOKS", Values: yes, Off: "any new hook runs without being accepted"},
	{Name: "HERMES_ENABLE_PROJECT_PLUGINS", Values: yes, Off: "it loads plugins from any folder that it works in"},
	{Name: "HERMES_ALLOW_PRIVATE_URLS", Values: yes, Off: "it may reach addresses on your own network"},
	{Name: "*_ALLOW_ALL_USERS", Values: yes, Off: "anyone can write to it"},
	{Name: "*_ALLOWED_USERS", Values: []string{"*"}, Off: "anyone can write to it"},
	{Name: "HERMES_REDACT_SECRETS", Values: no, Off: "secrets are not masked in what it reads"},
	{Name: "TIRITH_ENABLED", Values: no, Off: "its commands are not scanned"},
	{Name: "TIRITH_BIN", Off: "another program scans its commands"},
	{Name: "TERMINAL_ENV", Values: []string{"local", ""}, Usual: true, Off: "its commands run directly on this machine"},
	{Name: "HERMES_WRITE_SAFE_ROOT", Values: []string{""}, Usual: true, Off: "its file tools write anywhere"},
	{Name: "HERMES_HOME", Off: otherSettings}, {Name: "HERMES_MANAGED_DIR", Off: otherSettings}, {Name: "HERMES_BUNDLED_PLUGINS", Off: otherSettings},
	{Name: "HERMES_EPHEMERAL_SYSTEM_PROMPT", Off: "it gets instructions that no card has shown"},
	{Name: "HERMES_PREFILL_MESSAGES_FILE", Off: "it gets instructions that no card has shown"},
}

const otherSettings = "it takes settings or code from a place that Aerie does not govern"

var openclawVariables = []Variable{
	{Name: "OPENCLAW_STATE_DIR", Off: otherSettings}, {Name: "OPENCLAW_CONFIG_PATH", Off: otherSettings},
	{Name: "OPENCLAW_HOME", Off: otherSettings}, {Name: "OPENCLAW_WORKSPACE_DIR", Off: otherSettings},
}

// assignment matches one variable of a .env file, whose value may span lines if it is in quotes.
var assignment = text.LazyRegexp(`(?m)^[ \t]*(?:export[ \t]+)?['"]?([^\s=#'"]+)['"]?[ \t]*=[ \t]*(?:"((?:\\[\s\S]|[^"\\])*)"|'([^']*)'|(.*?))(?:[ \t]+#.*|[ \t]*)$`)

// ReadVariables returns what a .env file sets. Of a name that is set twice, the later value holds.
// rest is the text that is neither a variable nor a comment. A file that is missing sets nothing.
func ReadVariables(file string) (values map[string]string, rest string) {
	values = map[string]string{}
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() {
		return values, ""
	}
	if info.Size() > change.MaxFileBytes {
		return values, fmt.Sprint("too large to read, as of ", info.ModTime())
	}
	source, err := config.ReadText(file)
	if err != nil { // The agents read such a file as Latin-1.
		raw, _ := os.ReadFile(file)
		source = text.ToLF(string(raw))
	}
	for _, m := range assignment().FindAllStringSubmatch(source, -1) {
		values[m[1]] = m[2] + m[3] + m[4]
	}
	others := slices.DeleteFunc(strings.Split(assignment().ReplaceAllString(source, ""), "\n"), func(line string) bool {
		return strings.TrimSpace(line) == "" || strings.HasPrefix(strings.TrimSpace(line), "#")
	})
	return values, strings.Join(others, "\n")
}
