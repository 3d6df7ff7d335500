package known

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"aerie/internal/change/text"
	"aerie/internal/gate/intercept"
)

// memorySeparator stands between the entries of a memory file.
const memorySeparator = "\n§\n"

type memoryOperation struct {
	Action  string `json:"action"`
	Content string `json:"content"`
	// NewText is another name for Content, which later versions take.
	NewText string `json:"new_text"`
	Old     string `json:"old_text"`
}

type memoryCall struct {
	memoryOperation
	Target     string                   `json:"target"`
	Operations []exact[memoryOperation] `json:"operations"`
}

// hermesMemory makes the edits that the memory tool would, within the same limit of size.
func hermesMemory(call Call, in memoryCall) ([]Access, error) {
	which := slices.Index([]string{"memory", "user"}, cmp.Or(in.Target, "memory"))
	if which < 0 {
		return nil, fmt.Errorf("the target %q is neither memory nor user", in.Target)
	}
	budget := hermesBudgets(hermesHome(call))[which]
	if len(in.Operations) == 0 {
		in.Operations = []exact[memoryOperation]{{in.memoryOperation}}
	}
	return []Access{rewrites(call, budget.Files[0], func(before string) (edits []intercept.LooseEdit, _ error) {
		memory := text.ToLF(before)
		for _, operation := range in.Operations {
			after, edit, err := operation.value.apply(memory)
			if err != nil {
				return nil, err
			}
			if after != memory {
				memory, edits = after, append(edits, edit)
			}
		}
		if size := utf8.RuneCountInString(strings.TrimSpace(memory)); size > budget.Most && len(memory) > len(before) {
			return nil, fmt.Errorf("it would have %d characters, and its limit is %d; shorten or remove entries in the same call", size, budget.Most)
		}
		return edits, nil
	})}, nil
}

// apply returns the memory after the operation, and the edit that does as much.
func (o memoryOperation) apply(memory string) (after string, edit intercept.LooseEdit, _ error) {
	entry, old, body := strings.TrimSpace(cmp.Or(o.Content, o.NewText)), strings.TrimSpace(o.Old), strings.TrimRight(memory, "\n")
	entries := strings.Split(body, memorySeparator)
	switch {
	case !slices.Contains([]string{"add", "replace", "remove"}, o.Action):
		return "", edit, fmt.Errorf("the action %q is none of add, replace and remove", o.Action)
	case entry == "" && o.Action != "remove":
		return "", edit, errors.New("content is empty")
	case o.Action == "add" && slices.ContainsFunc(entries, func(e string) bool { return strings.TrimSpace(e) == entry }):
		return memory, edit, nil
	case o.Action == "add":
		edit.Append, edit.Separator = &entry, strings.TrimSpace(memorySeparator)
		if strings.TrimSpace(memory) == "" {
			return memory + entry + "\n", edit, nil
		}
		return body + memorySeparator + entry + memory[len(body):], edit, nil
	}
	at := slices.IndexFunc(entries, func(e string) bool { return strings.Contains(e, old) })
	switch {
	case old == "" || at < 0:
		return "", edit, errors.New("no entry has that old_text; one that still waits for the owner cannot be changed yet")
	case slices.ContainsFunc(entries, func(e string) bool { return strings.Contains(e, old) && e != entries[at] }):
		return "", edit, errors.New("several entries have that old_text; give more of it")
	case o.Action == "remove":
		entries = slices.Delete(entries, at, at+1)
	default:
		entries[at] = entry
	}
	after = strings.Join(entries, memorySeparator) + memory[len(body):]
	return after, difference(memory, after), nil
}
