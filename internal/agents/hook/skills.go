package hook

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/gate/policy"
	"aerie/internal/gate/skill"
	"aerie/internal/platform/fspath"
)

// governedSkill returns the folder of the skill that a file belongs to, if a rule governs that skill.
func governedSkill(p *policy.Policy, file string) string {
	if dir := skill.Folder(p.Roots, file); dir != "" && p.Intercepts(filepath.Join(dir, skill.File)) {
		return dir
	}
	return ""
}

// isOfNewSkill reports whether a file that no rule names, such as a skill's data, is for a skill that is not installed yet, and so belongs on its card.
func isOfNewSkill(p *policy.Policy, file string) bool {
	dir := governedSkill(p, file)
	return dir != "" && !fspath.Exists(dir)
}

// inSkill answers for an access that would pass, where passing would not work: a read of a file that
// waits for the owner, and a write to a skill's data in a folder that the guard has closed.
func (h Hook) inSkill(p *policy.Policy, call known.Call, a known.Access, file string) Answer {
	switch dir := governedSkill(p, file); {
	case dir == "" || a.Searches != nil:
	case a.Reads:
		return h.say(waitingText(call, file))
	case a.Edits != nil:
		return h.block(writeData(a, file, filepath.Base(dir)))
	}
	return Answer{}
}

// waitingText returns a file as the conversation has proposed it, or "". A hook can give a tool no other result than a reason.
func waitingText(call known.Call, file string) string {
	const mostShown = 30_000
	for _, f := range call.WaitingSkills() {
		switch {
		case f.File != file:
		case f.Deleted:
			return fmt.Sprintf("%s is deleted by your proposal %d, which waits for the owner.", filepath.Base(file), f.Proposal)
		default:
			return fmt.Sprintf("This is no error: %s waits for the owner in your proposal %d, and you can go on changing it. There it reads:\n\n%s",
				filepath.Base(file), f.Proposal, text.Clip(f.Text, mostShown))
		}
	}
	return ""
}

// writeData returns "" if the agent's tool can write the file. The tools write a new file and rename it, so
// in a closed folder the hook writes in place for them. It has no right there that the agent lacks.
func writeData(a known.Access, file, skillName string) string {
	folder := filepath.Dir(file)
	for !fspath.Exists(folder) {
		folder = filepath.Dir(folder)
	}
	if !errors.Is(unix.Access(folder, unix.W_OK), unix.EROFS) {
		return ""
	}
	edits, err := a.Edits()
	var f change.FileChange
	if err == nil {
		f, err = edited(file, edits)
	}
	switch {
	case err != nil:
		return fmt.Sprintf("Blocked: %s was not written: %v", filepath.Base(file), err)
	case f.Before.Exists && f.After.Exists && os.WriteFile(file, []byte(f.After.Text), 0o600) == nil:
		return fmt.Sprintf("Done: Aerie has written %s for you, since your tool cannot inside the guard. Do not retry.", filepath.Base(file))
	}
	return fmt.Sprintf("Not written: inside the guard, a skill's folder can gain or lose no file. Keep %s in %s instead, where you can write freely.",
		filepath.Base(file), strings.Join([]string{known.DataFolder, skillName}, "/"))
}
