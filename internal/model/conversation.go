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

// ToolName returns the nearest name that every API allows.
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
		if err := json.Unmarshal([]byte(quoted), &s); err != nil {
			return quoted
		}
		if masked := mask(s); masked != s {
			return string(encode(masked))
		}
		return quoted
	})
	if arguments = mask(arguments); !isObject(arguments) {
		return "{}"
	}
	return arguments
}

// conversation is what one run sends to its provider. Credentials in it are masked, and every
// API accepts its shape: the user speaks first, no message is empty, and each call has one
// result, in the next message. It only grows at its end, unless it outgrows the window.
type conversation struct {
	Request
	// window is the most tokens that one request may hold, or zero if there is no limit.
	window  int64
	callIDs map[string]bool
}

func newConversation(req Request, window int64) *conversation {
	c := &conversation{Request: Request{System: mask(req.System)}, window: window, callIDs: map[string]bool{}}
	for _, tool := range req.Tools {
		if !tool.Unlisted {
			c.list(tool)
		}
	}
	for _, m := range req.Messages {
		c.offer(req.Tools, m.Calls)
	}
	c.add(req.Messages...)
	return c
}

// add appends copies of messages. The results of a message's calls are taken from the message after it.
func (c *conversation) add(messages ...Message) {
	for i, m := range messages {
		said := Message{Role: m.Role, original: m.original}
		if strings.TrimSpace(m.Text) != "" {
			said.Text = mask(m.Text)
		}
		var given []Result
		if i+1 < len(messages) {
			given = slices.Clone(messages[i+1].Results)
		}
		results := Message{Role: User}
		for _, call := range m.Calls {
			result := Result{Text: "error: this call was interrupted", IsError: true}
			if j := slices.IndexFunc(given, func(r Result) bool { return r.CallID == call.ID }); j >= 0 {
				result = given[j]
				given = slices.Delete(given, j, j+1)
			}
			call = c.validCall(call, m.original)
			result.CallID, result.Text = call.ID, mask(result.Text)
			if strings.TrimSpace(result.Text) == "" {
				result.Text = "(nothing)"
			}
			said.Calls, results.Results = append(said.Calls, call), append(results.Results, result)
		}
		if said.Text == "" && len(said.Calls) == 0 {
			continue
		}
		if len(c.Messages) == 0 && said.Role == Assistant {
			c.Messages = append(c.Messages, Message{Role: User, Text: "(You spoke first.)"})
		}
		c.Messages = append(c.Messages, said)
		if len(said.Calls) > 0 {
			c.Messages = append(c.Messages, results)
		}
	}
}

// validCall returns a call as it may be sent. A call from an earlier run gets a new id, since
// one provider may refuse the ids of another. A call from this run keeps its id, unless the
// server left it out or repeated it.
func (c *conversation) validCall(call Call, from *original) Call {
	valid := Call{ID: call.ID, Name: ToolName(call.Name), Arguments: maskArguments(call.Arguments)}
	if from == nil || call.ID == "" || c.callIDs[call.ID] {
		valid.ID = fmt.Sprintf("call%05d", len(c.callIDs)+1)
	}
	c.callIDs[valid.ID] = true
	if from != nil && (valid.ID != call.ID || valid.Name != call.Name || !isObject(call.Arguments)) {
		from.repaired = true
	}
	return valid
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
