package executor

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/executor/isolation"
	"aerie/internal/executor/store"
	"aerie/internal/platform/git"
	"aerie/internal/platform/postgres"
	"aerie/internal/target/files"
)

// Prepare holds the landing to its card: each file must go from the shown bytes to the shown bytes.
func (l lander) Prepare(ctx context.Context, p change.Proposal) ([]byte, error) {
	shown, err := decodeLanding(p)
	if err != nil {
		return nil, err
	}
	if row, err := l.store().Run(ctx, shown.Run); err == nil && busy(row.State) && !row.Returned {
		return nil, change.Errorf(change.ErrConflict, "run %d has been asked for more", row.ID).Hintf("wait for its next card")
	}
	if repo, err := isolation.Open(l.Files.Runner, shown.Dir); err == nil && repo.Busy() != "" && len(shown.PullRequest) == 0 {
		return nil, repo.Hindrance(git.Status{}, "") // HEAD is elsewhere only for the time being
	}
	repo, m, err := l.merge(ctx, shown.Landing)
	again := &change.Request{Kind: change.KindLand, Landing: p.Again.Landing}
	switch {
	case err != nil:
		return nil, err
	case !slices.Equal(m.Differences, shown.Differences):
		return nil, &change.MovedError{Cause: "its files changed after its diff was posted", Rebased: again}
	case len(shown.PullRequest) > 0:
		return json.Marshal(m)
	}
	checkpoint, err := l.Files.PrepareLanding(ctx, repo, m.Head, m.Differences)
	if err == nil && repo.Branch() != shown.Branch {
		return nil, &change.MovedError{Cause: "the checkout went to the branch " + repo.Branch() + " after its diff was posted", Rebased: again}
	}
	return checkpoint, err
}

// CheckBase is Prepare, which only tries the merge.
func (l lander) CheckBase(ctx context.Context, proposal change.Proposal) error {
	_, err := l.Prepare(ctx, proposal)
	return err
}

func (l lander) Apply(ctx context.Context, p change.Proposal) (result change.Result, err error) {
	shown, err := decodeLanding(p)
	if err != nil {
		return result, err
	}
	repo, err := isolation.Open(l.Files.Runner, shown.Dir)
	if err != nil {
		return result, fmt.Errorf("%w: %w", change.ErrUnsettled, err)
	}
	pushed := ""
	if len(shown.PullRequest) > 0 {
		pushed, result, err = l.publish(ctx, repo, p, shown.Landing)
	} else {
		result, err = l.Files.Land(ctx, p, files.Landing{Landing: shown.Landing, Differences: shown.Differences})
	}
	if err != nil {
		return result, err
	}
	if shown.Run == 0 {
		return result, nil
	}
	// If this fails, the run still follows its card.
	_ = l.inTurn(ctx, shown.Run, func(ctx context.Context, row store.AerieRun) error {
		if row.State == Complete || row.Result != cmp.Or(shown.Unformatted, shown.Result) { // an old card of its was proposed again
			return nil
		}
		if pushed != "" || (row.Branch != "" && repo.DropRef(ctx, "refs/heads/"+row.Branch, shown.Result) == nil) {
			row.Branch = pushed
		}
		row.State, row.Error, row.Proposal = Complete, "", p.ID
		return l.move(ctx, row)
	})
	return result, nil
}

// publish happens at most once, since a pull request cannot be taken back.
func (l lander) publish(ctx context.Context, repo *git.Repo, p change.Proposal, asked change.Landing) (name string, result change.Result, err error) {
	if p.Recoveries > 0 {
		return "", result, fmt.Errorf("outcome unknown: Aerie stopped while it pushed to %s; look there before you retry", asked.Remote)
	}
	if result.Commit = asked.Result; !asked.Commits {
		var m isolation.Merged
		if err := json.Unmarshal(p.Checkpoint, &m); err != nil {
			return "", change.Result{}, err
		}
		if result.Commit, err = repo.SignedCommitTree(ctx, m.Tree, p.CommitMessage(p.Title), asked.Base); err != nil {
			return "", change.Result{}, err
		}
	}
	if name = fmt.Sprint("aerie/run-", asked.Run); asked.Run == 0 {
		name = fmt.Sprint("aerie/proposal-", p.ID)
	}
	if name, err = branch(ctx, repo, name, result.Commit); err != nil {
		return "", change.Result{}, err
	}
	said, err := isolation.Publish(ctx, l.Files.Runner, repo, l.publishDir(p), asked.Remote, name, asked.PullRequest)
	if err != nil {
		return "", change.Result{}, err
	}
	result.Note = strings.TrimSpace(fmt.Sprintf("Pushed %s to %s.\n%s", name, asked.Remote, said))
	return name, result, nil
}

// publishDir is the worktree in which a pull request is opened.
func (l lander) publishDir(p change.Proposal) string {
	return filepath.Join(l.Settings().Executor.Isolation.Dir, fmt.Sprint("proposal-", p.ID))
}

func (l lander) Recover(ctx context.Context, p change.Proposal) (change.Result, error) {
	if shown, err := decodeLanding(p); err == nil && len(shown.PullRequest) > 0 {
		if repo, err := isolation.Open(l.Files.Runner, shown.Dir); err == nil {
			_ = isolation.Reopen(l.Files.Runner, repo, l.publishDir(p), isolation.Capture{}).Remove(ctx) // it may never have been made
		}
	}
	return l.Apply(ctx, p)
}

// Discard has the run follow its card at once.
func (l lander) Discard(ctx context.Context, p change.Proposal) error {
	row, err := postgres.OrZero(l.store().RunOfProposal(ctx, p.ID))
	if err != nil || row.State != AwaitingApproval {
		return err
	}
	return l.advance(ctx, row.ID)
}
