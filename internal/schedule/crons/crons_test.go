package crons_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"aerie/internal/change"
	"aerie/internal/schedule/crons"
)

func check(t *testing.T, before, after string) change.Report {
	t.Helper()
	files := fstest.MapFS{"os/brief.md": {}, "hermes/near.md": {}, "owner/my notes/a.md": {}}
	return crons.Checker{
		Now:   func() time.Time { return time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC) },
		Zone:  func() *time.Location { return time.UTC },
		Roots: func() []change.Root { return []change.Root{{Name: "os", Dir: "/os"}} },
		Disk:  fstest.MapFS{"os/deleted.md": {}},
	}.Check(t.Context(), change.Subject{
		FileChange: change.FileChange{
			Path:   change.Path{Name: "hermes:config.yaml", File: "/hermes/config.yaml"},
			Before: change.Version{Exists: true, Text: before}, After: change.Version{Exists: true, Text: after},
		},
		FS:        files,
		PendingOn: func(path string) int64 { return map[string]int64{"/os/soon.md": 7}[path] },
	})
}

func job(id, schedule, prompt string) string {
	return fmt.Sprintf("  - id: %s\n    schedule: %q\n    prompt: %q\n", id, schedule, prompt)
}

func TestFindings(t *testing.T) {
	t.Setenv("HOME", "/owner")
	good, bad := job("a", "@daily", "hi"), job("b", "61 * * * *", "hi")
	running := func(path string) string { return job("a", "@daily", "Run: "+path) }
	for _, c := range []struct{ before, after, level, words string }{
		{"", running("os:brief.md\nRun: /os/brief.md\nRun: near.md\nRun: ~/my notes/a.md"), "", ""},
		{"", job("a", "*/5 * * * *", "hi"), "", ""},
		{"", "  - [", "", ""},
		{"", good + bad, "error", `line 6, job "b": the schedule "61 * * * *" has "61" as its minute`},
		{bad, good + bad, "note", "already"},
		{bad, job("b", "@daily", "hi") + job("c", "61 * * * *", "hi"), "error", `job "c"`},
		{good, good + good, "error", "repeated"},
		{"", job("a", "@daily", " \n"), "error", "prompt is empty"},
		{"", "  - {id: a, prompt: hi}", "error", "no schedule"},
		{"", "  id: a", "error", "not a list"},
		{"", "  - a", "error", "not a job"},
		{"", good + "    channel: #daily\n", "error", `channel: "#daily"`},
		{"", good + "    timeout: 30\n", "error", "unit"},
		{"", good + "    timezone: Mars\n", "error", "not a zone"},
		{"", good + "    urgent: very\n", "error", "true or false"},
		{"", good + "    chanel: x\n", "note", `"chanel"`},
		{"", job("a", "* 2 8-14 3 */7", "hi") + "    timezone: America/New_York\n", "error warning", "never fires in America/New_York"},
		{"", job("a", "*/4 * * * *", "hi"), "warning", "4 min apart"},
		{job("a", "*/4 * * * *", "hi"), job("a", "*/4 * * * *", "ho"), "note", "already"},
		{job("a", "*/4 * * * *", "hi"), job("a", "* * * * *", "hi"), "warning", "1 min apart"},
		{"", running("os:gone.md"), "error", "/os/gone.md does not exist"},
		{running("os:gone.md"), running("os:gone.md\nBe brief."), "note", "already"},
		{running("os:deleted.md"), running("os:deleted.md\nBe brief."), "error", "does not exist"},
		{"", running("os:soon.md"), "warning", "proposal 7"},
		{"", running("oz:brief.md"), "error", `no root "oz"`},
		{"", running("/os"), "error", "not a file"},
	} {
		found := check(t, "crons:\n"+c.before, "crons:\n"+c.after).Findings
		var levels []string
		for _, f := range found {
			levels = append(levels, string(f.Level))
		}
		if strings.Join(levels, " ") != c.level || !strings.Contains(fmt.Sprint(found), c.words) {
			t.Errorf("%s gave %v, want %q with %q", c.after, found, c.level, c.words)
		}
	}
}

func TestCardSaysWhatChanges(t *testing.T) {
	same := "crons:\n" + job("same", "@daily", "hi")
	before := same + job("moved", "0 8 * * *", "hi") + job("gone", "@hourly", "hi")
	after := same + job("moved", "30 9 * * 1-5", "hi") + job("fresh", "@weekly", "hi") + "    timezone: Asia/Tokyo\n"
	const want = `moved changes: at 09:30, Monday to Friday (UTC)
  was:  at 08:00, every day (UTC)
  next: Mon 2027-01-04 09:30 UTC
  next: Tue 2027-01-05 09:30 UTC
  next: Wed 2027-01-06 09:30 UTC
fresh is new: at 00:00, every Sunday (Asia/Tokyo)
  next: Sun 2027-01-03 00:00 JST
  next: Sun 2027-01-10 00:00 JST
  next: Sun 2027-01-17 00:00 JST
gone is removed: it ran every hour, every day (UTC)`
	for _, text := range []string{after, "\uFEFF" + strings.ReplaceAll(after, "\n", "\r\n")} {
		if got := check(t, before, text); len(got.Findings) != 0 || len(got.Sections) != 1 || got.Sections[0].Body != want {
			t.Errorf("got %v\nwant %s", got, want)
		}
	}
}

func TestBadEntrySpoilsOnlyItself(t *testing.T) {
	jobs, err := crons.Parse(`usual: &usual {channel: "#daily", timeout: 1m, urgent: true, <<: *usual}
crons:
  - {id: a, schedule: never, prompt: hi}
  - {<<: [*usual], id: b, schedule: "@daily", prompt: hi, timeout: 2m, catch_up: 0}
`)
	if err != nil || len(jobs) != 2 || len(jobs[0].Faults) != 1 || jobs[0].CatchUp != 4*time.Hour {
		t.Fatalf("got %+v, %v", jobs, err)
	}
	if j := jobs[1]; len(j.Faults) != 0 || j.Line != 4 || j.Channel != "#daily" || j.Timeout != 2*time.Minute || j.CatchUp != 0 || !j.Urgent {
		t.Errorf("got %+v", j)
	}
}

func TestAliasesAreBounded(t *testing.T) {
	jobs, err := crons.Parse("big: &big {prompt: " + strings.Repeat("x", 100_000) + "}\ncrons:\n" + strings.Repeat("  - *big\n", 1000))
	if err != nil || len(jobs) > 100 || !strings.Contains(jobs[len(jobs)-1].Faults[0].Cause, "8 MiB") {
		t.Fatalf("got %d jobs, %v", len(jobs), err)
	}
}

func TestRuns(t *testing.T) {
	for prompt, want := range map[string][]string{
		"Run: ~/a.md\nThen Run: b.md, and save c.md": {"Run: ~/a.md", "Run: b.md"},
		"Run: /my notes/a.md and stop.":              {"Run: /my notes/a.md"},
		"Run: `a.md`. Run: \"b c\"":                  {"Run: `a.md`", `Run: "b c"`},
		"Run: brief":                                 {"Run: brief"},
		"Run: the usual checks on a.md":              nil,
		"Run: https://example.test/a.md":             nil,
	} {
		var got []string
		for _, run := range crons.Runs(prompt) {
			got = append(got, prompt[run.Start:run.End])
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q has %q, want %q", prompt, got, want)
		}
	}
}
