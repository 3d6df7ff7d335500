package feature

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/model"
)

// The two values of a tool's readOnly.
const Reads, Writes = true, false

// InConversation offers tools only while an approver is talking to Eagle. It is for those that
// tell what only the owner may know, or that speak in the approver's thread.
func InConversation(tools func(change.Origin) []model.Tool) func(change.Origin) []model.Tool {
	return func(from change.Origin) []model.Tool {
		if from.Actor.ID != change.Eagle || from.For == "" || from.Chat == "" {
			return nil
		}
		return tools(from)
	}
}

// Reading makes a tool that takes no arguments, and returns a task's words page by page.
func Reading(name, description string, read Task) model.Tool {
	return model.NewTool(name, description, Reads, func(ctx context.Context, in Paging) (string, error) {
		all, err := read(ctx)
		if err != nil {
			return "", err
		}
		return in.Page(text.Mask(all))
	})
}

// PageBytes is the most that a tool returns at once.
const PageBytes = 24_000

// Paging is the argument of each tool whose answer can be long.
type Paging struct {
	Offset int `json:"offset,omitempty" jsonschema:"Where to go on from, as the end of the page before gave it"`
}

// Page returns the part of all that starts at the offset, and says how to get the next.
// Mask first: a credential that is cut in two is no longer known for one.
func (p Paging) Page(all string) (string, error) {
	start := p.Offset
	if start < 0 || start > len(all) {
		return "", change.Errorf(change.ErrInvalid, "the offset %d is outside the answer, which has %d bytes", start, len(all)).Hintf("leave it out to start from the top")
	}
	for start < len(all) && !utf8.RuneStart(all[start]) {
		start++
	}
	end := start + PageBytes
	if end >= len(all) {
		return all[start:], nil
	}
	if i := strings.LastIndexByte(all[start:end], '\n'); i > PageBytes/2 {
		end = start + i + 1
	}
	for end > start+1 && !utf8.RuneStart(all[end]) {
		end--
	}
	return fmt.Sprintf("%s\n[there is more: call again with offset %d]", all[start:end], end), nil
}

// Summary tells a model how a proposal stands.
func Summary(p change.Proposal) string {
	var b strings.Builder
	fmt.Fprintf(&b, "Proposal %d is %s (tier %s): %s\n", p.ID, p.Standing(), p.Tier, p.Title)
	switch p.State {
	case change.Pending:
		fmt.Fprintf(&b, "Nothing has changed yet. Only the owner can confirm it; no tool can. Aerie shows them the diff, so do not repeat it. To revise it, propose again with replaces %d.\n", p.ID)
	case change.Refused:
		b.WriteString("Nothing has changed. Mend what a check found and propose again; if policy denies it, tell the owner.\n")
	case change.Superseded:
		fmt.Fprintf(&b, "Proposal %d took its place.\n", p.SupersededBy)
	default:
	}
	if p.DecidedBy != "" {
		b.WriteString("Decided by: " + p.DecidedBy + "\n")
	}
	if p.Outcome != "" && (p.State != change.Refused || len(p.Findings) == 0) {
		b.WriteString("Outcome: " + p.Outcome + "\n")
	}
	for _, path := range p.Paths {
		if path.MovedTo != "" {
			fmt.Fprintf(&b, "%s moves to %s\n", path.Name, path.MovedTo)
		} else {
			fmt.Fprintf(&b, "%s %s\n", path.Name, strings.Replace(path.Extent(), "−", "-", 1))
		}
	}
	for _, f := range p.Findings {
		fmt.Fprintf(&b, "%s: %s\n", f.Level, f.Message)
	}
	return text.Mask(b.String())
}

// Edited tells a model what the owner changed of its proposal. It is empty if the difference is.
func Edited(proposal int64, difference string) string {
	if difference == "" {
		return ""
	}
	return fmt.Sprintf("The owner edited proposal %d. Do not propose again what they took out. From your version to theirs:\n%s\n", proposal, strings.TrimSuffix(text.Clip(difference, 4000), "\n"))
}

// Quoted returns s as a JSON string.
func Quoted(s string) string {
	quoted, _ := change.Encode(s) // A string always encodes.
	return string(quoted)
}
