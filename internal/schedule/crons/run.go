package crons

import (
	"path/filepath"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/platform/fspath"
)

// Run is a "Run: PATH" in a prompt. The file's text stands for prompt[Start:End].
type Run struct {
	Path       string
	Start, End int
}

// The forms of a path, in the order they are tried. Words that fit none, as in
// "Run: the usual checks", are prose.
var runForms = text.LazyRegexp(`(?m)\bRun:[ \t]+(?:` + strings.Join([]string{
	`"([^"\n]+)"`,
	`'([^'\n]+)'`,
	"`([^`\\s]+)`",
	`(\S+\.\w+)[.,;:)]?(?:[ \t]|$)`,         // one word with an extension
	`(\S*/[^\n]*?\.\w+)[.,;:)]?(?:[ \t]|$)`, // a folder, then words up to an extension
	`(\S*/\S*|\S+$)`,
}, "|") + `)`)

// Runs finds the files that a prompt stands on.
func Runs(prompt string) (runs []Run) {
	for _, at := range runForms().FindAllStringSubmatchIndex(prompt, -1) {
		for form := 1; 2*form < len(at); form++ {
			from, to := at[2*form], at[2*form+1]
			if from < 0 || strings.Contains(prompt[from:to], "://") {
				continue
			}
			run := Run{Path: prompt[from:to], Start: at[0], End: to}
			if quoted := form <= 3; quoted {
				run.End++
			}
			runs = append(runs, run)
		}
	}
	return runs
}

// File returns the run's absolute path. A relative one starts beside list, the file that holds the job.
func (r Run) File(list string, roots []change.Root) (string, error) {
	name, rest, named := strings.Cut(r.Path, ":")
	if !named || strings.ContainsAny(name, "/. ") {
		return fspath.Expand(r.Path, filepath.Dir(list))
	}
	for _, root := range roots {
		if root.Name == name {
			return filepath.Join(root.Dir, rest), nil
		}
	}
	return "", change.Errorf(change.ErrInvalid, "there is no root %.40q", name).Hintf("use one of %s", change.RootNames(roots))
}
