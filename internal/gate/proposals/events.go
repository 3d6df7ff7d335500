package proposals

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"

	"aerie/internal/change"
	"aerie/internal/gate/history"
	"aerie/internal/gate/store"
)

// EventFilter picks events. Each field that is set narrows the choice.
type EventFilter struct {
	// Path is a file or a folder, as FilesOnRecord takes it.
	Path string
	// Search has words, which are all looked for, in any order and letter case: in a proposal's title, reason,
	// scripts, changed lines and events, or in an event that has no proposal.
	Search string
	Since  history.When
	// Before is the number of the event that the page ends before.
	Before int64
}

// Events returns the newest events that pass the filter, newest first, each with its proposal's files.
func (r *Reader) Events(ctx context.Context, filter EventFilter, most int32) ([]change.Event, error) {
	f, err := r.newFinder(ctx, filter)
	if err != nil {
		return nil, err
	}
	var rows []store.AerieEvent
	for row, err := range f.events(ctx, most) {
		if err != nil {
			return nil, err
		}
		if rows = append(rows, row); len(rows) == int(most) {
			break
		}
	}
	return r.withSubjects(ctx, rows)
}

// Entry is one change on the record, or one event that is about none.
type Entry struct {
	// Event filed the proposal if that is open, and else ended it.
	change.Event
	// Change has no diff, and its ID is 0 if the event has no proposal.
	Change change.Proposal
	// Steps are the latest events of the proposal and of those that are part of it, oldest first.
	Steps []change.Event
}

// Entries is Events with one entry for each change. A proposal that only carries on another, as the
// commit of a script does, is part of that one's entry.
func (r *Reader) Entries(ctx context.Context, filter EventFilter, most int32) (entries []Entry, _ error) {
	f, err := r.newFinder(ctx, filter)
	if err != nil {
		return nil, err
	}
	for row, err := range f.events(ctx, 4*most) {
		if err != nil {
			return nil, err
		}
		entry, stands, err := f.entryAt(ctx, row)
		if err != nil {
			return nil, err
		}
		if !stands {
			continue
		}
		if entries = append(entries, entry); len(entries) == int(most) {
			break
		}
	}
	return entries, nil
}

// entryAt returns the entry that stands at an event's place in the record, if one does.
func (f *finder) entryAt(ctx context.Context, row store.AerieEvent) (entry Entry, stands bool, err error) {
	if entry.Event = Event(row); row.ProposalID == 0 {
		return entry, true, nil
	}
	p, err := f.WithoutDiff(ctx, row.ProposalID)
	if err != nil {
		return entry, false, err
	}
	place := change.EventType(p.State)
	if p.State.Open() {
		place = change.EventProposed
	}
	if entry.Type != place {
		return entry, false, nil
	}
	if p.PartOf() != 0 {
		if shownThere, err := f.passes(ctx, p.PartOf()); shownThere || err != nil {
			return entry, false, err
		}
	}
	withFiles, err := f.withSubjects(ctx, []store.AerieEvent{row})
	if err != nil {
		return entry, false, err
	}
	entry.Event, entry.Change = withFiles[0], p
	entry.Steps, err = f.stepsWithParts(ctx, p)
	return entry, true, err
}

func (r *Reader) stepsWithParts(ctx context.Context, p change.Proposal) ([]change.Event, error) {
	ids := []int64{p.ID, cmp.Or(p.YesFrom, p.ID)}
	if p.Script() == "" {
		return r.steps(ctx, ids...)
	}
	followers, err := r.decodeAll(r.queries.Followers(ctx, p.ID))
	if err != nil {
		return nil, err
	}
	for _, follower := range followers {
		if follower.PartOf() == p.ID {
			ids = append(ids, follower.ID)
		}
	}
	return r.steps(ctx, ids...)
}

// steps returns the latest events of some proposals, oldest first.
func (r *Reader) steps(ctx context.Context, ids ...int64) (events []change.Event, _ error) {
	const most = 100
	rows, err := r.queries.ProposalEventsBefore(ctx, store.ProposalEventsBeforeParams{Ids: ids, Before: math.MaxInt64, Most: most})
	for _, row := range slices.Backward(rows) {
		events = append(events, Event(row))
	}
	return events, err
}

func (r *Reader) withSubjects(ctx context.Context, rows []store.AerieEvent) ([]change.Event, error) {
	events, ids := make([]change.Event, len(rows)), make([]int64, len(rows))
	for i, row := range rows {
		events[i], ids[i] = Event(row), row.ProposalID
	}
	subjects, err := r.queries.EventSubjects(ctx, ids)
	for _, subject := range subjects {
		for i, file := range subject.Files {
			subject.Files[i] = r.nameOf(r.places.Get().Path(file))
		}
		slices.Sort(subject.Files)
		for i := range events {
			if e := &events[i]; e.Proposal == subject.ID {
				e.Files, e.UndoneBy, e.RetriedBy = subject.Files, subject.UndoneBy, subject.RetriedBy
				err = errors.Join(err, json.Unmarshal(subject.Provenance, &e.Provenance))
			}
		}
	}
	return events, err
}

func (r *Reader) nameOf(file string) string { return change.NameIn(r.policy.Roots(), file) }

// Event decodes a row of the record.
func Event(row store.AerieEvent) change.Event {
	return change.Event{
		Seq: row.Seq, At: row.At, Type: change.EventType(row.Type), Proposal: row.ProposalID,
		Actor: row.Actor, Detail: row.Detail, Digest: row.Digest, Hash: row.Hash,
	}
}
