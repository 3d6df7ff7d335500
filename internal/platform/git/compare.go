package git

import (
	"context"
	"slices"
	"strings"
)

// Subjects lists the commits that git log's arguments select, oldest first, a line each.
func (r *Repo) Subjects(ctx context.Context, selection ...string) (string, error) {
	return r.line(ctx, "", slices.Concat([]string{"rev-list", "--reverse", "--no-commit-header", "--format=%h %s"}, selection, []string{"--"})...)
}

// History returns the paths that any commit from base to tip touches, and their patches.
func (r *Repo) History(ctx context.Context, base, tip string) (paths []string, patches string, err error) {
	commits, err := r.read(ctx, "", "rev-list", base+".."+tip, "--")
	if err != nil {
		return nil, "", err
	}
	each := []string{"diff-tree", "--stdin", "--no-commit-id", "--root", "-m", "-r", "--no-renames"}
	names, err := r.read(ctx, commits, append(each, "--name-only", "-z")...)
	if err == nil {
		patches, err = r.read(ctx, commits, append(each, "--patch", "--unified=0")...)
	}
	paths = strings.FieldsFunc(names, func(r rune) bool { return r == 0 })
	return slices.Compact(slices.Sorted(slices.Values(paths))), patches, err
}

// Nested names a submodule or an inner repository whose work a tree cannot hold: one that has
// edits, or that tree has at another commit than base does.
func (r *Repo) Nested(ctx context.Context, base, tree string) (string, error) {
	differences, err := r.Differences(ctx, base, tree)
	if i := slices.IndexFunc(differences, func(d Difference) bool { return d.NewMode == ModeSubmodule }); i >= 0 {
		return differences[i].Path, nil
	}
	if err != nil {
		return "", err
	}
	status, err := r.read(ctx, "", "status", "--porcelain=v2", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=none")
	for entry := range strings.SplitSeq(status, "\x00") {
		if fields := strings.SplitN(entry, " ", 9); len(fields) == 9 && fields[0] == "1" && fields[2][0] == 'S' && fields[2][2:] != ".." {
			return fields[8], nil
		}
	}
	return "", err
}

// Git's modes for what is not a plain file.
const (
	ModeExecutable = "100755"
	ModeSymlink    = "120000"
	ModeSubmodule  = "160000"
)

// Difference is one path of two trees. A mode is git's own, and "000000" where there is no file.
type Difference struct {
	Path string
	Change
	OldMode, NewMode string
}

// differenceOf reads the fields of one line of git's raw format.
func differenceOf(path string, raw []string) Difference {
	return Difference{path, Change{blob(raw[2]), blob(raw[3])}, strings.TrimPrefix(raw[0], ":"), raw[1]}
}

// Differences compares two trees, in the order of their paths.
func (r *Repo) Differences(ctx context.Context, from, to string) (all []Difference, err error) {
	out, err := r.read(ctx, "", "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to)
	for pair := range slices.Chunk(strings.Split(out, "\x00"), 2) {
		if raw := strings.Fields(pair[0]); len(pair) == 2 && len(raw) == 5 {
			all = append(all, differenceOf(pair[1], raw))
		}
	}
	return all, err
}

// Diff writes the patch between two trees to a file. One that is whole also holds binary files;
// one that is not is for reading.
func (r *Repo) Diff(ctx context.Context, from, to, file string, whole bool) error {
	args := []string{"-c", "core.quotePath=false", "diff-tree", "--patch", "--no-renames", "--ignore-submodules=none", "--output=" + file}
	if whole {
		args = append(args, "--binary", "--full-index")
	}
	_, err := r.read(ctx, "", append(args, from, to)...)
	return err
}

// Text returns a blob as it would be checked out at path.
func (r *Repo) Text(ctx context.Context, blob, path string) (string, error) {
	return r.read(ctx, "", "cat-file", "--filters", "--path="+path, blob)
}

// Blob returns a blob as git stores it.
func (r *Repo) Blob(ctx context.Context, blob string) (string, error) {
	return r.read(ctx, "", "cat-file", "blob", blob)
}
