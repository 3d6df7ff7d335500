package check_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/gate/check"
)

type checker = func(context.Context, change.FileChange) []change.Finding

func file(name, before, after string) change.FileChange {
	return change.FileChange{
		Path:   change.Path{Name: name, File: "/os/" + name},
		Before: change.Version{Exists: before != "", Text: before}, After: change.Holding(after),
	}
}

// expect wants one finding, whose "level: message" holds want, or none if want is empty.
func expect(t *testing.T, run checker, f change.FileChange, want string) {
	t.Helper()
	found := run(t.Context(), f)
	if want == "" && len(found) == 0 {
		return
	}
	if want == "" || len(found) != 1 || !strings.Contains(fmt.Sprintf("%s: %s", found[0].Level, found[0].Message), want) {
		t.Errorf("%.80q to %.200q:\n got %v\nwant %q", f.Before.Text, f.After.Text, found, want)
	}
}

func TestInvisible(t *testing.T) {
	const warning = "warning: a has an invisible or direction-changing character at "
	for _, c := range []struct{ before, after, want string }{
		{"", "\uFEFFcafé می\u200Cخواهم 👩\u200D💻\r\n", ""},
		{"", "a\né\u202Eb\u200B", warning + "line 2, column 2: U+202E right-to-left override, and 1 more"},
		{"a\u200Bb\n", "new\r\na\u200Bb\r\n", "note: a already had"},
		{"\uFEFFa\u200Bb\n", "a\u200Bb\n", "note: a already had"},
		{"a\u200Bb\n", "\uFEFFa\u200Bb\n", "note: a already had"},
		{"a\u200Bb\n", "a\u200Bb\nc\u200Bd\n", warning + "line 2"},
		{"a\u200Bb\n", "a\u200Bb\na\u200Bb\n", warning + "line 2"},
		{"a\u200Bb\n", "ab\n", ""},
		{"a\n", "a\r\r\n", warning + "line 1, column 2: U+000D"},
		{"\uFEFFa\n", "new\n\uFEFFa\n", warning + "line 2, column 1: U+FEFF"},
	} {
		expect(t, check.Invisible, file("a", c.before, c.after), c.want)
	}
}

func TestCredential(t *testing.T) {
	old, fresh := "gh"+"p_"+strings.Repeat("a1", 18), "gh"+"p_"+strings.Repeat("b2", 18)
	expect(t, check.Credential, file("a", old, "moved\n"+old), "")
	expect(t, check.Credential, file("a", old, "token: ${TOKEN}"), "")
	added := file("a", old, old+"\n"+fresh)
	expect(t, check.Credential, added, "warning: a gains what looks like a credential at line 2: an access token")
	if said := fmt.Sprint(check.Credential(t.Context(), added)); strings.Contains(said, "b2b2") {
		t.Errorf("the finding holds the credential: %s", said)
	}
}

func TestShrink(t *testing.T) {
	long := strings.Repeat("123456789\n", 100)
	for _, c := range []struct{ before, after, want string }{
		{long, long[:100], "warning: a loses most of its text: 90% is dropped, from 1000 bytes to 100"},
		{long, long[:499], "warning"},
		{long, long[:500], ""},
		{"", "", ""},
		{"a short note\n", "hi\n", ""},
		{"a short note\n", "\n", "warning"},
		{strings.Repeat("a\n", 12), "a\n", "warning"},
	} {
		expect(t, check.Shrink, file("a", c.before, c.after), c.want)
	}
	expect(t, check.Shrink, change.FileChange{Before: change.Holding(long)}, "")
}

func TestRealPromptsRaiseNothing(t *testing.T) {
	paths, _ := filepath.Glob("../../../../shared/samples/prompts/*.md")
	if len(paths) == 0 {
		t.Skip("there is no shared/samples/prompts beside the repository")
	}
	for _, path := range paths {
		b, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, run := range []checker{check.Invisible, check.Credential, check.Shrink, check.Syntax} {
			expect(t, run, file(filepath.Base(path), "", string(b)), "")
		}
	}
}

func TestJSON(t *testing.T) {
	for source, want := range map[string]string{
		"\uFEFF{\"a\": [1e999, null, \"[\"]}\r\n": "",
		"{\n  \"é\": 1,}\n":                       "error: a.json would not be valid JSON: line 2, column 10: ",
		"\uFEFF{\r\n'a': 1}":                      "line 2, column 1: ",
		"{}\n{}":                                  "line 2, column 1: ",
		`{"a": [1`:                                "line 1, column 8: unexpected end",
		"":                                        "line 1, column 1: unexpected end",
	} {
		expect(t, check.Syntax, file("a.json", "{}", source), want)
	}
}

func TestPastedCharactersAreNamed(t *testing.T) {
	expect(t, check.Syntax, file("a.json", "{}", "{“a”: 1}"), "column 2: invalid character U+201C (left double quotation mark) looking for")
	for source, want := range map[string]string{
		"crons:\n\u00a0\u00a0- id: a\n":      "error: a.yaml would not be valid YAML: line 2, column 1: the key only looks indented; line 2 has a no-break space",
		"title:\u00a0a\nsql: b\n":            "; line 1 has a no-break space",
		"crons:\n\t- id: a\n":                "; line 2 has a tab",
		"prompt: |\n  \u00a0Note\u00a0: a\n": "",
	} {
		expect(t, check.Syntax, file("a.yaml", "a: 1\n", source), want)
	}
}

func TestValidYAML(t *testing.T) {
	for _, source := range []string{
		"", "# only a comment\n", "---\n", "a:\n",
		"base: &base\n  x: 1\nother: &other {y: 2}\nuse:\n  <<: *base\n  x: 2\nboth:\n  <<: [*base, *other]\nlist: [*base]\n",
		"a: &a {x: 1}\nb: &b {y: 1}\nc:\n  <<: *a\n  <<: *b\n",
		"a: &empty\nb: *empty\n", "- &1 a\n- *1\n", "&k a: 1\nb: {*k : 2}\n",
		"%YAML 1.2\n---\na: 1\n", "%YAML 1.1\n---\na: 1\n...\n---\na: 2\n---\n",
		"a: |\n  not: [yaml\n  # kept\n\n  *star\tand tab\nb: >-\n  folded\n\n  text\nc: |+\n\nd: |2\n    indented\n",
		"a: |\nb: 1\n", "a: | # why\n  text\n", "- >\n  last", "a: |\n",
		"a: !!str 1\nb: !secret name\nc: !Sub\n  - x\nd: !!binary |\n  aGk=\ne: !!set {x, y}\nf: !!python/tuple [1, 2]\n",
		"a: !vault |\n  text\nb: !Ref\nc: !!null\nd: !!map\n  x: 1\n",
		"crons:\n- id: brief\n  schedule: \"*/15 * * * *\"\n  at: 0 7 * * 1-5\n  url: http://localhost:80/a#b\n  prompt: it's 5 o'clock,\n    say \"hi\"\n",
		"a: \"two\n  lines \\u00e9 \\\n  joined\"\nb: 'it''s'\n",
		"a: [\n  1, # one\n  2,\n]\nb: {\n  c: d\n}\n", "{\"a\":1,\"b\":[true]}\n",
		"? a\n: 1\n? [b, c]\n: 2\n", "on: [push]\n1: a\nnull: b\n~x: c\n",
		"a:\tb\nc: d\t# tab\n", "if: ${{ a && b }}\nrun: echo ${A:-b} *.md\n", "é: 日本 👍\n",
		"- - a\n  - b\n-\n  c: 1\n-\n- {}\n", "a:\n  # comment\n\nb:\n  - 1\n# comment\n  - 2\n",
		"args: [--port=80, -v, http://localhost:80, a b]\n",
	} {
		for _, saved := range []string{source, "\uFEFF" + strings.ReplaceAll(source, "\n", "\r\n")} {
			expect(t, check.Syntax, file("a.yaml", "", saved), "")
		}
	}
}

func TestBrokenYAML(t *testing.T) {
	for source, want := range map[string]string{
		"a: 1\nb: c: d\n":             "error: a.yml would not be valid YAML: line 2, column ",
		"a: 1\né: @b\n":               "line 2, column 4: ",
		"a: 1\r\nb: 2\r\na: 3\r\n":    "line 3, column 1: ",
		"a:\n\tb: 1\n":                "line 2, column 1: ",
		"a:\n    b: 1\n  c: 2\n":      "line 3, column 3: ",
		"a: 1\nb: \x1b\n":             "line 2, column 4: ",
		"a: \"open\n\nb: 1\n":         "that starts at line 1",
		"a: *.md\n":                   "text that starts with * needs quotes",
		"a: 1\n- b\n":                 "line 2, column 1: ",
		"a: 1\nb: *missing\n":         "line 2, column 4: ",
		"a: &x 1\n---\nb: *x\n":       "line 3, column 4: ",
		"schedule: */15 * * * *\n":    "line 1, column ",
		"schedule: * * * * *\n":       "line 1, column ",
		"a: 1\n  b: 2\n":              "error",
		"a: [1, 2\nb: 3\n":            "error",
		"a: {b: 1\n":                  "error",
		"a: \"open\nb: 1\n":           "error",
		"a: 'it's'\n":                 "error",
		"a: \"b\" c\n":                "error",
		"a: \"\\q\"\n":                "error",
		"a: 1\nstray words\nb: 2\n":   "error",
		"a: 1\nstray words\n":         "error",
		"a: - b\n":                    "error",
		"a: [1]]\n":                   "error",
		"```yaml\na: 1\n```\n":        "error",
		"a: 1\n---\nb: [\n":           "error",
		"a: 1\n<<<<<<< HEAD\nb: 1\n":  "error",
		"a: |\n    text\n  less: 1\n": "error",
	} {
		expect(t, check.Syntax, file("a.yml", "a: 1\n", source), want)
	}
}

func TestDepthLimit(t *testing.T) {
	const refusal = "nested deeper than the limit of 100 levels"
	brackets := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	indented := func(n int) (s string) {
		for i := range n {
			s += strings.Repeat(" ", i) + "a:\n"
		}
		return s
	}
	for _, c := range []struct {
		name string
		nest func(int) string
		huge int
	}{
		{"a.json", brackets, 500_000},
		{"a.yaml", brackets, 500_000},
		{"a.yaml", func(n int) string { return strings.Repeat("- ", n) + "a\n" }, 500_000},
		{"a.yaml", func(n int) string { return "a:\n- " + brackets(n-2) }, 500_000},
		{"a.yaml", indented, 1000},
	} {
		expect(t, check.Syntax, file(c.name, "", c.nest(100)), "")
		expect(t, check.Syntax, file(c.name, "", c.nest(101)), refusal)
		expect(t, check.Syntax, file(c.name, "", c.nest(c.huge)), refusal)
	}
	expect(t, check.Syntax, file("a.yaml", "", strings.Repeat("- a: [b]\n", 500)), "")
	expect(t, check.Syntax, file("a.json", "", `["\\", "\"`+strings.Repeat("[", 200)+`"]`), "")
}

func TestAliasesAreNotExpanded(t *testing.T) {
	source := "k0: &k0 [a]\n"
	for i := range 60 {
		source += fmt.Sprintf("k%d: &k%[1]d [*k%d, *k%[2]d]\n", i+1, i)
	}
	expect(t, check.Syntax, file("a.yaml", "", source), "")
}

func TestSyntaxScope(t *testing.T) {
	expect(t, check.Syntax, file("a.json", "{,", "{,\n"), "note: a.json already was not valid JSON")
	expect(t, check.Syntax, file("a.yaml", "a: [", "b: 1\na: ["), "note: a.yaml already was not valid YAML")
	expect(t, check.Syntax, file("a.json", "{,", "{}"), "")
	expect(t, check.Syntax, file("A.JSON", "", "{"), "error")
	expect(t, check.Syntax, file("a.md", "", "{"), "")
	expect(t, check.Syntax, change.FileChange{Path: change.Path{File: "/os/deleted.json"}, Before: change.Holding("{}")}, "")
	linked := file("settings", "", "{")
	linked.Path.Links = []string{"/os/settings.json"}
	expect(t, check.Syntax, linked, "error")
}
