package crons

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"aerie/internal/change"
	"aerie/internal/change/cronspec"
)

const (
	tooOften = 5 * time.Minute
	// mostFindings of each level are shown: a card is read on a phone.
	mostFindings = 20
)

// Checker checks the crons list of any YAML file. It calls its functions anew each
// time, since a reload changes their answers.
type Checker struct {
	Now   func() time.Time
	Zone  func() *time.Location
	Roots func() []change.Root
	// Disk is Subject.FS without the proposal. It tells a Run: file that was already
	// missing from one that the proposal deletes.
	Disk fs.FS
	// UnknownChannel reports whether a job of the list at this path would post to a channel that is not set up.
	UnknownChannel func(list, channel string) bool
}

// Check reports faults, and says what would run when. A fault that the same job already
// had is a note. A file that does not parse is left to the syntax check.
func (c Checker) Check(ctx context.Context, s change.Subject) (report change.Report) {
	if !slices.ContainsFunc(s.Path.Spellings(), isYAML) || (!mayHaveJobs(s.Before.Text) && !mayHaveJobs(s.After.Text)) {
		return report
	}
	// The two sides are parsed at once, since that is nearly all of the time that a large file takes.
	parseBefore := sync.OnceValues(func() ([]Job, error) { return Parse(s.Before.Text) })
	go func() {
		defer func() { _ = recover() }() // The call below panics again, where the gate catches it.
		_, _ = parseBefore()
	}()
	after, err := Parse(s.After.Text)
	before, _ := parseBefore() // what did not parse had no jobs
	if err != nil {
		return report
	}

	type mark struct{ job, cause string }
	had := map[mark]int{}
	for _, j := range before {
		for _, p := range c.problems(ctx, j, s.Path.File, c.Disk) {
			had[mark{j.identity(), p.Cause}]++
		}
	}
	count := map[change.Level]int{}
	for _, j := range after {
		for _, p := range c.problems(ctx, j, s.Path.File, s.FS) {
			if m := (mark{j.identity(), p.Cause}); had[m] > 0 {
				had[m]--
				p.level, p.Cause = change.LevelNote, p.Cause+" (it already was so)"
			} else if p.missing != "" {
				if id := s.PendingOn(p.missing); id != 0 {
					p.level, p.Cause = change.LevelWarning, fmt.Sprintf("its Run: file %s does not exist yet; proposal %d creates it, so approve that first", p.missing, id)
				}
			}
			if count[p.level]++; count[p.level] <= mostFindings {
				report.Findings = append(report.Findings, change.Found(p.level, "cron", "%s, line %d%s: %s", s.Path.Name, p.Line, j.label(), p.Cause))
			}
		}
	}
	for _, level := range []change.Level{change.LevelError, change.LevelWarning, change.LevelNote} {
		if more := count[level] - mostFindings; more > 0 {
			report.Findings = append(report.Findings, change.Found(level, "cron", "%s has %d more like these", s.Path.Name, more))
		}
	}
	if body := c.describe(before, after); body != "" {
		report.Sections = []change.Section{{Title: "Cron jobs in " + s.Path.Name, Body: body}}
	}
	return report
}

// mayHaveJobs spares most files a slow parse. Only an escape can spell the key in another way.
func mayHaveJobs(source string) bool {
	return strings.Contains(source, "crons") || strings.Contains(source, `\`)
}

func isYAML(path string) bool {
	ext := strings.ToLower(filepath.Ext(path))
	return ext == ".yaml" || ext == ".yml"
}

// identity is what makes an entry the same one on both sides of a change.
func (j Job) identity() string { return cmp.Or(j.ID, j.Schedule+"\n"+j.Prompt) }

func (j Job) label() string {
	if j.ID == "" {
		return ""
	}
	return fmt.Sprintf(", job %.60q", j.ID)
}

func (c Checker) zoneOf(j Job) *time.Location { return cmp.Or(j.Zone, c.Zone()) }

type problem struct {
	Fault
	level change.Level
	// missing is the absolute path of a Run: file that does not exist.
	missing string
}

func (c Checker) problems(ctx context.Context, j Job, list string, files fs.FS) (all []problem) {
	if ctx.Err() != nil {
		return nil
	}
	add := func(level change.Level, faults ...Fault) {
		for _, f := range faults {
			all = append(all, problem{Fault: f, level: level})
		}
	}
	add(change.LevelError, j.Faults...)
	add(change.LevelNote, j.Notes...)
	if j.scheduled() && j.Spec.Next(c.Now(), c.zoneOf(j)).IsZero() {
		add(change.LevelError, faultAt(j.Line, "the schedule %.80q never fires in %s, whose clock skips that time; choose another hour", j.Schedule, c.zoneOf(j)))
	}
	if gap := j.Spec.ShortestGap(); gap < tooOften {
		add(change.LevelWarning, faultAt(j.Line, "the schedule %.80q fires more often than every five minutes, with runs %.0f min apart; space them out unless that is meant", j.Schedule, gap.Minutes()))
	}
	if j.Channel != "" && c.UnknownChannel != nil && c.UnknownChannel(list, j.Channel) {
		add(change.LevelWarning, faultAt(j.Line, "the channel %.80q is not among the chat's channels in aerie.yaml, so the job would post in the first one", j.Channel))
	}
	for _, run := range Runs(j.Prompt) {
		file, err := run.File(list, c.Roots())
		if err != nil {
			add(change.LevelError, faultAt(j.promptLine, "its Run: file %.200s cannot be found: %v; %s", run.Path, err, change.Hint(err)))
			continue
		}
		switch info, err := fs.Stat(files, cmp.Or(file[1:], ".")); {
		case errors.Is(err, fs.ErrNotExist):
			all = append(all, problem{faultAt(j.promptLine, "its Run: file %.400s does not exist; correct the path, or propose that file too", file), change.LevelError, file})
		case err != nil:
			add(change.LevelError, faultAt(j.promptLine, "its Run: file %.400s cannot be reached: %v; correct the path", file, cmp.Or(errors.Unwrap(err), err)))
		case !info.Mode().IsRegular():
			add(change.LevelError, faultAt(j.promptLine, "its Run: path %.400s is not a file; name the prompt's own file", file))
		}
	}
	return all
}

func (j Job) scheduled() bool { return j.Spec != cronspec.Spec{} }

// byID keeps the first job of each id, which is the one that runs.
func byID(jobs []Job) map[string]*Job {
	first := map[string]*Job{}
	for i, j := range jobs {
		if j.ID != "" && first[j.ID] == nil {
			first[j.ID] = &jobs[i]
		}
	}
	return first
}

// describe says each new, rescheduled and removed job.
func (c Checker) describe(before, after []Job) string {
	old, kept := byID(before), byID(after)
	when := func(j *Job) string {
		if !j.scheduled() {
			return j.Spec.Words()
		}
		zone := c.zoneOf(*j).String()
		if zone == "Local" { // Go's name for the machine's zone
			zone = "local time"
		}
		return fmt.Sprintf("%s (%s)", j.Spec.Words(), zone)
	}
	var lines []string
	for i := range after {
		j := &after[i]
		switch was := old[j.ID]; {
		case kept[j.ID] != j || !j.scheduled():
			continue
		case was == nil:
			lines = append(lines, fmt.Sprintf("%s is new: %s", j.ID, when(j)))
		case was.Schedule != j.Schedule || c.zoneOf(*was).String() != c.zoneOf(*j).String():
			lines = append(lines, fmt.Sprintf("%s changes: %s", j.ID, when(j)), "  was:  "+when(was))
		default:
			continue
		}
		for _, run := range j.Spec.Runs(c.Now(), c.zoneOf(*j), 3) {
			lines = append(lines, "  next: "+run.Format(cronspec.RunLayout))
		}
	}
	for i := range before {
		if j := &before[i]; old[j.ID] == j && kept[j.ID] == nil {
			lines = append(lines, fmt.Sprintf("%s is removed: it ran %s", j.ID, when(j)))
		}
	}
	return strings.Join(lines, "\n")
}
