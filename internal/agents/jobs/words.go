package jobs

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/change/cronspec"
)

// written is the text of a job that a card's diff shows. It has all of the job but its ID.
func written(job *change.Job) change.Version {
	if job == nil {
		return change.Version{}
	}
	var b strings.Builder
	line := func(key, value string) {
		// A value that could pass for another line, or for no value, is quoted.
		if quoted := strconv.Quote(value); quoted[1:len(quoted)-1] != value || strings.TrimSpace(value) != value {
			value = quoted
		}
		if value != "" {
			fmt.Fprintf(&b, "%s: %s\n", key, value)
		}
	}
	line("name", job.Name)
	line("cron", job.When.Cron)
	line("zone", job.When.Zone)
	if job.When.Every != 0 {
		line("every", span(job.When.Every))
	}
	if !job.When.At.IsZero() {
		line("at", job.When.At.UTC().Format(time.RFC3339))
	}
	line("trigger", job.When.Other)
	if job.Paused {
		line("paused", "yes")
	}
	for _, key := range slices.Sorted(maps.Keys(job.Settings)) {
		line(strings.Trim(strconv.Quote(key), `"`), job.Settings[key])
	}
	if job.Prompt != "" {
		b.WriteString("prompt:\n  " + strings.ReplaceAll(job.Prompt, "\n", "\n  ") + "\n")
	}
	return change.Holding(b.String())
}

// span spells a duration without the units that are zero, as in 2h or 1h30m.
func span(d time.Duration) string {
	spelled := d.String()
	if strings.HasSuffix(spelled, "m0s") {
		spelled = strings.TrimSuffix(spelled, "0s")
	}
	if strings.HasSuffix(spelled, "h0m") {
		spelled = strings.TrimSuffix(spelled, "0m")
	}
	return spelled
}

// describe says a job's schedule in words, with its next runs.
func describe(before, after *change.Job, zone string, now time.Time) string {
	name := cmp.Or(cmp.Or(after, before).Name, "The job")
	if after == nil {
		words, _ := timing(before.When, zone, now)
		return fmt.Sprintf("%s is removed: it ran %s", name, words)
	}
	words, runs := timing(after.When, zone, now)
	lines := []string{fmt.Sprintf("%s is new: %s", name, words)}
	if before != nil {
		lines[0] = fmt.Sprintf("%s changes: %s", name, words)
		if was, _ := timing(before.When, zone, now); was != words {
			lines = append(lines, "  was:  "+was)
		}
	}
	if after.Paused {
		return strings.Join(append(lines, "  paused, so it does not run"), "\n")
	}
	for _, run := range runs {
		lines = append(lines, "  next: "+run.Format(cronspec.RunLayout))
	}
	if count, _ := modelRuns(after, zone, now); count > 0 {
		lines = append(lines, "  "+cronspec.MonthlyWords(count))
	}
	return strings.Join(lines, "\n")
}

func timing(when change.When, usualZone string, now time.Time) (words string, runs []time.Time) {
	when.Zone = cmp.Or(when.Zone, usualZone)
	switch {
	case when.Every != 0:
		return "every " + span(when.Every) + ", counted here from now", []time.Time{now.Add(when.Every), now.Add(2 * when.Every), now.Add(3 * when.Every)}
	case !when.At.IsZero():
		return "once, on " + when.At.In(now.Location()).Format(cronspec.RunLayout), nil
	case when.Cron == "":
		return when.Other, nil
	}
	spec, specErr := cronspec.Parse(when.Cron)
	zone, zoneErr := time.LoadLocation(cmp.Or(when.Zone, "Local"))
	if specErr != nil || zoneErr != nil { // the agent's scheduler may know more forms than Aerie's
		return strings.TrimSpace(when.Cron+" "+when.Zone) + ", whose next runs Aerie cannot tell", nil
	}
	return fmt.Sprintf("%s (%s)", spec.Words(), cmp.Or(when.Zone, "local time")), spec.Runs(now, zone, 3)
}

// scheduleWords is a schedule as a list shows it.
func scheduleWords(when change.When, zone string, now time.Time) string {
	if when.Every != 0 {
		return "every " + span(when.Every)
	}
	words, _ := timing(change.When{At: when.At, Other: when.Other}, zone, now)
	return cmp.Or(strings.TrimSpace(when.Cron+" "+when.Zone), words)
}

// modelRuns returns how often a job that repeats asks a model in a month, and whether it does so more than about every 15 minutes.
func modelRuns(job *change.Job, usualZone string, now time.Time) (count int, often bool) {
	if job == nil || job.Paused || !known.CallsModel(*job) {
		return 0, false
	}
	zone, _ := time.LoadLocation(cmp.Or(job.When.Zone, usualZone, "Local"))
	if spec, err := cronspec.Parse(job.When.Cron); err == nil {
		count, often = spec.Monthly(now.In(cmp.Or(zone, time.Local))), spec.Often()
	} else if every := job.When.Every; every > 0 {
		count, often = max(1, int(cronspec.Month/every)), every < 14*time.Minute
	} else if fields := strings.Fields(job.When.Cron); len(fields) == 6 { // The agents also take a field of seconds.
		return modelRunsBySecond(fields, now)
	}
	if limit, _ := strconv.Atoi(job.Settings["repeat"]); job.Limited && limit < count {
		return limit, often && limit > 100
	}
	return count, often
}

// modelRunsBySecond counts the runs of a schedule whose first field, or in some agents its last, is the second.
func modelRunsBySecond(fields []string, now time.Time) (count int, often bool) {
	for _, at := range []int{0, 5} {
		spec, err := cronspec.Parse(strings.Join(slices.Delete(slices.Clone(fields), at, at+1), " "))
		seconds, secondsErr := cronspec.Parse(fields[at] + " 0 * * *")
		if err == nil && secondsErr == nil {
			each := seconds.Monthly(now) / 30
			return each * spec.Monthly(now), each > 4 || spec.Often()
		}
	}
	return 0, false
}
