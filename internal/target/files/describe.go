package files

import (
	"context"
	"slices"

	"aerie/internal/change"
	"aerie/internal/change/diff"
	"aerie/internal/change/text"
	"aerie/internal/platform/git"
)

// describe gives the plan its files, its diff, and what a card says of each file. If the files are in
// several roots, the diff names each with its root.
func (t *Target) describe(work []*fileWork, plan *change.Plan) {
	roots, tops := t.Roots(), map[string]string{}
	for _, w := range work {
		plan.Files, tops[w.Path.File] = append(plan.Files, w.FileChange), w.top
	}
	root, inOne := RootOfAll(roots, plan.Files)
	t.MarkMoves(plan.Files)
	compared, findings := diff.Describe(plan.Files, func(path change.Path) (string, string) {
		if !inOne {
			return path.Name, path.Name
		}
		inRoot, _ := change.Within(root.Dir, path.File)
		inTop, _ := change.Within(tops[path.File], path.File)
		return inRoot, inTop
	})
	note := func(check, format string, args ...any) {
		findings = append(findings, change.Found(change.LevelNote, check, format, args...))
	}
	for _, f := range plan.Files {
		if f.Path.MovedTo != "" && plan.Least == change.Free {
			plan.Least, plan.Why = change.Approval, "it moves a file"
		} else if f.Path.MovedTo == "" && !f.After.Exists {
			plan.Least, plan.Why = change.Approval, "it deletes a file"
		}
		if f.Path.Asked() != f.Path.File {
			note("symlink", "%s leads by a symlink to %s, which is what changes", f.Path.Asked(), f.Path.Name)
		}
	}
	plan.Diff, plan.FileDiffs, plan.Findings = compared.String(), compared, append(plan.Findings, findings...)
}

// MarkMoves pairs the ends of each move. One that brings a file under another rule is shown whole, or text
// that was written freely could reach an agent's instructions unread.
func (t *Target) MarkMoves(files []change.FileChange) {
	diff.PairMoves(files)
	for i, f := range files {
		if f.Path.MovedFrom == "" {
			continue
		}
		old, rules := &files[change.IndexOf(files, f.Path.MovedFrom)].Path, t.Judge(f.Path.Spellings()...).Matches
		old.ShownWhole = len(rules) > 0 && !slices.Equal(rules, t.Judge(old.Spellings()...).Matches)
		files[i].Path.ShownWhole = old.ShownWhole
	}
}

// RootOfAll returns the root of the first file, and whether that is the root of them all.
func RootOfAll(roots []change.Root, files []change.FileChange) (change.Root, bool) {
	first, ok := change.RootOf(roots, files[0].Path.File)
	return first, ok && !slices.ContainsFunc(files, func(f change.FileChange) bool {
		root, _ := change.RootOf(roots, f.Path.File)
		return root != first
	})
}

// notes says what policy, health commands and git mean for the files of one place, and completes its payload.
func (t *Target) notes(ctx context.Context, p *payload, repo *git.Repo, outside change.Watch) (notes []change.Finding, _ error) {
	for _, f := range p.files {
		if outside != "" && t.Judge(f.Path.Spellings()...).Tier == change.Deny {
			notes = append(notes, change.Found(change.LevelWarning, "policy", "policy denies any change to %s", f.Path.Name))
		}
	}
	if !p.Observed && !p.Rollback {
		notes = append(notes, t.healthNotes(p.files)...)
	}
	if repo == nil {
		return notes, nil
	}
	p.Branch = repo.NextBranch(ctx)
	for i := range p.files {
		p.files[i].Path.Branch = p.Branch
	}
	if outside == change.WatchRevert {
		return notes, nil
	}
	fromGit, err := p.gitNotes(ctx, repo)
	return append(notes, fromGit...), err
}

func (p *payload) status(ctx context.Context, repo *git.Repo) (git.Status, error) {
	var paths, absent []string
	for _, f := range p.files {
		paths = append(paths, p.inTop(f))
		if !p.base(f).Exists {
			absent = append(absent, p.inTop(f))
		}
	}
	status, err := repo.Status(ctx, paths, absent)
	if err != nil {
		return status, change.Errorf(change.ErrConflict, "the repository %s cannot be read: %v", p.top, err).
			Hintf("see that git status works there for Aerie's user, then try again")
	}
	return status, nil
}

func (p *payload) gitNotes(ctx context.Context, repo *git.Repo) (notes []change.Finding, _ error) {
	status, err := p.status(ctx, repo)
	if err != nil {
		return nil, err
	}
	for i, f := range p.files {
		note := func(level change.Level, check, words string) {
			notes = append(notes, change.Found(level, check, words, f.Path.Name))
		}
		state := status.Files[p.inTop(f)]
		namesCredential := state == git.Untracked && f.Before.IsText() && len(text.Credentials(f.Before.Text)) > 0
		if namesCredential {
			p.NamesCredential = append(p.NamesCredential, i)
		}
		held, err := p.withhold(ctx, repo, i, state)
		switch {
		case err != nil:
			return nil, err
		case held != nil:
			notes = append(notes, held.note(f.Path.Name))
		case state == git.Ignored:
			note(change.LevelNote, "git", "git ignores %s, so it is written but not committed")
		case p.Observed && state == git.Clean:
			note(change.LevelNote, "git", "git already has %s as it is now, so there is nothing to commit")
		case p.Observed && namesCredential:
			note(change.LevelWarning, "git", "%s is not in git yet, and holds what looks like a credential; all of it would be committed")
		case p.Observed && (f.Before.Exists || state != git.Untracked):
			blob, _ := repo.BlobAtHead(ctx, p.inTop(f)) // Without an answer, the note stands.
			if !isBlob(ctx, repo, blob, p.inTop(f), f.Before) {
				note(change.LevelNote, "git", "git has another version of %s than the last approved one, so the commit will differ from this diff")
			}
		case p.Observed:
		case namesCredential:
			note(change.LevelWarning, "credential", "%s is not in git yet, and holds what looks like a credential; all of it goes first into a commit of its own")
		case state == git.Untracked:
			note(change.LevelNote, "git", "%s is not in git yet, so its uncommitted lines all go first into a commit of their own")
		case state.Uncommitted():
			note(change.LevelNote, "git", "%s has uncommitted edits, which go first into a commit of their own")
		}
	}
	return notes, nil
}
