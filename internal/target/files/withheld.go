package files

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"aerie/internal/change"
	"aerie/internal/change/diff"
	"aerie/internal/change/text"
	"aerie/internal/platform/git"
)

// withheld describes a file whose earlier edits hold a credential that git does not have and no card
// named. They stay uncommitted, and the proposal's commit makes its change on git's own version.
type withheld struct {
	Head      change.Version `json:"head"`
	Committed change.Version `json:"committed"`
}

// withhold returns nil if the file's earlier edits may be committed. If the change cannot be told
// apart from them, Committed is the same as Head, and nothing of the file is committed.
func (p *payload) withhold(ctx context.Context, repo *git.Repo, i int, state git.FileState) (*withheld, error) {
	f, path := p.files[i], p.inTop(p.files[i])
	if !state.Uncommitted() || slices.Contains(p.NamesCredential, i) || !utf8.ValidString(f.Before.Text) {
		return nil, nil
	}
	credentials := text.Credentials(f.Before.Text)
	if len(credentials) == 0 {
		return nil, nil
	}
	var head change.Version
	blob, err := repo.BlobAtHead(ctx, path)
	if head.Exists = blob != ""; head.Exists {
		head.Mode = f.Before.Mode
		head.Text, err = repo.Text(ctx, blob, path)
	}
	leaks := func(v change.Version) bool {
		return slices.ContainsFunc(credentials, func(c text.Credential) bool {
			value := f.Before.Text[c.Start:c.End]
			return strings.Contains(v.Text, value) && !strings.Contains(head.Text, value)
		})
	}
	if err != nil || !leaks(f.Before) {
		return nil, err
	}
	merged, fit := diff.Rebase(f.Before, f.After, head)
	if f.After.Exists && (fit == diff.Conflict || leaks(merged)) {
		merged = head
	}
	return &withheld{Head: head, Committed: merged}, nil
}

func (w *withheld) note(name string) change.Finding {
	words := "%s has uncommitted edits with what looks like a credential, so they stay uncommitted, and only this change is committed"
	if w.Committed == w.Head {
		words = "%s has uncommitted edits with what looks like a credential, and this change rests on them, so it is written but not committed"
	}
	return change.Found(change.LevelNote, "git", words, name)
}
