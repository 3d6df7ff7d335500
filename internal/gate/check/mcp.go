package check

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v4"

	"aerie/internal/change/text"
	"aerie/internal/platform/process"
)

// serverLists are the usual keys for a list of MCP servers, in any file of settings.
var serverLists = [][]string{{"mcp_servers"}, {"mcpServers"}, {"mcp", "servers"}}

// servers says, uncut, what each new or changed MCP server runs or calls. Its lines are
// added lines of a diff, so that calling a word a password on one does not mask it on another.
func servers(before, after *value) string {
	var b strings.Builder
	line := func(label string, words []string) {
		if len(words) > 0 {
			fmt.Fprintf(&b, "+   %s: %s\n", label, process.Spell(words))
		}
	}
	for _, path := range serverLists {
		list := after.at(path...)
		for _, name := range list.names() {
			old, server := before.at(path...).at(name), list.at(name)
			if server.kind != yaml.MappingNode || compare(old, server).count == 0 {
				continue
			}
			state := "changed"
			if old == nil {
				state = "new"
			}
			fmt.Fprintf(&b, "+ %s (%s)\n", segment(name), state)
			line("runs", append(server.at("command").words(), server.at("args").words()...))
			line("in", server.at("cwd").words())
			line("url", server.at("url").words())
			line("env", server.at("env").names())
			line("headers", server.at("headers").names())
		}
	}
	return text.Safe(b.String())
}

func (v *value) names() []string {
	if v == nil {
		return nil
	}
	return v.keys
}

func (v *value) words() (words []string) {
	switch {
	case v == nil:
	case v.kind == yaml.ScalarNode:
		words = []string{v.text}
	case v.kind == yaml.SequenceNode:
		for _, item := range v.items {
			words = append(words, item.words()...)
		}
	default:
		words = []string{v.show("")}
	}
	return words
}
