package soul

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"aerie/internal/change"
)

const sample = `---
name: Eagle
focus:
  - {days: mon-fri, from: 9:00, to: "12:00"}
  - sat, sun 22:00-07:00
routes: {brief: "#daily", failures: Ops}
vault_write: [work/projects/*.md, personal/]
---
Be brief.
---
`

func TestRules(t *testing.T) {
	for _, source := range []string{sample, "\uFEFF" + strings.ReplaceAll(sample, "\n", "\r\n"), "\n" + sample} {
		r, faults := Parse(source, []string{"daily", "ops"})
		if got := fmt.Sprint(r.Present, r.Routes, faults); got != "true map[briefs:daily failures:Ops] []" {
			t.Fatal(got)
		}
		// The 21st is a Monday.
		for at, want := range map[string]bool{
			"21 08:59": false, "21 09:00": true, "25 11:59": true, "25 12:00": false, "26 10:00": false,
			"25 23:00": false, "26 06:00": false, "26 22:00": true, "28 06:59": true, "28 07:00": false,
		} {
			if when, _ := time.Parse("2006-01-02 15:04", "2026-12-"+at); r.Focused(when) != want {
				t.Errorf("focused at %s is not %t", at, want)
			}
		}
		for path, want := range map[string]bool{"work/projects/a.md": true, "personal/a/b.md": true, "work/a.md": false, "personality.md": false} {
			if r.MayWrite(path) != want {
				t.Errorf("writing %s is not %t", path, want)
			}
		}
	}
	for _, prose := range []string{"Be brief.\nfocus: mornings\n", "---\nname: Eagle\n---\n", "---\nnot: [yaml\n---\n"} {
		if r, faults := Parse(prose, nil); r.Present || !r.MayWrite("a.md") || faults != nil {
			t.Errorf("%q gave %v, %v", prose, r, faults)
		}
	}
}

func TestWhatASoulGetsWrongIsNamed(t *testing.T) {
	for written, says := range map[string]string{
		"focus: mornings": "focus window",
		"focus: {days: xyz, from: 9:00, to: 10:00}": "focus window",
		"routes: {briefs: secret}":                  "channels that are set up",
		"routes:\n  briefs: #daily":                 "comment",
		"routes: {gossip: daily}":                   "kinds of message",
		"vault_write: [a, {b: c}]":                  "patterns",
		"vault-write: [a]":                          "not enforced",
		"vault_write: [a":                           "not valid YAML",
	} {
		source := change.Holding("---\n" + written + "\n---\n")
		if got := fmt.Sprint(Check(change.FileChange{After: source}, []string{"daily"})); !strings.Contains(got, says) || !strings.Contains(got, "{error") {
			t.Errorf("%q gave %s", written, got)
		}
		if got := Check(change.FileChange{Before: source, After: source}, []string{"daily"}); got[0].Level != change.LevelNote {
			t.Errorf("%q, which was there before, gave %v", written, got)
		}
	}
	if r, _ := Parse("---\nvault_write: [a\n---\n", nil); r.MayWrite("b.md") {
		t.Error("a vault_write that cannot be read allows everything")
	}
}
