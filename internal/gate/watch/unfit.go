package watch

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

// unshowable is a change that no card can show.
type unshowable struct{ name, words string }

// displace takes such a change back where the rule says so, and returns what the owner should know.
func (w *Watcher) displace(ctx context.Context, name string, s sighting) string {
	f := w.files[name]
	f.unanswered, f.card = f.unanswered+1, 0
	if !s.Displaces {
		return "Look at it yourself."
	}
	next := "If that is not yours, remove it; an approved file that was there comes back with a no to the card that follows."
	if s.LostLink == name {
		next = "If you did not remove it, make it again."
	}
	if s.Watch != change.WatchRevert || f.unanswered > maxReverts || w.writtenByGit(ctx, []string{name})[name] {
		return next
	}
	aside, err := w.Gate.Displace(ctx, s.Lock, name)
	if err != nil {
		return fmt.Sprintf("It could not be put back: %v. %s", err, next)
	}
	if aside == "" {
		return "It has been put back."
	}
	return "What was approved is back, and this is beside it as " + aside + "."
}

// report posts one notice for them all, which a restart does not repeat.
func (w *Watcher) report(ctx context.Context, changes []unshowable) error {
	if len(changes) == 0 {
		return nil
	}
	var lines strings.Builder
	key := sha256.New()
	for _, r := range changes {
		fmt.Fprintf(&lines, "%s: %s\n", r.name, r.words)
		fmt.Fprintln(key, r.name, w.files[r.name].stamp)
	}
	const words = "A watched file was changed outside Aerie, and no card can show it."
	return errors.Join(
		w.Gate.Note(ctx, change.Event{Type: change.EventInvalid, Actor: change.Watcher, Detail: words + "\n" + lines.String()}),
		w.Notify(ctx, change.Notice{
			Key: fmt.Sprintf("watch %x", key.Sum(nil)), Subject: "watched files", Text: words,
			Sections: []change.Section{{Title: "Which, and why", Body: text.Clip(lines.String(), 4000)}},
		}),
	)
}
