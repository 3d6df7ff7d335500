package change

import (
	"bytes"
	"encoding/json"
)

// Plan is what a target would do for a request.
type Plan struct {
	// Kind is set if another target than the request's is to apply it.
	Kind Kind
	// Title says what it does, for a request that is Untitled. The gate works one out for files.
	Title string
	// Payload is what the target needs to apply it, besides Files, Locks and Again. It holds no
	// file's content and no absolute path, since the gate stores those in its own way.
	Payload []byte
	Diff    string
	// FileDiffs, if there are any, are what Diff was written from.
	FileDiffs []FileDiff
	Paths     []Path
	// Files are the governed files that it changes, which the checks read. A plan with a denied
	// path has none, since a denied file is never read.
	Files []FileChange
	// OtherFiles are kept with it, but neither checked nor approved: files in no root, those that
	// are activated, and texts with only a name, such as the schema.
	OtherFiles []FileChange
	// Scripts are texts that the checks read like files, and that are not kept as such.
	Scripts []FileChange
	// Proposals that share one of their Locks are applied one at a time.
	Locks []string
	// Least is the loosest tier it may have, and Why the reason for that.
	Least       Tier
	Why         string
	Destructive bool
	Findings    []Finding
	Sections    []Section
	Wording     Wording
	// Rehearsed says that it has a script, and that the files which read tables were tried on the script's rehearsal.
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

// Wording is what a card or a page must say of a plan that it could not tell from the diff.
type Wording struct {
	// DiffTitle names the diff, if that is not of files.
	DiffTitle string `json:"diff_title,omitempty"`
	// OnlyText says that the proposal's files do not make up all of its diff, so a page must show the text of that.
	OnlyText bool `json:"only_text,omitempty"`
	// Commits says that applying usually makes a commit, so that a missing one is worth a word.
	Commits bool `json:"commits,omitempty"`
	// Irreversible says that a failure cannot be put back.
	Irreversible bool `json:"irreversible,omitempty"`
	// Announced says that the owner hears of it at once if it is recorded, and not in the daily summary.
	Announced bool `json:"announced,omitempty"`
	// Rewind says that it is one, even if it takes back no proposal whole.
	Rewind bool `json:"rewind,omitempty"`
	// LogTables are the tables that it makes, to which rows may be added without a card for as long as it is in force.
	LogTables []string `json:"log_tables,omitempty"`
	// Run is the executor's run that made it, which can be asked for more.
	Run int64 `json:"run,omitempty"`
}

// FileDiff is the comparison of two versions of a file.
type FileDiff struct {
	// Label is the path in the diff's header. From is the one that the file had before, if it moves.
	Label, From   string
	Before, After Version
	// Marks has a byte for each line: a space where both have it, "-" where only Before does, and "+" where only After does.
	Marks string
	// Index says which of the files that were compared it is of.
	Index int
}

// Result is what applying a proposal did.
type Result struct {
	Commit string
	// Files are the files as they were left.
	Files []FileChange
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
	// MayKeepYes lets the gate carry the yes over to Rebased, if that turns out to show nothing new.
	MayKeepYes bool
}

func (e *MovedError) Error() string { return e.Cause }
