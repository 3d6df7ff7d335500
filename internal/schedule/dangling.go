package schedule

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/doctor"
	"aerie/internal/schedule/crons"
)

// promptUse is a job that reads its prompt from a file.
type promptUse struct {
	job    string
	prompt change.Path
}

// promptUses lists the prompts of the jobs in every approved YAML file, as files shows those lists.
// It includes lists that another program runs.
func (s *Scheduler) promptUses(ctx context.Context, files fs.FS) (uses []promptUse, err error) {
	tracked, err := s.Gate.Approved.Names(ctx, false)
	for _, list := range tracked {
		if ext := filepath.Ext(list); ext != ".yaml" && ext != ".yml" {
			continue
		}
		source, _ := fs.ReadFile(files, list[1:]) // A list that is gone or broken has no jobs.
		if !strings.Contains(string(source), "crons") {
			continue
		}
		jobs, _ := crons.Parse(string(source))
		named, _ := s.Files.Locate(list)
		for _, job := range jobs {
			for _, prompt := range s.promptFilesOf(list, job.Prompt) {
				uses = append(uses, promptUse{fmt.Sprintf("the job %s in %s", cmp.Or(job.ID, fmt.Sprint("at line ", job.Line)), named.Name), prompt})
			}
		}
	}
	return uses, err
}

// checkDeletions warns of each job that a proposal would leave without its prompt.
func (s *Scheduler) checkDeletions(ctx context.Context, subject change.Subject) (report change.Report) {
	if subject.After.Exists {
		return report
	}
	isDeleted := func(f change.FileChange) bool { return !f.After.Exists }
	if first := slices.IndexFunc(subject.All, isDeleted); first < 0 || subject.All[first].Path.File != subject.Path.File { // The lists are read once for all the files.
		return report
	}
	uses, err := s.promptUses(ctx, subject.FS)
	if err != nil {
		report.Findings = append(report.Findings, change.Found(change.LevelWarning, "dangling", "it is not known whether a job needs what is deleted: %v", err))
	}
	for _, use := range uses {
		if slices.ContainsFunc(subject.All, func(f change.FileChange) bool { return isDeleted(f) && f.Path.File == use.prompt.File }) {
			report.Findings = append(report.Findings, change.Found(change.LevelWarning, "dangling",
				"%s reads its prompt from %s, and would fail without it; remove that job too", use.job, use.prompt.Name))
		}
	}
	return report
}

// missingPrompts is the doctor's word on jobs whose prompt is gone.
func (s *Scheduler) missingPrompts(ctx context.Context) (findings []doctor.Diagnosis, err error) {
	uses, err := s.promptUses(ctx, os.DirFS("/"))
	for _, use := range uses {
		if _, err := os.Stat(use.prompt.File); errors.Is(err, fs.ErrNotExist) {
			findings = append(findings, doctor.Found(doctor.Fault, "undo its deletion, propose the file, or remove the job", "%s has no prompt: %s is missing", use.job, use.prompt.Name).In(use.prompt.File))
		}
	}
	return findings, err
}

// unknownChannel reports whether chat has channels, and this is none of them.
func (s *Scheduler) unknownChannel(channel string) bool {
	channel, channels := strings.TrimLeft(channel, "#~"), s.Settings().Channels()
	return channel != "" && len(channels) > 0 && !slices.ContainsFunc(channels, func(c string) bool { return strings.EqualFold(c, channel) })
}

// postsToUnknownChannel is unknownChannel for a job of the list that Aerie runs. Another program has its own channels.
func (s *Scheduler) postsToUnknownChannel(list, channel string) bool {
	own, err := s.Files.Locate(s.Settings().Schedule.File)
	return err == nil && own.File == list && s.unknownChannel(channel)
}
