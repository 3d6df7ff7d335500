package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/model"
)

// kindPrefix begins the reason of each of a review's proposals, which is how a later review
// knows what the proposal was to prevent.
const kindPrefix = "Repeated correction: "

func kindOf(p change.Proposal) string {
	first, _, _ := strings.Cut(p.Reason, "\n")
	return strings.TrimPrefix(first, kindPrefix)
}

func inForce(p change.Proposal) bool { return p.State == change.Applied && p.UndoneBy == 0 }

// recall finds out what became of earlier proposals.
func (r *Review) recall(ctx context.Context) error {
	for before := int64(0); ; {
		page, next, err := r.Gate.List(ctx, "", before, 500)
		if err != nil {
			return fmt.Errorf("list the earlier proposals: %w", err)
		}
		for _, p := range page {
			if p.Origin.Task == Task && strings.HasPrefix(p.Reason, kindPrefix) {
				r.earlier = append(r.earlier, p)
			}
			if len(p.Paths) > 0 && (p.State == change.Rejected || p.UndoneBy != 0) {
				r.unwanted = append(r.unwanted, p)
			}
		}
		if before = next; next == 0 {
			return nil
		}
	}
}

// gist is the words that a diff adds and removes, wherever in the file it does so.
func gist(diff string) string {
	net, inHunk := map[string]int{}, false
	for line := range strings.Lines(diff) {
		inHunk = inHunk || strings.HasPrefix(line, "@@")
		if sign := map[byte]int{'+': 1, '-': -1}[line[0]]; inHunk && sign != 0 {
			for word := range strings.FieldsSeq(words(line)) {
				if net[word] += sign; net[word] == 0 {
					delete(net, word)
				}
			}
		}
	}
	if len(net) == 0 { // it only moves or respells them
		return diff
	}
	return fmt.Sprint(net)
}

type edit struct {
	Path   string `json:"path" jsonschema:"The prompt file, as root:relative/path"`
	Title  string `json:"title" jsonschema:"What the edit does, in a few words"`
	Reason string `json:"reason" jsonschema:"How it would have prevented the corrections, in a sentence"`
	Rows   []int  `json:"rows" jsonschema:"The numbers of two or more rows, all of one kind"`
	Old    string `json:"old,omitempty" jsonschema:"The exact text to replace. Omit it to append"`
	New    string `json:"new" jsonschema:"The text that takes its place, or is appended"`
}

func (r *Review) tool() model.Tool {
	return model.NewTool("propose_prompt_edit", "Propose one edit of a prompt file that would prevent one kind of correction. The owner decides.", false, r.propose)
}

func (r *Review) propose(ctx context.Context, in edit) (string, error) {
	kind, cited, err := r.cite(in.Rows)
	if err != nil {
		return "", err
	}
	if id, done := r.filed[kind]; done {
		return "", change.Errorf(change.ErrConflict, "proposal %d already answers %s", id, kind).Hintf("go on to the next kind, or finish")
	}
	req := change.Request{
		Kind: change.KindFiles, Title: in.Title, Reason: kindPrefix + kind + "\n" + text.Line(in.Reason, 600) + cited,
		Origin: change.Origin{Actor: change.Actor{ID: change.Eagle}, Task: Task},
		Edits:  []change.Edit{{Path: in.Path, Old: &in.Old, New: &in.New}},
	}
	if in.Old == "" {
		req.Edits = []change.Edit{{Path: in.Path, Append: &in.New}}
	}
	plan, err := r.Plan(ctx, req)
	if err != nil {
		return "", err
	}
	if len(plan.Paths) != 1 || !r.IsPrompt(plan.Paths[0]) || plan.Paths[0].Action != change.Modify {
		return "", change.Errorf(change.ErrForbidden, "%s is not a prompt file that a review may edit", in.Path).Hintf("find the prompts with list_files")
	}
	for _, p := range r.unwanted {
		if len(p.Paths) == 1 && p.Paths[0].File == plan.Paths[0].File && gist(p.Diff) == gist(plan.Diff) {
			return "", change.Errorf(change.ErrConflict, "the owner turned this change down as proposal %d", p.ID).Hintf("propose something else, or nothing")
		}
	}
	p, _, err := r.Gate.Propose(ctx, req)
	if err != nil {
		return "", err
	}
	if !p.State.Open() && p.State != change.Applied {
		return "", p.Unmet(change.Pending)
	}
	r.filed[kind] = p.ID
	return fmt.Sprintf("Proposal %d is %s.", p.ID, p.State), nil
}

// cite quotes the rows itself, so that the evidence on a card is never the model's invention.
func (r *Review) cite(numbers []int) (kind, quoted string, err error) {
	numbers = slices.Compact(slices.Sorted(slices.Values(numbers)))
	unfit := change.Errorf(change.ErrInvalid, "a proposal must cite two or more of the rows that were given, all of one kind").Hintf("put their numbers in rows")
	if len(numbers) < 2 || numbers[0] < 1 || numbers[len(numbers)-1] > len(r.shown) {
		return "", "", unfit
	}
	kind = r.shown[numbers[0]-1].kind
	for _, n := range numbers {
		if r.shown[n-1].kind != kind {
			return "", "", unfit
		}
		quoted += "\n- " + r.shown[n-1].quote(120)
	}
	return kind, quoted, nil
}
