package files

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/diff"
	"aerie/internal/platform/git"
	"aerie/internal/target/files/swap"
)

// checkpoint is the journal of an application, which the gate stores. It begins as how things
// stood before the first write, so that recovery can tell Aerie's commits from others', and can
// put everything back. Its maps are by path in the repository.
type checkpoint struct {
	Head     string `json:"head"`
	Branch   string `json:"branch"`
	Checkout string `json:"checkout"`
	// States and Modes, the permissions, follow the order of the proposal's files.
	States  []git.FileState `json:"states"`
	Modes   []fs.FileMode   `json:"modes"`
	NewDirs []string        `json:"new_dirs"`
	// InPlace and Salt are those of each file's swap.
	InPlace bool   `json:"in_place,omitempty"`
	Salt    string `json:"salt,omitempty"`

	// Originals are the files of a landing that git would not check out with the same bytes again, as when it converts line ends.
	Originals map[string][]byte `json:"originals,omitempty"`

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
	p, err := decode(proposal)
	if err != nil {
		return nil, err
	}
	repo, err := t.stillPlaced(p)
	if err != nil {
		return nil, err
	}
	mark := checkpoint{States: make([]git.FileState, len(p.files)), Withheld: map[string]*withheld{}, InPlace: t.Guarded(), Salt: newSalt()}
	// The repository comes first: in mid-rebase the files differ only for the time being.
	if repo != nil {
		if err := p.ready(ctx, repo, &mark); err != nil {
			return nil, err
		}
	} else if busy := t.unfinished(p.files[0].Path.File); busy != "" {
		return nil, change.Errorf(change.ErrConflict, "the repository of %s is in the middle of %s", p.files[0].Path.Name, busy).Hintf("finish or abort that, then confirm it again")
	}
	folder := t.folderOf(p)
	opened, err := open(folder)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	for _, f := range p.files {
		rel, _ := change.Within(folder.Dir, f.Path.File)
		mark.NewDirs = append(mark.NewDirs, swap.MissingFolders(swap.Location{Root: opened, Rel: rel})...)
	}
	if mark.Modes, err = t.compareWithBase(p, proposal.Again); err != nil {
		return nil, err
	}
	return json.Marshal(mark)
}

// CheckBase is the part of Prepare that looks only at the files.
func (t *Target) CheckBase(_ context.Context, proposal change.Proposal) error {
	p, err := decode(proposal)
	if err != nil {
		return err
	}
	if _, err := t.stillPlaced(p); err != nil {
		return err
	}
	if t.unfinished(p.files[0].Path.File) != "" { // In mid-rebase the files differ only for the time being.
		return nil
	}
	_, err = t.compareWithBase(p, proposal.Again)
	return err
}

// compareWithBase returns the files' permissions, or a *change.MovedError if they do not hold the proposal's base.
func (t *Target) compareWithBase(p payload, again change.Request) (_ []fs.FileMode, err error) {
	found, permissions := make([]change.Version, len(p.files)), make([]fs.FileMode, len(p.files))
	for i, f := range p.files {
		if found[i], permissions[i], err = t.Read(f.Path.File); err != nil {
			return nil, &change.MovedError{Cause: err.Error()}
		}
		if found[i].Exists && f.Before.Exists && f.After.Exists && f.Before.Mode == f.After.Mode {
			found[i].Mode = f.Before.Mode // The change is not about the run bit, and leaves it as it finds it.
		}
	}
	if p.addsEntries(again, found) {
		return nil, &change.MovedError{Cause: p.files[0].Path.Name + " changed after its diff was posted", Rebased: &again, MayKeepYes: true}
	}
	return permissions, p.moved(found)
}

func newSalt() string { return "-" + rand.Text()[:10] }

// stillPlaced checks that the paths lead where they did, and returns their repository.
func (t *Target) stillPlaced(p payload) (repo *git.Repo, _ error) {
	for _, f := range p.files {
		for _, spelling := range f.Path.Spellings() {
			now, err := t.Locate(spelling)
			if err != nil || now.File != f.Path.File || slices.ContainsFunc(now.Links, func(link string) bool { return !slices.Contains(f.Path.Links, link) }) {
				return nil, &change.MovedError{Cause: spelling + " no longer leads to the file that was shown"}
			}
		}
		var top string
		if top, repo = t.place(f.Path.File); top != p.top || (repo != nil) != p.InRepo {
			return nil, &change.MovedError{Cause: "the root or the repository of " + f.Path.Name + " changed after its diff was posted", Rebased: again(p.files)}
		}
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
	for i, f := range p.files {
		if mark.States[i] = status.Files[p.inTop(f)]; p.Observed && mark.States[i] == git.Clean {
			mark.States[i] = git.Ignored // it is committed already
		}
		held, err := p.withhold(ctx, repo, i, mark.States[i])
		if err != nil {
			return err
		}
		if held != nil {
			if mark.Withheld[p.inTop(f)] = held; held.Committed == held.Head {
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
		cause := fmt.Sprintf("%s went from the branch %s to %s after its diff was posted", p.top, p.Branch, repo.Branch())
		return &change.MovedError{Cause: cause, Rebased: again(p.files)}
	}
	if partly := slices.Index(mark.States, git.PartlyStaged); partly >= 0 {
		return change.Errorf(change.ErrConflict, "%s is partly staged", p.files[partly].Path.Name).Hintf("commit it, or stage all or none of it, then confirm it again")
	}
	return nil
}

// addsEntries reports whether the base has moved under a request that is better repeated than merged: one that
// appends to a file which was missing or empty. A merge would find a conflict, or leave out the separator.
func (p *payload) addsEntries(asked change.Request, found []change.Version) bool {
	f := p.files[0]
	return len(p.files) == 1 && asked.OnlyAppends() && strings.TrimSpace(f.Before.Text) == "" && found[0] != f.Before &&
		!strings.Contains("\n"+found[0].Text+"\n", "\n"+strings.TrimSuffix(f.After.Text, "\n")+"\n")
}

// moved compares what the files hold with the proposal's base.
func (p *payload) moved(found []change.Version) error {
	var moved *change.MovedError
	done := true
	for i, f := range p.files {
		if p.Observed && found[i] != f.After {
			return changedAgain(f.Path, p.files)
		} else if p.Observed {
			continue
		}
		merged, fit := diff.Rebase(f.Before, f.After, found[i])
		if fit == diff.Conflict {
			return &change.MovedError{Cause: f.Path.Name + " changed after its diff was posted, and the two changes conflict"}
		}
		done = done && merged == found[i]
		if moved == nil && found[i] != f.Before {
			moved = &change.MovedError{Cause: f.Path.Name + " changed after its diff was posted", Rebased: again(p.files), MayKeepYes: true}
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
