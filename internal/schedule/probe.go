package schedule

import (
	"context"
	"errors"

	"aerie/internal/doctor"
)

func (s *Scheduler) probe(ctx context.Context) (findings []doctor.Diagnosis, _ error) {
	listing, err := s.List(ctx)
	told := func(f doctor.Diagnosis) { // the scheduler has posted it
		f.Unposted = true
		findings = append(findings, f)
	}
	list, _ := s.Files.Locate(s.Settings().Schedule.File) // With no list, there is no entry to correct.
	for _, fault := range listing.Faults {
		told(doctor.Found(doctor.Fault, "propose a correction of that entry", "%s", fault).In(list.File))
	}
	for _, job := range listing.Jobs {
		switch last := job.Last; {
		case job.Overdue:
			findings = append(findings, doctor.Found(doctor.Fault, "restart aerie serve; logs/aerie.log says what held it up", "%s is overdue", job.ID))
		case last != nil && last.Cause != "" && (last.State != Skipped || !job.Task):
			told(doctor.Found(doctor.Fault, "mend that, then run aerie cron run "+job.ID, "for %s, %s", last.Due.In(s.Zone()).Format(clockTime), last.Summary()))
		case last != nil && last.State == Waiting:
			findings = append(findings, doctor.Found(doctor.Note, "it goes out once chat works and no focus window holds it", "for %s, %s", last.Due.In(s.Zone()).Format(clockTime), last.Summary()))
		}
		if s.unknownChannel(job.Channel) {
			findings = append(findings, doctor.Found(doctor.Note, "add it to the chat's channels in aerie.yaml, and run aerie reload", "%s posts in the first channel, since %s is not set up", job.ID, job.Channel))
		}
	}
	missing, lookErr := s.missingPrompts(ctx)
	findings = append(findings, missing...)
	jobs, _, _ := s.jobs(ctx) // List has just read them
	for _, job := range jobs {
		for _, path := range s.promptFiles(job.Prompt) {
			findings = append(findings, s.Unapproved(ctx, path.Name)...)
		}
	}
	if findings = append(findings, s.Unapproved(ctx, s.Settings().Schedule.File)...); len(findings) == 0 {
		findings = []doctor.Diagnosis{doctor.Fine("%d scheduled, and none is overdue", len(listing.Jobs))}
	}
	return findings, errors.Join(err, lookErr)
}

func (s *Scheduler) probeModels(ctx context.Context) (findings []doctor.Diagnosis, _ error) {
	jobs, _, err := s.jobs(ctx)
	for _, job := range jobs {
		if job.Model != "" {
			findings = append(findings, s.Writer.ProbeModel(ctx, job.Model, "the model of the job "+job.ID)...)
		}
	}
	return findings, err
}
