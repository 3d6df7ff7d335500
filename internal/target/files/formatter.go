package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"aerie/internal/change"
	"aerie/internal/platform/git"
)

// rewrite is a file that a hook rewrites, and what it makes of it.
type rewrite struct {
	*item
	formatted entry
}

// blameHook finds the files that the owner's pre-commit hook rewrote while a commit failed.
//
// An edit made by hand in that time looks the same, and must be left alone. So the files get the
// planned bytes again and the hook runs once more, without a commit: only a formatter gives the same result again.
// What the files held waits in their trial slots, from where any later step returns it unless it
// has been stored.
func (a *application) blameHook(ctx context.Context, c plannedCommit, failure error) (rewrites []rewrite, err error) {
	if failure == nil || errors.Is(failure, change.ErrUnsettled) || a.keep != "" {
		return nil, nil
	}
	var suspects []rewrite
	for _, it := range c.items {
		now, err := it.current()
		if err != nil {
			return nil, err
		}
		isText := now.Exists && !now.link() && !now.opaque && now.IsText()
		if isText && c.wants(it).Exists && now != c.wants(it) && now != it.from {
			suspects = append(suspects, rewrite{item: it, formatted: now})
		}
	}
	if len(suspects) == 0 || a.onItsBranch() != nil || !a.repo.HasHook(ctx, "pre-commit") {
		return nil, nil //nolint:nilerr // Then no hook has run, or none can.
	}
	rewrites, err = a.tryHook(ctx, c, suspects)
	return rewrites, unsettled(err) // Without an answer, the files can be neither left nor put back.
}

// tryHook returns those of the suspects that the hook rewrites in the same way again.
func (a *application) tryHook(ctx context.Context, c plannedCommit, suspects []rewrite) (rewrites []rewrite, _ error) {
	if err := a.clearLocks(ctx); err != nil {
		return nil, err
	}
	if err := a.takeBack(ctx, c.made); err != nil || *c.made != nil {
		return nil, err
	}
	for _, s := range suspects {
		if err := s.prepareTrial(s.formatted, c.wants(s.item)); err != nil {
			return nil, err
		}
	}
	// A hook that touches nothing may have met a passing fault, so it gets a second try.
	for range 2 {
		ended := a.runGit(ctx, a.repo.HooksOnly(), c)
		a.gitFailed = true
		if !git.Declined(ended) {
			return nil, ended
		}
		if err := a.clearLocks(ctx); err != nil {
			return nil, err
		}
		if now, err := suspects[0].current(); err != nil || now != c.wants(suspects[0].item) {
			break
		}
	}
	for _, s := range suspects {
		again, err := s.current()
		if err != nil {
			return nil, err
		}
		if again == s.formatted {
			rewrites = append(rewrites, s)
		} else if again.Exists && !again.opaque && !s.known(again) {
			// Someone has saved the file during one of the runs. It gets the first version back.
			if err := s.keepCopy(again); err != nil {
				return nil, err
			}
		}
	}
	return rewrites, nil
}

// prepareTrial makes the file hold want, and leaves what it holds now in the trial slot.
func (s *swap) prepareTrial(now, want entry) error {
	if err := s.returnEdits(); err != nil && !errors.Is(err, errChanged) {
		return err
	}
	if s.inPlace { // There is no slot, so it waits beside the file until the trial has shown whose it is.
		if err := s.keepCopy(now); err != nil {
			return err
		}
		return s.replace(now, want, trialSlot)
	}
	// A file system with no exchange would drop what is displaced, so that is written to the slot.
	if err := s.replace(now, want, trialSlot); err != nil {
		return err
	}
	if _, held, err := s.slot(trialSlot); err != nil || held.Exists {
		return err
	}
	_, err := s.fill(trialSlot, now)
	return err
}

// keepCopy sets a copy of e aside for the owner, after which the file may lose it.
func (s *swap) keepCopy(e entry) error {
	if err := s.stage(e); err != nil {
		return err
	}
	if err := s.setAside(s.temporary()); err != nil {
		return err
	}
	s.stored = append(s.stored, e)
	return nil
}

// keepRewritten stores what a hook made of the files, and only then lets it be displaced.
func (a *application) keepRewritten(ctx context.Context, rewrites []rewrite) error {
	if a.Rewritten == nil {
		a.Rewritten = map[string][]change.Version{}
	}
	for _, r := range rewrites {
		a.Rewritten[r.path] = append(a.Rewritten[r.path], r.formatted.Version)
	}
	if err := a.save(ctx); err != nil {
		return unsettled(fmt.Errorf("storing what a hook wrote: %w", err))
	}
	for _, r := range rewrites {
		r.stored = append(r.stored, r.formatted)
		if last := r.aside(len(r.asides())); r.inPlace {
			if held, _, _ := r.load(last); held == r.formatted {
				_ = last.remove() // At worst the owner is told of one more version.
			}
		}
	}
	return nil
}

// offerFormatted returns the failure of the proposal's own commit. If a formatter caused it, it
// notes the formatted files in the checkpoint, so that they are proposed in its place.
func (a *application) offerFormatted(ctx context.Context, failure error) error {
	rewrites, err := a.blameHook(ctx, a.ownCommit(), failure)
	if len(rewrites) == 0 {
		return errors.Join(failure, err)
	}
	a.Formatted = map[string]change.Version{}
	for _, r := range rewrites {
		a.Formatted[r.path] = r.formatted.Version
	}
	a.Failure = fmt.Sprintf("the pre-commit hook reformatted %s, so the formatted result is offered as a new proposal", rewrites[0].name)
	if !errors.Is(failure, errChanged) {
		a.Failure += "\n" + failure.Error()
	}
	if err := a.keepRewritten(ctx, rewrites); err != nil {
		return err
	}
	return failure
}

// formatted asks for the payload's change as a hook has formatted it.
func (p *payload) formatted(versions map[string]change.Version) *change.Request {
	changes := slices.Clone(p.files)
	for i, f := range changes {
		changes[i].Before, changes[i].After = p.base(f), cmp.Or(versions[p.inTop(f)], f.After)
	}
	return again(changes)
}
