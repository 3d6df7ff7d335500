package agents

import (
	"context"
	"fmt"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/feature"
	"aerie/internal/gate/intercept"
)

// News says how those of an agent's proposals ended that its conversation has not been told of, and counts them as told.
func (a *Agents) News(ctx context.Context, c intercept.Conversation) (string, error) {
	from := c.Origin()
	a.writes.TurnBegins(from)
	if err := a.Provenance.Note(ctx, c); err != nil {
		return "", err
	}
	ended, err := a.Gate.UntoldOutcomes(ctx, from.Actor, from.Session)
	if err != nil {
		return "", err
	}
	if len(ended) == 0 {
		return "", nil
	}
	var news strings.Builder
	news.WriteString("From Aerie, on the changes that you proposed:\n")
	var told []change.Proposal
	for _, p := range ended {
		told = append(told, p.Proposal)
		fmt.Fprintf(&news, "- Proposal %d (%s) %s", p.Asked, p.Title, endings[p.State])
		if p.ID != p.Asked {
			fmt.Fprintf(&news, " (in the end it was proposal %d)", p.ID)
		}
		if p.UndoneBy != 0 {
			news.WriteString(", and then the owner undid it")
		}
		if p.Outcome != "" {
			news.WriteString(": " + text.Line(p.Outcome, 500))
		}
		edits, err := a.Gate.OwnersEdits(ctx, p.Asked)
		if err != nil {
			return "", err
		}
		news.WriteString("\n" + feature.Edited(p.Asked, edits))
	}
	return text.Mask(news.String()), a.Gate.MarkTold(ctx, from.Session, told...)
}

var endings = map[change.State]string{
	change.Applied:  "was applied",
	change.Rejected: "was rejected by the owner, so do not propose it again unchanged",
	change.Failed:   "was approved but failed, and is not applied",
	change.Expired:  "expired unanswered",
	change.Stale:    "no longer fitted, and is not applied",
}
