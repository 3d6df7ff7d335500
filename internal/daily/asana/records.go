package asana

import (
	"slices"
	"strings"
	"time"
)

const (
	taskFields = "name,notes,completed,completed_at,created_at,modified_at,due_on,due_at,start_on,start_at,assignee.name,parent," +
		"projects.name,memberships.section.name,assignee_section.name,tags.name,permalink_url,dependencies,dependents,num_subtasks," +
		"resource_subtype,approval_status"
	storyFields = "created_at,created_by.name,type,resource_subtype,text"
)

// words is text that Postgres can hold, which is any without NUL.
type words string

func (w *words) UnmarshalText(raw []byte) error {
	*w = words(strings.ReplaceAll(string(raw), "\x00", ""))
	return nil
}

// reference is how one record points to another. Both fields are nil where there is none.
type reference struct {
	GID  *string
	Name *words
}

// taskFacts have the same name and form in the API and in the table.
type taskFacts struct {
	GID          string     `json:"gid"`
	Name         words      `json:"name"`
	Notes        words      `json:"notes"`
	Completed    bool       `json:"completed"`
	CompletedAt  *time.Time `json:"completed_at"`
	StartOn      *string    `json:"start_on"`
	DueOn        *string    `json:"due_on"`
	DueAt        *time.Time `json:"due_at"`
	PermalinkURL words      `json:"permalink_url"`
	CreatedAt    *time.Time `json:"created_at"`
	ModifiedAt   time.Time  `json:"modified_at"`
}

type task struct {
	taskFacts
	Assignee, Parent         reference
	Projects, Tags           []reference
	Memberships              []struct{ Section reference }
	Dependencies, Dependents []struct{ GID string }
	Subtasks                 int        `json:"num_subtasks"`
	StartAt                  *time.Time `json:"start_at"`
	Subtype                  string     `json:"resource_subtype"`
	ApprovalStatus           string     `json:"approval_status"`
	// MyTasksSection is apart from the memberships, since Asana does not count My Tasks as a project.
	MyTasksSection reference `json:"assignee_section"`
}

type taskRow struct {
	taskFacts
	Assignee  *words  `json:"assignee"`
	ParentGID *string `json:"parent_gid"`
	Projects  []words `json:"projects"`
	Sections  []words `json:"sections"`
	Tags      []words `json:"tags"`
}

func (t task) row() taskRow {
	var sections []reference
	for _, m := range t.Memberships {
		sections = append(sections, m.Section)
	}
	return taskRow{t.taskFacts, t.Assignee.Name, t.Parent.GID, names(t.Projects), names(append(sections, t.MyTasksSection)), names(t.Tags)}
}

func names(references []reference) []words {
	all := []words{}
	for _, r := range references {
		if r.Name != nil && !slices.Contains(all, *r.Name) {
			all = append(all, *r.Name)
		}
	}
	return all
}

type edgeRow struct {
	Task      string `json:"task_gid"`
	DependsOn string `json:"depends_on_gid"`
}

func (t task) edges() (edges []edgeRow) {
	for _, other := range t.Dependencies {
		edges = append(edges, edgeRow{t.GID, other.GID})
	}
	for _, other := range t.Dependents {
		edges = append(edges, edgeRow{other.GID, t.GID})
	}
	return edges
}

type storyFacts struct {
	GID       string     `json:"gid"`
	Type      words      `json:"type"`
	Subtype   words      `json:"resource_subtype"`
	Text      words      `json:"text"`
	CreatedAt *time.Time `json:"created_at"`
}

type story struct {
	storyFacts
	CreatedBy reference `json:"created_by"`
}

type storyRow struct {
	storyFacts
	Task      string `json:"task_gid"`
	CreatedBy *words `json:"created_by"`
}
