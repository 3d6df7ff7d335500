package feature

import (
	"context"
	"strconv"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

// Command is something that the owner can ask for in words. It is defined once, and is reached from
// chat, from `aerie do` and from POST /v1/commands.
type Command struct {
	// Usage is its name, of one word or more, and then what follows that: nothing, one <word>, or a word and <any text>.
	Usage string
	// Help goes on from the usage, as in "starts a run".
	Help string
	// Quick makes chat finish it before it reads the next message.
	Quick bool
	// Run returns Markdown. An error of the class change.ErrNotFound makes a reply in chat ordinary talk.
	Run func(context.Context, Asked) (string, error)
}

// Asked is one use of a command. Key is the same if a crash has it run again.
type Asked struct {
	From            change.Origin
	Key, Name, Text string
}

// NoArgs makes a command's Run of a task, for a command that takes no words.
func NoArgs(task Task) func(context.Context, Asked) (string, error) {
	return func(ctx context.Context, _ Asked) (string, error) { return task(ctx) }
}

// WithNumber makes the Run of a command whose <word> is a number. If it is none, the error makes the message ordinary talk.
func WithNumber(run func(ctx context.Context, asked Asked, number int64) (string, error)) func(context.Context, Asked) (string, error) {
	return func(ctx context.Context, asked Asked) (string, error) {
		number, err := strconv.ParseInt(strings.TrimPrefix(asked.Name, "#"), 10, 64)
		if err != nil {
			return "", change.Errorf(change.ErrNotFound, "%q is no number", asked.Name)
		}
		return run(ctx, asked, number)
	}
}

var afterName = text.LazyRegexp(`(?s)^(?:\s+(\S+?)(?:[:,]?\s+(\S.*))?)?[.!\s]*$`)

// Match finds the command that the whole message is.
func Match(commands []Command, message string) (_ Command, _ Asked, ok bool) {
	message = strings.TrimSpace(message)
	for _, c := range commands {
		name, _, _ := strings.Cut(c.Usage, " <")
		if len(message) < len(name) || !strings.EqualFold(name, message[:len(name)]) {
			continue
		}
		m, takes := afterName().FindStringSubmatch(message[len(name):]), strings.Count(c.Usage, "<")
		if m != nil && (takes > 0) == (m[1] != "") && (takes > 1) == (m[2] != "") {
			return c, Asked{Name: m[1], Text: m[2]}, true
		}
	}
	return Command{}, Asked{}, false
}
