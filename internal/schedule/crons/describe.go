package crons

import (
	"fmt"
	"strings"

	"aerie/internal/change/cronspec"
)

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
