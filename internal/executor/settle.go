package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/executor/isolation"
	"aerie/internal/executor/store"
	"aerie/internal/platform/git"
	"aerie/internal/platform/postgres"
)

// settle takes up a run that its worker has handed back.
func (e *Executor) settle(ctx context.Context, row *store.AerieRun) error {
	late := final(row.State)
	failure := e.unpack(ctx, row)
	switch {
	case late:
		return e.move(ctx, *row)
	case row.Conflicts > 0 && !row.Cancelled && (row.Error != "" || (failure == nil && row.PatchPath == "" && !endsInQuestion(row.Summary))):
		row.State, row.Error = Blocked, fmt.Sprintf("%s; its change that conflicted is in %s", cmp.Or(row.Error, "it made no change on the new code"), folder(e.dir).conflicted(row.ID, row.Conflicts))
	case row.Error != "" && !row.Cancelled && len(row.More) > 0: // what it had before is worth another try
		row.State = Blocked
	case row.Error != "" || row.Cancelled:
		row.State, row.Error = Abandoned, cmp.Or(row.Error, cancelled)
	case failure == nil && row.PatchPath == "" && endsInQuestion(row.Summary):
		return e.ask(ctx, row)
	case failure == nil && (row.PatchPath == "" || !row.Apply || !row.Isolated):
		row.State = Complete
	case failure == nil:
		if failure = e.propose(ctx, row); failure == nil {
			return e.move(ctx, *row)
		}
		if errors.Is(failure, errOutdated) && e.mayRedo(*row) {
			return e.redo(ctx, *row, failure.Error())
		}
	}
	if failure != nil && (postgres.Down(failure) || ctx.Err() != nil) {
		return failure
	} else if failure != nil && row.Error == "" {
		row.State, row.Error = Blocked, failure.Error()
	}
	return e.tell(ctx, *row)
}

// unpack puts a run's patch in its file, and its commits where git will keep them.
func (e *Executor) unpack(ctx context.Context, row *store.AerieRun) error {
	parcel, err := e.store().Parcel(ctx, row.ID)
	if err != nil {
		return err
	}
	path := folder(e.dir).patch(row.ID)
	if parcel.Patch != nil {
		if err := errors.Join(os.MkdirAll(e.dir, 0o700), os.WriteFile(path, parcel.Patch, 0o600)); err != nil {
			return err
		}
	}
	info, err := os.Stat(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if info == nil || info.Size() == 0 || row.Result == row.Base { // It made no patch.
		row.PatchPath = ""
		return nil
	}
	if row.PatchPath = path; !row.Isolated {
		return nil
	}
	_, repo, err := e.repo(row.Repo)
	if err != nil {
		return err
	}
	received, err := isolation.Receive(ctx, repo, isolation.Capture{Base: row.Base, Result: row.Result}, parcel.Bundle, parcel.Patch)
	if err != nil {
		return err
	}
	if row.Base, row.Result = received.Base, received.Result; !row.Commits {
		return repo.SetRef(ctx, holdRef(row.ID), row.Result, "")
	}
	row.Branch, err = branch(ctx, repo, fmt.Sprint("aerie/run-", row.ID), row.Result)
	return err
}

// holdRef keeps a run's commits from git's collection while it has no branch.
func holdRef(id int64) string { return fmt.Sprint("refs/aerie/runs/", id) }

// branch points a branch at a commit. If one of that name has other work, it takes another name.
func branch(ctx context.Context, repo *git.Repo, name, commit string) (string, error) {
	tip, err := repo.Resolve(ctx, "refs/heads/"+name)
	if err != nil {
		return "", err
	}
	if tip != "" && tip != commit && (!repo.Descends(ctx, commit, tip) || repo.Branch() == name) {
		name, tip = name+"-"+commit[:8], ""
	}
	return name, repo.SetRef(ctx, "refs/heads/"+name, commit, tip)
}

func (e *Executor) propose(ctx context.Context, row *store.AerieRun) error {
	repo, _, err := e.repo(row.Repo)
	if err != nil {
		return err
	}
	req := change.Request{
		Kind: change.KindLand, Title: title(row.Task), Reason: fmt.Sprintf("This is what run %d made in %s.", row.ID, row.Repo),
		Origin:  change.Origin{Actor: change.Actor{ID: change.Executor}, Chat: row.Origin.Chat, Thread: row.Origin.Thread, Message: row.Origin.Message},
		Landing: landing(repo, row.Base, row.Result),
	}
	req.Landing.Run, req.Landing.Commits, req.Landing.Failing, req.Landing.Summary = row.ID, row.Commits, row.Failing, row.Summary
	req.Landing.Unguarded, req.Landing.Tested = row.Unguarded, &row.Tested
	if earlier, err := e.Gate.Get(ctx, row.Proposal); err == nil && earlier.State == change.Pending {
		req.Replaces, req.Origin.For = earlier.ID, row.Origin.Actor.ID
	}
	p, _, err := e.Gate.Propose(ctx, req)
	if err != nil {
		return err
	}
	if p.State == change.Refused {
		return p.Unmet(change.Pending)
	}
	row.State, row.Proposal = AwaitingApproval, p.ID
	return nil
}

// endsInQuestion looks at a worker's last few lines, since a question is often followed by the choices.
func endsInQuestion(said string) bool {
	lines := strings.FieldsFunc(said, func(r rune) bool { return r == '\n' })
	return slices.ContainsFunc(lines[max(len(lines)-6, 0):], func(line string) bool {
		line = strings.TrimRight(line, " \t\r*_)\"")
		return strings.HasSuffix(line, "?") || strings.HasSuffix(line, "？")
	})
}

func awaitsAnswer(row store.AerieRun) bool { return row.State == Blocked && row.Question != "" }

const questionKey = change.QuestionKey + "of run %d after %d"

// ask passes the worker's question on to the owner, and leaves the run waiting for the answer.
func (e *Executor) ask(ctx context.Context, row *store.AerieRun) error {
	row.State, row.Error, row.Question = Blocked, "it waits for an answer to its question", row.Summary
	err := e.Notify(ctx, change.Notice{
		Key: fmt.Sprintf(questionKey, row.ID, len(row.More)), To: row.Origin, Subject: fmt.Sprint("run ", row.ID), Prose: row.Question,
		Text: fmt.Sprintf("Run %d has a question. Your next reply here answers it; later, say: continue %[1]d, and the answer. To end it, say: cancel %[1]d", row.ID),
	})
	if err != nil {
		return err
	}
	return e.move(ctx, *row)
}

// Answering returns the start of the command that answers a notice's question, or "" if its run no longer waits.
func (e *Executor) Answering(ctx context.Context, key string) (command string, err error) {
	var id int64
	var asked int
	if _, err := fmt.Sscanf(key, questionKey, &id, &asked); err != nil {
		return "", fmt.Errorf("read the key %q: %w", key, err)
	}
	// The notice is queued a moment before the run's state is stored, and both happen in one turn.
	err = e.inTurn(ctx, id, func(_ context.Context, row store.AerieRun) error {
		if awaitsAnswer(row) && len(row.More) == asked {
			command = fmt.Sprint("continue ", id)
		}
		return nil
	})
	return command, err
}
