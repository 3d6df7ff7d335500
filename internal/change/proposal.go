// Package change is Aerie's vocabulary: requests, plans, proposals and what
// happens to them. It does no I/O, and every other package speaks in its terms.
// Start reading at Request, Plan and Proposal.
package change

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"aerie/internal/change/text"
)

// Kind names the target that a proposal is applied to.
type Kind string

// The kinds.
const (
	// KindFiles is changes to files in one repository, or in one root where there is none.
	KindFiles Kind = "files"
	// KindSet is edits in any roots, with or without a script. A request of this kind that has
	// only one part becomes a proposal of that part's kind.
	KindSet Kind = "set"
	// KindSQL is one script on the owner's tables.
	KindSQL Kind = "sql"
	// KindCommand is one activation, such as loading a plist. It runs at most once.
	KindCommand Kind = "command"
	// KindRun starts an executor run, and KindLand brings a result into its repository.
	KindRun  Kind = "run"
	KindLand Kind = "land"
	// KindJob is a change to one job in another agent's own schedule.
	KindJob Kind = "job"
	// KindAsana is changes to the owner's tasks in Asana.
	KindAsana Kind = "asana"
	// KindAlias is one line of the owner's shell start-up file, by which an agent starts guarded.
	KindAlias Kind = "alias"
)

// State is a proposal's place in its life.
type State string

// A proposal starts as Refused or Pending. Only Pending and Applying ever change.
const (
	Refused    State = "refused"
	Pending    State = "pending"
	Applying   State = "applying"
	Applied    State = "applied"
	Failed     State = "failed"
	Rejected   State = "rejected"
	Withdrawn  State = "withdrawn"
	Expired    State = "expired"
	Superseded State = "superseded"
	Stale      State = "stale"
)

// States lists every state.
var States = []State{Pending, Applying, Applied, Failed, Refused, Rejected, Withdrawn, Expired, Superseded, Stale}

// Open reports whether a proposal in this state can still change.
func (s State) Open() bool { return s == Pending || s == Applying }

// Retryable reports whether the same change may be filed again with `retry`.
func (s State) Retryable() bool {
	return slices.Contains([]State{Failed, Stale, Expired, Rejected, Withdrawn}, s)
}

// Via says how a proposal was decided.
type Via string

// The ways in which a proposal is decided.
const (
	// ViaPerson is an answer from the owner or an approver, or its proposer's withdrawal.
	ViaPerson Via = "person"
	// ViaAuto is a rule with `auto`, or a task among a rule's `writers`.
	ViaAuto Via = "auto"
	// ViaAerie is the gate closing a proposal by itself, as when it expires.
	ViaAerie Via = "aerie"
)

// Proposal is one diff on one base. What it would do never changes; only its
// state and the fields that describe its end do. Its JSON form is public.
type Proposal struct {
	ID          int64      `json:"id"`
	Kind        Kind       `json:"kind"`
	State       State      `json:"state"`
	Tier        Tier       `json:"tier"`
	Rule        string     `json:"rule" doc:"Why it has this tier"`
	Title       string     `json:"title"`
	Reason      string     `json:"reason"`
	Summary     string     `json:"summary,omitempty" doc:"What its files are as a whole, such as a skill's own description"`
	Provenance  Provenance `json:"provenance,omitzero"`
	Proposer    string     `json:"proposer" doc:"Who asked for it. A retry or an edit of someone else's proposal names both"`
	Paths       []Path     `json:"paths"`
	Diff        string     `json:"diff" doc:"A unified diff of its text files, which applies with git apply in the root"`
	Digest      string     `json:"digest"`
	Findings    []Finding  `json:"findings"`
	Sections    []Section  `json:"sections,omitempty"`
	Destructive bool       `json:"destructive"`
	Auto        bool       `json:"auto" doc:"It is applied without waiting: under auto, as an undo that an approver asked for, or under an earlier yes"`
	NeedsNumber bool       `json:"needs_number" doc:"It replaced another unasked, so a bare word in chat does not confirm it"`
	Observed    bool       `json:"observed" doc:"The change was made outside Aerie and is on disk: a yes keeps it, and a no puts the files back"`

	Credentials []string `json:"credentials,omitempty" doc:"For the owner alone: secrets in the diff that no pattern would find, for a client to mask"`

	Replaces     int64 `json:"replaces,omitempty"`
	Undoes       int64 `json:"undoes,omitempty"`
	Retries      int64 `json:"retries,omitempty"`
	Follows      int64 `json:"follows,omitempty" doc:"The applied proposal that led to this one"`
	YesFrom      int64 `json:"yes_from,omitempty" doc:"The proposal whose yes it is applied under, since it is the same change on the files as they were by then"`
	SupersededBy int64 `json:"superseded_by,omitempty"`
	UndoneBy     int64 `json:"undone_by,omitempty" doc:"The undo or rewind that has taken it back, while that is in force"`
	RetriedBy    int64 `json:"retried_by,omitempty" doc:"Its latest retry"`

	TakesBack []int64 `json:"takes_back,omitempty" doc:"All the proposals that this undo or rewind takes back"`

	Commit     string    `json:"commit"`
	Undoable   bool      `json:"undoable" doc:"It was applied, and has an inverse"`
	DecidedBy  string    `json:"decided_by,omitempty"`
	DecidedVia Via       `json:"decided_via,omitempty" doc:"Whether a person, a rule with auto, or Aerie itself decided it"`
	Outcome    string    `json:"outcome,omitempty" doc:"Why it ended as it did, such as the reason for a rejection or the words of a failed step"`
	Stuck      string    `json:"stuck,omitempty" doc:"Why it can be neither finished nor put back for now. Aerie goes on trying"`
	Outdated   string    `json:"outdated,omitempty" doc:"Only if a check was asked for: what has changed under a pending proposal, and what a yes would then do"`
	CreatedAt  time.Time `json:"created_at"`
	ExpiresAt  time.Time `json:"expires_at"`
	DecidedAt  time.Time `json:"decided_at,omitzero"`

	Origin  Origin  `json:"-"`
	Wording Wording `json:"-"`
	// Locks keep it apart from other proposals while it is applied. See Plan.Locks.
	Locks []string `json:"-"`
	// Quiet says that it is no news unless it fails. See Request.Quiet.
	Quiet bool `json:"-"`
	// TitleMade says that Aerie wrote the title from what it does, so that an edit needs a new one.
	TitleMade bool `json:"-"`
	// Restoring says that its files are being put back as they were last approved.
	Restoring bool `json:"-"`
	// Body is loaded only on request, since it may be large.
	Body `json:"-"`
	// Checkpoint is what the target's Prepare returned.
	Checkpoint []byte `json:"-"`
	// SaveCheckpoint replaces the stored checkpoint. The gate sets it for Apply and Recover.
	SaveCheckpoint func(context.Context, []byte) error `json:"-"`
	// Recoveries counts the attempts to finish it after a crash, this one included.
	Recoveries int `json:"-"`
}

// Body is what a proposal keeps of its Plan and its Result, whose fields have the same names.
type Body struct {
	Payload           []byte
	Files, OtherFiles []FileChange
	Again             Request
	Undo              *Request
}

// Sequel names the proposal that has undone or retried it, if any.
func (p Proposal) Sequel() string { return sequel(p.UndoneBy, p.RetriedBy) }

// Standing is its state, with its Sequel.
func (p Proposal) Standing() string {
	if p.CarriedOver() {
		return fmt.Sprint("approved, as #", p.SupersededBy)
	}
	return strings.TrimSuffix(string(p.State)+", "+p.Sequel(), ", ")
}

// AsPartOf begins the outcome of an observed change that was approved together with another proposal.
const AsPartOf = "it was approved as part of #"

// ApprovedAsPart reports whether it is such a change. SupersededBy is then the other proposal.
func (p Proposal) ApprovedAsPart() bool {
	return p.Observed && p.State == Superseded && p.Outcome == fmt.Sprint(AsPartOf, p.SupersededBy)
}

// YesCarriesOver is the outcome of a proposal that was approved after other approved changes had moved its base.
const YesCarriesOver = "its yes carries over to the same change on the present files"

// CarriedOver reports whether it is such a proposal. SupersededBy is then the one that has its yes.
func (p Proposal) CarriedOver() bool { return p.State == Superseded && p.Outcome == YesCarriesOver }

// OwnerEdited is the outcome of a proposal that the owner has replaced with their own version of it.
const OwnerEdited = "the owner edited it"

// Amended reports whether it is such a proposal. SupersededBy is then the owner's version.
func (p Proposal) Amended() bool { return p.State == Superseded && p.Outcome == OwnerEdited }

// Recorded reports whether it is a version that `watch: record` keeps without asking.
func (p Proposal) Recorded() bool { return p.Observed && p.Auto }

// WritesDown reports whether it only writes down what the script of the proposal that it Follows did,
// as the migration file or the schema's page.
func (p Proposal) WritesDown() bool { return p.Follows != 0 && p.Kind == KindFiles && !p.Reverses() }

// PartOf returns the proposal that stands for the same change in a list, or 0.
func (p Proposal) PartOf() int64 {
	switch {
	case p.CarriedOver():
		return p.SupersededBy
	case p.WritesDown() && p.State == Applied:
		return p.Follows
	}
	return 0
}

// Reverses reports whether it is an undo or a rewind.
func (p Proposal) Reverses() bool {
	return p.Undoes != 0 || len(p.TakesBack) > 0 || p.Wording.Rewind
}

// CanReverseAnew reports whether it is an undo or a rewind that can be worked out again. It needs its Body.
func (p Proposal) CanReverseAnew() bool {
	return (p.Undoes != 0 && !p.Again.Rollback) || (p.Again.Reversal != nil && p.Again.Reversal.Asked != nil)
}

// Script returns the SQL that it runs, or "".
func (p Proposal) Script() string {
	if i := slices.IndexFunc(p.Sections, func(s Section) bool { return s.Format == "sql" }); i >= 0 {
		return p.Sections[i].Body
	}
	return ""
}

// Unmet returns nil if the proposal is in the wanted state, and else an error of the
// class ErrConflict that says what became of it.
func (p Proposal) Unmet(want State) error {
	if p.State == want {
		return nil
	}
	e := Errorf(ErrConflict, "proposal %d was not %s: it is %s", p.ID, want, p.State)
	if p.Outcome != "" {
		e.Message += ": " + p.Outcome
	}
	switch {
	case p.ApprovedAsPart():
		return e.Hintf("to take it back: aerie rewind %d %s", p.ID, p.Paths[0].Name)
	case p.CarriedOver():
		return e.Hintf("see how that ended: aerie show %d", p.SupersededBy)
	case p.UndoneBy != 0:
		return e.Hintf("proposal %d has taken it back: aerie show %[1]d", p.UndoneBy)
	case p.RetriedBy != 0:
		return e.Hintf("proposal %d is its retry: aerie show %[1]d", p.RetriedBy)
	case p.State == Superseded, p.State == Failed && p.SupersededBy != 0:
		return e.Hintf("proposal %d took its place, and needs its own answer: aerie show %[1]d", p.SupersededBy)
	case p.Undoable:
		return e.Hintf("to take it back: aerie undo %d", p.ID)
	case p.State == Stale && p.Reverses() && want == Applied:
		return e.Hintf("to work it out anew: aerie retry %d", p.ID)
	case p.State.Retryable() && want == Applied:
		return e.Hintf("to propose it again on the files as they are now: aerie retry %d", p.ID)
	}
	return e.Hintf("see it whole: aerie show %d", p.ID)
}

// SafeguardCheck names the findings about a safeguard that is switched off.
const SafeguardCheck = "safeguard"

// Danger says what a destructive proposal does.
func (p Proposal) Danger() string {
	if slices.ContainsFunc(p.Findings, func(f Finding) bool { return f.Check == SafeguardCheck }) {
		return "switches a safeguard off"
	}
	return "destroys data"
}

// MaskedLines returns in full the lines of its diff and its sections that a card shows masked.
func (p Proposal) MaskedLines() []string {
	lines := text.MaskedLines(p.Diff)
	for _, s := range p.Sections {
		lines = append(lines, text.MaskedLines(s.Body)...)
	}
	return lines
}

// Trailer is the line by which the proposal's commit is known again.
func (p Proposal) Trailer() string { return fmt.Sprint("Aerie-Proposal: ", p.ID) }

// CommitMessage is that of the proposal's commit. The reason is put on one line, behind a word,
// so that it cannot pose as a trailer.
func (p Proposal) CommitMessage(subject string) string {
	body := ""
	if reason := strings.Join(strings.Fields(p.Reason), " "); reason != "" {
		body = "Reason: " + reason + "\n\n"
	}
	return fmt.Sprintf("%s\n\n%s%s\nApproved-by: %s", subject, body, p.Trailer(), p.DecidedBy)
}

// AroundDiff parts the sections into those that come before the diff and those after it.
// What would run comes before what it would do.
func (p Proposal) AroundDiff() (before, after []Section) {
	i := slices.IndexFunc(append(slices.Clone(p.Sections), Section{}), func(s Section) bool { return s.Format != "sql" && !s.Leads })
	return p.Sections[:i], p.Sections[i:]
}

// Section is a titled block that a card shows besides the diff.
type Section struct {
	Title string `json:"title"`
	// Format is the language of Body, such as "diff", or empty for plain text.
	Format string `json:"format,omitempty"`
	Body   string `json:"body"`
	// Leads puts it before the diff. Such sections come first.
	Leads bool `json:"leads,omitempty"`
}

// PathAsked returns the file that the proposal's request named by a path.
func (p Proposal) PathAsked(asked string) (_ Path, found bool) {
	if i := slices.IndexFunc(p.Paths, func(path Path) bool { return path.Asked() == asked }); i >= 0 {
		return p.Paths[i], true
	}
	return Path{}, false
}
