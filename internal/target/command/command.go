// Package command is the target for activations: the commands that put written files
// into effect, such as loading a launchd agent. One with no files stands alone, as an agent's update does.
// The package also checks launchd's plists.
//
// A command cannot be taken back or safely repeated, so it runs at most once.
// Start reading at Target.Plan.
package command

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/platform/process"
	"aerie/internal/platform/required"
)

// Config is what a Target is made of.
type Config struct {
	Runner *process.Runner
	// AsWritten reports whether a file is still as its change left it.
	AsWritten func(change.FileChange) bool
}

// Target applies proposals of the kind command.
type Target struct{ Config }

// New makes the target.
func New(c Config) (*Target, error) {
	return &Target{Config: c}, required.Fields(c)
}

// activation is a request with the commands that it comes to, which alone are a proposal's payload.
type activation struct {
	change.Activation `json:"-"`
	Files             []change.FileChange `json:"-"`
	Steps             []step              `json:"steps"`
}

func decode(proposal change.Proposal) (activation, error) {
	p := activation{Activation: *proposal.Again.Activation, Files: proposal.Again.Changes}
	err := json.Unmarshal(proposal.Payload, &p)
	return p, err
}

type step struct {
	Argv []string `json:"argv"`
	// Harmless lists the exit statuses which say that there was nothing to do.
	Harmless []int `json:"harmless,omitempty"`
	// Lingers is a command that succeeds for as long as the step is still taking effect.
	Lingers []string `json:"lingers,omitempty"`
}

// Plan works out the exact commands. Its paths are the files', so that policy is asked
// about them again at the yes.
func (t *Target) Plan(_ context.Context, req change.Request) (plan change.Plan, err error) {
	if req.Activation == nil || len(req.Activation.Command) == 0 {
		return plan, change.Errorf(change.ErrInvalid, "the activation has no command").Hintf("change a file whose rule has activate")
	}
	p := activation{Activation: *req.Activation, Files: req.Changes}
	plan = change.Plan{Locks: []string{p.Dir}, Least: change.Approval, Why: "it runs a command", Wording: change.Wording{Irreversible: true}}
	plan.OtherFiles, plan.Again = p.Files, change.Request{Kind: change.KindCommand, Activation: req.Activation, Changes: p.Files}
	var agents []change.Section
	switch {
	case slices.Equal(p.Command, []string{"launchd"}):
		if p.Steps, agents, err = launchdSteps(p.Files); err != nil {
			return plan, err
		}
	case len(p.Files) == 0:
		p.Steps = []step{{Argv: p.Command}}
	default:
		for _, f := range p.Files {
			p.Steps = including(p.Steps, step{Argv: process.Fill(p.Command, f.Path.File)})
		}
	}
	for _, f := range p.Files {
		plan.Paths = append(plan.Paths, change.Path{Name: f.Path.Name, File: f.Path.File, Links: f.Path.Links})
	}
	if err := cmp.Or(t.moved(p), spareAerie(p.Steps)); err != nil {
		plan.Findings = []change.Finding{change.Found(change.LevelError, "activate", "%v", err)}
	}
	var lines strings.Builder
	for _, line := range spelled(p.Steps) {
		lines.WriteString(text.Safe(line) + "\n")
	}
	plan.Sections = append([]change.Section{{Title: "Runs once, in " + p.Dir, Body: lines.String()}}, agents...)
	for _, h := range p.Health {
		otherwise := ""
		if p.RollsBack {
			otherwise = ", or Aerie puts the files back as they last worked and activates them again"
		}
		if h.WasFailing {
			otherwise += ". It was failing before the change, and while it still is, nothing is put back"
		}
		plan.Findings = append(plan.Findings, change.Found(change.LevelNote, "health",
			"afterwards, the health command (%s) must pass within %s%s", process.Spell(h.Argv), h.Within, otherwise))
	}
	plan.Payload, err = change.Encode(p)
	return plan, err
}

// spelled writes the steps as the lines that one would type in a terminal.
func spelled(steps []step) (lines []string) {
	for _, s := range steps {
		if lines = append(lines, process.Spell(s.Argv)); s.Lingers != nil {
			lines = append(lines, process.While(s.Lingers...))
		}
	}
	return lines
}

func including(steps []step, s step) []step {
	if slices.ContainsFunc(steps, func(other step) bool { return slices.Equal(other.Argv, s.Argv) }) {
		return steps
	}
	return append(steps, s)
}

func (t *Target) moved(p activation) error {
	for _, f := range p.Files {
		if !t.AsWritten(f) {
			return &change.MovedError{Cause: f.Path.Name + " changed after it was written, so nothing was run; each applied change to it gets its own activation"}
		}
	}
	return nil
}

// Prepare fails with a *change.MovedError if a file is no longer as it was written. Its checkpoint
// is the health commands as they stand now, since one that was failing at the write may have recovered.
func (t *Target) Prepare(ctx context.Context, proposal change.Proposal) ([]byte, error) {
	p, err := decode(proposal)
	if err != nil {
		return nil, err
	}
	if err := t.moved(p); err != nil {
		return nil, err
	}
	for i, h := range p.Health {
		p.Health[i].WasFailing = h.WasFailing && !t.Runner.Healthy(ctx, h)
	}
	return json.Marshal(p.Health)
}

// CheckBase is the part of Prepare that runs no command.
func (t *Target) CheckBase(_ context.Context, proposal change.Proposal) error {
	p, err := decode(proposal)
	if err != nil {
		return err
	}
	return t.moved(p)
}

// prepared is the activation of a proposal that is applying, with the health of its checkpoint.
func prepared(proposal change.Proposal) (activation, error) {
	p, err := decode(proposal)
	if err != nil || len(proposal.Checkpoint) == 0 {
		return p, err
	}
	p.Health = nil
	err = json.Unmarshal(proposal.Checkpoint, &p.Health)
	if !slices.ContainsFunc(p.Health, func(h change.Health) bool { return !h.WasFailing }) {
		p.RollsBack = false // What was there before did not work either.
	}
	return p, err
}

// Apply runs the commands in order, and stops at the first that fails. What has run
// by then stays done, and the error names it.
func (t *Target) Apply(ctx context.Context, proposal change.Proposal) (change.Result, error) {
	p, err := prepared(proposal)
	if err != nil {
		return change.Result{}, err
	}
	if len(p.Files) == 0 {
		return t.runAlone(ctx, p.Dir, p.Steps[0].Argv)
	}
	done := ""
	for _, s := range p.Steps {
		err := t.Runner.Run(ctx, p.Dir, s.Argv...)
		if err == nil && s.Lingers != nil {
			err = t.awaitGone(ctx, p.Dir, s.Lingers)
		}
		if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || !slices.Contains(s.Harmless, exit.ExitCode())) {
			return p.rollBack(proposal, fmt.Errorf("%s failed: %w%s", process.Spell(s.Argv), err, done))
		}
		done += "\nalready run: " + process.Spell(s.Argv)
	}
	note, err := t.Runner.AwaitHealth(ctx, p.Health)
	if err != nil {
		return p.rollBack(proposal, err)
	}
	return change.Result{Note: note}, nil
}

// longestAlone leaves time for a download and an installation.
const longestAlone = 10 * time.Minute

// runAlone runs a command that follows no change to files. Only its own words can say what it did, so they are the note.
func (t *Target) runAlone(ctx context.Context, dir string, argv []string) (change.Result, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, longestAlone, fmt.Errorf("stopped at the limit of %d minutes", longestAlone/time.Minute))
	defer cancel()
	said, err := t.Runner.Work(ctx, process.Job{Dir: dir, Argv: argv})
	if err != nil {
		return change.Result{}, fmt.Errorf("%s failed: %w", process.Spell(argv), err)
	}
	return change.Result{Note: text.Mask(text.Safe(said))}, nil
}

// rollBack adds to a failure the follow-up that restores the last good files, if their rule has `health`.
func (p activation) rollBack(proposal change.Proposal, failure error) (change.Result, error) {
	if !p.RollsBack {
		return change.Result{}, failure
	}
	back := change.Request{
		Kind: change.KindFiles, Changes: change.Inverse(p.Files), Rollback: true,
		Title:  text.Clip("Roll back: "+strings.TrimPrefix(proposal.Title, "Activate: "), change.MaxTitle),
		Reason: text.Clip(fmt.Sprintf("its activation, #%d, failed: %v", proposal.ID, failure), change.MaxReason),
	}
	return change.Result{FollowUps: []change.FollowUp{{Request: back, SameYes: true}}},
		fmt.Errorf("%w\nAerie now puts the files back as they last worked, and activates them again", failure)
}

// Recover runs none of the commands, since they may have run already. It still waits for their health.
func (t *Target) Recover(ctx context.Context, proposal change.Proposal) (change.Result, error) {
	p, err := prepared(proposal)
	if err != nil {
		return change.Result{}, err
	}
	if _, err := t.Runner.AwaitHealth(ctx, p.Health); err != nil {
		return p.rollBack(proposal, fmt.Errorf("outcome unknown: Aerie was cut off while running it, and then %w", err))
	}
	return change.Result{}, errors.New("outcome unknown: Aerie was cut off while running it; see whether it took effect before you retry it")
}
