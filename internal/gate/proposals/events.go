package proposals

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/gate/history"
	"aerie/internal/gate/store"
)

// EventFilter picks events. Each field that is set narrows the choice.
type EventFilter struct {
	// Path is a file or a folder, as FilesOnRecord takes it.
	Path string
	// Search is looked for, in any case, in an event's words and in its proposal's title, reason, scripts and changed lines.
	Search string
	Since  history.When
	// Before is the number of the event that the page ends before.
	Before int64
}

// Events returns the newest events that pass the filter, newest first, each with its proposal's files.
func (r *Reader) Events(ctx context.Context, filter EventFilter, most int32) (events []change.Event, err error) {
	page := store.ProposalEventsBeforeParams{Before: cmp.Or(filter.Before, math.MaxInt64), Most: most}
	if filter.Since != (history.When{}) {
		if page.Since, err = r.SeqAt(ctx, filter.Since); err != nil {
			return nil, err
		}
	}
	if filter.Path == "" {
		page.Words = filter.Search
	}
	var rows []store.AerieEvent
	if filter.Path == "" && filter.Search == "" {
		rows, err = r.queries.EventsBefore(ctx, store.EventsBeforeParams{Before: page.Before, Since: page.Since, Most: most})
	} else if page.Ids, err = r.candidates(ctx, filter); err == nil {
		rows, err = r.passing(ctx, page, strings.ToLower(filter.Search))
	}
	if err != nil {
		return nil, err
	}
	return r.withSubjects(ctx, rows)
}

// candidates returns the proposals that may pass a filter, in order.
func (r *Reader) candidates(ctx context.Context, filter EventFilter) (ids []int64, err error) {
	if filter.Path != "" {
		files, err := r.FilesOnRecord(ctx, filter.Path)
		if err != nil {
			return nil, err
		}
		if ids, err = r.queries.ProposalsOn(ctx, r.places.Get().AllStored(files)); err != nil || filter.Search == "" {
			return ids, err
		}
	}
	if change.CheckEncoding("", filter.Search) != nil {
		return nil, change.Errorf(change.ErrInvalid, "the text to search for is not UTF-8 text").Hintf("type it again")
	}
	saying, err := r.queries.ProposalsSaying(ctx, filter.Search)
	return slices.DeleteFunc(saying, func(id int64) bool {
		_, onPath := slices.BinarySearch(ids, id)
		return filter.Path != "" && !onPath
	}), err
}

// passing returns a page of the events that have the words, or whose proposals do. It reads only as
// many of the candidates as it takes to fill the page.
func (r *Reader) passing(ctx context.Context, page store.ProposalEventsBeforeParams, words string) (passed []store.AerieEvent, _ error) {
	most, said := int(page.Most), map[int64]bool{}
	for {
		rows, err := r.queries.ProposalEventsBefore(ctx, page)
		if err != nil || words == "" {
			return rows, err
		}
		for _, row := range rows {
			_, isCandidate := slices.BinarySearch(page.Ids, row.ProposalID)
			inDetail := page.Words != "" && (!isCandidate || strings.Contains(strings.ToLower(row.Detail), words))
			if _, read := said[row.ProposalID]; !read && !inDetail {
				p, err := r.Get(ctx, row.ProposalID)
				if err != nil {
					return nil, err
				}
				said[p.ID] = says(p, words)
			}
			if inDetail || said[row.ProposalID] {
				passed = append(passed, row)
			}
			if len(passed) == most {
				return passed, nil
			}
		}
		if len(rows) == 0 || len(rows) < int(page.Most) {
			return passed, nil
		}
		page.Before, page.Most = rows[len(rows)-1].Seq, 4*page.Most
	}
}

// says looks only at what a card shows, or a search would tell a credential letter by letter.
func says(p change.Proposal, words string) bool {
	texts := []string{p.Title, p.Reason, p.Outcome}
	for _, s := range p.Sections {
		if s.Format == "sql" {
			texts = append(texts, text.Mask(s.Body))
		}
	}
	for line := range strings.Lines(text.Mask(p.Diff)) {
		if line[0] == '+' || line[0] == '-' {
			texts = append(texts, line)
		}
	}
	return slices.ContainsFunc(texts, func(s string) bool { return strings.Contains(strings.ToLower(s), words) })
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
