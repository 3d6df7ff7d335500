// Package files is the target for changes to files: it plans them, writes them,
// verifies and commits them, and puts everything back when a step fails.
//
// Every read and write goes through an os.Root, so that no path leaves its root. Start reading at
// Plan in plan.go and Apply in apply.go; the package swap says how a file is replaced without loss.
package files

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/process"
	"aerie/internal/platform/required"
)

// Config is what a Target is made of.
type Config struct {
	// Roots and Judge give the policy that is in force.
	Roots  func() []change.Root
	Judge  func(paths ...string) change.Verdict
	Runner *process.Runner
	// Now gives the owner's local time, for a commit's subject.
	Now func() time.Time
	// Guarded reports whether a sandbox runs whose protection a rename would drop.
	Guarded func() bool
}

// Target applies proposals of the kind files.
type Target struct{ Config }

// New makes the target.
func New(c Config) (*Target, error) {
	return &Target{Config: c}, required.Fields(c)
}

// payload is what a proposal on one repository, or one root outside any, needs besides its files.
// Its lock is the top of that.
type payload struct {
	InRepo bool `json:"in_repo,omitempty"`
	// Branch is the one that the card names.
	Branch string `json:"branch,omitempty"`
	// Observed says that the files hold After already, so that nothing is to be written.
	Observed bool `json:"observed,omitempty"`
	// Rollback says that it takes back a change whose activation failed.
	Rollback bool `json:"rollback,omitempty"`
	// NamesCredential has the position of each file of whose credential the card warns, and which goes into git with it.
	NamesCredential []int `json:"names_credential,omitempty"`

	files []change.FileChange
	top   string
}

func decode(proposal change.Proposal) (p payload, err error) {
	err = json.Unmarshal(proposal.Payload, &p)
	p.files, p.top = proposal.Files, proposal.Locks[0]
	return p, err
}

// inTop returns a file's path from the top of its repository.
func (p payload) inTop(f change.FileChange) string {
	rel, _ := change.Within(p.top, f.Path.File)
	return rel
}

// again asks for some changes, on whatever base.
func again(changes []change.FileChange) *change.Request {
	return &change.Request{Kind: change.KindFiles, Changes: changes}
}

// Locate resolves root:relative/path, or an absolute or ~ path. It reads no file,
// and does not mind where the path leads: that is for policy to judge.
func (t *Target) Locate(written string) (change.Path, error) { return Locate(t.Roots(), written) }

// Locate is Target.Locate among any roots.
func Locate(roots []change.Root, written string) (change.Path, error) {
	const longest = 4096
	if written == "" || len(written) > longest || strings.ContainsAny(written, "\n\t") || text.Reveal(written) != written {
		return change.Path{}, change.Errorf(change.ErrInvalid, "%q cannot be a path: it is empty, too long, or has a control or invisible character", text.Clip(written, 200)).
			Hintf("write it as root:relative/path")
	}
	path, err := absolute(written, roots)
	if err != nil {
		return change.Path{}, err
	}
	resolved, hops, err := fspath.Follow(path)
	if err != nil {
		return change.Path{}, err
	}
	located := change.Path{Name: change.NameIn(roots, resolved), File: resolved}
	for _, hop := range hops {
		// A link outside the roots, such as a Mac's /tmp, is only a way to get there.
		if _, governed := change.RootOf(roots, hop.Link); governed && !slices.Contains(located.Links, hop.Path) {
			located.Links = append(located.Links, hop.Path)
		}
	}
	return located, nil
}

func absolute(written string, roots []change.Root) (string, error) {
	if filepath.IsAbs(written) || strings.HasPrefix(written, "~/") {
		return fspath.Expand(written, "/")
	}
	rootName, rel, named := strings.Cut(written, ":")
	if !named {
		return "", change.Errorf(change.ErrInvalid, "%s is a relative path, and names no root", written).
			Hintf("write it in full, or as root:%s; the roots are %s", written, change.RootNames(roots))
	}
	root, err := rootNamed(roots, rootName)
	if err != nil {
		return filepath.Clean(rel), err
	}
	if filepath.IsAbs(rel) {
		return filepath.Clean(rel), nil
	}
	return filepath.Join(root.Dir, rel), nil
}

func rootNamed(roots []change.Root, name string) (change.Root, error) {
	i := slices.IndexFunc(roots, func(r change.Root) bool { return r.Name == name })
	if i < 0 {
		return change.Root{}, change.Errorf(change.ErrInvalid, "there is no root named %q", name).Hintf("the roots are %s", change.RootNames(roots))
	}
	return roots[i], nil
}
