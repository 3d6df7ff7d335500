package amend_test

import (
	"os"
	"strings"
	"testing"

	"aerie/internal/change"
	_ "aerie/internal/chat/systems"
	"aerie/internal/platform/config/amend"
	"aerie/internal/platform/homedir"
)

func TestSetChatKeepsAllElse(t *testing.T) {
	const (
		head  = "# mine\nroots: [{name: os, path: os}] # also mine\n"
		entry = `{site: "https://new.test", email: b@new.test, key: k, approvers: [2], channels: [a]}`
		old   = `{site: "https://old.test/#x", email: b@old.test, key: k, approvers: [1], channels: [a]}`
		other = "mattermost: {url: m.test, token: t, team: h, approvers: [u], channels: [a]}"
		block = "    site: old.test # where\n    # who\n    email: b@old.test\n    key: 'k # k'\n    approvers:\n    - 1\n    channels: [a]\n"
	)
	for name, c := range map[string]struct{ before, after string }{
		"no chat":        {head + "# last", head + "# last\n\nchat:\n  zulip: " + entry + "\n"},
		"an empty chat":  {"chat: {} # none\n" + head, "chat: # none\n  zulip: " + entry + "\n" + head},
		"another server": {head + "chat:\n    " + other + "\n", head + "chat:\n    zulip: " + entry + "\n    " + other + "\n"},
		"chat in braces": {head + "chat: {" + other + "} # é\n", head + "chat: {zulip: " + entry + ", " + other + "} # é\n"},
		"an old line":    {head + "chat:\n  zulip: " + old + " # old\n  " + other + "\n", head + "chat:\n  zulip: " + entry + " # old\n  " + other + "\n"},
		"an old block":   {"chat:\n  zulip:\n" + block + head, "chat:\n  zulip: " + entry + "\n    # where\n    # who\n" + head},
		"a BOM and CRLF": {"\uFEFF" + strings.ReplaceAll(head, "\n", "\r\n"), "\uFEFF" + strings.ReplaceAll(head+"\nchat:\n  zulip: "+entry+"\n", "\n", "\r\n")},
		"all in braces":  {"{roots: [{name: os, path: os}]}\n", ""},
		"old, in braces": {head + "chat: {zulip: " + old + "}\n", ""},
	} {
		t.Run(name, func(t *testing.T) {
			home := homedir.Home(t.TempDir())
			if err := os.WriteFile(home.Settings(), []byte(c.before), 0o600); err != nil {
				t.Fatal(err)
			}
			err := amend.Set(home, "chat.zulip", entry)
			if c.after == "" {
				if c.after = c.before; !strings.Contains(change.Hint(err), entry) {
					t.Errorf("got %v, want the line to add by hand", err)
				}
			} else if err != nil {
				t.Error(err)
			}
			if got, _ := os.ReadFile(home.Settings()); string(got) != c.after {
				t.Errorf("got\n%s\nwant\n%s", got, c.after)
			}
		})
	}
}

func TestSetMemoryKeepsAllElse(t *testing.T) {
	const head = "roots: [{name: os, path: os}]\nexecutor: {command: [codex, \"-\"]}\n"
	for before, after := range map[string]string{
		"":                                     "\nmemory:\n  backend: local\n",
		"memory: # mine\n":                     "memory: # mine\n  backend: local\n",
		"memory:\n  backend: # none yet\n":     "memory:\n  backend: local # none yet\n",
		"memory: {backend: off} # mine\n":      "memory: {backend: local} # mine\n",
		"memory: {curiosity_steps: 3}\n":       "memory: {backend: local, curiosity_steps: 3}\n",
		"memories: {enabled: true}\nmemory:\n": "# memory.backend has replaced the older setting that stood here\nmemory:\n  backend: local\n",
	} {
		home := homedir.Home(t.TempDir())
		if err := os.WriteFile(home.Settings(), []byte(head+before), 0o600); err != nil {
			t.Fatal(err)
		}
		err := amend.SetMemory(home, "local")
		if got, _ := os.ReadFile(home.Settings()); err != nil || string(got) != head+after {
			t.Errorf("%q became %q, %v; want %q", before, got, err, head+after)
		}
	}
}
