package change

import "time"

// Job is a scheduled job in another agent's own store, without that scheduler's bookkeeping.
type Job struct {
	// ID is given by the agent when it makes the job.
	ID     string `json:"id,omitempty"`
	Name   string `json:"name,omitempty"`
	Prompt string `json:"prompt,omitempty"`
	When   When   `json:"when"`
	Paused bool   `json:"paused,omitempty"`
	// Limited says that the scheduler removes it after some number of runs, which Settings shows.
	Limited bool `json:"limited,omitempty"`
	// Reminder says that it was made as one, with no card. Only Aerie's own copy of the job has this.
	Reminder bool `json:"reminder,omitempty"`
	// Settings has whatever else decides what a run does, such as where its answer goes, under the
	// agent's own names. A setting at its default is left out.
	Settings map[string]string `json:"settings,omitempty"`
}

// When is a job's schedule. One of Cron, Every, At and Other is set.
type When struct {
	Cron string `json:"cron,omitempty"`
	// Zone is that of Cron. Without it the machine's own is meant.
	Zone  string        `json:"zone,omitempty"`
	Every time.Duration `json:"every,omitempty"`
	At    time.Time     `json:"at,omitzero"`
	// Other describes a trigger that is not a time.
	Other string `json:"other,omitempty"`
}

// JobEdit adds, changes or removes one of an agent's jobs. A field that is nil stays as it is.
type JobEdit struct {
	// Agent is the agent's name, and Folder the home that has the store.
	Agent  string `json:"agent"`
	Folder string `json:"dir"`
	// Job is the ID or the name of the job to change. It is empty for a new one.
	Job    string `json:"job,omitempty"`
	Remove bool   `json:"remove,omitempty"`
	// Whole, if set, takes the job's place before the other fields are applied.
	Whole  *Job    `json:"whole,omitempty"`
	Name   *string `json:"name,omitempty"`
	Prompt *string `json:"prompt,omitempty"`
	When   *When   `json:"when,omitempty"`
	Paused *bool   `json:"paused,omitempty"`
	// Settings are laid over the job's. An empty value takes one away.
	Settings map[string]string `json:"settings,omitempty"`
}
