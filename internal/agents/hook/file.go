package hook

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/gate/intercept"
)

// proposal is the part of a call that becomes one proposal. name is what the agent is told that it changes.
type proposal struct {
	intercept.Write
	name string
	// skill is the folder of the skill that it is about, if it is.
	skill string
}

// add takes in what an access would do to the governed file.
func (p *proposal) add(a known.Access, r ruling) error {
	p.Recorded = p.Recorded && r.recorded && a.Job == nil
	if a.Job != nil {
		job, err := a.Job()
		p.name, p.Job = "your schedule", &job
		return err
	}
	edits, err := a.Edits()
	if err != nil {
		return err
	}
	if len(edits) == 0 {
		return errors.New("the call changes no line of it")
	}
	for _, e := range edits {
		e.Path = r.governed
		p.Edits = append(p.Edits, e)
	}
	return nil
}

// file sends the proposals to the service, and returns what the agent is told. others says that the
// call would also have written files that are not governed.
func (h Hook) file(ctx context.Context, proposals []proposal, others bool) string {
	var said []string
	var alone string
	for _, p := range proposals {
		filed, err := intercept.Intercepted{Passes: true}, error(nil)
		if len(p.Edits) > 0 || p.Job != nil {
			filed, err = h.File(ctx, p.Write)
		}
		if filed.Passes || (err != nil && p.Recorded && looksHarmless(ctx, p.Edits)) {
			others = true
			continue
		}
		said, alone = append(said, verdict(p, filed, err, true)), verdict(p, filed, err, false)
	}
	if len(said) == 0 || (len(said) == 1 && !others) {
		return alone
	}
	lead := "Aerie stopped this patch of governed files; the owner has been asked about each that is pending. " + stayPut
	if others {
		lead += " Its other files were not written: patch those by themselves."
	}
	return lead + " " + strings.Join(said, "; ") + "."
}

// verdict tells the agent what became of its write. What it must do comes before what may be cut off.
func verdict(asked proposal, p intercept.Intercepted, err error, briefly bool) string {
	name := text.Clip(asked.name, 60)
	switch {
	case briefly && err != nil:
		return fmt.Sprintf("%s is not proposed (%s)", name, text.Clip(err.Error(), 90))
	case briefly:
		return fmt.Sprintf("%s is proposal %d (%s)", name, p.ID, p.State)
	case errors.Is(err, change.ErrUnavailable):
		return fmt.Sprintf("Blocked: %s is governed by Aerie, which cannot be reached, so nothing was written. Do not work around this; tell the owner: %v", name, err)
	case err != nil:
		return fmt.Sprintf("Blocked: %s is governed by Aerie, and nothing was written or proposed: %v; %s", name, err, change.Hint(err))
	case p.State == change.Applied:
		return fmt.Sprintf("Done: Aerie has applied this change to %s itself, as proposal %d, so the file has it now. Do not retry.", name, p.ID)
	case p.State.Open() && asked.Job != nil:
		return fmt.Sprintf("Not done yet: %s is governed by Aerie. Your change is proposal %d, and the owner has been asked. %s Aerie makes it once the owner confirms.", name, p.ID, stayPut)
	case p.State.Open() && asked.skill != "":
		return fmt.Sprintf("Not written yet: %s is governed by Aerie. Your change is proposal %d, and the owner is asked when your turn ends. %s "+
			"Go on with this skill: all that you do to it joins that proposal, and you can read it back.", name, p.ID, stayPut)
	case p.State.Open():
		return fmt.Sprintf("Not written yet: %s is governed by Aerie. Your change is proposal %d, and the owner has been asked. %s "+
			"Further edits to this file build on it, though the file shows none of them until the owner confirms.", name, p.ID, stayPut)
	case p.State == change.Withdrawn:
		return fmt.Sprintf("That undoes your earlier edits to %s, so proposal %d is withdrawn and the file stays as it is. Do not retry.", name, p.ID)
	}
	return fmt.Sprintf("Blocked: this change to %s is proposal %d, which is %s. Do not retry it unchanged, or work around it. %s", name, p.ID, p.State, p.Outcome)
}
