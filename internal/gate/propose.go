package gate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/gate/store"
)

// draft is a request on its way to being a proposal.
type draft struct {
	change.Request
	undoes, retries, follows int64
	// queued is the follow-up's row that it comes from, and sameYes the approver whose yes it has.
	queued  int64
	sameYes decider
	// moved is set when the gate itself replaces a proposal, and says why.
	moved string
	// atOnce is set when an approver asks for an undo, which is then its own yes.
	atOnce bool
	// reformatted is set when it is what a hook made of a proposal that failed. It needs a yes of its own.
	reformatted bool
	// otherFiles is set when it replaces a proposal about other files, as far as the owner has seen.
	otherFiles bool

	plan     change.Plan
	class    class
	findings []change.Finding
	digest   string
	// secrets are the values that its files of settings hold under the names of secrets.
	secrets []string
}

// succeed makes the draft the gate's own replacement of a proposal.
func (g *Gate) succeed(ctx context.Context, d *draft, p change.Proposal, why string) error {
	again, _, err := g.requests(ctx, p.ID)
	if err != nil {
		return err
	}
	d.Reversal = again.Reversal
	d.moved, d.undoes, d.retries, d.follows = why, p.Undoes, p.Retries, p.Follows
	d.Title, d.Reason, d.Origin, d.Replaces = p.Title, p.Reason, p.Origin, p.ID
	return nil
}

// takesBack lists the proposals that are undone once it is applied.
func (d *draft) takesBack() []int64 {
	switch {
	case d.Reversal != nil:
		return d.Reversal.Of
	case d.undoes != 0:
		return []int64{d.undoes}
	}
	return nil
}

// Propose files a request. A refusal by policy or a check is a proposal in the state
// refused, not an error. If the same change is already open, Propose returns that one,
// and fresh is false. Under `auto` it returns when the change has been applied, or
// with the proposal and the reason why it was not.
func (g *Gate) Propose(ctx context.Context, req change.Request) (p change.Proposal, fresh bool, err error) {
	if err := g.Admit(ctx, req.Origin.Actor, req.Size()); err != nil {
		return p, false, err
	}
	return g.propose(ctx, &draft{Request: req})
}

func (g *Gate) propose(ctx context.Context, d *draft) (p change.Proposal, fresh bool, err error) {
	p, fresh, err = g.file(ctx, d)
	// It is no fault of Aerie's own tasks if they find their file up to date.
	if upToDate := errors.Is(err, change.ErrNoChange) && (d.follows != 0 || d.Origin.Task != ""); change.Actionable(err) && !upToDate {
		invalid := change.Event{Type: change.EventInvalid, Actor: d.Origin.Actor.String(), Detail: err.Error()}
		if noteErr := g.Note(ctx, invalid); noteErr != nil {
			return p, false, noteErr
		}
	}
	switch {
	case err != nil || p.State != change.Pending || !d.class.auto:
	case d.sameYes.name != "":
		p, err = g.apply(ctx, p, d.sameYes)
	case d.atOnce:
		p, err = g.apply(ctx, p, person(d.Origin.Actor))
	default:
		p, err = g.apply(ctx, p, automatic(p))
	}
	return p, fresh, err
}

func (g *Gate) file(ctx context.Context, d *draft) (p change.Proposal, fresh bool, err error) {
	if err := g.examine(ctx, d); err != nil {
		return p, false, err
	}
	var id int64
	var replaced change.Proposal
	if d.Replaces != 0 {
		if replaced, err = g.replaceable(ctx, d); err != nil {
			return p, false, err
		}
	}
	err = g.transact(ctx, func(t *transaction) (err error) {
		if id, fresh, err = t.file(ctx, d, replaced); err != nil {
			return err
		}
		if d.Outside == change.WatchRevert && d.refusal() == "" {
			return t.SetRestoring(ctx, store.SetRestoringParams{ID: id, Restoring: true})
		}
		if d.queued != 0 {
			return t.DropFollowUp(ctx, d.queued)
		}
		return nil
	})
	if err != nil {
		return p, false, err
	}
	if replaced.State == change.Pending && id != d.Replaces && d.refusal() == "" {
		g.discard(ctx, replaced)
	}
	if fresh {
		p, err = g.WithoutDiff(ctx, id)
		p.Diff = d.plan.Diff
	} else {
		p, err = g.Get(ctx, id)
	}
	d.plan = change.Plan{} // It may be large, and is stored by now.
	return p, fresh, err
}

// examine plans, classifies and checks the draft.
func (g *Gate) examine(ctx context.Context, d *draft) (err error) {
	switch {
	case strings.TrimSpace(d.Title) == "":
		return change.Errorf(change.ErrInvalid, "the proposal has no title").Hintf("say in a few words what it does; that becomes the commit's subject")
	case utf8.RuneCountInString(d.Title) > change.MaxTitle:
		return change.Errorf(change.ErrTooLarge, "the title is longer than the limit of %d characters", change.MaxTitle).Hintf("move the rest to the reason")
	}
	if err := checkReason(d.Reason); err != nil {
		return err
	}
	d.Title, d.Reason = text.Line(d.Title, change.MaxTitle), text.Clip(text.Safe(strings.TrimSpace(d.Reason)), change.MaxReason)
	if err := g.fromApproved(ctx, d); err != nil {
		return err
	}
	if ctx, err = g.planKnowingSecrets(ctx, d); err != nil {
		return err
	}
	d.Kind = cmp.Or(d.plan.Kind, d.Kind)
	if r := d.Reversal; r != nil {
		d.plan.Findings, d.plan.Sections = slices.Concat(r.Findings, d.plan.Findings), slices.Concat(r.Sections, d.plan.Sections)
		if d.plan.Again.Reversal = r; r.NeedsGo != "" && d.plan.Least != change.Deny {
			d.plan.Least, d.plan.Why = change.Approval, r.NeedsGo
		}
	}
	drift, err := g.drift(ctx, d.plan.Files)
	if err != nil {
		return err
	}
	var report change.Report
	if d.class, report, err = g.assess(ctx, d.plan, d.Origin, len(drift) > 0); err != nil {
		return err
	}
	// Nobody has seen what was changed outside the gate, so it is not approved unasked.
	d.class.auto = d.class.auto && len(drift) == 0 && !d.reformatted
	d.atOnce = d.atOnce && len(drift) == 0 && d.class.tier == change.Free
	d.class.auto = d.class.auto || d.atOnce || d.sameYes.name != ""
	d.findings, d.plan.Sections = report.Findings, report.Sections
	d.plan.Destructive = d.plan.Destructive || report.Destructive
	// A refusal would get no card, or keep the owner from a version that they had. A plan with no payload cannot be applied.
	lenient := (d.Outside != "" || d.Rollback || (d.rewinds() && d.plan.Payload != nil)) && d.class.tier != change.Deny
	for i, f := range d.findings {
		d.findings[i].Message = text.Safe(f.Message)
		if f.Level == change.LevelError && lenient {
			d.findings[i].Level = change.LevelWarning
			d.class.raise(change.Approval, "a fault that the "+f.Check+" check found")
		}
	}
	if d.Outside == change.WatchRecord && d.class.tier == change.Free { // so no check has a warning
		d.class.auto = true
	}
	if d.class.tier == change.Deny {
		d.plan = change.Plan{Paths: d.plan.Paths}
		return nil
	}
	sum := sha256.New()
	_, _ = fmt.Fprintf(sum, "%s\n%d\n", d.Kind, len(d.plan.Payload))
	sum.Write(d.plan.Payload)
	if d.Reversal != nil && d.Reversal.NeedsGo != "" { // It is no twin of the same change in a looser tier.
		_, _ = fmt.Fprintf(sum, "\n%v", d.Reversal.Of)
	}
	for _, section := range drift {
		_, _ = fmt.Fprintf(sum, "\n%d\n%s", len(section.Body), section.Body)
	}
	d.plan.Sections, d.digest = append(d.plan.Sections, drift...), hex.EncodeToString(sum.Sum(nil))
	return nil
}

func (d *draft) rewinds() bool { return d.Reversal != nil && d.Reversal.Rewind }

func checkReason(reason string) error {
	if utf8.RuneCountInString(reason) > change.MaxReason {
		return change.Errorf(change.ErrTooLarge, "the reason is longer than the limit of %d characters", change.MaxReason).Hintf("shorten it")
	}
	return nil
}

// refusal returns why the draft is refused, or "".
func (d *draft) refusal() string {
	var causes []string
	for _, f := range d.findings {
		if f.Level == change.LevelError {
			causes = append(causes, f.Message)
		}
	}
	if len(causes) == 0 && d.class.tier == change.Deny {
		return "the policy changed while it was being proposed; propose it again"
	}
	return strings.Join(causes, "\n")
}

func (g *Gate) replaceable(ctx context.Context, d *draft) (change.Proposal, error) {
	old, err := g.Get(ctx, d.Replaces)
	if err != nil {
		return old, err
	}
	return old, mayTakeBack(d.Origin.Actor, old, "replace")
}

func mayTakeBack(by change.Actor, p change.Proposal, verb string) error {
	if by.Owner || by.ID == p.Origin.Actor.ID {
		return nil
	}
	return change.Errorf(change.ErrForbidden, "proposal %d was made by %s, so %s cannot %s it", p.ID, p.Proposer, by, verb).Hintf("leave it to the owner")
}

// file stores the draft, and closes the proposal that it replaces.
func (t *transaction) file(ctx context.Context, d *draft, old change.Proposal) (id int64, fresh bool, err error) {
	if refusal := d.refusal(); refusal != "" {
		id, err = t.insert(ctx, d, change.Refused, refusal)
		return id, true, err
	}
	if id, err = t.OpenTwin(ctx, d.digest); err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return 0, false, err
	}
	if d.moved != "" && id == old.ID {
		id = 0 // the same change, at a stricter tier
	}
	if id != 0 && (old.ID == 0 || old.ID == id || old.SupersededBy == id) {
		return id, false, nil
	}
	actor := person(d.Origin.Actor)
	if d.moved != "" {
		actor = system
	}
	// What an assistant adds to its proposal within one turn replaces nothing that has had a card.
	grows := false
	if old.ID != 0 && !d.reformatted {
		d.otherFiles = d.Kind != old.Kind || !slices.EqualFunc(d.plan.Paths, old.Paths, func(a, b change.Path) bool { return a.File == b.File })
		if grows = d.moved == "" && d.Origin.Message != "" && d.Origin == old.Origin; grows {
			d.otherFiles = old.NeedsNumber || (d.otherFiles && old.Replaces != 0)
		}
		if closed, err := t.close(ctx, old, change.Superseded, actor, d.moved); err != nil {
			return 0, false, err
		} else if !closed {
			return 0, false, change.Errorf(change.ErrConflict, "proposal %d is no longer pending, so it cannot be replaced", old.ID).
				Hintf("see how it ended with aerie show %d, then propose again without replacing it", old.ID)
		}
	}
	if fresh = id == 0; fresh {
		if err := t.checkRoom(ctx, d); err != nil {
			return 0, false, err
		}
		shown := *d
		if grows {
			shown.Replaces = old.Replaces
		}
		if id, err = t.insert(ctx, &shown, change.Pending, ""); err != nil {
			return 0, false, err
		}
	}
	if old.ID != 0 {
		err = t.LinkSuccessor(ctx, store.LinkSuccessorParams{ID: old.ID, Successor: id})
	}
	return id, fresh, err
}

func (t *transaction) insert(ctx context.Context, d *draft, state change.State, outcome string) (int64, error) {
	origin, originErr := json.Marshal(d.Origin)
	shown, cardErr := json.Marshal(card{Rule: d.class.why, Paths: d.plan.Paths, Findings: d.findings, Sections: d.plan.Sections, Observed: d.Outside.Leaves(), Quiet: d.Quiet, Secrets: d.secrets})
	wording, wordingErr := json.Marshal(d.plan.Wording)
	if err := errors.Join(originErr, cardErr, wordingErr); err != nil {
		return 0, err
	}
	// A long diff repeats the files, so it is stored as the way to make it from them.
	const longestPlainDiff = 16 << 10
	var fileDiffs []change.FileDiff
	rest := d.plan.Diff
	if len(rest) > longestPlainDiff && len(d.plan.FileDiffs) > 0 {
		fileDiffs, rest = d.plan.FileDiffs, rest[d.plan.FileDiffBytes:]
	}
	id, err := t.InsertProposal(ctx, store.InsertProposalParams{
		Kind: string(d.Kind), State: string(state), Tier: string(d.class.tier), Title: d.Title, Reason: d.Reason,
		Origin: origin, Card: shown, Wording: wording, Diff: rest, FileDiffBytes: int64(len(d.plan.Diff) - len(rest)), Digest: d.digest, LockKey: strings.Join(d.plan.Locks, "\n"),
		Destructive: d.plan.Destructive, Auto: d.class.auto && state == change.Pending,
		NeedsNumber: d.Replaces != 0 && (d.moved != "" || (!d.Origin.Actor.Approver && (d.Origin.For == "" || d.otherFiles))),
		Replaces:    d.Replaces, Undoes: d.undoes, TakesBack: d.takesBack(), Retries: d.retries, Follows: d.follows, Outcome: outcome,
		CreatedAt: t.now, ExpiresAt: t.now.Add(t.gate.settings.Load().ExpireAfter),
	})
	if err != nil {
		return 0, fmt.Errorf("store the proposal: %w", err)
	}
	if err := t.InsertFiles(ctx, store.InsertFilesParams{ProposalID: id, Files: append(filesOf(d.plan.Paths), d.plan.Ungoverned...)}); err != nil {
		return 0, fmt.Errorf("store the proposal's paths: %w", err)
	}
	if d.retries != 0 && state == change.Pending {
		if err := t.LinkRetry(ctx, store.LinkRetryParams{ID: d.retries, Retry: id}); err != nil {
			return 0, err
		}
	}
	e := change.Event{Type: change.EventProposed, Proposal: id, Actor: d.Origin.Actor.String(), Detail: d.Title, Digest: d.digest}
	if state == change.Refused {
		e.Type, e.Detail = change.EventType(change.Refused), d.Title+": "+outcome
	}
	if state != change.Refused || fileDiffs != nil {
		if err := t.insertBody(ctx, id, d.plan, fileDiffs); err != nil {
			return 0, fmt.Errorf("store the proposal's files: %w", err)
		}
	}
	return id, t.append(ctx, e)
}

func (t *transaction) insertBody(ctx context.Context, id int64, plan change.Plan, fileDiffs []change.FileDiff) (err error) {
	body := store.InsertBodyParams{ProposalID: id}
	if body.Payload, err = t.pack(ctx, plan.Payload); err != nil {
		return err
	}
	if body.Again, err = packJSON(ctx, t, plan.Again); err != nil {
		return err
	}
	for _, file := range fileDiffs {
		line, err := packJSON(ctx, t, file)
		if err != nil {
			return err
		}
		body.FileDiffs = append(append(body.FileDiffs, line...), '\n')
	}
	return t.InsertBody(ctx, body)
}
