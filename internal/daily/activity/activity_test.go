package activity_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/daily/activity"
)

func TestClassify(t *testing.T) {
	projects, err := activity.Parse("\uFEFF" + `[
	{"project": "garden", "namespace": "personal", "rules": ["(", "(?P<what>compost)(?! app)"]},
	{"project": "site", "rules": [{"type": "none"}, {"type": "regex", "regex": "café|compost", "ignore_case": true, "select_keys": ["title"]}]}]`)
	if err != nil {
		t.Fatal(err)
	}
	for event, want := range map[string]string{
		`{"title": "buy compost", "tabCount": 3}`: "garden true",
		`{"title": "compost app"}`:                "site false",
		`{"title": "CAFÉ menu"}`:                  "site false",
		`{"title": "cafe\u0301.md"}`:              "site false",
		`{"app": "café", "title": null}`:          "",
	} {
		var data activity.Data
		if err := json.Unmarshal([]byte(event), &data); err != nil {
			t.Fatal(err)
		}
		got := ""
		p, err := projects.Classify(data)
		if p != nil {
			got = fmt.Sprint(p.Name, " ", p.Personal)
		}
		if got != want || err != nil {
			t.Errorf("%s is %q (%v), want %q", event, got, err, want)
		}
	}
}

func TestCheck(t *testing.T) {
	const good, bad = `{"project": "a", "rules": ["x"]}`, `{"project": "b", "rules": ["("]}`
	for _, c := range []struct{ before, after, level, words string }{
		{"", "[" + good + "]", "", ""},
		{"", "[" + bad, "", ""},
		{"", good, "error", "not a list"},
		{"", "[3]", "error", "not a project"},
		{"", "[" + good + ",\r\n" + bad + "]", "error", `line 2, project "b": the rule "(" is not a regular`},
		{"[" + bad + "]", "[" + good + ",\n" + bad + "]", "note", "already"},
		{"[" + good + "]", "[" + good + "," + good + "]", "error", "repeated"},
		{"", `[{"rules": []}]`, "error", "no name"},
		{"", `[{"project": "a", "rules": "x"}]`, "error", "no list of rules"},
		{"", `[{"project": "a", "rules": [""]}]`, "error", "no expression"},
		{"", `[{"project": "a", "rules": [{"type": "glob", "regex": "x"}]}]`, "error", `"glob"`},
		{"", `[{"project": "a", "rules": [{"regex": "x", "select_keys": "app"}]}]`, "error", "malformed"},
		{"", `[{"project": "a", "namespace": "work", "rules": []}]`, "error", "leave the key out"},
		{"", `[{"project": "a", "colour": "red", "rules": []}]`, "note", `"colour"`},
	} {
		found := activity.Check(t.Context(), change.FileChange{
			Path:   change.Path{Name: "os:aw-projects.json", File: "/os/aw-projects.json"},
			Before: change.Version{Exists: c.before != "", Text: c.before}, After: change.Version{Exists: true, Text: c.after},
		})
		if c.level == "" && len(found) == 0 {
			continue
		}
		if len(found) != 1 || string(found[0].Level) != c.level || !strings.Contains(found[0].Message, c.words) {
			t.Errorf("%s gave %v, want one %q with %q", c.after, found, c.level, c.words)
		}
	}
}

func TestARuleWithADecomposedAccentMatchesTheComposedOne(t *testing.T) {
	projects, err := activity.Parse(`[{"project": "site", "rules": ["cafe\u0301"]}]`)
	if err != nil {
		t.Fatal(err)
	}
	if p, err := projects.Classify(activity.Data{"title": "caf\u00e9"}); p == nil || err != nil {
		t.Errorf("got %v, %v; want the project site", p, err)
	}
}
