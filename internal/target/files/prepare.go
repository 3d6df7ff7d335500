package files

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"

	"aerie/internal/change"
	"aerie/internal/change/diff"
	"aerie/internal/platform/git"
)

// checkpoint is the journal of an application, which the gate stores. It begins as how things
// stood before the first write, so that recovery can tell Aerie's commits from others', and can
// put everything back. Its maps are by path in the repository.
type checkpoint struct {
	Head     string `json:"head"`
	Branch   string `json:"branch"`
	Checkout string `json:"checkout"`
	// States and Modes follow the order of the payload's files.
	States  []git.FileState `json:"states"`
	Modes   []fs.FileMode   `json:"modes"`
	NewDirs []string        `json:"new_dirs"`
	// InPlace and Salt are those of each file's swap.
	InPlace bool   `json:"in_place,omitempty"`
	Salt    string `json:"salt,omitempty"`

	// Tree and Differences are set for a landing. Originals are its files that git would not
	// check out with the same bytes again, as when it converts line ends.
	Tree        string            `json:"tree,omitempty"`
	Differences []git.Difference  `json:"differences,omitempty"`
	Originals   map[string][]byte `json:"originals,omitempty"`

	// Failure is set once the change is being put back, and says why.
	Failure string `json:"failure,omitempty"`
	// Unmarked is a commit of Aerie's from which a hook removed the trailer.
	Unmarked string `json:"unmarked,omitempty"`
	// Rewritten has all that a hook made of the files, and Formatted what is to be offered instead.
	Rewritten map[string][]change.Version `json:"rewritten,omitempty"`
	Formatted map[string]change.Version   `json:"formatted,omitempty"`
	// Withheld has the files whose earlier edits stay uncommitted.
	Withheld map[string]*withheld `json:"withheld,omitempty"`
	// Failing has the `health` commands that failed before the first write.
	Failing [][]string `json:"failing,omitempty"`
	// Together says that the earlier edits go into the proposal's own commit.
	Together bool `json:"together,omitempty"`
}

// Prepare checks, without writing, that the proposal can be applied now. It fails
// with a *change.MovedError if the base is gone; after any other error, it may be
// tried again.
func (t *Target) Prepare(ctx context.Context, proposal change.Proposal) ([]byte, error) {
	var p payload
	if err := json.Unmarshal(proposal.Payload, &p); err != nil {
		return nil, err
	}
	repo, err := t.stillPlaced(p)
	if err != nil {
		return nil, err
	}
	mark := checkpoint{States: make([]git.FileState, len(p.Files)), Withheld: map[string]*withheld{}, InPlace: t.Guarded(), Salt: newSalt()}
	// The repository comes first: in mid-rebase the files differ only for the time being.
	if repo != nil {
		if err := p.ready(ctx, repo, &mark); err != nil {
			return nil, err
		}
	}
	d, err := open(p.Root)
	if err != nil {
		return nil, err
	}
	defer d.Close()
	found := make([]change.Version, len(p.Files))
	for i, f := range p.Files {
		var mode fs.FileMode
		if found[i], mode, err = d.read(f); err != nil {
			return nil, &change.MovedError{Cause: err.Error()}
		}
		mark.Modes, mark.NewDirs = append(mark.Modes, mode), append(mark.NewDirs, missingFolders(d.locate(f))...)
	}
	if err := p.moved(found); err != nil {
		return nil, err
	}
	return json.Marshal(mark)
}

func newSalt() string { return "-" + rand.Text()[:10] }

// stillPlaced checks that the paths lead where they did, and returns their repository.
func (t *Target) stillPlaced(p payload) (*git.Repo, error) {
	for _, f := range p.Files {
		for _, spelling := range f.Path.Spellings() {
			now, err := t.Locate(spelling)
			if err != nil || now.File != f.Path.File || slices.ContainsFunc(now.Links, func(link string) bool { return !slices.Contains(f.Path.Links, link) }) {
				return nil, &change.MovedError{Cause: spelling + " no longer leads to the file that was shown"}
			}
		}
	}
	now := p
	repo, err := t.place(&now)
	if err != nil || now.Root.Dir != p.Root.Dir || now.Repo != p.Repo {
		return nil, &change.MovedError{Cause: "the root or the repository of " + p.Files[0].Path.Name + " changed after its diff was posted", Rebased: p.request(false)}
	}
	return repo, nil
}

func (p *payload) ready(ctx context.Context, repo *git.Repo, mark *checkpoint) error {
	stuck := repo.AwaitIndex(ctx)
	status, err := p.status(ctx, repo)
	if err != nil {
		return err
	}
	mark.Head, mark.Branch, mark.Checkout = status.Head, status.Branch, repo.Checkout()
	for i, f := range p.Files {
		if mark.States[i] = status.Files[f.relative(p.Repo)]; p.Observed && mark.States[i] == git.Clean {
			mark.States[i] = git.Ignored // it is committed already
		}
		held, err := withhold(ctx, repo, f.relative(p.Repo), f, mark.States[i])
		if err != nil {
			return err
		}
		if held != nil {
			if mark.Withheld[f.relative(p.Repo)] = held; held.Committed == held.Head {
				mark.States[i] = git.Ignored
			}
		}
	}
	if !slices.ContainsFunc(mark.States, committable) {
		return nil // git has no part in it
	}
	if err := repo.Hindrance(status, stuck); err != nil {
		return err
	}
	if p.Branch != "" && p.Branch != repo.Branch() {
		cause := fmt.Sprintf("%s went from the branch %s to %s after its diff was posted", p.Repo, p.Branch, repo.Branch())
		return &change.MovedError{Cause: cause, Rebased: p.request(false)}
	}
	if partly := slices.Index(mark.States, git.PartlyStaged); partly >= 0 {
		return change.Errorf(change.ErrConflict, "%s is partly staged", p.Files[partly].Path.Name).Hintf("commit it, or stage all or none of it, then confirm it again")
	}
	return nil
}

// moved compares what the files hold with the proposal's base.
func (p *payload) moved(found []change.Version) error {
	var moved *change.MovedError
	done := true
	for i, f := range p.Files {
		if p.Observed && found[i] != f.After {
			return changedAgain(f, p.request(false))
		} else if p.Observed {
			continue
		}
		merged, fit := diff.Rebase(f.Before, f.After, found[i])
		if fit == diff.Conflict {
			return &change.MovedError{Cause: f.Path.Name + " changed after its diff was posted, and the two changes conflict"}
		}
		done = done && merged == found[i]
		if moved == nil && found[i] != f.Before {
			moved = &change.MovedError{Cause: f.Path.Name + " changed after its diff was posted", Rebased: p.request(false)}
		}
	}
	switch {
	case moved == nil:
		return nil
	case done:
		return &change.MovedError{Cause: moved.Cause + ", and already has this change"}
	}
	return moved
}

// request asks for the payload's change, or its inverse, on whatever base.
func (p *payload) request(inverse bool) *change.Request {
	req := &change.Request{Kind: change.KindFiles}
	for _, f := range p.Files {
		if inverse {
			f.Before, f.After = f.After, f.Before
		}
		req.Edits = append(req.Edits, towards(f, f.Before, f.After))
	}
	return req
}
