package executor

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/executor/isolation"
	"aerie/internal/executor/store"
	"aerie/internal/platform/git"
)

// Workspace returns the repository that a conversation is in at this moment, or the zero value.
func (e *Executor) Workspace(ctx context.Context, in change.Origin) (change.Root, error) {
	if in.Chat == "" {
		return change.Root{}, nil
	}
	name, err := e.store().Workspace(ctx, in.Conversation())
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return change.Root{}, err
	}
	repo, _ := e.Settings().Executor.Repo(name) // one that is no longer listed is none
	return change.Root{Name: repo.Name, Dir: repo.Path}, nil
}

// Move takes a conversation to a repository, or with ~ out of any, and says so.
func (e *Executor) Move(ctx context.Context, in change.Origin, name string) (string, error) {
	if in.Chat == "" {
		return "", change.Errorf(change.ErrInvalid, "only a conversation can move to a repository").Hintf("say it in chat, or in aerie chat")
	}
	said := "This conversation is in no repository now."
	if name != "~" {
		repo, err := e.Settings().Executor.Repo(name)
		if err != nil {
			return "", err
		}
		said = "This conversation is now in " + repo.Name + ", at " + repo.Path + "."
	}
	return said, e.store().SetWorkspace(ctx, store.SetWorkspaceParams{Conversation: in.Conversation(), Repo: name})
}

// Edit returns the request that makes one file of a repository hold after. It is bound to that
// repository, wherever the conversation goes.
func (e *Executor) Edit(ctx context.Context, name, path string, after change.Version) (req change.Request, err error) {
	settings, repo, err := e.repo(name)
	if err != nil {
		return req, err
	}
	var absent []string
	if blob, _ := repo.BlobAtHead(ctx, path); blob == "" {
		absent = []string{path}
	}
	status, err := repo.Status(ctx, []string{path}, absent)
	if err != nil {
		return req, err
	}
	if state := status.Files[path]; state != git.Clean {
		return req, change.Errorf(change.ErrConflict, "%s is %s in git, so a change to it cannot be proposed", path, state).Hintf("ask the owner to commit it first")
	}
	head, err := isolation.Head(ctx, repo)
	if err != nil {
		return req, err
	}
	result, err := repo.Edited(ctx, head, path, after)
	if err == nil {
		result, err = repo.CommitTree(ctx, result, "edit "+path, head)
	}
	return change.Request{Kind: change.KindLand, Landing: landing(settings, head, result)}, err
}
