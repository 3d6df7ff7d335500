package hook

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/gate/intercept"
	"aerie/internal/gate/policy"
	"aerie/internal/gate/skill"
	"aerie/internal/platform/fspath"
)

// judge answers a call of a tool.
func (h Hook) judge(ctx context.Context, call known.Call) (_ Answer, err error) {
	defer func() {
		if fault := recover(); fault != nil { // An agent may take a crash for a yes.
			err = fmt.Errorf("the hook has a bug: %v", fault)
		}
	}()
	if call.Event != h.Agent.Link.ToolEvent {
		return Answer{}, fmt.Errorf("%q is not an event of %s's that the hook knows", call.Event, h.Agent.Title)
	}
	if call.Tool == "" {
		return Answer{}, errors.New("the call names no tool")
	}
	if call.Session != DoctorSession {
		h.NoteCall()
	}
	h.noteSources(ctx, call)
	tool := h.Agent.Tools[call.Tool]
	if tool == nil {
		return Answer{}, nil
	}
	call.Place = known.Place{Project: call.Dir, Environ: h.Environ}
	if call.Place.Dir, err = fspath.Expand(h.Agent.Folder(h.Environ), "."); err != nil {
		return Answer{}, err
	}
	call.Waiting = sync.OnceValue(func() []intercept.WaitingFile {
		waiting, _ := ask(ctx, h, call, h.Waiting) // While Aerie is down, the files on disk are all that there is.
		return waiting.Files
	})
	accesses, err := tool(call)
	if err != nil || len(accesses) == 0 {
		return Answer{}, err
	}
	p, err := h.Policy()
	if errors.Is(err, change.ErrNotFound) { // There is no Aerie here.
		return Answer{}, nil
	} else if err != nil {
		return Answer{}, err
	}
	return h.judgeAccesses(ctx, p, call, accesses)
}

// ruling is what the hook makes of one access. The zero value lets it pass.
type ruling struct {
	// governed is the file that it would change, if that must be proposed, or is recorded and must be checked first.
	governed string
	recorded bool
	// reason blocks the call outright.
	reason string
	// file is where its path leads.
	file string
}

func (h Hook) judgeAccesses(ctx context.Context, p *policy.Policy, call known.Call, accesses []known.Access) (Answer, error) {
	isUpdate := func(a known.Access) bool { return a.Updates }
	if slices.ContainsFunc(accesses, isUpdate) && h.isGuarded(p) {
		return h.block(h.fileUpdate(ctx, call)), nil
	}
	if accesses = slices.DeleteFunc(accesses, isUpdate); len(accesses) == 0 { // Outside a guard an agent can update itself.
		return Answer{}, nil
	}
	if accesses[0].Starts != nil {
		return h.say(h.asDraft(p, call, accesses)), nil
	}
	var proposals []proposal
	var last ruling
	others := false
	for _, a := range accesses {
		r, err := h.judgeAccess(p, a, call.Dir)
		if err != nil || r.reason != "" {
			return h.block(r.reason), err
		}
		joins := a.Together && last.governed != ""
		switch last = r; {
		case r.governed == "" && joins: // A yes would do only half of it, such as delete a file and put it nowhere.
			return h.block("Blocked: that would change a governed file together with one that is out of Aerie's care. Make a call for each. " +
				"To move a file, write the copy first, and then delete the governed file."), nil
		case r.governed == "" && len(accesses) == 1:
			return h.inSkill(p, call, a, r.file), nil
		case r.governed == "":
			others = others || a.Edits != nil
			continue
		}
		dir := skill.Folder(p.Roots, r.file)
		if !joins && (dir == "" || len(proposals) == 0 || proposals[len(proposals)-1].skill != dir) {
			write := intercept.Write{Conversation: h.conversation(call), Recorded: true}
			proposals = append(proposals, proposal{name: filepath.Base(r.governed), skill: dir, Write: write})
		}
		if err := proposals[len(proposals)-1].add(a, r); err != nil && !r.recorded { // The agent's own tool says what is wrong with a note.
			return h.block(fmt.Sprintf("Blocked: %s is governed by Aerie, and nothing was written or proposed: %v", filepath.Base(r.governed), err)), nil
		}
	}
	return h.block(h.file(ctx, proposals, others)), nil
}

func (h Hook) judgeAccess(p *policy.Policy, a known.Access, dir string) (r ruling, _ error) {
	if a.Refusal != "" {
		return ruling{reason: "Blocked: " + a.Refusal + " " + stayPut}, nil
	}
	if a.Path == "" && a.Searches == nil {
		return r, errors.New("the call names no file")
	}
	paths, err := spellings(a.Path, dir)
	if err != nil {
		return r, err
	}
	r.file = paths[len(paths)-1]
	changes := a.Edits != nil || a.Job != nil
	named := slices.IndexFunc(paths, p.Names)
	switch {
	case a.Reads && hidden(p, paths...):
		r.reason = Hidden + " " + stayPut + " Go on without it."
	case changes && (slices.ContainsFunc(paths, p.InHome) || slices.ContainsFunc(paths, p.Owns)):
		r.reason = "Blocked: that is one of Aerie's own files, which only the owner changes. " + stayPut
	case changes && named >= 0:
		r.governed, r.recorded = paths[named], !p.Intercepts(paths...)
	case changes && (h.isOwnCode(p, r.file) || isOfNewSkill(p, r.file)):
		r.governed = r.file
	default:
		r.reason = h.mayReachGoverned(p, a, paths, changes)
	}
	return r, nil
}

// mayReachGoverned returns the reason to block a search that would read a hidden file, or a path whose meaning is not sure.
func (h Hook) mayReachGoverned(p *policy.Policy, a known.Access, paths []string, changes bool) string {
	if a.Searches != nil {
		if h.Agent.CwdUnreliable {
			paths = append(paths, otherMeanings(p, a.Path)...)
		}
		if file := hiddenBelow(p, paths, a.Searches); file != "" {
			return "Blocked: that search would read a file that the owner keeps hidden. Search a folder below this one, or only some kinds of file, so as to leave out " + file
		}
	}
	if h.Agent.CwdUnreliable && couldMeanGoverned(p, a.Path, !changes) {
		return "Blocked: that relative path could mean a file that Aerie governs. Make the call again with the absolute path."
	}
	return ""
}

// isOwnCode reports whether a file in a root is part of the agent's program. No rule names those
// files, since there are too many to watch.
func (h Hook) isOwnCode(p *policy.Policy, file string) bool {
	dir := fspath.Real(h.Agent.Folder(h.Environ)) // The call has been refused if that fails.
	rel, inside := change.Within(dir, file)
	top, _, _ := strings.Cut(rel, "/")
	return inside && slices.Contains(h.Agent.Code, top) && p.Holds(file)
}
