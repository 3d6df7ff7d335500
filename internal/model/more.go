package model

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"aerie/internal/change"
)

const moreTools = "more_tools"

type moreArguments struct {
	Names []string `json:"names"`
}

// OnlyWhenAsked leaves all tools but the usual ones out of a request, until the model asks for them by name.
// Most requests need few, and each description is paid for at every step. One that is left out can still be called.
func OnlyWhenAsked(tools []Tool, usual ...string) []Tool {
	var names []string
	tools = slices.Clone(tools)
	for i, t := range tools {
		if !t.Unlisted && !slices.Contains(usual, t.Name) {
			tools[i].Unlisted, names = true, append(names, t.Name)
		}
	}
	if len(names) == 0 {
		return tools
	}
	more := NewTool(moreTools, "Get further tools, and then call them. There are: "+strings.Join(names, ", "), true, func(_ context.Context, in moreArguments) (string, error) {
		if len(in.Names) == 0 || slices.ContainsFunc(in.Names, func(name string) bool { return !slices.Contains(names, name) && !slices.Contains(usual, name) }) {
			return "", change.Errorf(change.ErrInvalid, "that is not a list of further tools").Hintf("name some of %s", strings.Join(names, ", "))
		}
		return "You have them now.", nil
	})
	return append(tools, more)
}

// offer adds to the conversation's tools each that a call asks for, or uses.
func (c *conversation) offer(all []Tool, calls []Call) {
	for _, call := range calls {
		asked := moreArguments{Names: []string{call.Name}}
		if call.Name == moreTools {
			_ = json.Unmarshal([]byte(call.Arguments), &asked) // The tool itself says what is wrong with them.
		}
		for _, t := range all {
			if slices.Contains(asked.Names, t.Name) && !slices.ContainsFunc(c.Tools, func(has Tool) bool { return has.Name == t.Name }) {
				c.list(t)
				markTrimmed(c.Messages)
			}
		}
	}
}

func (c *conversation) list(t Tool) {
	t.Description, t.Schema, t.Unlisted = mask(t.Description), plainSchema(t.Schema, true), false
	c.Tools = append(c.Tools, t)
}
