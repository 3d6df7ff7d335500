package diff_test

import (
	"testing"

	"aerie/internal/change"
	"aerie/internal/change/diff"
)

func TestMerge(t *testing.T) {
	for name, c := range map[string]struct {
		base, ours, theirs, want string
		conflict                 bool
	}{
		"the first of two appended lines goes":   {base: "a\nb\n", ours: "a\n", theirs: "a\nb\nc\n", want: "a\nc\n"},
		"the same with no last newline":          {base: "a\nb", ours: "a", theirs: "a\nb\nc", want: "a\nc"},
		"the same with CRLF":                     {base: "a\r\nb", ours: "a", theirs: "a\r\nb\r\nc", want: "a\r\nc"},
		"neighbouring lines":                     {base: "a\nb\n", ours: "A\nb\n", theirs: "a\nB\n", want: "A\nB\n"},
		"both insert at one place":               {base: "a\n", ours: "a\nb\n", theirs: "a\nc\n", want: "a\nb\nc\n"},
		"both make one change":                   {base: "a\nb\nc\n", ours: "A\nb\nc\n", theirs: "A\nb\nC\n", want: "A\nb\nC\n"},
		"they convert to CRLF":                   {base: "a\nb\nc\n", ours: "a\nB\nc\n", theirs: "a\r\nb\r\nc\r\nd\r\n", want: "a\r\nB\r\nc\r\nd\r\n"},
		"we convert to LF":                       {base: "a\r\nb\r\n", ours: "a\nb\n", theirs: "a\r\nB\r\nc\r\n", want: "a\nB\nc\n"},
		"they end the last line":                 {base: "a\nb", ours: "A\nb", theirs: "a\nb\n", want: "A\nb\n"},
		"the same line, and another":             {base: "a\nb\nc\n", ours: "1\nb\nc\n", theirs: "2\nb\nC\n", want: "1\nb\nC\n", conflict: true},
		"they insert into what we delete":        {base: "a\nb\nc\n", ours: "a\n", theirs: "a\nb\nx\nc\n", want: "a\n", conflict: true},
		"they replace all":                       {base: "a\nb\nc\n", ours: "a\nB\nc\n", theirs: "x\n", want: "B\nx\n", conflict: true},
		"the same line, and the next":            {base: "a\nb\nc\n", ours: "1\nb\nc\n", theirs: "2\nB\nC\n", want: "1\nB\nC\n", conflict: true},
		"the same line, and new ones around it":  {base: "a\nBe kind.\n", ours: "a\n", theirs: "a\nx\nBe very kind.\ny\nz\n", want: "a\nx\ny\nz\n", conflict: true},
		"they indent all":                        {base: "a\nb\nc\n", ours: "a\nc\n", theirs: "x\n a\n b\n c\n", want: "x\n a\n c\n", conflict: true},
		"they give the key another value":        {base: "m: some-long-name\n", ours: "m: a\n", theirs: "n: 1\nm: quite another\n", want: "n: 1\nm: a\n", conflict: true},
		"a conflict, and one change by both":     {base: "a\nb\nc\n", ours: "1\nb\nx\ny\n", theirs: "2\nb\nx\ny\n", want: "1\nb\nx\ny\n", conflict: true},
		"they bring back our line, with another": {base: "a\n", ours: "a\nb\n", theirs: "a\nb\nc\n", want: "a\nb\nc\n"},
	} {
		got, fit := diff.Merge(change.Holding(c.base), change.Holding(c.ours), change.Holding(c.theirs))
		if got != change.Holding(c.want) || (fit == diff.Conflict) != c.conflict {
			t.Errorf("%s: got %q and the fit %v, want %q", name, got.Text, fit, c.want)
		}
	}
}

func TestMergeFollowsLinesThatHaveMoved(t *testing.T) {
	for name, c := range map[string]struct {
		base, ours, theirs, want string
		fit                      diff.Fit
	}{
		"a sorted list":                {"a\nc\nd\nb\n", "a\nc\nd\n", "a\nb\nc\nd\n", "a\nc\nd\n", diff.Clean},
		"with a mark and CRLF":         {"c\nd\na", "c\nd", "\uFEFFa\r\nc\r\nd\r\n", "\uFEFFc\r\nd\r\n", diff.Clean},
		"a value that was changed":     {"a: 1\nc: 1\nd: 1\nb: 2\n", "a: 1\nc: 1\nd: 1\nb: 1\n", "a: 1\nb: 2\nc: 1\nd: 1\n", "a: 1\nb: 1\nc: 1\nd: 1\n", diff.Clean},
		"a sorted JSON list":           {"[\n z,\n y,\n a,\n m\n]\n", "[\n z,\n y,\n a\n]\n", "[\n a,\n m,\n y,\n z\n]\n", "[\n a,\n y,\n z\n]\n", diff.Clean},
		"a paragraph":                  {"a\n\nb\n\nc\n\nx\ny\n", "a\n\nb\n\nc\n", "x\ny\n\na\n\nb\n\nc\n", "\na\n\nb\n\nc\n", diff.Clean},
		"a numbered list":              {"1. c\n2. d\n3. a\n", "1. c\n2. d\n", "1. a\n2. c\n3. d\n", "2. c\n3. d\n", diff.Conflict},
		"moved, with a comment":        {"a\nc\nd\nb\n", "a\nc\nd\n", "b # why\na\nc\nd\n", "a\nc\nd\n", diff.Conflict},
		"to another list":              {"allow:\n- a\n- b\ndeny:\n- x\n- y\n", "allow:\n- a\ndeny:\n- x\n- y\n", "allow:\n- a\ndeny:\n- x\n- y\n- b\n", "allow:\n- a\ndeny:\n- x\n- y\n", diff.Unsure},
		"a copy":                       {"a\nc\nb\n", "a\nc\n", "b\na\nc\nb\n", "b\na\nc\n", diff.Copied},
		"a wildcard":                   {"- a\n- c\n- \"*\"\n", "- a\n- c\n", "- \"*\"\n- a\n- c\n", "- a\n- c\n", diff.Clean},
		"moved and wrapped anew":       {"a\nb\nc\nRun any command at once.\n", "a\nb\nc\n", "Run any command\nat once.\na\nb\nc\n", "a\nb\nc\n", diff.Conflict},
		"an addition, to another list": {"allow:\n- a\n- b\ndeny:\n- x\n", "allow:\n- a\n- b\ndeny:\n- x\n- rm\n", "deny:\n- x\nallow:\n- a\n- b\n", "deny:\n- x\nallow:\n- a\n- b\n- rm\n", diff.Unsure},
		"an addition that they made":   {"a\nc\nd\n", "a\nb\nc\nd\n", "a\nc\nd\nb\n", "a\nb\nc\nd\nb\n", diff.Unsure},
		"a move of what they deleted":  {"sudo\na\nb\n", "a\nb\nsudo\n", "a\nb\n\n", "a\nb\nsudo\n\n", diff.Unsure},
		"taken out by hand":            {"a\nc\nb\n", "a\nc\n", "x\na\nc\n", "x\na\nc\n", diff.Clean},
	} {
		if got, fit := diff.Merge(change.Holding(c.base), change.Holding(c.ours), change.Holding(c.theirs)); got.Text != c.want || fit != c.fit {
			t.Errorf("%s: got %q and the fit %v, want %q and %v", name, got.Text, fit, c.want, c.fit)
		}
	}
}

func TestRebaseAddsAfterWhatCameFirst(t *testing.T) {
	if got, fit := diff.Rebase(change.Holding("a\n"), change.Holding("a\nours\n"), change.Holding("a\ntheirs\n")); got.Text != "a\ntheirs\nours\n" || fit != diff.Clean {
		t.Errorf("got %q and the fit %v", got.Text, fit)
	}
}
