package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/platform/git"
)

// patchSteps turns a unified diff into one step for each file that it changes.
func (t *Target) patchSteps(patch change.Patch) ([]step, error) {
	patched, err := parsePatch(patch.Text)
	if err != nil {
		return nil, err
	}
	dir, err := t.patchDir(patch, patched)
	if err != nil {
		return nil, err
	}
	steps := make([]step, len(patched))
	for i, f := range patched {
		steps[i] = step{Edit: change.Edit{Path: filepath.Join(dir, f.NewName)}, patch: f}
		if f.IsNew && f.NewMode&0o100 != 0 {
			steps[i].Mode = 0o755
		}
	}
	return steps, nil
}

// parsePatch leaves each file's path, less its a/ or b/, in NewName.
func parsePatch(source string) ([]*gitdiff.File, error) {
	source = strings.TrimPrefix(source, "\uFEFF")
	// Git ends its own lines with LF, so a CR after a hunk's header is an editor's.
	if _, rest, _ := strings.Cut(source, "\n@@ "); strings.HasSuffix(strings.SplitN(rest, "\n", 2)[0], " @@\r") ||
		strings.Count(source, "\r\n") == strings.Count(source, "\n") {
		source = text.ToLF(source)
	}
	if !strings.HasSuffix(source, "\n") {
		source += "\n"
	}
	patched, _, err := gitdiff.Parse(strings.NewReader(source))
	if err == nil && len(patched) == 0 {
		err = errors.New("it has no --- and +++ lines")
	}
	if err != nil {
		return nil, change.Errorf(change.ErrInvalid, "the patch is not a unified diff: %v", err).Hintf("make it with git diff or diff -u")
	}
	for _, f := range patched {
		if f.IsDelete {
			f.NewName = f.OldName
		}
		special := f.NewMode&^0o777 != 0 && f.NewMode&^0o777 != 0o100000
		if f.IsBinary || f.IsRename || f.IsCopy || special || (f.OldMode != 0 && f.NewMode != 0 && f.OldMode != f.NewMode) {
			return nil, change.Errorf(change.ErrInvalid, "the patch of %s is binary, or a rename, a copy, a link or a change of mode", f.NewName).
				Hintf("a proposal changes only the text of files; for a rename, use git diff --no-renames")
		}
		// The parser drops the a/ and b/ only after git's own header.
		for _, side := range []string{"a/", "b/"} {
			if strings.Contains(source, "--- "+f.NewName) || strings.Contains(source, "+++ "+f.NewName) {
				if rest, ok := strings.CutPrefix(f.NewName, side); ok {
					f.NewName = rest
					break
				}
			}
		}
	}
	return patched, nil
}

// patchDir finds the folder that the patch's paths start from.
func (t *Target) patchDir(patch change.Patch, patched []*gitdiff.File) (string, error) {
	roots := t.Roots()
	if patch.Root != "" {
		root, err := rootNamed(roots, patch.Root)
		return root.Dir, err
	}
	fits := func(dir string) bool {
		return !slices.ContainsFunc(patched, func(f *gitdiff.File) bool {
			path, err := t.Locate(filepath.Join(dir, f.NewName))
			if _, governed := change.RootOf(roots, path.File); err != nil || !governed {
				return true
			}
			_, err = os.Lstat(path.File)
			return errors.Is(err, fs.ErrNotExist) != f.IsNew
		})
	}
	if filepath.IsAbs(patch.Dir) {
		if fits(patch.Dir) {
			return patch.Dir, nil
		}
		if repo := git.Find(t.Runner, patch.Dir); repo != nil && fits(repo.Top) {
			return repo.Top, nil
		}
	}
	fitting := slices.DeleteFunc(slices.Clone(roots), func(r change.Root) bool { return !fits(r.Dir) })
	switch {
	case len(fitting) == 1:
		return fitting[0].Dir, nil
	case len(roots) == 1:
		return roots[0].Dir, nil
	}
	return "", change.Errorf(change.ErrInvalid, "the patch's paths, such as %s, fit %d of the roots", patched[0].NewName, len(fitting)).
		Hintf("name its root with --root; the roots are %s", change.RootNames(roots))
}

// patchedText applies f. A hunk may have moved, but its lines must match exactly.
func patchedText(name string, now change.Version, f *gitdiff.File) (change.Version, error) {
	misfit := func(why string) error {
		return change.Errorf(change.ErrInvalid, "the patch does not fit %s: %s", name, why).Hintf("make the patch again from the file as it is now")
	}
	if f.IsNew && now.Exists {
		return now, misfit("the file already exists")
	}
	if !f.IsNew && !now.Exists {
		return now, misfit("the file does not exist")
	}
	lines := slices.Collect(strings.Lines(now.Text))
	var out strings.Builder
	done := 0
	for _, hunk := range f.TextFragments {
		before, after := sides(hunk, func(s string) string { return s })
		at := findHunk(lines, before, done, int(hunk.OldPosition))
		if at < 0 && text.UsesCRLF(now.Text) {
			before, after = sides(hunk, text.ToCRLF)
			at = findHunk(lines, before, done, int(hunk.OldPosition))
		}
		if at < 0 {
			return now, misfit("the lines of the hunk " + strings.TrimSpace(hunk.Header()) + " are not there, or not in one place only")
		}
		out.WriteString(strings.Join(slices.Concat(lines[done:at], after), ""))
		done = at + len(before)
	}
	out.WriteString(strings.Join(lines[done:], ""))
	if f.IsDelete && out.Len() > 0 {
		return now, misfit("the file holds more than the patch deletes")
	}
	return change.Version{Exists: !f.IsDelete, Text: out.String()}, nil
}

func sides(hunk *gitdiff.TextFragment, convert func(string) string) (before, after []string) {
	for _, line := range hunk.Lines {
		if line.Old() {
			before = append(before, convert(line.Line))
		}
		if line.New() {
			after = append(after, convert(line.Line))
		}
	}
	return before, after
}

// findHunk returns where want stands in lines, at or after from: at the stated line,
// else at the one other place where it does, else -1.
func findHunk(lines, want []string, from, stated int) int {
	if len(want) > 0 {
		stated--
	}
	matches := func(at int) bool {
		return at >= from && at+len(want) <= len(lines) && slices.Equal(lines[at:at+len(want)], want)
	}
	if matches(stated) {
		return stated
	}
	found := -1
	for at := from; at < len(lines); at++ {
		if matches(at) {
			if found >= 0 {
				return -1
			}
			found = at
		}
	}
	return found
}
