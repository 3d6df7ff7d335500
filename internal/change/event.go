package change

import "time"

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
}

// Audit is the result of checking the record. Its JSON form is public.
type Audit struct {
	OK     bool     `json:"ok"`
	Events int64    `json:"events"`
	Head   string   `json:"head"`
	Faults []string `json:"faults"`
	Notes  []string `json:"notes,omitempty"`
}
