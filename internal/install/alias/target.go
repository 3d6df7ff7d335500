package alias

import (
	"context"
	"path/filepath"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/diff"
	"aerie/internal/platform/homedir"
)

// Target applies proposals of the kind alias. Such a request has one edit, whose Old and New are those of an Edit.
type Target struct{ Home homedir.Home }

func (e Edit) request() change.Request {
	return change.Request{Kind: change.KindAlias, Edits: []change.Edit{{Path: e.File, Old: &e.Old, New: &e.New}}}
}

// editOf refuses any line that is not one of Aerie's aliases.
func editOf(req change.Request) (Edit, error) {
	isOurs := func(line *string) bool {
		return line != nil && (*line == "" || (strings.HasPrefix(*line, "alias ") && strings.HasSuffix(*line, mark) && !strings.ContainsAny(*line, "\r\n")))
	}
	if len(req.Edits) != 1 || !filepath.IsAbs(req.Edits[0].Path) || !isOurs(req.Edits[0].Old) || !isOurs(req.Edits[0].New) {
		return Edit{}, change.Errorf(change.ErrInvalid, "that is not an alias of Aerie's").Hintf("aerie guard install proposes one")
	}
	return Edit{File: req.Edits[0].Path, Old: *req.Edits[0].Old, New: *req.Edits[0].New}, nil
}

// Plan shows no other line of the file. People keep keys there, and an agent can read any proposal.
func (t Target) Plan(_ context.Context, req change.Request) (change.Plan, error) {
	e, err := editOf(req)
	if err != nil {
		return change.Plan{}, err
	}
	f, err := e.read(t.Home)
	if err != nil {
		return change.Plan{}, err
	}
	if f.Before == f.After {
		return change.Plan{}, change.Errorf(change.ErrNoChange, "%s is as this would leave it", e.File).Hintf("open a new terminal, which reads that file")
	}
	alone := func(line string) change.Version { return change.Holding(Edit{New: line}.apply("")) }
	plan := change.Plan{
		Diff: diff.Unified(e.File[1:], alone(e.Old), alone(e.New)), Locks: []string{e.File}, Again: e.request(), Payload: []byte("{}"),
		Least: change.Approval, Why: "your shell runs it", Wording: change.Wording{DiffTitle: "At the end of " + e.File, OnlyText: true},
	}
	if start, _, _ := strings.Cut(e.New, "="); start != "" && strings.Count("\n"+f.After.Text, "\n"+start+"=") > 1 {
		plan.Findings = append(plan.Findings, change.Found(change.LevelWarning, "alias", "%s has an %s already, and this one overrides it", e.File, start))
	}
	return plan, nil
}

// Prepare has nothing to check, since the edit fits whatever else the file holds by then.
func (t Target) Prepare(context.Context, change.Proposal) ([]byte, error) { return nil, nil }

// Apply replaces the file at once, so after an error it is as it was.
func (t Target) Apply(_ context.Context, p change.Proposal) (change.Result, error) {
	e, err := editOf(p.Again)
	if err == nil {
		err = e.write(t.Home)
	}
	if err != nil {
		return change.Result{}, err
	}
	return change.Result{Undo: new(Edit{File: e.File, Old: e.New, New: e.Old}.request())}, nil
}

// Recover applies it again, which changes nothing if the file was written before the crash.
func (t Target) Recover(ctx context.Context, p change.Proposal) (change.Result, error) {
	return t.Apply(ctx, p)
}
