package jobs

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"aerie/internal/agents/jobs/store"
	"aerie/internal/change"
	"aerie/internal/change/cronspec"
	"aerie/internal/change/text"
	"aerie/internal/platform/config"
)

// A reminder is a job that runs once, answers in the chat that asked, and has no script. Only the agent's own tool
// knows that chat, so the hook lets the call pass. The watcher then finds the job, and records it if it is what was asked.
const (
	mostReminders = 10
	day           = 24 * time.Hour
	// The tool counts "in 20 minutes" from a little later than the hook did.
	leeway = 2 * time.Minute
)

// LetsPass expects an edit that makes, changes or cancels a reminder which needs no card, and names its store. For any other edit it names none.
func (t *Target) LetsPass(ctx context.Context, from change.Origin, edit change.JobEdit) (storeName string, _ error) {
	s, err := t.find(edit.Agent, edit.Folder)
	if err != nil || t.asksForReminders(s) {
		return "", nil // Its proposal reports that.
	}
	t.passing.Lock()
	defer t.passing.Unlock()
	if edit.Job != "" { // The reminder may have been made a moment ago.
		if err := t.judge(ctx, s); err != nil {
			return "", err
		}
	}
	jobs, err := t.read(ctx, s)
	if err != nil {
		return "", err
	}
	before, after, err := edited(s, jobs.now, edit)
	if err != nil || !s.isAboutReminder(jobs, before, after, from.Session) {
		return "", nil // Its proposal reports that.
	}
	if len(findings(ctx, before, after)) > 0 {
		return "", nil
	}
	pass := store.PassParams{Store: s.path.Name, Job: cmp.Or(before, new(change.Job)).ID, Now: t.Now(), Since: t.Now().Add(-day)}
	if made, err := t.store.CountPasses(ctx, pass.Since); err != nil || (after != nil && made >= mostReminders) {
		return "", err
	}
	if pass.Asked, err = json.Marshal(after); err != nil {
		return "", err
	}
	return s.path.Name, t.store.Pass(ctx, pass)
}

// asksForReminders reports whether the owner wants a card for each. So does one who governs the agent by rules of their own.
func (t *Target) asksForReminders(s schedule) bool {
	named := slices.DeleteFunc(slices.Clone(t.Settings().Presets), func(p config.Preset) bool { return p.Name != s.agent.Name })
	return len(named) == 0 || slices.ContainsFunc(named, func(p config.Preset) bool { return p.Reminders == config.Ask })
}

// isAboutReminder reports whether a new job is a reminder, or an old one was made as one and stays so.
func (s schedule) isAboutReminder(jobs state, before, after *change.Job, session string) bool {
	if before == nil {
		return s.isReminder(*after) && s.agent.Schedule.AnswersAsker(*after, session)
	}
	approved := jobs.approved[before.ID]
	return approved != nil && approved.Reminder && same(approved, before) &&
		(after == nil || (s.isReminder(*after) && maps.Equal(before.Settings, after.Settings)))
}

func (s schedule) isReminder(job change.Job) bool {
	return !job.When.At.IsZero() && job.Prompt != "" && s.agent.Schedule.OnlyPrompts(job)
}

// passFor returns the call that was let pass and that explains how a job differs from its approved version, or 0.
func (t *Target) passFor(ctx context.Context, s schedule, approved, now *change.Job) (int64, error) {
	passes, err := t.store.OpenPasses(ctx, store.OpenPassesParams{Store: s.path.Name, Since: t.Now().Add(-day)})
	if err != nil {
		return 0, err
	}
	// Of several calls that came before one look, the last says how the job stands.
	for _, pass := range slices.Backward(passes) {
		var asked *change.Job
		if err := json.Unmarshal(pass.Asked, &asked); err != nil {
			return 0, err
		}
		if pass.Job != cmp.Or(approved, new(change.Job)).ID || (asked == nil) != (now == nil) {
			continue
		}
		if now == nil || (s.isAsAsked(*asked, *now) && (approved == nil || maps.Equal(approved.Settings, now.Settings))) {
			return pass.ID, nil
		}
	}
	return 0, nil
}

func (s schedule) isAsAsked(asked, made change.Job) bool {
	return s.isReminder(made) && s.agent.Schedule.Fulfils(asked, made) &&
		strings.TrimSpace(made.Prompt) == strings.TrimSpace(asked.Prompt) && made.When.At.Sub(asked.When.At).Abs() < leeway
}

func reminderTitle(before, after *change.Job, now time.Time) string {
	job := cmp.Or(after, before)
	verb, at := "Change the reminder", job.When.At.In(now.Location()).Format(cronspec.RunLayout)
	if before == nil {
		verb = "Set a reminder"
	} else if after == nil {
		verb = "Cancel the reminder"
	}
	return fmt.Sprintf("%s for %s: %s", verb, at, text.Line(job.Prompt, 120))
}
