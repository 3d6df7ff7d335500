package executor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/executor/store"
)

// endsInQuestion looks at a worker's last few lines, since a question is often followed by the choices.
func endsInQuestion(said string) bool {
	lines := strings.FieldsFunc(said, func(r rune) bool { return r == '\n' })
	return slices.ContainsFunc(lines[max(len(lines)-6, 0):], func(line string) bool {
		line = strings.TrimRight(line, " \t\r*_)\"")
		return strings.HasSuffix(line, "?") || strings.HasSuffix(line, "？")
	})
}

func awaitsAnswer(row store.AerieRun) bool { return row.State == Blocked && row.Question != "" }

const questionKey = change.QuestionKey + "of run %d after %d"

// ask passes the worker's question on to the owner, and leaves the run waiting for the answer.
func (e *Executor) ask(ctx context.Context, row *store.AerieRun) error {
	row.State, row.Error, row.Question = Blocked, "it waits for an answer to its question", row.Summary
	err := e.Notify(ctx, change.Notice{
		Key: fmt.Sprintf(questionKey, row.ID, len(row.More)), To: row.Origin, Subject: fmt.Sprint("run ", row.ID), Prose: row.Question,
		Text: fmt.Sprintf("Run %d has a question. Your next reply here answers it; later, say: continue %[1]d, and the answer. To end it, say: cancel %[1]d", row.ID),
	})
	if err != nil {
		return err
	}
	return e.move(ctx, *row)
}

// Answering returns the start of the command that answers a notice's question, or "" if its run no longer waits.
func (e *Executor) Answering(ctx context.Context, key string) (command string, err error) {
	var id int64
	var asked int
	if _, err := fmt.Sscanf(key, questionKey, &id, &asked); err != nil {
		return "", fmt.Errorf("read the key %q: %w", key, err)
	}
	// The notice is queued a moment before the run's state is stored, and both happen in one turn.
	err = e.inTurn(ctx, id, func(_ context.Context, row store.AerieRun) error {
		if awaitsAnswer(row) && len(row.More) == asked {
			command = fmt.Sprint("continue ", id)
		}
		return nil
	})
	return command, err
}
