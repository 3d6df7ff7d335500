package change

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"

	"aerie/internal/change/text"
)

// Limits on what can be proposed. Past one comes a refusal that names it.
const (
	MaxFileBytes     = 1 << 20
	MaxFiles         = 200
	MaxProposalBytes = 8 << 20
	MaxPending       = 500
	MaxDepth         = 100
	MaxTitle         = 200
	MaxReason        = 4000
)

// CheckText refuses what a governed file cannot hold. It calls the content name.
func CheckText(name, content string) error {
	if len(content) > MaxFileBytes {
		return Errorf(ErrTooLarge, "%s is larger than the limit of %d MiB for a file", name, MaxFileBytes>>20).
			Hintf("split the file, or change it by hand")
	}
	return CheckEncoding(name, content)
}

// CheckEncoding is CheckText without the limit on size.
func CheckEncoding(name, content string) error {
	if strings.ContainsRune(content, 0) || !utf8.ValidString(content) {
		return Errorf(ErrInvalid, "%s is binary or in another encoding, not UTF-8 text", name).
			Hintf("save it as UTF-8; Aerie governs only text")
	}
	return nil
}

// Request is what someone asks for, before anything has been read or checked.
type Request struct {
	Kind     Kind   `json:"kind"`
	Title    string `json:"title,omitempty"`
	Reason   string `json:"reason,omitempty"`
	Replaces int64  `json:"replaces,omitempty"`
	Origin   Origin `json:"-"`

	Edits []Edit `json:"edits,omitempty"`
	Patch *Patch `json:"patch,omitempty"`
	// Outside is set for a change that is on disk already, to what the watcher does about it.
	// Each edit then only names a file, and the change is from its Ancestor to what it holds.
	Outside Watch `json:"-"`
	// Rollback says that it takes back a change whose activation failed. It needs no yes of its own.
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
	Rewind   bool      `json:"rewind,omitempty"`
	Findings []Finding `json:"findings,omitempty"`
	Sections []Section `json:"sections,omitempty"`
}

// Then returns the set that does all of r and then all of next. It has a down script only if each of their scripts has one.
func (r Request) Then(next Request) Request {
	r.Kind, r.Edits = KindSet, slices.Concat(r.Edits, next.Edits)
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

// Size is about how many bytes of text the request brings.
func (r Request) Size() int {
	size := len(r.SQL) + len(r.Down)
	if r.Patch != nil {
		size += len(r.Patch.Text)
	}
	for _, e := range r.Edits {
		for _, brought := range []*string{e.Content, e.New, e.Append} {
			if brought != nil {
				size += len(*brought)
			}
		}
	}
	return size
}

// Activation asks for a rule's `activate` to be run for files that were just changed.
type Activation struct {
	// Command is the rule's: a program with its arguments, or the one word "launchd".
	Command []string `json:"command"`
	// Dir is the files' root.
	Dir   string `json:"dir"`
	Files []File `json:"files"`
	// Health must pass afterwards. If it does not, or a command fails, LastGood is applied.
	Health   []Health `json:"health,omitempty"`
	LastGood []Edit   `json:"last_good,omitempty"`
}

// Edit changes one file in exactly one way: Content, Old with New, Append or Delete.
type Edit struct {
	Path    string  `json:"path"`
	Content *string `json:"content,omitempty"`
	Old     *string `json:"old,omitempty"`
	New     *string `json:"new,omitempty"`
	Append  *string `json:"append,omitempty"`
	Delete  bool    `json:"delete,omitempty"`
	// Base is the SHA-256 of the bytes that the proposer read.
	Base string `json:"base,omitempty"`

	// All replaces Old wherever it occurs. Loose lets its lines match whatever the space around them.
	All   bool `json:"all,omitempty"`
	Loose bool `json:"loose,omitempty"`
	// Separator is a line that goes before Append, unless the file is blank.
	Separator string `json:"separator,omitempty"`

	// Ancestor is the version that Content or Delete was decided on. If the file
	// holds something else by now, the two are merged.
	Ancestor *Version `json:"ancestor,omitempty"`
	// Mode is given to the file if the edit creates it.
	Mode fs.FileMode `json:"mode,omitempty"`
	// LinkText is set where the edit is put back and its Ancestor was a symlink, to what that said.
	LinkText string `json:"-"`
}

// Towards is the edit that takes a file from one version to another, on whatever base.
func Towards(path string, from, to Version, mode fs.FileMode) Edit {
	e := Edit{Path: path, Ancestor: &from, Delete: !to.Exists, Mode: mode}
	if to.Exists {
		e.Content = &to.Text
	}
	return e
}

// Leaves returns what an edit by Content or Delete leaves of its file.
func (e Edit) Leaves() Version {
	if e.Content == nil {
		return Version{}
	}
	return Holding(*e.Content)
}

// Patch is a unified diff that stands for a list of edits.
type Patch struct {
	Text string `json:"text"`
	// Root names the root that its paths start from. Without it they start from
	// Dir, or else from the one root that they fit.
	Root string `json:"root,omitempty"`
	Dir  string `json:"dir,omitempty"`
}

// Version is what a file holds at one time. The zero value is no file.
type Version struct {
	Exists bool   `json:"exists"`
	Text   string `json:"text"`
}

// Digest is the SHA-256 of the text in hex, as an edit's Base gives it.
func (v Version) Digest() string { return fmt.Sprintf("%x", sha256.Sum256([]byte(v.Text))) }

// Holding returns the version of a file that holds text.
func Holding(text string) Version { return Version{Exists: true, Text: text} }

// Agent is the actor behind the agent's token, and Eagle is Aerie's own assistant. Watcher
// is both the actor and the task of what is found on disk.
const (
	Agent   = "agent"
	Eagle   = "eagle"
	Watcher = "watcher"
	// Executor proposes what a run made.
	Executor = "executor"
	// Rewind is the task of an approver who takes back what anyone or anything wrote.
	Rewind = "rewind"
)

// NamedAgent is the holder of the agent's token, under the name that it gives itself.
func NamedAgent(name string) Actor { return Actor{ID: Agent, Name: text.Line(name, 40)} }

// Actor is whoever proposes or decides.
type Actor struct {
	// ID is stable: "owner", "agent", or a chat user as SYSTEM:ID.
	ID   string `json:"id"`
	Name string `json:"name,omitempty"`
	// Owner may reject, undo and withdraw anything. Approver may also confirm.
	Owner    bool `json:"-"`
	Approver bool `json:"-"`
}

func (a Actor) String() string {
	if a.Name == "" {
		return a.ID
	}
	return a.Name + " (" + a.ID + ")"
}

// Origin is where a request came from.
type Origin struct {
	Actor Actor `json:"actor"`
	// Task is set when a built-in task asks. No outside caller can set it.
	Task string `json:"task,omitempty"`
	// For is the approver who asked Eagle for it. That is no yes.
	For string `json:"for,omitempty"`
	// Session is the agent's own conversation, for a write that the hook stopped.
	Session string `json:"session,omitempty"`
	// Chat, Thread and Message place a request that was made in chat.
	Chat    string `json:"chat,omitempty"`
	Thread  string `json:"thread,omitempty"`
	Message string `json:"message,omitempty"`
}

// Conversation names the thread that it is in.
func (o Origin) Conversation() string { return o.Chat + " " + o.Thread }

// Decision is an answer to a proposal.
type Decision struct {
	By Actor
	// Digest, when set, must be the proposal's.
	Digest string
	Reason string
	// Go is a typed `go` or its equal, as against `ok`, `yes` or a reaction.
	Go bool
	// Named says that it singled the proposal out, by its number or its card.
	Named bool
}
