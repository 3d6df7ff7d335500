package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"aerie/internal/change/text"
)

var (
	outsideName = regexp.MustCompile(`[^a-zA-Z0-9_-]`)
	jsonString  = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
)

// ToolName returns the nearest name that both APIs allow.
func ToolName(name string) string {
	const longest = 64
	name = outsideName.ReplaceAllString(name, "_")
	return cmp.Or(name[:min(len(name), longest)], "_")
}

func mask(s string) string { return text.Mask(strings.ToValidUTF8(s, "\uFFFD")) }

func isObject(s string) bool {
	return strings.HasPrefix(strings.TrimSpace(s), "{") && json.Valid([]byte(s))
}

// maskArguments always returns a JSON object. Each string is also masked on its own, since
// escapes hide the lines and quotes by which a credential is known.
func maskArguments(arguments string) string {
	if !isObject(arguments) {
		return "{}"
	}
	arguments = jsonString.ReplaceAllStringFunc(arguments, func(quoted string) string {
		var s string
		if json.Unmarshal([]byte(quoted), &s) != nil || mask(s) == s {
			return quoted
		}
		masked, _ := json.Marshal(mask(s)) // a string always encodes
		return string(masked)
	})
	if arguments = mask(arguments); !isObject(arguments) {
		return "{}"
	}
	return arguments
}

// tidy returns a masked copy that both APIs accept: the user speaks first, nothing is empty,
// and each call has one result, in the next message. Calls are numbered afresh, since servers
// repeat ids, omit them, or write them in a way that another provider refuses.
func tidy(history []Message) []Message {
	var tidied []Message
	calls := 0
	for i, m := range history {
		said := Message{Role: m.Role}
		if strings.TrimSpace(m.Text) != "" {
			said.Text = mask(m.Text)
		}
		var given []Result
		if i+1 < len(history) {
			given = slices.Clone(history[i+1].Results)
		}
		results := Message{Role: User}
		for _, call := range m.Calls {
			calls++
			result := Result{Text: "error: this call was interrupted", IsError: true}
			if j := slices.IndexFunc(given, func(r Result) bool { return r.CallID == call.ID }); j >= 0 {
				result = given[j]
				given = slices.Delete(given, j, j+1)
			}
			result.CallID, result.Text = fmt.Sprintf("call%05d", calls), mask(result.Text)
			if strings.TrimSpace(result.Text) == "" {
				result.Text = "(nothing)"
			}
			said.Calls = append(said.Calls, Call{ID: result.CallID, Name: ToolName(call.Name), Arguments: maskArguments(call.Arguments)})
			results.Results = append(results.Results, result)
		}
		if said.Text == "" && len(said.Calls) == 0 {
			continue
		}
		if len(tidied) == 0 && said.Role == Assistant {
			tidied = append(tidied, Message{Role: User, Text: "(You spoke first.)"})
		}
		tidied = append(tidied, said)
		if len(said.Calls) > 0 {
			tidied = append(tidied, results)
		}
	}
	return tidied
}

// alternate joins the messages of one speaker that follow each other, which the chat
// templates of some local models insist on.
func alternate(messages []Message) []Message {
	var joined []Message
	for _, m := range messages {
		if len(joined) == 0 || joined[len(joined)-1].Role != m.Role {
			joined = append(joined, m)
			continue
		}
		last := &joined[len(joined)-1]
		if last.Text != "" && m.Text != "" {
			last.Text += "\n\n"
		}
		last.Text, last.Calls = last.Text+m.Text, slices.Concat(last.Calls, m.Calls)
	}
	return joined
}
