package amend

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/diff"
	"aerie/internal/change/text"
)

// Amendment is what the owner changes of a proposal. Its JSON form is public.
type Amendment struct {
	Texts   map[string]string `json:"texts,omitempty" doc:"The new text of a part, by its name"`
	Only    []string          `json:"only,omitempty" maxItems:"2000" doc:"The only parts to keep. The end of a path will do, a folder stands for its files, and NAME#2 is a second hunk"`
	Without []string          `json:"without,omitempty" maxItems:"2000" doc:"The parts to leave out, named in the same way"`
	Title   string            `json:"title,omitempty" doc:"A new title"`
}

// partly ends the title of a proposal of which something was left out, since the title may speak of that too.
const partly = " (in part)"

// Apply returns the request that takes the place of a proposal, which has its Body, and the difference between the two.
// The difference names what was left out, and then has a diff of the texts, with credentials masked.
func Apply(p change.Proposal, a Amendment) (req change.Request, difference string, err error) {
	parts := Parts(p)
	omitted, err := a.omissions(parts)
	if err != nil {
		return req, "", err
	}
	for name := range a.Texts {
		if !slices.ContainsFunc(parts, func(part Part) bool { return part.Name == name && part.Text != nil }) {
			return req, "", change.Errorf(change.ErrInvalid, "the proposal has no text named %s", name).Hintf("name it as the proposal's parts do")
		}
	}
	req = change.Request{Kind: change.KindSet, Title: cmp.Or(strings.TrimSpace(a.Title), p.Title), Reason: p.Reason, Replaces: p.ID}
	var leftOut []string
	var edits strings.Builder
	for i, part := range parts {
		if omitted[i].whole || (part.Name == DownScript && req.SQL == "") {
			leftOut = append(leftOut, part.Name)
			continue
		}
		now, err := part.amended(a.Texts, omitted[i].hunks)
		if err != nil {
			return req, "", err
		}
		edits.WriteString(part.difference(now))
		part.addTo(&req, now)
	}
	switch {
	case len(leftOut) == 0 && edits.Len() == 0 && req.Title != p.Title:
		return req, "", change.Errorf(change.ErrNoChange, "a new title alone does not replace proposal %d, which still waits", p.ID).Hintf("also change a text or leave something out")
	case len(leftOut) == 0 && edits.Len() == 0:
		return req, "", change.Errorf(change.ErrNoChange, "proposal %d was not changed, and still waits", p.ID).Hintf("change a text or leave something out, or else decide on it as it is")
	case req.SQL == "" && !slices.ContainsFunc(req.Changes, func(f change.FileChange) bool { return f.Before != f.After }):
		return req, "", change.Errorf(change.ErrInvalid, "nothing would be left of proposal %d", p.ID).Hintf("keep some of it, or reject it")
	case len(leftOut) > 0:
		difference = "Left out: " + strings.Join(leftOut, ", ") + "\n"
	}
	if req.Title == p.Title && p.TitleMade {
		req.Title, req.Untitled = "", true
	} else if req.Title == p.Title && slices.ContainsFunc(omitted, func(o omission) bool { return o.whole || len(o.hunks) > 0 }) {
		req.Title = text.Clip(strings.TrimSuffix(p.Title, partly), change.MaxTitle-len(partly)) + partly
	}
	return req, difference + edits.String(), nil
}

// Inherited returns those findings of a proposal that hold for its replacement, and that no check would find again.
// They are about its merge with later edits, which is done by now.
func Inherited(p change.Proposal, replacement change.Request) []change.Finding {
	return slices.DeleteFunc(slices.Clone(p.Findings), func(found change.Finding) bool {
		return found.Check != "conflict" || !slices.ContainsFunc(replacement.Changes, func(f change.FileChange) bool {
			return f.Before != f.After && strings.Contains(" "+found.Message, " "+text.Safe(f.Path.Name)+" ")
		})
	})
}

// omission is what is left out of a part. Hunks count from 0.
type omission struct {
	whole bool
	hunks []int
}

func (a Amendment) omissions(parts []Part) ([]omission, error) {
	kept, err := named(parts, a.Only)
	if err != nil {
		return nil, err
	}
	omitted, err := named(parts, a.Without)
	if err != nil || len(a.Only) == 0 {
		return omitted, err
	}
	for i, part := range parts {
		if kept[i].whole || part.Name == DownScript { // A down script stays with its script.
			continue
		}
		omitted[i].whole = omitted[i].whole || len(kept[i].hunks) == 0
		for hunk := range part.Hunks {
			if !slices.Contains(kept[i].hunks, hunk) {
				omitted[i].hunks = append(omitted[i].hunks, hunk)
			}
		}
	}
	return omitted, nil
}

// named says for each part how much of it the names stand for.
func named(parts []Part, names []string) ([]omission, error) {
	all := make([]omission, len(parts))
	for _, name := range names {
		found, err := Find(parts, name)
		for _, i := range found {
			all[i].whole = true
		}
		if err == nil {
			continue
		}
		mark := strings.LastIndexByte(name, '#')
		number, notNumber := strconv.Atoi(name[mark+1:])
		if mark < 0 || notNumber != nil {
			return nil, err
		}
		if found, err = Find(parts, name[:mark]); err != nil {
			return nil, err
		}
		if hunks := len(parts[found[0]].Hunks); len(found) > 1 || hunks == 0 {
			return nil, change.Errorf(change.ErrInvalid, "%s has no hunks to choose from", name[:mark]).Hintf("name it without #%d", number)
		} else if number < 1 || number > hunks {
			return nil, change.Errorf(change.ErrInvalid, "%s has no hunk %d", name[:mark], number).Hintf("its hunks are 1 to %d", hunks)
		}
		all[found[0]].hunks = append(all[found[0]].hunks, number-1)
	}
	return all, nil
}

// amended returns what the part is to hold with its new text, if it has one, and without some hunks.
func (p Part) amended(texts map[string]string, without []int) (string, error) {
	proposed, edited := p.file.After.Text, p.file.After.Text
	if typed, ok := texts[p.Name]; ok {
		var err error
		if edited, err = p.asProposed(typed); err != nil {
			return "", err
		}
	}
	if len(without) == 0 {
		return edited, nil
	}
	both, fit := diff.Merge(change.Holding(proposed), change.Holding(edited), change.Holding(p.compared.Without(without)))
	if fit == diff.Conflict {
		return "", change.Errorf(change.ErrInvalid, "you edited lines of %s in a hunk that you also leave out", p.Name).Hintf("keep that hunk, or take the edit back")
	}
	return both.Text, nil
}

// asProposed gives a typed text the credentials, the line ends, the last line end and the byte order mark of the proposed one.
func (p Part) asProposed(typed string) (string, error) {
	if err := change.CheckText("the new text of "+p.Name, typed); err != nil {
		return "", err
	}
	if typed = plain(typed); typed != "" && *p.Text != "" {
		typed = strings.TrimSuffix(typed, "\n")
		if strings.HasSuffix(*p.Text, "\n") {
			typed += "\n"
		}
	}
	typed = savedLike(p.mask.Text, typed)
	restored, whole := p.mask.Restore(typed)
	if !whole {
		return "", change.Errorf(change.ErrInvalid, "the new text of %s has a [masked] that stands for none of its credentials", p.Name).
			Hintf("leave each placeholder as it was and in its own file, or replace all of it")
	}
	if p.mask.Exposes(typed) {
		return "", change.Errorf(change.ErrInvalid, "in the new text of %s a credential has lost the name that it is known by, so the card would show it", p.Name).
			Hintf("keep the name before its placeholder, or take the placeholder out")
	}
	return restored, nil
}

// difference is the diff from the proposed text to another. If only a credential differs, it says so.
func (p Part) difference(now string) string {
	was := p.file.After.Text
	if now == was {
		return ""
	}
	masked := diff.Unified(p.Name, change.Holding(p.mask.Hide(was)), change.Holding(p.mask.Hide(now)))
	return cmp.Or(masked, "Changed a credential in "+p.Name+"\n")
}

// addTo has a request do what the part does, with another text.
func (p Part) addTo(req *change.Request, content string) {
	switch {
	case p.file.Path.File != "":
		p.file.After.Text = content
		req.Changes = append(append(req.Changes, p.file), p.movedFrom...)
	case strings.TrimSpace(content) == "":
	case p.Name == Script:
		req.SQL = content
	default:
		req.Down = content
	}
}
