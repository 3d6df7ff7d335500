package command

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/platform/process"
)

// section says what the agent runs and when. Its lines are added lines of a diff, so
// that calling a word a password on one does not mask it on another.
func (a agent) section(path change.Path) change.Section {
	var b strings.Builder
	line := func(label, words string) {
		if words != "" {
			fmt.Fprintf(&b, "+ %s: %s\n", label, words)
		}
	}
	argv := a.ProgramArguments
	if a.Program != "" { // the first argument is then only the name that the program sees
		argv = append([]string{a.Program}, argv[min(1, len(argv)):]...)
	}
	line("label", process.Spell([]string{a.Label}))
	line("runs", process.Spell(argv))
	if a.WorkingDirectory != "" {
		line("in", process.Spell([]string{a.WorkingDirectory}))
	}
	line("env", process.Spell(slices.Sorted(maps.Keys(a.EnvironmentVariables))))
	for _, when := range a.times() {
		line("when", when)
	}
	return change.Section{Title: "What " + path.Name + " runs, and when", Format: "diff", Body: text.Safe(b.String())}
}

func (a agent) times() (times []string) {
	add := func(applies bool, words string) {
		if applies {
			times = append(times, words)
		}
	}
	add(a.RunAtLoad, "at once when loaded, and at each login (RunAtLoad)")
	add(a.KeepAlive.always, "all the time; it is started again whenever it exits (KeepAlive)")
	for _, name := range slices.Sorted(maps.Keys(a.KeepAlive.conditions)) {
		times = append(times, a.KeepAlive.conditions[name].words(name)+" (KeepAlive)")
	}
	add(a.StartInterval > 0, text.Every(a.StartInterval))
	for _, m := range a.StartCalendarInterval {
		times = append(times, m.words())
	}
	add(len(a.WatchPaths) > 0, "on a change to "+process.Spell(a.WatchPaths))
	add(len(a.QueueDirectories) > 0, "while there are files in "+process.Spell(a.QueueDirectories))
	add(a.StartOnMount, "whenever a volume is mounted")
	add(len(times) == 0, "on demand; it has no schedule")
	add(a.Disabled, "not until it is enabled (Disabled)")
	return times
}

func (c condition) words(name string) string {
	either := func(which bool, yes, no string) string {
		if which {
			return yes
		}
		return no
	}
	switch name {
	case "SuccessfulExit":
		return "at once, and again after it " + either(c.holds, "succeeds", "fails")
	case "Crashed":
		return "again after it " + either(c.holds, "crashes", "exits without a crash")
	case "PathState":
		var states []string
		for _, path := range slices.Sorted(maps.Keys(c.each)) {
			states = append(states, process.Spell([]string{path})+either(c.each[path], " exists", " is missing"))
		}
		return "while " + strings.Join(states, " or ")
	}
	return "depending on " + process.Spell(append([]string{name}, slices.Sorted(maps.Keys(c.each))...))
}

func (m moment) words() string {
	words := "every minute"
	switch {
	case m.Hour != nil && m.Minute != nil:
		words = fmt.Sprintf("at %02d:%02d", *m.Hour, *m.Minute)
	case m.Hour != nil:
		words = fmt.Sprintf("every minute from %02d:00 to %02[1]d:59", *m.Hour)
	case m.Minute != nil:
		words = fmt.Sprintf("at minute %d of every hour", *m.Minute)
	}
	var days []string
	if m.Day != nil {
		days = append(days, fmt.Sprintf("on day %d of the month", *m.Day))
	}
	if m.Weekday != nil {
		days = append(days, fmt.Sprintf("on %ss", time.Weekday(*m.Weekday%7)))
	}
	if len(days) == 0 {
		days = []string{"every day"}
	}
	if words += ", " + strings.Join(days, " and "); m.Month != nil {
		words += ", in " + time.Month(*m.Month).String()
	}
	return words
}
