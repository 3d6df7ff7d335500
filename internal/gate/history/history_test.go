package history_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/gate/history"
	"aerie/internal/platform/assert"
)

// past is a history, and the files as it and edits by hand have left them.
type past struct {
	changes []history.Change
	now     map[string]change.Version
}

// version reads "a b" as two lines, and "" as no file.
func version(lines string) change.Version {
	if lines == "" {
		return change.Version{}
	}
	return change.Holding(strings.ReplaceAll(lines, " ", "\n") + "\n")
}

// starting has one file, "a".
func starting(lines string) *past {
	return &past{now: map[string]change.Version{"a": version(lines)}}
}

// apply adds the next proposal. Its arguments are files and what they come to hold, in turn.
func (p *past) apply(pairs ...string) *history.Change {
	c := history.Change{Proposal: change.Proposal{ID: int64(len(p.changes) + 1), Title: "a change", Kind: change.KindFiles}}
	for i := 0; i < len(pairs); i += 2 {
		file := pairs[i]
		c.Files = append(c.Files, change.FileChange{Path: change.Path{Name: file, File: file}, Before: p.now[file], After: version(pairs[i+1])})
		p.now[file] = version(pairs[i+1])
	}
	c.Undo = &change.Request{Changes: change.Inverse(c.Files)}
	p.changes = append(p.changes, c)
	return &p.changes[len(p.changes)-1]
}

func (p *past) from(id int) history.Changes {
	return func(yield func(history.Change, error) bool) {
		for _, c := range p.changes[id-1:] {
			if !yield(c, nil) {
				return
			}
		}
	}
}

func (p *past) read(path change.Path) (change.Version, string, error) {
	if path.File == "denied" {
		return change.Version{}, "", errors.New("denied is denied")
	}
	return p.now[path.File], path.File, nil
}

// leaves says what a request leaves of each file, and what its card says.
func leaves(req change.Request) (s string) {
	for _, f := range req.Changes {
		s += fmt.Sprintf("%s: %s; ", f.Path.File, strings.Join(strings.Fields(f.After.Text), " "))
	}
	return s + fmt.Sprint(req.Reversal.Of, req.Reversal.Findings, req.Reversal.Sections)
}

func (p *past) undoFirst() (string, bool) {
	req, exact, err := history.Undo(p.changes[0], p.from(1), p.read)
	if err != nil {
		return err.Error(), false
	}
	return leaves(req), exact
}

func (p *past) rewind(id int, files ...string) (change.Request, error) {
	return history.Rewind(p.from(id), history.Scope{Files: files, Plan: func(change.Request) (string, string, error) { return "", "", nil }}, p.read)
}

func TestUndo(t *testing.T) {
	p := starting("1 2 3")
	p.apply("a", "one 2 3")
	said, exact := p.undoFirst()
	assert.Equal(t, fmt.Sprint(said, exact), "a: 1 2 3; [1] [] []true")

	p.apply("a", "one two 3")
	said, exact = p.undoFirst()
	assert.Equal(t, fmt.Sprint(said, exact), "a: 1 two 3; [1] [] []false")

	p.apply("a", "ONE two 3", "b", "new")
	said, _ = p.undoFirst()
	assert.Contains(t, said, "a: 1 two 3; b: ; [1 3]", "#3 a change changed the same lines later")

	p.now["a"] = version("1 two 3")
	p.now["b"] = version("")
	said, _ = p.undoFirst()
	assert.Contains(t, said, "nothing of proposal 1 is left to undo")
}

func TestUndoOfWhatIsNotTextMergesNothing(t *testing.T) {
	p := starting("\xff 1 2")
	p.apply("a", "\xff one 2")
	p.now["a"] = version("\xff one two")
	said, _ := p.undoFirst()
	assert.Contains(t, said, "a: \xff 1 2; ", "a was also changed by hand; this takes that back too")
}

func TestRewind(t *testing.T) {
	p := starting("1 2 3")
	p.apply("a", "one 2 3")
	p.now["a"] = version("one 2 three")
	p.apply("a", "one two three", "b", "new")
	p.apply("denied", "x")
	ran := p.apply()
	ran.Kind, ran.Undo = change.KindCommand, nil

	req, err := p.rewind(1)
	assert.Equal(t, err, nil)
	assert.Contains(t, leaves(req), "a: 1 2 three; b: ; [1 2] []", "#4 a change: a command that ran", "denied is denied")
	req, _ = p.rewind(2, "b")
	assert.Contains(t, leaves(req), "b: ; ", "#2 a change, in part")
	assert.Equal(t, len(req.Changes), 1)
	_, err = p.rewind(4)
	assert.Equal(t, errors.Is(err, change.ErrNoChange), true)
}

func TestRewindRunsDownScriptsNewestFirstUnlessTheyCancelOut(t *testing.T) {
	p := starting("")
	script := func(up, down string, takesBack ...int64) {
		c := p.apply()
		c.Undo, c.TakesBack = &change.Request{SQL: down, Down: up}, takesBack
	}
	script("make a;", "drop a;")
	script("make b;", "drop b;")
	script("drop b;", "make b;", 2)
	script("make c;", "drop c;")
	req, err := p.rewind(1)
	assert.Equal(t, err, nil)
	assert.Equal(t, req.SQL+" | "+req.Down, "drop c;\ndrop a; | make a;\nmake c;")
}

func TestBlame(t *testing.T) {
	p := starting("old gone")
	p.apply("a", "old gone first")
	p.now["a"] = version("old gone first hand")
	p.apply("a", "old first hand")
	p.apply("a", "old gone first hand").Undoes = 2
	p.apply("a", "old gone first hand outside").Outside = true
	move := p.apply("a", "", "b", "old gone first hand outside moved")
	move.Files[1].Path.MovedFrom = "a"

	blamed, err := history.Blame(change.Path{Name: "b", File: "b"}, []string{"a", "b"}, p.from(1), change.Holding(strings.ReplaceAll(p.now["b"].Text, "\n", "\r\n")+"typed"))
	assert.Equal(t, err, nil)
	var lines []string
	for _, line := range blamed.Lines {
		lines = append(lines, fmt.Sprint(line.Text, " ", line.Source, line.Proposal))
	}
	assert.Equal(t, strings.Join(lines, ", "), "old original0, gone original0, first proposal1, hand hand0, outside outside4, moved proposal5, typed hand0")
}
