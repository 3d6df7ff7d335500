package change

import "time"

// The time within which a rule's `health` must pass, unless the rule says otherwise, and the most that it may say.
const (
	UsualHealthWithin = 30 * time.Second
	MaxHealthWithin   = 2 * time.Minute
)

// Health is a command that must pass once a change is in effect.
type Health struct {
	Argv   []string      `json:"argv"`
	Dir    string        `json:"dir"`
	Within time.Duration `json:"within"`
	// WasFailing says that it failed before the change was written, so that its failure is not the change's doing.
	WasFailing bool `json:"was_failing,omitempty"`
}
