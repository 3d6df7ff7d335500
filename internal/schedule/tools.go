package schedule

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/feature"
	"aerie/internal/model"
)

const reminderForm = "2006-01-02 15:04"

type reminderArguments struct {
	Text string `json:"text" jsonschema:"What to be reminded of, as in: call the bank"`
	At   string `json:"at" jsonschema:"The owner's local time, as YYYY-MM-DD HH:MM"`
}

type cancelArguments struct {
	ID int64 `json:"id" jsonschema:"The reminder's number"`
}

type runsArguments struct {
	Job string `json:"job,omitempty" jsonschema:"The job's id. Left out, it lists the jobs with their last and next runs"`
}

func (s *Scheduler) tools(from change.Origin) []model.Tool {
	return []model.Tool{
		model.NewTool("set_reminder", "Remind the owner once, in this thread, at a time. It needs no yes. For what repeats, use propose_cron.", feature.Writes,
			func(ctx context.Context, in reminderArguments) (string, error) {
				due, err := time.ParseInLocation(reminderForm, strings.Replace(in.At, "T", " ", 1), s.Zone())
				if err != nil {
					return "", change.Errorf(change.ErrInvalid, "%q is no time", in.At).Hintf("write it as YYYY-MM-DD HH:MM; it is now %s", s.LocalNow().Format(reminderForm))
				}
				said, err := s.setReminder(ctx, from, in.Text, due)
				return "Aerie has told the owner this, so do not repeat it: " + said, err
			}),
		feature.Reading("list_reminders", "List the reminders that wait, with their numbers.", s.listReminders),
		model.NewTool("cancel_reminder", "Drop a reminder that waits. To move one, cancel it and set another.", feature.Writes,
			func(ctx context.Context, in cancelArguments) (string, error) {
				return s.cancelReminder(ctx, feature.Asked{}, in.ID)
			}),
		model.NewTool("job_runs", "See the last runs of a scheduled job: when each was due, what it said and cost, and why it failed or was skipped.", feature.Reads, s.jobRuns),
	}
}

func (s *Scheduler) jobRuns(ctx context.Context, in runsArguments) (string, error) {
	listing, err := s.List(ctx)
	if err != nil {
		return "", err
	}
	lines := listing.Faults
	for _, job := range listing.Jobs {
		if in.Job == "" || in.Job == job.ID {
			lines = append(lines, fmt.Sprintf("%s is scheduled as %q, and next due %s.", job.ID, job.Schedule, s.inWords(job.Next)))
		}
		if in.Job == "" && job.Last != nil {
			lines = append(lines, "Its last run: "+job.Last.String())
		}
	}
	if in.Job != "" {
		runs, err := s.Runs(ctx, in.Job, 0, 10)
		if err != nil {
			return "", err
		}
		for _, run := range runs {
			lines = append(lines, "\n"+run.String(), text.Clip(run.Output, 1500))
		}
	}
	return cmp.Or(strings.Join(lines, "\n"), "No job is scheduled."), nil
}
