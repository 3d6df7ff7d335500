package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"aerie/internal/change"
	"aerie/internal/eagle/memory/store"
	"aerie/internal/model"
	"aerie/internal/platform/config"
)

const (
	summaryFile = "memory_summary.md"
	memoryFile  = "MEMORY.md"
	// divider parts the two files in the answer to memory-consolidate.md.
	divider       = "=== SUMMARY ==="
	bytesPerToken = 4
)

// Reasoner is the model, as memory uses it.
type Reasoner struct {
	Think        func(ctx context.Context, purpose string, req model.Request, steps int) (model.Outcome, error)
	Instructions func(ctx context.Context, file string) (string, error)
	// Room returns how many bytes of material one request may hold. It may ask the model's server.
	Room func(ctx context.Context) (int, error)
}

// write returns the model's answer to material, which is never empty.
func (m Reasoner) write(ctx context.Context, purpose, system, material string) (string, error) {
	outcome, err := model.Whole(m.Think(ctx, purpose, model.Request{System: system, Messages: []model.Message{{Role: model.User, Text: material}}}, 0))
	answer := clean(outcome.Text)
	if err == nil && answer == "" {
		err = change.Errorf(change.ErrUnavailable, "the model wrote nothing for %s", purpose).Hintf("if it goes on, try another model")
	}
	return answer, err
}

func (m Reasoner) follow(ctx context.Context, prompt, material string) (string, error) {
	system, err := m.Instructions(ctx, prompt+".md")
	if err != nil {
		return "", err
	}
	return m.write(ctx, prompt, system, material)
}

// Local remembers in summaries that the model writes.
type Local struct {
	*Storage
	Reasoner      Reasoner
	SummaryTokens int
}

// Prompt gives the user's summary, within its budget.
func (l Local) Prompt(_ context.Context, user, _, _ string) (string, error) {
	summary, err := l.read(user, summaryFile)
	return background(cut(summary, l.SummaryTokens*bytesPerToken)), err
}

// Tools gives recall.
func (l Local) Tools(user, _ string) []model.Tool {
	const description = "Search the summaries of earlier conversations with this user, by their words."
	return []model.Tool{model.NewTool("recall", description, true, func(ctx context.Context, in question) (string, error) {
		rows, err := l.Queries.Search(ctx, store.SearchParams{UserID: user, Query: cut(clean(in.Query), 2000)})
		var found []string
		for _, row := range rows {
			found = append(found, l.dated(row.At, row.Text))
		}
		return cmp.Or(background(strings.Join(found, "\n\n")), nothingFound), err
	})}
}

// Remember holds the turn until its conversation is finished.
func (l Local) Remember(ctx context.Context, user, conversation, said, answer string) error {
	return l.addTurn(ctx, config.MemoryLocal, user, conversation, said, answer)
}

// Keep files the finding among the summaries.
func (l Local) Keep(ctx context.Context, user, _, finding string) error {
	return l.Queries.AddSummary(ctx, store.AddSummaryParams{UserID: user, Text: clean(finding), At: l.Now()})
}

// Maintain summarises the finished conversations, and consolidates what is new.
func (l Local) Maintain(ctx context.Context) error {
	l.maintenance.Lock()
	defer l.maintenance.Unlock()
	finished, err := l.Queries.Finished(ctx, store.FinishedParams{Backend: config.MemoryLocal, IdleSince: l.Now().Add(-idle)})
	for _, c := range finished {
		err = errors.Join(err, l.summarise(ctx, c.UserID, c.Conversation))
	}
	users, failure := l.Queries.Users(ctx, config.MemoryLocal)
	for _, user := range users {
		err = errors.Join(err, l.consolidate(ctx, user))
	}
	return errors.Join(err, failure)
}

// summarise takes a long conversation in parts that fit the model.
func (l Local) summarise(ctx context.Context, user, conversation string) error {
	room, err := l.Reasoner.Room(ctx)
	if err != nil {
		return fmt.Errorf("summarise a conversation of %s: %w", user, err)
	}
	turns, err := l.Queries.Turns(ctx, store.TurnsParams{UserID: user, Backend: config.MemoryLocal, Conversation: conversation})
	for err == nil && len(turns) > 0 {
		part, transcript := store.AddSummaryParams{UserID: user}, ""
		for ; len(turns) > 0 && (transcript == "" || len(transcript)+len(turns[0].Text) <= room); turns = turns[1:] {
			transcript += l.dated(turns[0].At, cut(turns[0].Text, room)) + "\n\n"
			part.Turns, part.At = append(part.Turns, turns[0].ID), turns[0].At
		}
		if part.Text, err = l.Reasoner.follow(ctx, "memory-summary", transcript); err != nil {
			return fmt.Errorf("summarise a conversation of %s: %w", user, err)
		}
		if strings.Trim(part.Text, ".`") == "NOTHING" {
			err = l.Queries.DropTurns(ctx, part.Turns)
		} else {
			err = l.Queries.AddSummary(ctx, part)
		}
	}
	return err
}

// consolidate marks the summaries last, so that a failure has them folded in again.
func (l Local) consolidate(ctx context.Context, user string) error {
	fresh, err := l.Queries.Unconsolidated(ctx, user)
	if err != nil {
		return err
	}
	if len(fresh) == 0 {
		return nil
	}
	known, err := l.read(user, memoryFile)
	if err != nil {
		return err
	}
	room, err := l.Reasoner.Room(ctx)
	if err != nil {
		return fmt.Errorf("consolidate the memory of %s: %w", user, err)
	}
	material := fmt.Sprintf("The summary may have %d words.\n\n# MEMORY.md\n\n%s\n\n# New\n", l.SummaryTokens/2, cmp.Or(known, "(empty)"))
	var ids []int64
	for _, row := range fresh {
		if len(ids) > 0 && len(material)+len(row.Text) > room {
			break
		}
		material, ids = material+"\n"+l.dated(row.At, row.Text)+"\n", append(ids, row.ID)
	}
	answer, err := l.Reasoner.follow(ctx, "memory-consolidate", material)
	if err != nil {
		return fmt.Errorf("consolidate the memory of %s: %w", user, err)
	}
	whole, summary, _ := strings.Cut(answer, divider)
	whole, summary = strings.TrimSpace(whole), strings.TrimSpace(summary)
	if err := os.MkdirAll(l.folder(user), 0o700); err != nil {
		return err
	}
	for name, content := range map[string]string{memoryFile: cmp.Or(whole, known, summary), summaryFile: cmp.Or(summary, whole, known)} {
		if err := renameio.WriteFile(filepath.Join(l.folder(user), name), []byte(content+"\n"), 0o600, renameio.WithTempDir(l.folder(user))); err != nil {
			return err
		}
	}
	return l.Queries.MarkConsolidated(ctx, ids)
}

func (s *Storage) dated(at time.Time, words string) string {
	return "[" + at.In(s.Now().Location()).Format("Mon 2006-01-02 15:04") + "] " + words
}
