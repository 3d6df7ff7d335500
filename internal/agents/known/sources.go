package known

import (
	"encoding/json"
	"net/url"
	"path"
	"slices"
	"strings"
)

// These programs bring a page or a repository into a conversation, and those its mail.
var (
	fetchingPrograms = []string{"curl", "wget", "git", "gh", "lynx", "w3m", "yt-dlp", "agent-browser", "summarize"}
	mailPrograms     = []string{"himalaya", "gog", "gws", "notmuch", "mutt", "neomutt"}
)

// Sources returns what a call reads from outside: the host of each page, or else the tool's name.
// callsAerie says that it is a call of one of Aerie's own tools.
func (a *Agent) Sources(call Call) (sources []string, callsAerie bool) {
	var input struct {
		URL, TargetURL, Command string
		URLs                    []string
	}
	isOutside := slices.ContainsFunc(a.ReadsOutside, func(glob string) bool { matches, _ := path.Match(glob, call.Tool); return matches })
	if !isOutside && !slices.Contains(shellTools, call.Tool) {
		return nil, false
	}
	_ = json.Unmarshal(call.Input, &input) // A field of another type has no address.
	if !isOutside {
		return shellSources(input.Command), false
	}
	name := strings.TrimLeft(strings.TrimPrefix(call.Tool, "mcp_"), "_")
	if strings.HasPrefix(name, "aerie_") {
		return nil, true
	}
	if sources = hosts(append(input.URLs, input.URL, input.TargetURL)); len(sources) == 0 || strings.Contains(call.Tool, "__") {
		sources = append(sources, call.Tool)
	}
	return sources, false
}

var shellTools = []string{"terminal", "exec", "Bash"}

// shellSources goes by a line's words, and so also finds a program in quotes or in a script that the line holds.
func shellSources(line string) (sources []string) {
	words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\n\"'`()|;<>", r) })
	fetches := false
	for _, word := range words {
		if fetches = fetches || slices.Contains(fetchingPrograms, path.Base(word)); slices.Contains(mailPrograms, word) {
			sources = append(sources, word)
		}
	}
	if fetches {
		sources = append(sources, hosts(slices.DeleteFunc(words, func(word string) bool { return !strings.HasPrefix(word, "http") || !strings.Contains(word, "://") }))...)
	}
	return sources
}

// hosts leaves out this machine's own. A tool takes an address without its scheme too.
func hosts(addresses []string) (all []string) {
	for _, address := range addresses {
		if !strings.Contains(address, "://") {
			address = "//" + address
		}
		address, _, _ = strings.Cut(address, "?")
		if u, err := url.Parse(address); err == nil && !slices.Contains([]string{"", "localhost", "127.0.0.1", "::1"}, u.Hostname()) {
			all = append(all, strings.ToLower(u.Hostname()))
		}
	}
	return all
}
