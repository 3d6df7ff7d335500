package asana

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

const longestComment = 4000

// commentStep returns the step that posts or deletes a comment, and leaves its task as it is.
func (t Target) commentStep(ctx context.Context, m *Mirror, edit change.TaskEdit, plan *change.Plan) (step, error) {
	comment := *edit.Comment
	if comment.Text = strings.TrimSpace(comment.Text); comment.Gid == "" {
		if edit.Gid == "" || comment.Text == "" || len([]rune(comment.Text)) > longestComment || text.Safe(comment.Text) != comment.Text {
			return step{}, change.Errorf(change.ErrInvalid, "a comment is up to %d characters on a task that exists, with no credential in it", longestComment).Hintf("give gid, and write it more plainly")
		}
		plan.Least, plan.Why = change.Approval, "others are told of a comment at once, in your name"
	}
	s, err := t.unchanged(ctx, m, edit, plan)
	s.Comment = &comment
	return s, err
}

func (s step) describeComment() string {
	sign, what := "+", "comment on "
	if s.Comment.Gid != "" {
		sign, what = "-", "delete the comment on "
	}
	return sign + what + s.name() + ":\n" + sign + strings.ReplaceAll(s.Comment.Text, "\n", "\n"+sign) + "\n"
}

// sendComment makes the step, and returns the comment as the step that takes it back has it.
func (a *applying) sendComment(ctx context.Context, s step) (back change.Comment, err error) {
	back.Text = s.Comment.Text
	if s.Comment.Gid != "" {
		if _, err = a.Client.send(ctx, http.MethodDelete, "/stories/"+url.PathEscape(s.Comment.Gid), nil); outOfReach(err) {
			err = nil
		}
		return back, err
	}
	content, _ := json.Marshal(envelope[fields]{fields{Text: s.Comment.Text}}) // It holds only text.
	answer, err := a.Client.send(ctx, http.MethodPost, taskPath(s.Before.Gid)+"/stories", content)
	if err != nil {
		return back, err
	}
	var made envelope[story]
	if json.Unmarshal(answer, &made) != nil || made.Data.GID == "" { // With no gid, its undo would post it again.
		return back, errNotAsana
	}
	back.Gid = made.Data.GID
	return back, nil
}

// lookForComment finds out whether a step whose answer was lost has been made.
func (a *applying) lookForComment(ctx context.Context, s step) (back change.Comment, made bool, err error) {
	stories, err := a.Client.stories(ctx, s.Before.Gid)
	back.Text = s.Comment.Text
	if s.Comment.Gid != "" {
		return back, !slices.ContainsFunc(stories, func(other story) bool { return other.GID == s.Comment.Gid }), err
	}
	for _, other := range stories {
		if string(other.Text) == back.Text && other.CreatedAt != nil && other.CreatedAt.After(a.Sent.Add(-overlap)) {
			back.Gid = other.GID
		}
	}
	return back, back.Gid != "", err
}
