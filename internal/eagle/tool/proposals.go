package tool

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/feature"
)

func sections(p change.Proposal) string {
	var b strings.Builder
	for _, section := range p.Sections {
		b.WriteString("\n" + text.Mask(section.Title) + "\n" + text.Mask(section.Body) + "\n")
	}
	return b.String()
}

type proposalsArguments struct {
	State  change.State `json:"state,omitempty" jsonschema:"Only those in a state, such as pending, applied or rejected"`
	Before int64        `json:"before,omitempty" jsonschema:"Only those below this number"`
}

func (s Set) listProposals(ctx context.Context, in proposalsArguments) (string, error) {
	if in.State != "" && !slices.Contains(change.States, in.State) {
		return "", change.Errorf(change.ErrInvalid, "there is no state named %q", in.State).Hintf("the states are %v", change.States)
	}
	page, next, err := s.Gate.List(ctx, in.State, in.Before, 30)
	if err != nil {
		return "", fmt.Errorf("list the proposals: %w", err)
	}
	var b strings.Builder
	for _, p := range page {
		fmt.Fprintf(&b, "%d %s, %s, by %s: %s", p.ID, p.Standing(), p.CreatedAt.In(s.LocalNow().Location()).Format(time.DateOnly), p.Proposer, p.Title)
		if p.Outcome != "" {
			b.WriteString(" (" + text.Line(p.Outcome, 300) + ")")
		}
		b.WriteString("\n")
	}
	if next != 0 {
		fmt.Fprintf(&b, "[there is more: call again with before %d]", next)
	}
	return cmp.Or(b.String(), "There are no such proposals."), nil
}

type showArguments struct {
	ID int64 `json:"id" jsonschema:"The proposal's number"`
	feature.Paging
}

func (s Set) showProposal(ctx context.Context, in showArguments) (string, error) {
	p, err := s.Gate.Get(ctx, in.ID)
	if err != nil {
		return "", err
	}
	details := sections(p) + "\n" + text.Mask(p.Diff)
	if slices.ContainsFunc(p.Paths, func(path change.Path) bool { return s.Gate.Judge(path.Spellings()...).Hidden }) {
		details = "Its diff is left out, since a file of it is hidden."
	}
	return in.Page(fmt.Sprintf("%sProposed by %s: %s\n%s", feature.Summary(p), p.Proposer, p.Reason, details))
}

type blameArguments struct {
	Path string `json:"path" jsonschema:"The file, as root:relative/path"`
	feature.Paging
}

func (s Set) blame(ctx context.Context, in blameArguments) (string, error) {
	blamed, err := s.Gate.Blame(ctx, in.Path)
	if err != nil {
		return "", err
	}
	return in.Page(blamed.In(s.LocalNow().Location()))
}

type withdrawArguments struct {
	ID     int64  `json:"id" jsonschema:"The proposal's number"`
	Reason string `json:"reason,omitempty" jsonschema:"Why it is no longer wanted"`
}

func (s Set) withdrawProposal(ctx context.Context, in withdrawArguments) (string, error) {
	if err := s.mayTakeBack(ctx, in.ID); err != nil {
		return "", err
	}
	p, err := s.Gate.Withdraw(ctx, in.ID, change.Decision{By: s.From.Actor, Reason: in.Reason})
	if err != nil {
		return "", err
	}
	return text.Clip(feature.Summary(p), feature.PageBytes), nil
}

// mayTakeBack keeps a run that nobody attends away from what a person asked for. The gate checks the rest.
func (s Set) mayTakeBack(ctx context.Context, id int64) error {
	if id == 0 || s.From.For != "" {
		return nil
	}
	p, err := s.Gate.Get(ctx, id)
	if err == nil && p.Origin.For != "" {
		return change.Errorf(change.ErrForbidden, "proposal %d was asked for in a conversation", id).Hintf("leave it to the owner")
	}
	return err
}
