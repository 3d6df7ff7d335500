package agents

import (
	"cmp"
	"context"
	"time"

	"aerie/internal/change/text"
	"aerie/internal/feature"
	"aerie/internal/model"
	"aerie/internal/platform/poll"
)

// WaitName is the name of the tool that waits for a decision.
const WaitName = "wait_for_decision"

type waitArguments struct {
	ID      int64 `json:"id" jsonschema:"The proposal's number"`
	Seconds int   `json:"seconds,omitempty" jsonschema:"How long to wait: 30 unless given, and 55 at most"`
}

// waitTool is the tool that only other agents get. Eagle's cards are posted after its turn, so it
// would wait in vain.
func (a *Agents) waitTool() model.Tool {
	return model.NewTool(WaitName, "Wait a short while for the owner to decide a proposal, and get its state, with the reason if it was rejected. "+
		"The owner may take hours: if it is still pending, say so and go on, rather than call this again and again.", feature.Reads, a.wait)
}

func (a *Agents) wait(ctx context.Context, in waitArguments) (string, error) {
	// MCP clients give up on a call after a minute.
	waiting, cancel := context.WithTimeout(ctx, time.Duration(min(cmp.Or(in.Seconds, 30), 55))*time.Second)
	defer cancel()
	for {
		p, err := a.Gate.Last(ctx, in.ID)
		if err != nil {
			return "", err
		}
		if a.writes.Release(p.ID); !p.State.Open() || poll.Sleep(waiting, 200*time.Millisecond) != nil {
			edits, err := a.Gate.OwnersEdits(ctx, in.ID)
			return text.Clip(feature.Edited(in.ID, edits)+feature.Summary(p), feature.PageBytes), err
		}
	}
}
