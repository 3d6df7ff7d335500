package tool

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

// turn gathers what is proposed in one turn of a conversation into one set. Each further part is filed
// together with those before it and in their place, so the model hears at once what the checks say of
// the whole. Chat holds the cards until the turn ends, and posts only the last. Tools are used one at a time.
type turn struct {
	// filed has the numbers that the set has had, and asked the parts that it holds.
	filed []int64
	asked []change.Request
	// revised is the earlier proposal that it has replaced.
	revised int64
	// early is a signal or a job that was refused, and may only lack the table or the prompt that comes next.
	early *change.Request
}

func (t *turn) current() int64 {
	if len(t.filed) == 0 {
		return 0
	}
	return t.filed[len(t.filed)-1]
}

// latest returns the number that a proposal has now.
func (t *turn) latest(id int64) int64 {
	if id != 0 && (id == t.revised || slices.Contains(t.filed, id)) {
		return t.current()
	}
	return id
}

// soFar returns a file as this turn's set would leave it, unless that is being revised.
func (s Set) soFar(ctx context.Context, why Why, path change.Path, onDisk change.Version) (change.Version, error) {
	if why.Replaces != 0 || s.turn.current() == 0 {
		return onDisk, nil
	}
	p, err := s.Gate.WithBody(ctx, s.turn.current())
	if err != nil || p.State != change.Pending {
		return onDisk, err
	}
	for _, f := range p.Files {
		if f.Path.File == path.File && f.Before == onDisk {
			return f.After, nil
		}
	}
	return onDisk, nil
}

// file proposes a part, with the rest of the set that it belongs to.
func (s Set) file(ctx context.Context, part change.Request) (p change.Proposal, fresh bool, err error) {
	if part.Kind != change.KindSet || s.From.Message == "" {
		return s.Gate.Propose(ctx, part)
	}
	t := s.turn
	if slices.ContainsFunc(t.asked, func(asked change.Request) bool { return reflect.DeepEqual(asked, part) }) {
		p, err = s.Gate.Get(ctx, t.current())
		if err != nil || p.State == change.Pending {
			return p, false, err
		}
	}
	whole := s.withRest(ctx, part)
	if t.early != nil && !slices.ContainsFunc(t.early.Edits, touchedBy(part)) {
		p, fresh, err = s.Gate.Propose(ctx, joined(whole, *t.early))
	}
	t.early = nil
	if p.State != change.Pending {
		p, fresh, err = s.Gate.Propose(ctx, whole)
	}
	switch {
	case p.State == change.Pending && p.Origin == s.From:
		if part.Replaces != 0 {
			t.asked = nil
		}
		if whole.Replaces != t.current() {
			t.filed, t.revised = nil, whole.Replaces
		}
		t.filed, t.asked = append(t.filed, p.ID), append(t.asked, part)
	case p.State == change.Refused && part.SQL == "" && slices.ContainsFunc(p.Findings, func(f change.Finding) bool { return f.Check == "signal" || f.Check == "cron" }):
		t.early = &part
	}
	return p, fresh, err
}

// withRest adds a part to this turn's set. If it revises a part of a pending set instead, the other parts are kept.
func (s Set) withRest(ctx context.Context, part change.Request) change.Request {
	id := cmp.Or(part.Replaces, s.turn.current())
	if id == 0 {
		return part
	}
	p, err := s.Gate.WithBody(ctx, id)
	if err != nil || p.State != change.Pending || p.Origin.Actor.ID != s.From.Actor.ID {
		return part // If it was named, the gate says what is wrong with it.
	}
	rest := p.Again
	rest.Title, rest.Reason, rest.Replaces, rest.Origin = p.Title, p.Reason, p.ID, s.From
	if part.Replaces == 0 {
		return joined(rest, part)
	}
	size := len(rest.Changes) + len(rest.Edits) + len(rest.SQL)
	rest.Edits = slices.DeleteFunc(rest.Edits, touchedBy(part))
	rest.Changes = slices.DeleteFunc(rest.Changes, func(f change.FileChange) bool { return touchedBy(part)(change.Edit{Path: f.Path.Asked()}) })
	if part.SQL != "" {
		rest.SQL, rest.Down = "", ""
	}
	if left := len(rest.Changes) + len(rest.Edits) + len(rest.SQL); left == 0 || left == size {
		return part
	}
	rest.Reason = part.Reason
	return rest.Then(part)
}

func touchedBy(part change.Request) func(change.Edit) bool {
	return func(e change.Edit) bool {
		return slices.ContainsFunc(part.Edits, func(other change.Edit) bool { return other.Path == e.Path })
	}
}

func joined(set, part change.Request) change.Request {
	if !strings.Contains(set.Title, part.Title) {
		set.Title = text.Clip(set.Title+"; "+part.Title, change.MaxTitle)
	}
	if !strings.Contains(set.Reason, part.Reason) {
		set.Reason = text.Clip(set.Reason+" "+part.Reason, change.MaxReason)
	}
	return set.Then(part)
}
