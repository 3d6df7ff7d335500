// Package provenance keeps what each conversation of an agent's has read from outside, so that a change can say
// where it may have come from. It keeps hosts and the names of tools, and no content. Start reading at Log.Of.
package provenance

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"aerie/internal/agents/provenance/store"
	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/gate/intercept"
	"aerie/internal/platform/postgres"
)

const (
	// expectedFor is how long after the hook has let a call pass its change is taken for that call's.
	expectedFor = 2 * time.Minute
	keptFor     = 90 * 24 * time.Hour
	mostSources = 20
)

// Log is the conversations of all agents.
type Log struct {
	store *store.Queries
	now   func() time.Time

	mu sync.Mutex
	// expected has the conversation that is about to change a file, by its absolute path, or to call one of Aerie's tools, by its agent's name.
	expected map[string]expectation
}

type expectation struct {
	change.Provenance
	at time.Time
}

// New makes the log.
func New(pool *pgxpool.Pool, now func() time.Time) *Log {
	return &Log{store: store.New(pool), now: now, expected: map[string]expectation{}}
}

// source matches a host or a tool's name. Whatever else an agent sends is not kept.
var source = text.LazyRegexp(`^[\pL\pN][\pL\pN._:-]{0,99}$`)

// Note records that a conversation is at work, and what it reads.
func (l *Log) Note(ctx context.Context, c intercept.Conversation) error {
	if c.Session == "" {
		return nil
	}
	sources := []string{}
	for _, name := range c.Reads[:min(len(c.Reads), mostSources)] {
		if source().MatchString(name) && !slices.Contains(sources, text.Mask(name)) {
			sources = append(sources, text.Mask(name))
		}
	}
	from := c.Origin()
	err := l.store.Note(ctx, store.NoteParams{
		Agent: from.Actor.String(), Session: from.Session, Instance: text.Line(c.Instance, 200), Scheduled: c.Scheduled, Sources: sources, Now: l.now(),
	})
	if err == nil && c.CallsAerie {
		err = l.Expect(ctx, from, from.Actor.String())
	}
	return err
}

// Expect notes that a conversation is about to change some files with its own tool.
func (l *Log) Expect(ctx context.Context, from change.Origin, files ...string) error {
	found, err := l.latest(ctx, from)
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.expected, func(_ string, e expectation) bool { return l.now().Sub(e.at) > expectedFor })
	for _, file := range files {
		l.expected[file] = expectation{found, l.now()}
	}
	return err
}

// Writer returns the conversation that was about to change a file, or 0.
func (l *Log) Writer(file string) int64 { return l.expectedAt(file, false).Conversation }

func (l *Log) expectedAt(key string, forget bool) (found change.Provenance) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if e := l.expected[key]; l.now().Sub(e.at) <= expectedFor {
		found = e.Provenance
	}
	if forget {
		delete(l.expected, key)
	}
	return found
}

// Of says where a change comes from. One that was seen on disk has files, and its origin names no conversation.
func (l *Log) Of(ctx context.Context, from change.Origin, seenOnDisk []string) (found change.Provenance, _ error) {
	for _, file := range seenOnDisk {
		if expected := l.expectedAt(file, true); expected.Conversation != 0 {
			found = expected
		}
	}
	switch {
	case len(seenOnDisk) > 0:
		return found, nil
	case from.Session == "":
		return l.expectedAt(from.Actor.String(), false), nil
	}
	return l.latest(ctx, from)
}

func (l *Log) latest(ctx context.Context, from change.Origin) (change.Provenance, error) {
	row, err := postgres.OrZero(l.store.Latest(ctx, store.LatestParams{Agent: from.Actor.String(), Session: from.Session}))
	if err != nil {
		err = fmt.Errorf("read what the conversation has read: %w", err)
	}
	return change.Provenance{Conversation: row.ID, Scheduled: row.Scheduled, Read: row.Sources}, err
}

// Forget drops the conversations that have long been silent.
func (l *Log) Forget(ctx context.Context) error { return l.store.Forget(ctx, l.now().Add(-keptFor)) }
