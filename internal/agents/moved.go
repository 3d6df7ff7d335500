package agents

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"aerie/internal/agents/guard"
	"aerie/internal/change"
	"aerie/internal/change/text"
)

var fromGuard = change.Origin{Actor: change.NamedAgent("guard")}

// FileMoved tells the owner of each thing that a guard has moved aside: with a proposal to make the file
// if it is a governed one, and else with a notice. An agent that keeps planting a file gets one of each in an hour.
func (a *Agents) FileMoved(ctx context.Context) (failures error) {
	for _, m := range guard.ListMoved(a.Home) {
		err := a.fileMoved(ctx, m)
		if err == nil {
			err = m.Done()
		}
		failures = errors.Join(failures, err)
	}
	return failures
}

func (a *Agents) fileMoved(ctx context.Context, m guard.Moved) error {
	if proposed, err := a.proposeMoved(ctx, m); err != nil || proposed {
		return err
	}
	words := fmt.Sprintf("%s appeared while an agent ran guarded. Since an agent or a login would load it, it has been moved to %s. "+
		"If it is yours, stop the guarded agents, move it back, and start them again.", m.Path, m.Aside)
	if m.Failure != "" {
		words = fmt.Sprintf("%s appeared while an agent ran guarded, and could not be moved aside: %s. An agent or a login would load it, so remove it unless it is yours.", m.Path, m.Failure)
	}
	hour := a.Now().Truncate(time.Hour)
	if a.toldOfMove[m.Path].Equal(hour) && m.Failure == "" {
		return nil
	}
	err := errors.Join(
		a.Gate.Note(ctx, change.Event{Type: change.EventInvalid, Actor: fromGuard.Actor.Name, Detail: words}),
		a.Notify(ctx, change.Notice{Key: fmt.Sprint("moved ", m.Path, m.Failure, hour.Unix()), Topic: change.Failures, Subject: "the guard", Text: words}),
	)
	if err == nil {
		a.toldOfMove[m.Path] = hour
	}
	return err
}

// proposeMoved removes the file that was moved, once a proposal holds its bytes.
func (a *Agents) proposeMoved(ctx context.Context, m guard.Moved) (proposed bool, _ error) {
	content, isText := readMoved(m.Aside)
	if !isText || a.Gate.Judge(m.Path).Tier == change.Deny {
		return false, nil
	}
	last, err := a.Gate.Newest(ctx, m.Path, fromGuard)
	if err != nil || last.State.Open() || (last.ID != 0 && a.Now().Sub(last.CreatedAt) < time.Hour) {
		return false, err
	}
	p, _, err := a.Gate.Propose(ctx, change.Request{
		Kind: change.KindFiles, Origin: fromGuard, Title: text.Line("create "+filepath.Base(m.Path), change.MaxTitle),
		Reason: "This file appeared while an agent ran guarded. The agent would load it, so the guard has taken it away until you decide.",
		Edits:  []change.Edit{{Path: m.Path, Content: &content}},
	})
	if change.Actionable(err) || (err == nil && p.State != change.Pending) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	if now, _ := readMoved(m.Aside); now == content { // Its writer may still have had it open.
		_ = os.Remove(m.Aside) // At worst a copy stays.
	}
	return true, nil
}

// readMoved follows no symlink, since one could lead to a file that is hidden from the agent.
func readMoved(path string) (content string, isText bool) {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", false
	}
	defer f.Close()
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	read, err := io.ReadAll(io.LimitReader(f, change.MaxTextBytes+1))
	return string(read), err == nil && change.CheckText(path, string(read)) == nil
}
