package tool

import (
	"strings"
	"testing"
)

const bom = "\uFEFF"

func TestAJobIsInsertedAndNothingElseMoves(t *testing.T) {
	const job = "  - id: b\n    prompt: |-\n      one\n\n      two\n"
	fields := []field{{"id", "b"}, {"prompt", "one\n\ntwo"}}
	for source, want := range map[string]string{
		"":                              "crons:\n" + job,
		"# mine":                        "# mine\ncrons:\n" + job,
		"---\n":                         "---\ncrons:\n" + job,
		"a: 1\n...\n":                   "a: 1\ncrons:\n" + job + "...\n",
		"crons:\nz: 1\n":                "crons:\n" + job + "z: 1\n",
		"crons: [] # none\nz: 1\n":      "crons: # none\n" + job + "z: 1\n",
		"crons: [{id: a}]\n":            `crons: [{"id": "b", "prompt": "one\n\ntwo"}, {id: a}]` + "\n",
		"crons:\n  - p: |\n      x":     "crons:\n" + job + "  - p: |\n      x",
		"crons:\n  - p: |+\n     x\n\n": "crons:\n  - p: |+\n     x\n\n" + job,
		"crons:\n-   id: a\n":           "crons:\n-   id: a\n" + strings.Replace(job, "  - ", "-   ", 1),
		bom + "crons:\r\n  - id: a # x\r\n\r\n# z\r\nz: 1\r\n": bom + "crons:\r\n  - id: a # x\r\n" + strings.ReplaceAll(job, "\n", "\r\n") + "\r\n# z\r\nz: 1\r\n",
		"crons: soon\n":               "",
		"crons: [\n":                  "",
		"- crons\n":                   "",
		"crons: &c\n  - id: a\nz: *c": "",
	} {
		if got, err := withJob(source, fields); got != want || (err != nil) != (want == "") {
			t.Errorf("%q gave %q, %v; want %q", source, got, err, want)
		}
	}
}

func TestAClassificationIsInsertedAndNothingElseMoves(t *testing.T) {
	const entry = `{"project": "b", "rules": ["(?<!x)y"]}`
	in := classificationArguments{Project: "b", Rules: []string{"(?<!x)y"}}
	for source, want := range map[string]string{
		"":                                      "[\n  " + entry + "\n]\n",
		"[\n]":                                  "[\n  " + entry + "\n]",
		bom + "[\r\n\t{\"project\":\"a\"}\r\n]": bom + "[\r\n\t{\"project\":\"a\"},\r\n\t" + entry + "\r\n]",
		`[{"rules" : [ "a" ], "project":"b"}]`:  `[{"rules" : [ "a", "(?<!x)y" ], "project":"b"}]`,
		"[" + entry + "]":                       "[" + entry + "]",
		"{}":                                    "",
		"null":                                  "",
	} {
		if got, err := in.addTo(source); got != want || (err != nil) != (want == "") {
			t.Errorf("%q gave %q, %v; want %q", source, got, err, want)
		}
	}
}
