package command

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"howett.net/plist"

	"aerie/internal/change"
)

// agent is what a plist says of what runs, and when.
type agent struct {
	Label                 string
	Program               string
	ProgramArguments      []string
	WorkingDirectory      string
	EnvironmentVariables  map[string]string
	Disabled              bool
	RunAtLoad             bool
	KeepAlive             keepAlive
	StartInterval         int
	StartCalendarInterval calendar
	StartOnMount          bool
	WatchPaths            []string
	QueueDirectories      []string
}

// keepAlive is written as a boolean, or as a dictionary of conditions.
type keepAlive struct {
	always     bool
	conditions map[string]condition
}

func (k *keepAlive) UnmarshalPlist(decode func(any) error) error {
	if decode(&k.always) == nil {
		return nil
	}
	return decode(&k.conditions)
}

func (k keepAlive) set() bool { return k.always || len(k.conditions) > 0 }

// condition is a boolean, or one for each path or job that it names.
type condition struct {
	holds bool
	each  map[string]bool
}

func (c *condition) UnmarshalPlist(decode func(any) error) error {
	if decode(&c.holds) == nil {
		return nil
	}
	return decode(&c.each)
}

// moment is one entry of StartCalendarInterval. A nil field matches always.
type moment struct{ Minute, Hour, Day, Weekday, Month *int }

// calendar is written as one moment, or as a list of them.
type calendar []moment

func (c *calendar) UnmarshalPlist(decode func(any) error) error {
	var one moment
	if decode(&one) == nil {
		*c = calendar{one}
		return nil
	}
	return decode((*[]moment)(c))
}

func (m moment) possible() bool {
	within := func(n *int, least, most int) bool { return n == nil || (*n >= least && *n <= most) }
	return within(m.Minute, 0, 59) && within(m.Hour, 0, 23) && within(m.Day, 1, 31) && within(m.Weekday, 0, 7) && within(m.Month, 1, 12)
}

func (a agent) labelled() bool {
	return strings.TrimSpace(a.Label) != "" && !strings.ContainsAny(a.Label, "/\n")
}

func isPlist(path change.Path) bool {
	return slices.ContainsFunc(path.Spellings(), func(s string) bool { return strings.EqualFold(filepath.Ext(s), ".plist") })
}

// readAgent returns what it could read, also beside an error.
func readAgent(source string) (a agent, err error) {
	source = strings.TrimPrefix(source, "\uFEFF")
	if err = wellFormed(source); err == nil {
		_, err = plist.Unmarshal([]byte(source), &a)
	}
	switch {
	case err != nil:
		return a, fmt.Errorf("it does not parse: %w", err)
	case !a.labelled():
		return a, errors.New("it needs a Label, on one line and without a slash")
	case a.Program == "" && (len(a.ProgramArguments) == 0 || a.ProgramArguments[0] == ""):
		return a, errors.New("it needs a program, in Program or ProgramArguments")
	case slices.ContainsFunc(a.StartCalendarInterval, func(m moment) bool { return !m.possible() }):
		return a, errors.New("its StartCalendarInterval needs Minute 0-59, Hour 0-23, Day 1-31, Weekday 0-7 and Month 1-12")
	}
	return a, nil
}

// wellFormed comes first because the plist parser has no limit on depth, stops before
// the end of the file, and takes text that is not XML for an older format.
func wellFormed(source string) error {
	decoder := xml.NewDecoder(strings.NewReader(source))
	depth, roots := 0, ""
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			if depth++; depth > change.MaxDepth {
				return fmt.Errorf("it is nested deeper than the limit of %d levels", change.MaxDepth)
			} else if depth == 1 && len(roots) <= len("plist") {
				roots += token.Name.Local
			}
		case xml.EndElement:
			depth--
		}
	}
	if roots != "plist" {
		return errors.New("it must be XML with one <plist> element")
	}
	return nil
}

// CheckPlist refuses a plist that launchd could not load, and says what it runs and when.
func CheckPlist(_ context.Context, s change.Subject) (report change.Report) {
	if !isPlist(s.Path) || !s.After.Exists {
		return report
	}
	found := func(level change.Level, old bool, format string, args ...any) {
		if old {
			level = change.LevelNote
		}
		report.Findings = append(report.Findings, change.Found(level, "launchd", format, args...))
	}
	old, oldErr := readAgent(s.Before.Text)
	now, err := readAgent(s.After.Text)
	if err != nil {
		found(change.LevelError, s.Before.Text != "" && oldErr != nil, "%s is not a launchd agent that can be loaded: %v", s.Path.Name, err)
		return report
	}
	if now.KeepAlive.set() {
		found(change.LevelWarning, old.KeepAlive.set(), "%s has KeepAlive: launchd starts it again after it exits", s.Path.Name)
	}
	if now.RunAtLoad {
		found(change.LevelWarning, old.RunAtLoad, "%s has RunAtLoad: it runs as soon as it is loaded, and at each login", s.Path.Name)
	}
	report.Sections = []change.Section{now.section(s.Path)}
	return report
}
