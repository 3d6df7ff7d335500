package model

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"aerie/internal/change"
)

const cutOffMark = "\n\n[The answer was cut off here: the model ran out of room.]"

// ErrNoAnswer is Loop's error when the model neither calls a tool nor says anything.
var ErrNoAnswer = change.Errorf(change.ErrUnavailable, "the model gave no answer").Hintf("ask again")

// Silent reports whether an answer asks not to be posted. It follows Hermes, on which people's
// prompts rely: the mark is the whole first or last line.
func Silent(answer string) bool {
	lines := strings.Split(strings.TrimSpace(answer), "\n")
	return slices.ContainsFunc([]string{lines[0], lines[len(lines)-1]}, func(line string) bool {
		line = strings.TrimSpace(line)
		return line == "[SILENT]" || line == "NO_REPLY"
	})
}

// Loop asks the model, runs the tools that it calls, and asks again until it answers. A limit
// of zero is no limit. The answer is empty only if the model had nothing to add to its calls.
func Loop(ctx context.Context, provider Provider, req Request, limits Limits) (Outcome, error) {
	if limits.Time > 0 {
		var cancel context.CancelFunc
		late := change.Errorf(change.ErrTooLarge, "the model did not finish within %s", limits.Time).Hintf("ask for less at once, or raise model.timeout")
		ctx, cancel = context.WithTimeoutCause(ctx, limits.Time, late)
		defer cancel()
	}
	var out Outcome
	conversation := newConversation(req, limits.Window)
	for step := 0; ; step++ {
		if err := cmp.Or(context.Cause(ctx), limits.reached(step, out.Usage)); err != nil {
			return out, err
		}
		res, err := conversation.send(ctx, provider)
		out.Usage.Input += res.Usage.Input
		out.Usage.Output += res.Usage.Output
		if err != nil {
			return out, cmp.Or(context.Cause(ctx), err)
		}
		said := Message{Role: Assistant, Text: strings.TrimSpace(res.Message.Text), Calls: res.Message.Calls}
		if len(said.Calls) == 0 {
			return out.endWith(said, res.CutOff)
		}
		results := Message{Role: User}
		for _, call := range said.Calls {
			answer, err := "", error(change.Errorf(change.ErrTooLarge, "your message was cut off, so none of its calls was run").Hintf("call again with less, such as one small edit at a time"))
			if !res.CutOff {
				answer, err = run(ctx, req.Tools, call)
			}
			results.Results = append(results.Results, resultOf(call, answer, err, conversation.window))
		}
		out.Messages = append(out.Messages, said, results)
		said.original = res.Message.original
		conversation.add(said, results)
		conversation.offer(req.Tools, said.Calls)
	}
}

func (l Limits) reached(steps int, used Usage) error {
	switch {
	case l.Steps > 0 && steps >= l.Steps:
		return change.Errorf(change.ErrTooLarge, "the model did not finish within %d steps", l.Steps).Hintf("ask for less at once, or raise model.max_steps")
	case l.Tokens > 0 && used.Input+used.Output >= l.Tokens:
		return change.Errorf(change.ErrTooLarge, "the model did not finish within %d tokens", l.Tokens).Hintf("ask for less at once, or raise model.max_tokens or model.daily_tokens")
	}
	return nil
}

func (o Outcome) endWith(said Message, cutOff bool) (Outcome, error) {
	switch {
	case said.Text == "" && cutOff:
		return o, change.Errorf(change.ErrTooLarge, "the model's answer was cut off before it said anything").Hintf("ask for less at once")
	case said.Text == "" && len(o.Messages) == 0:
		return o, ErrNoAnswer
	case said.Text == "":
		return o, nil
	case cutOff:
		said.Text, o.CutOff = said.Text+cutOffMark, true
	}
	o.Text, o.Messages = said.Text, append(o.Messages, said)
	return o, nil
}

// Use runs one call for a model that is not in Aerie's loop.
func Use(ctx context.Context, tools []Tool, call Call) Result {
	if call.Arguments == "null" {
		call.Arguments = ""
	}
	answer, err := run(ctx, tools, call)
	return resultOf(call, answer, err, 0)
}

func run(ctx context.Context, tools []Tool, call Call) (answer string, err error) {
	if ctx.Err() != nil {
		return "", fmt.Errorf("%s was not run: %w", call.Name, context.Cause(ctx))
	}
	i := slices.IndexFunc(tools, func(t Tool) bool { return t.Name == call.Name })
	if i < 0 {
		return "", change.Errorf(change.ErrInvalid, "there is no tool named %q", call.Name).Hintf("use only the tools that you were given")
	}
	arguments := cmp.Or(strings.TrimSpace(call.Arguments), "{}")
	if !isObject(arguments) {
		return "", change.Errorf(change.ErrInvalid, "the arguments of %s are malformed", call.Name).Hintf("call it again with one JSON object that fits its schema")
	}
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%s broke: %v", call.Name, p)
		}
	}()
	return tools[i].Run(ctx, json.RawMessage(arguments))
}

func resultOf(call Call, answer string, err error, window int64) Result {
	if err != nil {
		answer = "error: " + err.Error()
		if hint := change.Hint(err); hint != "" {
			answer += "\nhint: " + hint
		}
	}
	// Masking comes first, since half a credential would not be recognised.
	answer = mask(answer)
	if window > 0 {
		answer = clip(answer, max(int(window)*bytesPerToken/3, shortestResult))
	}
	return Result{CallID: call.ID, Text: answer, IsError: err != nil}
}

// Whole takes the results of Loop, and turns an answer that was cut off into an error.
func Whole(o Outcome, err error) (Outcome, error) {
	if err != nil {
		return o, err
	}
	if o.CutOff {
		return o, change.Errorf(change.ErrTooLarge, "the model's answer was cut off").Hintf("if it goes on, use a model with room for longer answers")
	}
	return o, nil
}
