package change

import (
	"fmt"
	"strings"
	"time"
)

// EventType names an entry of the record. A transition's type is the state that
// it leads to; the constants below are the rest.
type EventType string

// Events that are not named after a state.
const (
	// EventProposed files a pending proposal.
	EventProposed EventType = "proposed"
	// EventApproved moves it to applying.
	EventApproved EventType = "approved"
	// EventHeld is a valid yes that could not be acted on. The proposal stays pending.
	EventHeld EventType = "held"
	// EventEdited says that the owner changed a proposal, which is then superseded. Its detail is the difference.
	EventEdited EventType = "edited"
	// EventStuck says, once, that a change can be neither finished nor put back for now. Its
	// detail is the cause. Aerie goes on trying.
	EventStuck EventType = "stuck"
	// EventIgnored is an answer that did not count.
	EventIgnored EventType = "ignored"
	// EventInvalid is a request that was too malformed to become a proposal.
	EventInvalid EventType = "invalid"
	// EventReminded comes once, shortly before expiry.
	EventReminded EventType = "reminded"
	// EventSettings is a reload, good or bad.
	EventSettings EventType = "settings"
	// EventSnooze says that a task was snoozed, or is no longer.
	EventSnooze EventType = "snooze"
	// EventHeadLost says that the record's head file was missing at start.
	EventHeadLost EventType = "head_lost"
)

// Event is one entry of the record. Its JSON form is public.
type Event struct {
	Seq      int64     `json:"seq"`
	At       time.Time `json:"at"`
	Type     EventType `json:"type"`
	Proposal int64     `json:"proposal,omitempty"`
	Actor    string    `json:"actor"`
	Detail   string    `json:"detail"`
	Digest   string    `json:"digest,omitempty"`
	Hash     string    `json:"hash"`

	Files      []string   `json:"files,omitempty" doc:"Those of its proposal, as root:path where they are in a root"`
	UndoneBy   int64      `json:"undone_by,omitempty" doc:"The undo or rewind that has taken its proposal back"`
	RetriedBy  int64      `json:"retried_by,omitempty" doc:"The latest retry of its proposal"`
	Provenance Provenance `json:"provenance,omitzero" doc:"That of its proposal"`
}

// FileNames names the first few of its files.
func (e Event) FileNames() string {
	const most = 3
	if len(e.Files) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(e.Files[:most-1], ", "), len(e.Files)-most+1)
	}
	return strings.Join(e.Files, ", ")
}

// Sequel says what has become of its proposal, if the event ended that and another has undone or retried it.
func (e Event) Sequel() string {
	if State(e.Type) == Applied || State(e.Type).Retryable() {
		return sequel(e.UndoneBy, e.RetriedBy)
	}
	return ""
}

func sequel(undoneBy, retriedBy int64) string {
	switch {
	case undoneBy != 0:
		return fmt.Sprint("undone by #", undoneBy)
	case retriedBy != 0:
		return fmt.Sprint("retried as #", retriedBy)
	}
	return ""
}

// Audit is the result of checking the record. Its JSON form is public.
type Audit struct {
	OK     bool     `json:"ok"`
	Events int64    `json:"events"`
	Head   string   `json:"head"`
	Faults []string `json:"faults"`
	Notes  []string `json:"notes,omitempty"`
}
