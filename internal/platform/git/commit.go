package git

import (
	"cmp"
	"context"
	"crypto/sha1" //nolint:gosec // git names its objects so
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"aerie/internal/platform/fspath"
)

// Commit is a commit as it was read back.
type Commit struct {
	ID      string
	Parents []string
	Message string
	// Changes holds each path that differs from the first parent.
	Changes map[string]Difference
}

// Parent returns the first parent, or "" if there is none.
func (c Commit) Parent() string { return cmp.Or(c.Parents...) }

// Says reports whether one of the message's lines is line.
func (c Commit) Says(line string) bool { return slices.Contains(strings.Split(c.Message, "\n"), line) }

// Change is one file's difference. A blob is empty where there is no file.
type Change struct {
	OldBlob, NewBlob string
}

// Add stages paths as they are in the work tree.
func (r *Repo) Add(ctx context.Context, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	return r.write(ctx, nil, append([]string{"update-index", "--add", "--remove", "--"}, paths...)...)
}

// Commit commits paths, which git must know, as they are in the work tree. What
// else is staged stays staged. A hook can change what is committed: read it back.
func (r *Repo) Commit(ctx context.Context, message string, paths []string) error {
	return r.commit(ctx, append([]string{"--only", "-m", message}, literally(paths)...)...)
}

// Planned is a commit in which some paths get other contents than the work tree has.
type Planned struct {
	Message string
	// Paths are committed as they are in the work tree, and each of Given as its new side.
	Paths []string
	Given []Difference
	// Merges, if set, is a second parent. No hook runs then.
	Merges string
}

// CommitWith is Commit for a planned commit. It leaves the index behind.
func (r *Repo) CommitWith(ctx context.Context, c Planned) error {
	head, err := r.Resolve(ctx, "HEAD")
	start := head
	if err == nil && head == "" { // The first commit starts from an empty tree, and not from what the owner has staged.
		start, err = r.line(ctx, "", "mktree")
	}
	if err != nil {
		return err
	}
	return r.withIndex(ctx, start, func(lent *Repo) error {
		if _, err := lent.read(ctx, indexInfo(c.Given), "update-index", "-z", "--index-info"); err != nil {
			return err
		}
		if err := lent.Add(ctx, c.Paths); err != nil {
			return err
		}
		if c.Merges == "" {
			return lent.commit(ctx, "-m", c.Message)
		}
		made, err := lent.line(ctx, "", "write-tree")
		if err == nil {
			made, err = r.SignedCommitTree(ctx, made, c.Message, head, c.Merges)
		}
		if err != nil {
			return err
		}
		return r.SetRef(ctx, "HEAD", made, head)
	})
}

// HooksOnly returns the repository such that a commit runs the pre-commit hook, and then fails.
func (r *Repo) HooksOnly() *Repo {
	trial := *r
	trial.hooksOnly = true
	return &trial
}

// RunsHooksOnly reports whether it came from HooksOnly.
func (r *Repo) RunsHooksOnly() bool { return r.hooksOnly }

// Declined reports whether a commit ended because a hook or the editor refused it, and not from a fault of git's.
func Declined(err error) bool { return exitCode(err) == 1 }

// HasHook reports whether the owner has the named hook. If git cannot say, it reports that there is one.
func (r *Repo) HasHook(ctx context.Context, name string) bool {
	path, err := r.line(ctx, "", "rev-parse", "--path-format=absolute", "--git-path", "hooks/"+name)
	return err != nil || fspath.Exists(path)
}

func (r *Repo) commit(ctx context.Context, args ...string) error {
	if r.hooksOnly { // The editor comes after the pre-commit hook, and this one fails.
		r, args = r.withVariable("GIT_EDITOR=false"), append([]string{"--edit"}, args...)
	}
	args = append([]string{"commit", "--quiet", "--cleanup=whitespace"}, args...)
	// Git starts a process after each commit to ask whether it should repack, which
	// it does once in thousands of commits. Asking now and then is enough.
	var settings []string
	if rand.N(50) > 0 { //nolint:gosec // no secret
		settings = []string{"maintenance.auto=false"}
	}
	err := r.write(ctx, settings, args...)
	if err == nil {
		return nil
	}
	if identity := r.missingIdentity(ctx); identity != nil {
		return r.write(ctx, slices.Concat(settings, identity), args...)
	}
	return err
}

// missingIdentity returns the settings that stand in where git knows no author.
func (r *Repo) missingIdentity(ctx context.Context) (settings []string) {
	_, author := r.read(ctx, "", "var", "GIT_AUTHOR_IDENT")
	_, committer := r.read(ctx, "", "var", "GIT_COMMITTER_IDENT")
	if author == nil && committer == nil {
		return nil
	}
	for _, fallback := range [][2]string{{"user.name", "Aerie"}, {"user.email", "aerie@localhost"}} {
		if value, err := r.line(ctx, "", "config", "--default=", fallback[0]); err == nil && value == "" {
			settings = append(settings, fallback[0]+"="+fallback[1])
		}
	}
	return settings
}

// Since returns the commits on a branch's first-parent line after base, newest first.
// An empty base stands for the time before the first commit.
func (r *Repo) Since(ctx context.Context, branch, base string) ([]Commit, error) {
	// The owner's settings for `log` must not change what is read here.
	args := []string{"log", "-z", "--raw", "--no-abbrev", "--no-renames", "--no-relative", "--no-show-signature", "--no-notes",
		"--no-color", "--root", "--first-parent", "--ignore-submodules=none", "--encoding=UTF-8", "--ignore-missing", "--format=commit %H %P%n%B", branch}
	if base != "" {
		args = append(args, "^"+base)
	}
	out, err := r.read(ctx, "", append(args, "--")...)
	if err != nil {
		return nil, err
	}
	var commits []Commit
	fields := strings.Split(out, "\x00")
	for i := 0; i < len(fields); i++ {
		field := strings.TrimPrefix(fields[i], "\n")
		if header, ok := strings.CutPrefix(field, "commit "); ok {
			line, message, _ := strings.Cut(header, "\n")
			ids := strings.Fields(line)
			commits = append(commits, Commit{ID: ids[0], Parents: ids[1:], Message: message, Changes: map[string]Difference{}})
		} else if raw := strings.Fields(field); len(raw) == 5 && len(commits) > 0 && i+1 < len(fields) {
			i++
			commits[len(commits)-1].Changes[fields[i]] = differenceOf(fields[i], raw)
		}
	}
	return commits, nil
}

func blob(id string) string {
	if strings.Trim(id, "0") == "" {
		return ""
	}
	return id
}

// IsBlob reports whether id is what git stores for content at path.
func (r *Repo) IsBlob(ctx context.Context, id, path, content string) (bool, error) {
	hash := sha256.New()
	if len(id) == 2*sha1.Size {
		hash = sha1.New() //nolint:gosec // git names its objects so
	}
	_, _ = fmt.Fprintf(hash, "blob %d\x00%s", len(content), content)
	if hex.EncodeToString(hash.Sum(nil)) == id {
		return true, nil
	}
	// Line-end conversion or a filter may stand between the file and its blob.
	out, err := r.read(ctx, content, "hash-object", "--stdin", "--path="+path)
	return strings.TrimSpace(out) == id, err
}

// BlobAtHead returns the id of the file at path in HEAD, or "" if it has none.
func (r *Repo) BlobAtHead(ctx context.Context, path string) (string, error) {
	return r.Resolve(ctx, "HEAD:"+path)
}

// TakeBack moves a branch from c to its parent, if it is still at c. It leaves
// the index and the work tree alone.
func (r *Repo) TakeBack(ctx context.Context, branch string, c Commit) error {
	if len(c.Parents) == 0 {
		return r.DropRef(ctx, branch, c.ID)
	}
	return r.write(ctx, nil, "update-ref", "-m", "aerie: take back", branch, c.Parents[0], c.ID)
}

// Unstage makes the index agree with HEAD on paths.
func (r *Repo) Unstage(ctx context.Context, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	return r.write(ctx, nil, append([]string{"reset", "--quiet"}, literally(paths)...)...)
}

// StagedAs returns those of paths whose entry in the index is as in one of the commits. An empty
// commit stands for the time before the first.
func (r *Repo) StagedAs(ctx context.Context, paths []string, commits ...string) (same []string, err error) {
	for _, commit := range slices.Compact(commits) {
		args := []string{"diff-index", "--cached", "--name-only", "--no-renames", "--ignore-submodules=none", "-z", commit}
		if commit == "" {
			args = []string{"ls-files", "-z"}
		}
		out, err := r.read(ctx, "", append(args, literally(paths)...)...)
		if err != nil {
			return nil, err
		}
		different := strings.Split(out, "\x00")
		same = append(same, slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return slices.Contains(different, path) })...)
	}
	return same, nil
}
