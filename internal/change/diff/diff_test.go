package diff_test

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/change/diff"
)

type edit struct {
	path          string
	before, after change.Version
}

func git(t *testing.T, dir, stdin string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "git", args...)
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(stdin)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1"}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("git %s: %v\n%.2000s", args[0], err, out)
	}
}

// roundTrip has git apply one diff of all the edits, in a folder of a new repository.
func roundTrip(t *testing.T, folder string, edits []edit) {
	t.Helper()
	repo := t.TempDir()
	git(t, repo, "", "init", "-q")
	root := filepath.Join(repo, folder)
	var files []change.FileChange
	for _, e := range edits {
		file := filepath.Join(root, e.path)
		err := os.MkdirAll(filepath.Dir(file), 0o700)
		if e.before.Exists {
			err = errors.Join(err, os.WriteFile(file, []byte(e.before.Text), 0o600))
		}
		if err != nil {
			t.Fatal(err)
		}
		if e.before != e.after {
			files = append(files, change.FileChange{Path: change.Path{Name: e.path, File: file}, Before: e.before, After: e.after})
		}
	}
	patch, _ := diff.Describe(files, func(path change.Path) (string, string) { return path.Name, filepath.Join(folder, path.Name) })
	for i := range files {
		f, _ := diff.Joined(files, i)
		if grown := lineCount(f.After.Text) - lineCount(f.Before.Text); f.Path.Added-f.Path.Removed != grown && f.Path.MovedTo == "" {
			t.Errorf("%q: +%d -%d for a file that grows by %d lines", f.Path.Name, f.Path.Added, f.Path.Removed, grown)
		}
	}
	git(t, root, patch.String(), "apply", "--whitespace=nowarn")
	for _, e := range edits {
		b, err := os.ReadFile(filepath.Join(root, e.path))
		if got := (change.Version{Exists: !errors.Is(err, fs.ErrNotExist), Text: string(b)}); got != e.after {
			t.Errorf("%q, from %.300q:\n got %t %.300q\nwant %t %.300q", e.path, e.before.Text, got.Exists, got.Text, e.after.Exists, e.after.Text)
		}
	}
}

func lineCount(s string) int { return len(slices.Collect(strings.Lines(s))) }

var (
	awkwardLines = []string{
		"", "", " ", "\t", "a", "b", "a ", "é 日本 👩‍💻", "--- a/x", "+++ b/x", "-- a/x", "++ b/x", "-- ", "@@ -1 +1 @@",
		"diff --git a/x b/x", `\ No newline at end of file`, "lone\rreturn", "%20 %s", "```", "\f", "\u2028",
	}
	awkwardNames = []string{
		"a.md", "my notes.md", "résumé.md", "re\u0301sume\u0301 2.md", "sub dir/日本.md", "b/a/x", "two  spaces", "last space ",
		`say "hi".md`, `back\slash`, "100%s.md", "log 2026-12-25 10:00:00", "x b/y", "tab\there", "line\nbreak", "dev/null",
	}
)

func randomEdit(r *rand.Rand, n int) edit {
	ends := [][]string{{"\n"}, {"\r\n"}, {"\n", "\r\n"}}[r.IntN(3)]
	some := func(most int) (lines []string) {
		for range r.IntN(most + 1) {
			lines = append(lines, awkwardLines[r.IntN(len(awkwardLines))]+ends[r.IntN(len(ends))])
		}
		return lines
	}
	version := func(lines []string) change.Version {
		s := strings.Join(lines, "")
		switch r.IntN(12) {
		case 0:
			return change.Version{}
		case 1:
			s = ""
		case 2, 3:
			s = "\uFEFF" + s
		case 4, 5, 6:
			s = strings.TrimSuffix(s, "\n")
		}
		return change.Holding(s)
	}
	lines := some(60)
	before := version(lines)
	for range 1 + r.IntN(4) {
		at := r.IntN(len(lines) + 1)
		lines = slices.Replace(lines, at, min(at+r.IntN(3), len(lines)), some(2)...)
	}
	return edit{fmt.Sprintf("%d/%s", n, awkwardNames[r.IntN(len(awkwardNames))]), before, version(lines)}
}

func TestGitApplyGivesTheNewBytes(t *testing.T) {
	for seed, folder := range []string{"", "my sub/földer"} {
		r := rand.New(rand.NewPCG(uint64(seed), 7))
		var edits []edit
		for n := range 600 {
			edits = append(edits, randomEdit(r, n))
		}
		roundTrip(t, folder, edits)
	}
}

func TestEmptyFiles(t *testing.T) {
	var edits []edit
	none, empty, full := change.Version{}, change.Holding(""), change.Holding("a\n")
	for _, name := range awkwardNames {
		edits = append(edits, edit{"made " + name, none, empty}, edit{"deleted/" + name, empty, none},
			edit{"emptied/" + name, full, empty}, edit{"filled/" + name, empty, full})
	}
	roundTrip(t, "", edits)
	roundTrip(t, "sub", edits)
	roundTrip(t, "sub", edits[:1])
}

// go-diff numbers lines with runes, and those from 55,296 on are surrogates.
func TestMoreDistinctLinesThanRunesBelowTheSurrogates(t *testing.T) {
	var before, after strings.Builder
	for i := range 70_000 {
		fmt.Fprintln(&before, i)
		if i%1000 == 500 {
			after.WriteString("changed ")
		}
		fmt.Fprintln(&after, i)
	}
	roundTrip(t, "", []edit{{"big", change.Holding(before.String()), change.Holding(after.String())}})
}

func TestUnified(t *testing.T) {
	before := change.Holding("1\n2\n3\n4\n5\n6\n7\n8\n9")
	want := "--- a/é.md\n+++ b/é.md\n" +
		"@@ -1,3 +1,4 @@\n+0\n 1\n 2\n 3\n" +
		"@@ -6,4 +7,4 @@\n 6\n 7\n 8\n-9\n\\ No newline at end of file\n+9\n"
	if got := diff.Unified("é.md", before, change.Holding("0\n"+before.Text+"\n")); got != want {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
	if got := diff.Unified("a", before, before); got != "" {
		t.Errorf("no change gives %+v", got)
	}
}

func TestWhitespace(t *testing.T) {
	const only = "only whitespace changes: "
	for _, c := range []struct{ before, after, want string }{
		{"a\n", "a\n", ""},
		{"a\n", "b\n", ""},
		{"", "a", ""},
		{"a\n", "a", only + "the newline at the end is removed"},
		{"a", "a\r\n", only + "the newline at the end is added"},
		{"a\n", "\uFEFFa\n", only + "a byte order mark is added"},
		{"a\nb\n", "a\r\nb\r\n", only + "line endings go from LF to CRLF on 2 lines"},
		{"a\r\nb\r\n", "a\nc\n", "line endings go from CRLF to LF on 1 line"},
		{"a  \n", "a\n", only + "trailing spaces are removed on 1 line"},
		{"a\n", "a\t\n", only + "trailing spaces are added on 1 line"},
		{"a \n", "a\t\n", only + "trailing spaces change on 1 line"},
		{"\ta\n", "    a\n", only + "the indentation changes on 1 line"},
		{"a b\n", "a\u00A0b\n", only + "the spacing between words changes on 1 line"},
		{"a\nb\n", "a\n\nb\n", only + "blank lines or line breaks move"},
		{"a b\n", "a\nb\n", only + "blank lines or line breaks move"},
		{"a\n", "a b\n", ""},
		{"a\n", "ab\n", ""},
		{"rm a /\n", "rm a/\n", "the spacing between words changes on 1 line"},
	} {
		d := diff.NewDiffer()
		if got := d.Whitespace(d.Compare("a", change.Holding(c.before), change.Holding(c.after))); got != c.want {
			t.Errorf("%q to %q:\n got %q\nwant %q", c.before, c.after, got, c.want)
		}
	}
}
