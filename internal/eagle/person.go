package eagle

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/feature"
	"aerie/internal/platform/config"
)

// atTheTerminal is the user who talks to Eagle there.
const atTheTerminal = "owner"

// MainUser is the one whose memory the briefs draw on, and commands show: the first approver who has a memory, or else
// the terminal's user if that has one, or else the first approver.
func (e *Eagle) MainUser(ctx context.Context) string {
	settings := e.Settings()
	users := append(settings.Approvers(), atTheTerminal)
	known, _ := e.Memories.Queries.Users(ctx, settings.Memory.Backend) // No turn waits on memory.
	return users[max(slices.IndexFunc(users, func(user string) bool { return slices.Contains(known, user) }), 0)]
}

// hasOneOwner reports whether no chat has more than one approver, so that all of them and the terminal's user are one person.
func (e *Eagle) hasOneOwner() bool {
	return !slices.ContainsFunc(e.Settings().Chat.Servers, func(s config.ChatServer) bool { return len(s.ApproverIDs()) > 1 })
}

// person returns the name under which an approver is remembered.
func (e *Eagle) person(ctx context.Context, approver string) string {
	if e.hasOneOwner() && e.Settings().Memory.Backend != config.MemoryOff {
		return e.MainUser(ctx)
	}
	return approver
}

// memoryCommands are those of `aerie memory`, for whoever says them in chat.
func (e *Eagle) memoryCommands() []feature.Command {
	return []feature.Command{
		{Usage: "memory", Help: "shows what Eagle remembers of you", Quick: true, Run: e.showMemory},
		{Usage: "memory use <backend>", Help: "switches memory to off, local or hindsight", Run: func(ctx context.Context, asked feature.Asked) (string, error) {
			name := strings.ToLower(asked.Name)
			if !slices.Contains(config.MemoryBackends, name) {
				return "", change.Errorf(change.ErrInvalid, "%q is no kind of memory", asked.Name).Hintf("say memory use off, memory use local or memory use hindsight")
			}
			if err := e.UseMemory(ctx, name); err != nil {
				return "", err
			}
			return "Memory is now " + name + ".", nil
		}},
		{Usage: "memory clear", Help: "has Eagle forget you", Run: func(ctx context.Context, asked feature.Asked) (string, error) {
			if err := e.ClearPerson(ctx, asked.From.Actor.ID); err != nil {
				return "", err
			}
			return "Your memory and journal are cleared. Anything sent to Hindsight is still there.", nil
		}},
	}
}

// ClearPerson forgets an approver under each name that they have. Memory that stayed under another would become the main one.
func (e *Eagle) ClearPerson(ctx context.Context, approver string) (err error) {
	users := []string{approver}
	if e.hasOneOwner() {
		users = append(e.Settings().Approvers(), atTheTerminal)
	}
	for _, user := range users {
		err = errors.Join(err, e.Memories.Clear(ctx, user))
	}
	return err
}

func (e *Eagle) showMemory(ctx context.Context, asked feature.Asked) (string, error) {
	v, err := e.ViewMemory(ctx, e.person(ctx, asked.From.Actor.ID))
	if err != nil {
		return "", err
	}
	said := fmt.Sprintf("Memory is %s. Summarised conversations: %d. Turns not yet taken in: %d.", v.Backend, v.Summaries, v.Turns)
	return strings.TrimSpace(strings.Join([]string{said, v.Summary, v.Memory}, "\n\n")), nil
}

// tellFindings posts the newest entry of a user's journal. Where several people read the chat, it says only that there is one.
func (e *Eagle) tellFindings(ctx context.Context, user string) error {
	entries, err := e.Memories.Journal(ctx, user, 1)
	if err != nil || len(entries) == 0 {
		return err
	}
	notice := change.Notice{Key: fmt.Sprint("curiosity ", user, " ", entries[0].At.UnixMicro()), Subject: "curiosity", Silent: true, MayWait: true, Text: "Eagle found something in its free time:"}
	if notice.Prose = entries[0].Text; !e.hasOneOwner() {
		notice.Text, notice.Prose = fmt.Sprintf("Eagle found something for %s in its free time. To read it: aerie journal --user %[1]s", user), ""
	}
	return e.Chat.Notify(ctx, notice)
}
