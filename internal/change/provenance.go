package change

import (
	"fmt"
	"slices"

	"aerie/internal/change/text"
)

// Provenance is what is known of the agent's conversation that a change came from. Its JSON form is public.
type Provenance struct {
	Conversation int64    `json:"conversation" doc:"It is the same for all the changes of one conversation"`
	Scheduled    bool     `json:"scheduled,omitempty" doc:"A schedule began the turn, and not a person"`
	Read         []string `json:"read,omitempty" doc:"The hosts of the pages, and the names of the mail, search and MCP tools, that it had read from by then, the latest last"`
}

// String says that in a sentence or two, or is empty if nothing is known.
func (p Provenance) String() string {
	const most = 8
	if p.Conversation == 0 {
		return ""
	}
	began := map[bool]string{false: "A person began it.", true: "A schedule began it."}[p.Scheduled]
	if len(p.Read) == 0 {
		return map[bool]string{false: "A person", true: "A schedule"}[p.Scheduled] + " began the conversation."
	}
	read := slices.Clone(p.Read[max(0, len(p.Read)-most):])
	if len(p.Read) > most {
		read = append(read, fmt.Sprintf("%d more", len(p.Read)-most))
	}
	return "Before this, the conversation read " + text.List(read, "and") + ". " + began
}
