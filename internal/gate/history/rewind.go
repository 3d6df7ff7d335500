package history

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"aerie/internal/change"
)

// Scope limits a rewind.
type Scope struct {
	// Files are the absolute paths of the only files to rewind. With none, it rewinds all, and scripts too.
	Files []string
	// Conversation, if set, is the only one whose changes are taken back. Those to jobs are then among them.
	Conversation int64
	// Plan tries the down scripts, or the undo of a job, and returns its diff and why it would be refused, if it would.
	Plan func(change.Request) (diff, refusal string, _ error)
}

func (s Scope) lacks(f change.FileChange) bool {
	return len(s.Files) > 0 && !slices.Contains(s.Files, f.Path.File)
}

// taken is a change that a rewind takes back, without its files' contents.
type taken struct {
	id            int64
	words         string
	files         []string
	script, whole bool
}

// Rewind returns the request that takes back all the changes, and keeps the edits made by hand
// where they merge. Its card lists the changes, and all that stays.
func Rewind(changes Changes, scope Scope, read Reader) (change.Request, error) {
	r := newReplay()
	var all []taken
	var stays []string
	var undone []int64
	var jobs []change.Request
	for c, err := range changes {
		if err != nil {
			return change.Request{}, err
		}
		t := taken{id: c.ID, words: c.String() + c.how(), script: c.Undo != nil && c.Undo.SQL != "", whole: !c.Outside}
		if slices.ContainsFunc(c.Files, scope.lacks) || (t.script && len(scope.Files) > 0) {
			c.Files, t.whole = slices.DeleteFunc(slices.Clone(c.Files), scope.lacks), false
			t.words += ", in part"
		}
		switch r.reach(c); {
		case scope.Conversation != 0 && (c.Provenance.Conversation != scope.Conversation || c.Outside || c.UndoneBy != 0):
			r.keep(c)
		case scope.Conversation != 0 && c.Undo != nil && c.Undo.Job != nil:
			jobs = withJobUndo(jobs, c)
		case c.WritesDown():
			for _, f := range c.Files {
				delete(r.tracks, f.Path.File)
			}
			stays = append(stays, fmt.Sprintf("%s: %s records what a script did", c, names(c.Files)))
		case !c.Reversible() && c.UndoneBy != 0:
			r.keep(c)
			stays = append(stays, fmt.Sprintf("%s: #%d has undone it already", c, c.UndoneBy))
		case !c.Reversible():
			r.keep(c)
			stays = append(stays, fmt.Sprintf("%s: %s", c, c.whyItStays()))
		default:
			r.drop(c)
			if c.UndoneBy != 0 {
				undone = append(undone, c.ID)
			}
			for _, f := range c.Files {
				t.files = append(t.files, f.Path.File)
			}
			all, stays = append(all, t), append(stays, c.leftOver()...)
		}
	}
	req, unread := r.request(read)
	for _, file := range slices.Sorted(maps.Keys(unread)) {
		stays = append(stays, unread[file].Error())
	}
	noScripts, err := scope.whyNoScripts(req)
	if err != nil {
		return req, err
	}
	req.Reversal = &change.Reversal{Rewind: true, Undone: undone, NeedsGo: "a rewind always needs approval", Findings: r.findings}
	if noScripts != "" {
		req.SQL, req.Down = "", ""
	}
	var lines []string
	for _, t := range all {
		if t.script && noScripts != "" {
			stays, t.whole = append(stays, fmt.Sprintf("the script of #%d: %s", t.id, noScripts)), false
		}
		if t.whole && !slices.ContainsFunc(t.files, func(file string) bool { return unread[file] != nil }) {
			req.Reversal.Of = append(req.Reversal.Of, t.id)
		}
		if len(t.files) > 0 || noScripts == "" {
			lines = append(lines, t.words)
		}
	}
	jobs, unplanned := scope.planned(jobs)
	stays = append(stays, unplanned...)
	if len(req.Changes) == 0 && req.SQL == "" {
		if len(jobs) == 0 {
			return req, r.nothingToRewind(len(lines), stays)
		}
		reversal := req.Reversal
		reversal.Of, req, jobs = append(reversal.Of, jobs[0].Reversal.Of...), jobs[0], jobs[1:]
		req.Reversal = reversal
	}
	req.Reversal.Then, req.Reversal.Sections = jobs, slices.Concat(listed("What it takes back", lines), listed(staysTitle, stays), jobSections(jobs))
	return req, nil
}

func (s Scope) whyNoScripts(req change.Request) (string, error) {
	switch {
	case req.SQL == "":
		return "", nil
	case len(s.Files) > 0:
		return "only the named files are rewound", nil
	}
	_, refusal, err := s.Plan(change.Request{Kind: change.KindSQL, SQL: req.SQL, Down: req.Down})
	return refusal, err
}

func (r *replay) nothingToRewind(changes int, stays []string) error {
	words := "nothing was changed since then"
	switch {
	case len(stays) > 0:
		words = "a rewind can take back nothing since then. These stay:\n" + strings.Join(stays, "\n")
	case len(r.edited) > 0:
		words = fmt.Sprintf("the files are as they were then, but for edits made by hand to %s, which stay", strings.Join(r.edited, ", "))
	case changes > 0:
		words = "the files are as they were then"
	}
	return change.Errorf(change.ErrNoChange, "%s", words).Hintf("see what happened when: aerie log")
}

// how says in which way a change came about, unless a person approved it beforehand.
func (c Change) how() string {
	switch {
	case c.Outside:
		return ""
	case c.Recorded():
		return " (recorded)"
	case c.Observed:
		return " (observed)"
	case c.DecidedVia == change.ViaAuto:
		return " (automatic)"
	}
	return ""
}

func (c Change) whyItStays() string {
	words := map[change.Kind]string{
		change.KindSQL: "its SQL has no down script", change.KindCommand: "a command that ran", change.KindRun: "a run that was started",
		change.KindLand: "a landing", change.KindJob: "a change to the agent's own jobs", change.KindAsana: "a change in Asana",
		change.KindAlias: "a shell alias",
	}[c.Kind]
	if c.Undoable {
		words += fmt.Sprintf(", which undo %d takes back", c.ID)
	}
	return words
}
