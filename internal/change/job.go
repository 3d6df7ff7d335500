package change

import (
	"strings"
	"time"
)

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
	// Ran is the scheduler's bookkeeping. It is no part of what is approved, and is never stored.
	Ran JobRuns `json:"-"`
}

// JobRuns is what an agent's scheduler has noted of a job's runs.
type JobRuns struct {
	Last, Next time.Time
	// Result is how the last run ended, and Cause why it failed.
	Result, Cause string
	Running       bool
}

// These are the results of a run that Aerie acts on. An agent may have others, such as "skipped".
const (
	JobOK     = "ok"
	JobFailed = "failed"
)

// JobStatus is one of an agent's jobs as it stands, with its texts masked. Its JSON form is public.
type JobStatus struct {
	Agent    string    `json:"agent"`
	Store    string    `json:"store"`
	ID       string    `json:"id"`
	Name     string    `json:"name"`
	Schedule string    `json:"schedule"`
	Paused   bool      `json:"paused"`
	Next     time.Time `json:"next,omitzero"`
	Overdue  bool      `json:"overdue"`
	Last     time.Time `json:"last,omitzero"`
	Result   string    `json:"result,omitempty"`
	Cause    string    `json:"cause,omitempty"`
}

// NextWords says when the job runs next.
func (s JobStatus) NextWords() string {
	switch {
	case s.Paused:
		return "paused"
	case s.Next.IsZero():
		return "not planned"
	case s.Overdue:
		return "overdue since " + s.Next.Format(jobTime)
	}
	return s.Next.Format(jobTime)
}

// LastWords says when the job last ran, and how that ended.
func (s JobStatus) LastWords() string {
	if s.Last.IsZero() {
		return "never"
	}
	return strings.TrimSuffix(s.Last.Format(jobTime)+" "+s.Result+": "+s.Cause, ": ")
}

const jobTime = "2006-01-02 15:04"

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
