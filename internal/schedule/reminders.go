package schedule

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/feature"
	"aerie/internal/schedule/store"
)

const (
	mostReminders   = 200
	longestReminder = 500
)

// setReminder stores a reminder for the thread that from is in, and confirms it there in Aerie's own words.
// The same text at the same time in the same thread is one reminder.
func (s *Scheduler) setReminder(ctx context.Context, from change.Origin, words string, due time.Time) (string, error) {
	s.reminding.Lock()
	defer s.reminding.Unlock()
	s.nextReminder = time.Time{}
	s.Pace.Stir()
	words = text.Line(words, longestReminder+1)
	waiting, err := s.store().WaitingReminders(ctx)
	switch {
	case err != nil:
		return "", err
	case words == "" || len([]rune(words)) > longestReminder:
		return "", change.Errorf(change.ErrInvalid, "a reminder has from 1 to %d characters", longestReminder).Hintf("say in a few words what to do")
	case !due.After(s.Now()):
		return "", change.Errorf(change.ErrInvalid, "%s is past", s.inWords(due)).Hintf("it is now %s", s.LocalNow().Format(reminderForm))
	case len(waiting) >= mostReminders:
		return "", change.Errorf(change.ErrTooLarge, "%d reminders wait already, which is the limit", mostReminders).Hintf("cancel one first")
	}
	same := func(r store.AerieReminder) bool {
		return r.Text == words && r.Due.Equal(due) && r.Origin.Conversation() == from.Conversation()
	}
	var id int64
	if i := slices.IndexFunc(waiting, same); i >= 0 {
		id = waiting[i].ID
	} else if id, err = s.store().AddReminder(ctx, store.AddReminderParams{Due: due, Text: words, Origin: from}); err != nil {
		return "", err
	}
	said := fmt.Sprintf("⏰ Reminder %d is set for %s. To drop it, say: cancel reminder %[1]d", id, s.inWords(due))
	return said, s.Chat.Notify(ctx, change.Notice{Key: fmt.Sprint("set reminder ", id, " ", from.Message), To: from, OnlyThere: true, Text: said, Prose: words})
}

// remind delivers the reminders that are due. A notice is posted once for each key, so a crash
// between the two steps repeats nothing.
func (s *Scheduler) remind(ctx context.Context, now time.Time) error {
	s.reminding.Lock()
	defer s.reminding.Unlock()
	now = now.Round(0) // Reminders go by the wall clock, which may be set back.
	if now.Before(s.nextReminder) && !now.Before(s.remindersRead) {
		return nil
	}
	if err := s.store().RenewEarlyReminders(ctx, now.Add(clockSlack)); err != nil {
		return fmt.Errorf("renew the reminders: %w", err)
	}
	s.remindersRead, s.nextReminder = now, time.Time{}
	waiting, err := s.store().WaitingReminders(ctx)
	if err != nil {
		return fmt.Errorf("read the reminders: %w", err)
	}
	for _, r := range waiting {
		if r.Due.After(now) {
			s.nextReminder, s.reminderWaits = r.Due, true
			return nil
		}
		notice := change.Notice{Key: fmt.Sprint("reminder ", r.ID), To: r.Origin, OnlyThere: true, Rings: true, Subject: "Reminders", Text: "⏰ Reminder:", Prose: r.Text}
		if now.Sub(r.Due) > punctual {
			notice.Text = fmt.Sprintf("⏰ Reminder, late, since Aerie was not running %s:", s.inWords(r.Due))
		}
		if err := s.Chat.Notify(ctx, notice); err != nil {
			return err
		}
		if _, err := s.store().EndReminder(ctx, store.EndReminderParams{ID: r.ID, State: "delivered"}); err != nil {
			return err
		}
	}
	s.nextReminder, s.reminderWaits = now.Add(time.Hour), false
	return nil
}

func (s *Scheduler) listReminders(ctx context.Context) (string, error) {
	waiting, err := s.store().WaitingReminders(ctx)
	var lines []string
	for _, r := range waiting {
		lines = append(lines, fmt.Sprintf("- Reminder %d, %s: %s", r.ID, s.inWords(r.Due), r.Text))
	}
	return cmp.Or(strings.Join(lines, "\n"), "No reminder waits."), err
}

func (s *Scheduler) cancelReminder(ctx context.Context, _ feature.Asked, id int64) (string, error) {
	s.reminding.Lock()
	defer s.reminding.Unlock()
	words, err := s.store().EndReminder(ctx, store.EndReminderParams{ID: id, State: "cancelled"})
	if errors.Is(err, pgx.ErrNoRows) {
		return "", change.Errorf(change.ErrConflict, "no reminder %d waits", id).Hintf("to see those that do, say: reminders")
	}
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("Reminder %d is cancelled: %s", id, words), nil
}

// inWords spells a time as a person would, in the owner's zone.
func (s *Scheduler) inWords(at time.Time) string {
	now := s.LocalNow()
	at = at.In(now.Location())
	day := at.Format("Monday 2 January")
	if at.Year() != now.Year() {
		day += at.Format(" 2006")
	}
	for offset, word := range map[int]string{-1: "yesterday", 0: "today", 1: "tomorrow"} {
		if now.AddDate(0, 0, offset).Format(time.DateOnly) == at.Format(time.DateOnly) {
			day = word + ", " + day + ","
		}
	}
	return day + at.Format(" at 15:04 MST")
}

// reminderWithin reports whether a reminder may fall due within that time.
func (s *Scheduler) reminderWithin(now time.Time, span time.Duration) bool {
	s.reminding.Lock()
	defer s.reminding.Unlock()
	return s.reminderWaits && s.nextReminder.Sub(now) <= span
}
