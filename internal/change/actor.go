package change

import (
	"cmp"
	"fmt"

	"aerie/internal/change/text"
)

// Agent is the actor behind the agent's token, and Eagle is Aerie's own assistant. Watcher
// is both the actor and the task of what is found on disk.
const (
	Agent   = "agent"
	Eagle   = "eagle"
	Watcher = "watcher"
	// Executor proposes what a run made.
	Executor = "executor"
	// Rewind is the task of an approver who takes back what anyone or anything wrote.
	Rewind = "rewind"
)

// OwnerByHand is the actor of an edit that the watcher found, and that only the owner can have made.
var OwnerByHand = Actor{ID: Watcher, Name: "owner"}

// NamedAgent is the holder of the agent's token, under the name that it gives itself.
func NamedAgent(name string) Actor { return Actor{ID: Agent, Name: text.Line(name, 40)} }

// Actor is whoever proposes or decides.
type Actor struct {
	// ID is stable: "owner", "agent", or a chat user as SYSTEM:ID.
	ID   string `json:"id"`
	Name string `json:"name,omitempty"`
	// Owner may reject, undo and withdraw anything. Approver may also confirm.
	Owner    bool `json:"-"`
	Approver bool `json:"-"`
}

func (a Actor) String() string {
	if a.Name == "" {
		return a.ID
	}
	return a.Name + " (" + a.ID + ")"
}

// Origin is where a request came from.
type Origin struct {
	Actor Actor `json:"actor,omitzero"`
	// Task is set when a built-in task asks. No outside caller can set it.
	Task string `json:"task,omitempty"`
	// For is the approver who asked Eagle for it. That is no yes.
	For string `json:"for,omitempty"`
	// Job is the scheduled job that asks, or whose brief stands in the thread of the request.
	Job string `json:"job,omitempty"`
	// Session is the agent's own conversation, for a write that the hook stopped.
	Session string `json:"session,omitempty"`
	// Chat, Thread and Message place a request that was made in chat.
	Chat    string `json:"chat,omitempty"`
	Thread  string `json:"thread,omitempty"`
	Message string `json:"message,omitempty"`
	// Author is set if Actor has taken up someone else's change, and Reuse then says how. It gives the author no rights.
	Author Actor `json:"author,omitzero"`
	Reuse  Reuse `json:"reuse,omitempty"`
}

// Reuse is a way to make a new proposal from an earlier one.
type Reuse string

// The ways to reuse a proposal.
const (
	Retried Reuse = "retried"
	Edited  Reuse = "edited"
)

// Reusing returns the origin of a proposal that o makes from an earlier one. The first author stays
// named, however often the change is taken up, and so does the fact that it was edited.
func (o Origin) Reusing(earlier Origin, how Reuse) Origin {
	author := cmp.Or(earlier.Author, earlier.Actor)
	if author.ID == o.Actor.ID {
		return o
	}
	if earlier.Reuse == Edited {
		how = Edited
	}
	o.Author, o.Reuse = Actor{ID: author.ID, Name: author.Name}, how
	return o
}

// Proposer names who asks, as in "hermes (agent)" or "hermes (agent), retried by owner".
func (o Origin) Proposer() string {
	if o.Reuse == "" {
		return o.Actor.String()
	}
	return fmt.Sprintf("%s, %s by %s", o.Author, o.Reuse, o.Actor)
}

// Conversation names the thread that it is in.
func (o Origin) Conversation() string { return o.Chat + " " + o.Thread }

// Decision is an answer to a proposal.
type Decision struct {
	By Actor
	// Digest, when set, must be the proposal's.
	Digest string
	Reason string
	// Go is a typed `go` or its equal, as against `ok`, `yes` or a reaction.
	Go bool
	// Named says that it singled the proposal out, by its number or its card.
	Named bool
}
