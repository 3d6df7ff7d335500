package change

import (
	"slices"
	"strings"
	"time"
)

// Request is what someone asks for, before anything has been read or checked.
type Request struct {
	Kind     Kind   `json:"kind"`
	Title    string `json:"title,omitempty"`
	Reason   string `json:"reason,omitempty"`
	Replaces int64  `json:"replaces,omitempty"`
	Origin   Origin `json:"-"`
	// Untitled has the gate make a title from what the request turns out to do.
	Untitled bool `json:"-"`
	// Unseen says that no card has been posted of the proposal that it replaces.
	Unseen bool `json:"-"`

	// Changes have been worked out before, as for an undo. Each is merged with what its file holds
	// by now, and comes before any of Edits to the same file.
	Changes []FileChange `json:"changes,omitempty"`
	Edits   []Edit       `json:"edits,omitempty"`
	Patch   *Patch       `json:"patch,omitempty"`
	// Outside is set for a change that is on disk already, to what the watcher does about it.
	// Each of Changes then goes from its Before to what the file holds.
	Outside Watch `json:"-"`
	// Rollback says that it takes back a change whose activation failed. It needs no yes of its own,
	// and so is never merged with a later edit.
	Rollback bool `json:"rollback,omitempty"`
	// Quiet says that it only writes down what its proposal did, and so is no news unless it fails.
	Quiet bool `json:"quiet,omitempty"`
	// Reversal is set for an undo or a rewind.
	Reversal *Reversal `json:"reversal,omitempty"`

	// SQL is a script, and Down the one that takes it back.
	SQL  string `json:"sql,omitempty"`
	Down string `json:"down,omitempty"`

	Activation *Activation `json:"activation,omitempty"`
	Task       *Task       `json:"task,omitempty"`
	Landing    *Landing    `json:"landing,omitempty"`
	Job        *JobEdit    `json:"job,omitempty"`
	Tasks      []TaskEdit  `json:"tasks,omitempty"`
}

// Reversal is what the card of an undo or a rewind says of the history that it takes back.
type Reversal struct {
	// Of are the proposals that it takes back whole.
	Of []int64 `json:"of,omitempty"`
	// Undone are those of them that were undone already when it was worked out.
	Undone []int64 `json:"undone,omitempty"`
	// NeedsGo, if set, is why it is in the approval tier whatever its files are.
	NeedsGo string `json:"needs_go,omitempty"`
	// Rewind lets it restore a version that a check would refuse as a new one.
	Rewind bool `json:"rewind,omitempty"`
	// Asked is what a rewind was asked to do, from which a new one can be worked out.
	Asked *RewindRequest `json:"asked,omitempty"`

	Findings []Finding `json:"findings,omitempty"`
	Sections []Section `json:"sections,omitempty"`
	// Then has the undos that follow under the same yes, as proposals of their own. Each has the diff
	// that was Shown for it, and waits for a yes of its own if its diff is another by then.
	Then  []Request `json:"then,omitempty"`
	Shown string    `json:"shown,omitempty"`
}

// RewindRequest says what a rewind is to take back.
type RewindRequest struct {
	// It goes back to just before Proposal, or else to Time.
	Proposal int64     `json:"proposal,omitempty"`
	Time     time.Time `json:"time,omitzero"`
	// Paths limit it to some files and folders, as the owner wrote them, and Conversation to the changes of one.
	Paths        []string `json:"paths,omitempty"`
	Conversation int64    `json:"conversation,omitempty"`
}

// Then returns the set that does all of r and then all of next. It has a down script only if each of their scripts has one.
func (r Request) Then(next Request) Request {
	r.Kind, r.Changes, r.Edits = KindSet, slices.Concat(r.Changes, next.Changes), slices.Concat(r.Edits, next.Edits)
	switch {
	case next.SQL == "":
	case r.SQL == "":
		r.SQL, r.Down = next.SQL, next.Down
	case r.Down == "" || next.Down == "":
		r.SQL, r.Down = joinScripts(r.SQL, next.SQL), ""
	default:
		r.SQL, r.Down = joinScripts(r.SQL, next.SQL), joinScripts(next.Down, r.Down)
	}
	return r
}

func joinScripts(first, second string) string {
	first = strings.TrimSpace(first)
	if lastLine := first[strings.LastIndexByte(first, '\n')+1:]; !strings.HasSuffix(first, ";") || strings.Contains(lastLine, "--") {
		first += "\n;"
	}
	return first + "\n" + second
}

// OnlyAppends reports whether all that the request does is add to the ends of files.
func (r Request) OnlyAppends() bool {
	return len(r.Edits) > 0 && len(r.Changes) == 0 && r.SQL == "" && !slices.ContainsFunc(r.Edits, func(e Edit) bool { return e.Append == nil })
}

// Size is about how many bytes the request brings.
func (r Request) Size() int {
	size := len(r.SQL) + len(r.Down)
	if r.Patch != nil {
		size += len(r.Patch.Text)
	}
	for _, e := range r.Edits {
		size += e.size()
	}
	return size
}

// Translated returns r with each of its absolute paths put through translate.
func (r Request) Translated(translate func(string) string) Request {
	r.Changes, r.Edits = slices.Clone(r.Changes), slices.Clone(r.Edits)
	for i, f := range r.Changes {
		r.Changes[i].Path = f.Path.Translated(translate)
	}
	for i, e := range r.Edits {
		r.Edits[i].Path = translate(e.Path)
	}
	if r.Activation != nil {
		a := *r.Activation
		a.Dir, a.Health, r.Activation = translate(a.Dir), slices.Clone(a.Health), &a
		for i, h := range a.Health {
			a.Health[i].Dir = translate(h.Dir)
		}
	}
	if r.Landing != nil {
		r.Landing = new(*r.Landing)
		r.Landing.Dir = translate(r.Landing.Dir)
	}
	if r.Job != nil {
		r.Job = new(*r.Job)
		r.Job.Folder = translate(r.Job.Folder)
	}
	if r.Reversal != nil {
		r.Reversal = new(*r.Reversal)
		r.Reversal.Then = slices.Clone(r.Reversal.Then)
		for i, next := range r.Reversal.Then {
			r.Reversal.Then[i] = next.Translated(translate)
		}
		if asked := r.Reversal.Asked; asked != nil {
			r.Reversal.Asked = new(*asked)
			r.Reversal.Asked.Paths = nil
			for _, path := range asked.Paths {
				r.Reversal.Asked.Paths = append(r.Reversal.Asked.Paths, translate(path))
			}
		}
	}
	return r
}

// Activation asks for a rule's `activate` to be run for the request's Changes, which have been written.
// The Before of each is the version that last worked.
type Activation struct {
	// Command is the rule's: a program with its arguments, or the one word "launchd".
	Command []string `json:"command"`
	// Dir is the files' root.
	Dir string `json:"dir"`
	// Health must pass afterwards.
	Health []Health `json:"health,omitempty"`
	// RollsBack says that the changes are taken back if Health does not pass, or a command fails.
	RollsBack bool `json:"rolls_back,omitempty"`
}

// Edit changes one file in exactly one way: Content, Bytes, Old with New, Append, Delete or MoveTo.
// Executable may go with one that writes, or stand alone. Delete, MoveTo and Files take a folder too.
type Edit struct {
	Path    string  `json:"path"`
	Content *string `json:"content,omitempty"`
	// Bytes is Content that need not be text.
	Bytes  []byte  `json:"bytes,omitempty"`
	Old    *string `json:"old,omitempty"`
	New    *string `json:"new,omitempty"`
	Append *string `json:"append,omitempty"`
	Delete bool    `json:"delete,omitempty"`
	MoveTo string  `json:"move_to,omitempty"`
	// Files are all that the folder is to hold, by their paths inside it.
	Files      []Edit `json:"files,omitempty"`
	Executable *bool  `json:"executable,omitempty"`
	// Base is the SHA-256 of the bytes that the proposer read.
	Base string `json:"base,omitempty"`

	// All replaces Old wherever it occurs. Loose lets its lines match whatever the space around them.
	All   bool `json:"all,omitempty"`
	Loose bool `json:"loose,omitempty"`
	// Separator is a line that goes before Append, unless the file is blank.
	Separator string `json:"separator,omitempty"`
}

func (e Edit) size() int {
	size := len(e.Bytes)
	for _, brought := range []*string{e.Content, e.New, e.Append} {
		if brought != nil {
			size += len(*brought)
		}
	}
	return size + Request{Edits: e.Files}.Size()
}

// Patch is a unified diff that stands for a list of edits.
type Patch struct {
	Text string `json:"text"`
	// Root names the root that its paths start from. Without it they start from
	// Dir, or else from the one root that they fit.
	Root string `json:"root,omitempty"`
	Dir  string `json:"dir,omitempty"`
}
