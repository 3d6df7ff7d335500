package change

import (
	"bytes"
	"encoding/json"
	"slices"
)

// Plan is what a target would do for a request.
type Plan struct {
	// Kind is set if another target than the request's is to apply it.
	Kind Kind
	// Payload is all that the target needs to apply it, both sides included.
	Payload []byte
	Diff    string
	// FileDiffs, if there are any, render as the first FileDiffBytes of Diff.
	FileDiffs     []FileDiff
	FileDiffBytes int
	Paths         []Path
	// Files are the texts that checks read. A plan with a denied path has none,
	// since a denied file is never read.
	Files []File
	// Ungoverned are the absolute paths of other files that it changes, for their history.
	Ungoverned []string
	// Proposals that share one of their Locks are applied one at a time.
	Locks []string
	// Least is the loosest tier it may have, and Why the reason for that.
	Least       Tier
	Why         string
	Destructive bool
	Findings    []Finding
	Sections    []Section
	Wording     Wording
	// Rehearsed says that it has a script, and that the files which read tables were tried on its rehearsal.
	Rehearsed bool
	// Again is the request that `retry` files.
	Again Request
}

// Encode is json.Marshal without the escapes for HTML, which can make a file six times as large.
func Encode[T any](value T) ([]byte, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(encoded.Bytes(), []byte("\n")), err
}

// File is one file before and after a change.
type File struct {
	Path   Path    `json:"path"`
	Before Version `json:"before"`
	After  Version `json:"after"`
}

// LaidOver returns what the proposed files leave of one that holds now.
func LaidOver(proposed []File, path Path, now Version) Version {
	if i := slices.IndexFunc(proposed, func(f File) bool { return f.Path.File == path.File }); i >= 0 {
		return proposed[i].After
	}
	return now
}

// Wording is what a card or a page must say of a plan that it could not tell from the diff.
type Wording struct {
	// DiffTitle names the diff, if that is not of files.
	DiffTitle string `json:"diff_title,omitempty"`
	// Commits says that applying usually makes a commit, so that a missing one is worth a word.
	Commits bool `json:"commits,omitempty"`
	// Irreversible says that a failure cannot be put back.
	Irreversible bool `json:"irreversible,omitempty"`
	// Run is the executor's run that made it, which can be asked for more.
	Run int64 `json:"run,omitempty"`
}

// FileDiff is the diff of one file, in a form that does not repeat the file. It is stored as JSON.
type FileDiff struct {
	// Label is the path in the diff's header.
	Label  string  `json:"label"`
	Before Version `json:"before"`
	After  Version `json:"after"`
	// Marks has a byte for each line: a space where both have it, "-" where only Before does, and "+" where only After does.
	Marks string `json:"marks"`
}

// Result is what applying a proposal did.
type Result struct {
	Commit string
	// Files are the files as they were left.
	Files []File
	// Undo is the request that takes the change back.
	Undo *Request
	// Note is what the owner should know of it, such as where data was saved.
	Note      string
	FollowUps []FollowUp
}

// FollowUp is a request that the end of a proposal leads to.
type FollowUp struct {
	Request Request
	// SameYes applies it at once, under the yes that its proposal had, unless it is refused.
	SameYes bool
	// Replaces offers it in place of a proposal that failed. It always needs its own yes.
	Replaces bool
}

// MovedError says that a proposal's base is gone, and that nothing was written.
type MovedError struct {
	Cause string
	// Rebased is the same change on the present base, or nil if they conflict.
	Rebased *Request
}

func (e *MovedError) Error() string { return e.Cause }
