package change

import "time"

// TaskEdit is a change to one task in Asana. With no Gid it adds one. A nil field stays as it is.
type TaskEdit struct {
	Gid       string  `json:"gid,omitempty"`
	Name      *string `json:"name,omitempty"`
	Completed *bool   `json:"completed,omitempty"`
	// Due, Start and Approval are as in TaskState. Only an undo sets the last two.
	Due      *string `json:"due,omitempty"`
	Start    *string `json:"start,omitempty"`
	Approval *string `json:"approval,omitempty"`
	Delete   bool    `json:"delete,omitempty"`
	// Comment, if set, is posted on the task, and the edit does nothing else.
	Comment *Comment `json:"comment,omitempty"`
	// Undoes is set in an undo, to the task as the change left it.
	Undoes *TaskState `json:"undoes,omitempty"`
}

// Comment is one on a task. One that has its Gid is there already, and is to be deleted.
type Comment struct {
	Gid  string `json:"gid,omitempty"`
	Text string `json:"text"`
}

// TaskState is what Aerie can change of a task, at one moment.
type TaskState struct {
	Gid       string `json:"gid,omitempty"`
	Name      string `json:"name"`
	Completed bool   `json:"completed"`
	// Due and Start are each a date, a time as in RFC 3339, or empty.
	Due   string `json:"due"`
	Start string `json:"start,omitempty"`
	// Approval is empty unless the task asks for one. It is then pending, approved, rejected or changes_requested.
	Approval    string    `json:"approval,omitempty"`
	CompletedAt time.Time `json:"completed_at,omitzero"`
	ModifiedAt  time.Time `json:"modified_at,omitzero"`
}
