package change

import "time"

// TaskEdit is a change to one task in Asana. With no Gid it adds one. A nil field stays as it is.
type TaskEdit struct {
	Gid       string  `json:"gid,omitempty"`
	Name      *string `json:"name,omitempty"`
	Completed *bool   `json:"completed,omitempty"`
	// Due is as in TaskState.
	Due    *string `json:"due,omitempty"`
	Delete bool    `json:"delete,omitempty"`
	// Undoes is set in an undo, to the task as the change left it.
	Undoes *TaskState `json:"undoes,omitempty"`
}

// TaskState is what Aerie can change of a task, at one moment.
type TaskState struct {
	Gid       string `json:"gid,omitempty"`
	Name      string `json:"name"`
	Completed bool   `json:"completed"`
	// Due is a date, a time as in RFC 3339, or empty.
	Due        string    `json:"due"`
	ModifiedAt time.Time `json:"modified_at,omitzero"`
}
