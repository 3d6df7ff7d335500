package git

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/platform/fspath"
)

// FileState is how a file stands between HEAD, the index and the work tree.
type FileState string

// The states. Clean, the zero value, includes a file that is nowhere.
const (
	Clean        FileState = ""
	Edited       FileState = "edited"
	Staged       FileState = "staged"
	PartlyStaged FileState = "partly staged"
	Untracked    FileState = "untracked"
	Ignored      FileState = "ignored"
)

// Uncommitted reports whether the file holds work that a commit could take.
func (s FileState) Uncommitted() bool { return s != Clean && s != Ignored }

// InIndex reports whether the index has another version of the file than HEAD.
func (s FileState) InIndex() bool { return s == Staged || s == PartlyStaged }

// Status is the state of HEAD and of some files.
type Status struct {
	// Head is empty in a repository with no commit yet.
	Head string
	// Branch is the full name of the one that is checked out, or empty on a detached HEAD.
	Branch string
	Files  map[string]FileState
}

// Status looks at paths, in one process. Those also listed in absent do not exist,
// and cost a second process, since status cannot tell if git would ignore them.
func (r *Repo) Status(ctx context.Context, paths, absent []string) (Status, error) {
	out, err := r.read(ctx, "", append([]string{"status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind",
		"--no-renames", "--untracked-files=all", "--ignored"}, literally(paths)...)...)
	if err != nil {
		return Status{}, err
	}
	s := Status{Files: map[string]FileState{}}
	for entry := range strings.SplitSeq(out, "\x00") {
		kind, rest, _ := strings.Cut(entry, " ")
		switch kind {
		case "#":
			if id, ok := strings.CutPrefix(rest, "branch.oid "); ok && id != "(initial)" {
				s.Head = id
			}
			if name, ok := strings.CutPrefix(rest, "branch.head "); ok && name != "(detached)" {
				s.Branch = "refs/heads/" + name
			}
		case "1":
			fields := strings.SplitN(rest, " ", 8)
			s.Files[fields[7]] = tracked(fields[0])
		case "u":
			s.Files[strings.SplitN(rest, " ", 10)[9]] = PartlyStaged
		case "?", "!":
			switch {
			case s.Files[rest] != Clean: // its removal is staged, yet it is still there
				s.Files[rest] = PartlyStaged
			case kind == "?":
				s.Files[rest] = Untracked
			default:
				s.Files[rest] = Ignored
			}
		}
	}
	if len(absent) == 0 {
		return s, nil
	}
	out, err = r.read(ctx, "./"+strings.Join(absent, "\x00./"), "check-ignore", "-z", "--stdin")
	if err != nil && exitCode(err) != 1 { // 1 says that none is ignored
		return Status{}, err
	}
	for path := range strings.SplitSeq(out, "\x00") {
		if path = strings.TrimPrefix(path, "./"); path != "" && s.Files[path] == Clean {
			s.Files[path] = Ignored
		}
	}
	return s, nil
}

// Hindrance says why no commit can be made now, or is nil. stuck is what AwaitIndex returned.
func (r *Repo) Hindrance(status Status, stuck string) error {
	held := func(cause, next string) error {
		return change.Errorf(change.ErrConflict, "%s", cause).Hintf("%s, then confirm it again", next)
	}
	switch busy := r.Busy(); {
	case busy != "":
		return held(r.Top+" is in the middle of "+busy, "finish or abort that")
	case status.Branch == "":
		return held(r.Top+" is on a detached HEAD", "switch to a branch")
	case stuck != "":
		return held("another program holds "+stuck, "let it finish, or remove that file if no git is running")
	}
	return nil
}

// Overlooked reports whether the owner has told git not to look at one of the paths.
func (r *Repo) Overlooked(ctx context.Context, paths []string) bool {
	out, _ := r.read(ctx, "", append([]string{"ls-files", "-v"}, literally(paths)...)...)
	return overlooked.MatchString(out)
}

var overlooked = regexp.MustCompile(`(?m)^[hSs] `)

func tracked(indexAndTree string) FileState {
	switch {
	case indexAndTree[0] == '.':
		return Edited
	case indexAndTree[1] == '.':
		return Staged
	}
	return PartlyStaged
}

// Writing reports whether another program holds the index, as git does while it writes the work tree.
func (r *Repo) Writing() bool { return fspath.Exists(filepath.Join(r.gitDir, "index.lock")) }

// Wrote returns those of the paths that stand as git leaves them after a checkout, a pull, a reset
// or a stash: they match HEAD, or the result of the last merge, which is how a stash is applied.
func (r *Repo) Wrote(ctx context.Context, paths []string) (wrote []string, err error) {
	status, err := r.Status(ctx, paths, nil)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		var byGit bool
		switch {
		case !fspath.Exists(filepath.Join(r.Top, path)) && status.Files[path] == Clean:
			// A file that git never knew is clean too, once it is deleted.
			commit, err := r.line(ctx, "", append([]string{"rev-list", "-1", "--all", "--full-history"}, literally([]string{path})...)...)
			if err != nil {
				return nil, err
			}
			byGit = commit != ""
		case status.Files[path] == Clean:
			byGit = true
		case status.Files[path] != Ignored && fspath.Exists(filepath.Join(r.gitDir, "AUTO_MERGE")):
			byGit = r.merged(ctx, path)
		}
		if byGit {
			wrote = append(wrote, path)
		}
	}
	if len(wrote) > 0 && r.Overlooked(ctx, wrote) { // git calls such a file clean, whatever it holds
		wrote = slices.DeleteFunc(wrote, func(path string) bool { return r.Overlooked(ctx, []string{path}) })
	}
	return wrote, nil
}

// merged reports whether a file holds what the last merge made of it.
func (r *Repo) merged(ctx context.Context, path string) bool {
	want, _ := r.Resolve(ctx, "AUTO_MERGE:"+path) // No file has the empty id.
	got, err := r.line(ctx, "", "hash-object", "--", path)
	return err == nil && got == want
}
