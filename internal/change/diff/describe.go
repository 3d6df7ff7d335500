package diff

import (
	"path/filepath"
	"strings"

	"aerie/internal/change"
)

// Labels gives the names by which a diff calls a file. Git reads the one in a plain header from the
// folder in which it runs, and the one in its own header from the top of the repository.
type Labels func(change.Path) (plain, inRepository string)

// ByName labels each file by the Name of its path.
func ByName(path change.Path) (plain, inRepository string) { return path.Name, path.Name }

// Diff is the comparisons of a proposal's text files. A move is one of them.
type Diff []change.FileDiff

// String is the unified diff. Git would take a plain header that follows one of its own for a part of that, so its own come last.
func (d Diff) String() string {
	var plain, last strings.Builder
	for _, compared := range d {
		f := File(compared)
		if header := f.gitHeader(); header == "" {
			plain.WriteString(f.String())
		} else {
			last.WriteString(header + f.String())
		}
	}
	return plain.String() + last.String()
}

// Describe works out all that a card says of some files. It completes their paths with what happens to
// each, and returns their diff and the findings about what that does not show well.
func Describe(files []change.FileChange, labels Labels) (all Diff, findings []change.Finding) {
	PairMoves(files)
	differ, room := NewDiffer(), change.MaxDiffBytes
	for i := range files {
		path := &files[i].Path
		path.Action, path.Added, path.Removed, path.Content = files[i].Action(), 0, 0, change.Content{}
		if path.MovedTo != "" && !path.ShownWhole {
			continue
		}
		whole, from := Joined(files, i)
		if words := modeWords(whole); words != "" {
			findings = append(findings, change.Found(change.LevelNote, "mode", "%s %s", path.Name, words))
		}
		f, isText := whole.AsText()
		if f.Before.Text != f.After.Text && isText {
			if room -= f.Size(); room < 0 {
				isText = false
				findings = append(findings, change.Found(change.LevelWarning, "size", "the diff leaves out %s, since it is past the limit of %d MiB", path.Name, change.MaxDiffBytes>>20))
			}
		}
		if !isText {
			path.Content = content(whole)
			continue
		}
		label, inRepository := labels(*path)
		compared := differ.Compare(label, f.Before, f.After)
		path.Added, path.Removed = strings.Count(compared.Marks, "+"), strings.Count(compared.Marks, "-")
		if path.MovedFrom != "" && !path.ShownWhole {
			_, compared.From = labels(from)
		}
		if words := differ.Whitespace(compared); words != "" && f.Action() == change.Modify {
			findings = append(findings, change.Found(change.LevelNote, "whitespace", "%s: %s", path.Name, words))
		}
		if f.Before != whole.Before {
			findings = append(findings, change.Found(change.LevelWarning, "content", "%s held what no diff can show (%s), and all of that is replaced", path.Name, change.ContentOf(whole.Before)))
		}
		if compared.Index = i; compared.gitHeader() != "" {
			compared.Label = inRepository
		}
		all = append(all, change.FileDiff(compared))
	}
	return all, findings
}

// Joined returns one of the files as it is shown. If a move makes it, it goes from what its old path
// held, unless it is shown whole. from is that path.
func Joined(files []change.FileChange, i int) (f change.FileChange, from change.Path) {
	if f = files[i]; f.Path.MovedFrom != "" {
		old := files[change.IndexOf(files, f.Path.MovedFrom)]
		if from = old.Path; !f.Path.ShownWhole {
			f.Before = old.Before
		}
	}
	return f, from
}

func modeWords(f change.FileChange) string {
	switch {
	case f.After.Mode == change.Symlink:
		return "is a symlink, and its line in the diff says where it leads"
	case f.After.Mode == f.Before.Mode || !f.After.Exists:
		return ""
	case f.After.Mode == change.Executable:
		return "is made executable"
	}
	return "is no longer " + map[change.Mode]string{change.Executable: "executable", change.Symlink: "a symlink"}[f.Before.Mode]
}

func content(f change.FileChange) change.Content {
	if f.After.Exists {
		return change.ContentOf(f.After)
	}
	return change.ContentOf(f.Before)
}

// PairMoves marks each file that is made with the one that it moves from. That is the one which the
// request named, if it is deleted, and else a deleted one with the same bytes, by preference of the same name.
func PairMoves(files []change.FileChange) {
	deleted := map[string][]int{}
	for i, f := range files {
		if files[i].Path.MovedTo = ""; f.Action() == change.Delete && f.Before.Text != "" {
			deleted[f.Before.Text] = append(deleted[f.Before.Text], i)
		}
	}
	pair := func(made, old int) {
		if files[made].Path.MovedFrom == "" && files[made].Action() == change.Create && files[old].Path.MovedTo == "" && files[old].Action() == change.Delete {
			files[made].Path.MovedFrom, files[old].Path.MovedTo = files[old].Path.File, files[made].Path.File
		}
	}
	for i, f := range files {
		if files[i].Path.MovedFrom = ""; f.Path.MovedFrom != "" {
			if old := change.IndexOf(files, f.Path.MovedFrom); old >= 0 {
				pair(i, old)
			}
		}
	}
	for _, anyName := range []bool{false, true} {
		for i, f := range files {
			for _, old := range deleted[f.After.Text] {
				if anyName || filepath.Base(files[old].Path.File) == filepath.Base(f.Path.File) {
					pair(i, old)
				}
			}
		}
	}
}
