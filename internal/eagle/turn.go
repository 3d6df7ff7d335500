package eagle

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/riverqueue/river"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/eagle/store"
	"aerie/internal/eagle/tool"
	"aerie/internal/model"
)

type turnArgs struct {
	Turn int64 `json:"turn"`
}

func (turnArgs) Kind() string { return "eagle_turn" }

type worker struct {
	river.WorkerDefaults[turnArgs]
	*Eagle
}

// Timeout is the model's own.
func (worker) Timeout(*river.Job[turnArgs]) time.Duration { return -1 }

// Work answers a turn after those before it. One that was cut off is not run again, since
// its tools may have acted.
func (e worker) Work(ctx context.Context, job *river.Job[turnArgs]) (err error) {
	q := store.New(e.DB.Service)
	turn, err := q.Turn(ctx, job.Args.Turn)
	if err != nil {
		return err
	}
	if waits, err := q.EarlierOpen(ctx, store.EarlierOpenParams{Conversation: turn.Conversation, ID: turn.ID}); err != nil {
		return err
	} else if waits {
		return river.JobSnooze(200 * time.Millisecond)
	}
	// Cards come after the words, or a bare "ok" to the card would answer Eagle instead.
	release := e.Chat.Hold(turn.Origin)
	defer func() { err = errors.Join(err, release(context.WithoutCancel(ctx))) }()

	end := store.EndTurnParams{ID: turn.ID, Answer: turn.Answer, Failure: turn.Failure}
	switch turn.State {
	case queued:
		if end, err = e.answer(ctx, q, turn); err != nil {
			return err
		}
	case running:
		end.Failure = "Aerie stopped in the middle of it. See what is pending, then ask again."
	}
	ctx = context.WithoutCancel(ctx)
	if err := q.EndTurn(ctx, end); err != nil {
		return err
	}
	if err := e.Chat.Reply(ctx, fmt.Sprint(turn.ID), turn.Origin, end.Answer, end.Failure); err != nil {
		return err
	}
	if turn.State == queued && end.Failure == "" && !strings.HasPrefix(turn.Key, outcomeKey) {
		if err := e.remember(ctx, e.person(ctx, turn.Origin.For), turn.Conversation, turn.Said, end.Answer); err != nil {
			e.Log.WarnContext(ctx, "a turn could not be remembered", "err", err)
		}
	}
	return nil
}

func (e *Eagle) answer(ctx context.Context, q *store.Queries, turn store.AerieTurn) (end store.EndTurnParams, err error) {
	earlier, err := q.History(ctx, turn.Conversation)
	if err != nil {
		return end, err
	}
	messages, err := replayed(earlier)
	if err != nil {
		return end, err
	}
	if err := q.BeginTurn(ctx, turn.ID); err != nil {
		return end, err
	}
	outcome, failure := e.converse(ctx, turn, append(messages, model.Message{Role: model.User, Text: turn.Said}))
	end = store.EndTurnParams{ID: turn.ID, Answer: text.Safe(outcome.Text)}
	if strings.HasPrefix(turn.Key, outcomeKey) && errors.Is(failure, model.ErrNoAnswer) {
		failure = nil
	}
	if model.Silent(outcome.Text) {
		end.Answer = ""
	}
	if failure != nil {
		end.Failure = text.Safe(change.WithHint(failure))
	}
	end.Messages, err = json.Marshal(outcome.Messages)
	return end, err
}

// replayed returns the messages of a thread's turns, which come newest first. Only the latest few keep their
// tool calls: older results are out of date, and would be paid for again at every step.
func replayed(turns []store.AerieTurn) (messages []model.Message, _ error) {
	const keptWhole = 3
	whole := 0
	for _, past := range turns {
		var followed []model.Message
		if past.Messages != nil {
			if err := json.Unmarshal(past.Messages, &followed); err != nil {
				return nil, err
			}
			whole++
		}
		if whole > keptWhole {
			followed = slices.DeleteFunc(followed, func(m model.Message) bool { return len(m.Calls)+len(m.Results) > 0 })
		}
		messages = slices.Concat([]model.Message{{Role: model.User, Text: past.Said}}, withoutRecalled(followed), messages)
	}
	return messages, nil
}

// withoutRecalled blanks what memory told an earlier turn, which may have been another user's
// or been forgotten since. A message of results follows the one with their calls, in order.
func withoutRecalled(messages []model.Message) []model.Message {
	for i := 1; i < len(messages); i++ {
		for j, call := range messages[i-1].Calls {
			if call.Name == "recall" || call.Name == "reflect" {
				messages[i].Results[j].Text = "[Left out. Call it again if you need it.]"
			}
		}
	}
	return messages
}

// leftWork reports whether the turn that made a proposal has something to do after the yes: the model said so, or one of its calls failed.
func (e *Eagle) leftWork(ctx context.Context, from change.Origin) (bool, error) {
	turns, err := store.New(e.DB.Service).History(ctx, from.Conversation())
	if err != nil || len(turns) == 0 {
		return false, err
	}
	for _, turn := range turns {
		var messages []model.Message
		if turn.Origin != from || json.Unmarshal(turn.Messages, &messages) != nil {
			continue
		}
		if !slices.ContainsFunc(messages, func(m model.Message) bool { return len(m.Calls) > 0 }) { // It followed the yes to another of that turn's proposals.
			continue
		}
		failed := false
		for _, m := range messages {
			for _, call := range m.Calls {
				var why tool.Why
				if json.Unmarshal([]byte(call.Arguments), &why) == nil && why.Then != "" {
					return true, nil
				}
			}
			if len(m.Results) > 0 { // A call that failed earlier has been mended, or given up.
				failed = slices.ContainsFunc(m.Results, func(r model.Result) bool { return r.IsError })
			}
		}
		return failed, nil
	}
	return false, nil
}
