package feature

import "aerie/internal/change"

// Brief is what the scheduler asks the model to write.
type Brief struct {
	// Model is the job's own, or empty.
	Job, Model, Prompt string
	// Materials follow the prompt, and are shortened where the model's window needs that.
	Materials []Material
	// Preview leaves it only the tools that change nothing. It then sees the Proposed files in place of the real ones.
	Preview  bool
	Proposed []change.FileChange
}

// Material is text for a model, with what matters most at its start.
type Material struct {
	// Name says what it is, as in "the status page".
	Name, Text string
}
