package chat

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

// Card shows a proposal whole. It is read on a phone, so the decision comes first.
func Card(p change.Proposal) Message { return Summary(p).ending(p) }

// ending adds to a proposal's summary what to answer, or how it ended.
func (m Message) ending(p change.Proposal) Message {
	m.Blocks = slices.Clone(m.Blocks)
	if p.State.Open() {
		m.line("%s", question(p))
	} else {
		m.Blocks = append(m.Blocks, outcome(p).Blocks...)
	}
	return m
}

// Summary is a card without its last lines, which are about answering in chat.
func Summary(p change.Proposal) Message {
	text.Remember(p.Credentials...) // The command line knows them only from the service.
	m := Message{Name: fmt.Sprintf("proposal-%d", p.ID)}
	tier := string(p.Tier)
	if p.Destructive {
		tier += ", **" + p.Danger() + "**"
	}
	m.line("**#%d %s** · %s", p.ID, inline(p.Title, change.MaxTitle), tier)
	if p.Reason == "" {
		m.line("From %s.", inline(p.Proposer, 100))
	} else {
		m.line("From %s: %s", inline(p.Proposer, 100), inline(p.Reason, change.MaxReason))
	}
	if rule, ok := strings.CutPrefix(p.Rule, "rule "); ok {
		m.line("Tier by the rule %s.%s", code(rule), lineage(p))
	} else if p.Tier != change.Deny {
		m.line("Tier because: %s.%s", inline(p.Rule, 500), lineage(p))
	}
	for _, path := range p.Paths {
		action := map[change.Action]string{change.Create: " (new)", change.Delete: " (deleted)"}[path.Action]
		if path.Mode != "" {
			action += ", mode " + path.Mode
		}
		if path.Branch != "" {
			action += ", on " + code(path.Branch)
		}
		if path.Action != "" {
			m.line("%s +%d −%d%s", code(path.File), path.Added, path.Removed, action)
		}
	}
	for _, f := range p.Findings {
		label := map[change.Level]string{change.LevelError: "⛔ Error", change.LevelWarning: "⚠️ Warning", change.LevelNote: "Note"}[f.Level]
		m.line("%s: %s", label, inline(f.Message, 1000))
	}
	before, after := p.AroundDiff()
	m.sections(before)
	if p.Wording.DiffTitle != "" && p.Diff != "" {
		m.line("%s:", p.Wording.DiffTitle)
	}
	m.fenced("diff", p.Diff)
	m.sections(after)
	return m
}

// summarised is a proposal's Summary, which never changes.
type summarised struct {
	proposal int64
	message  Message
}

// summaryOf is Summary, made once for all the transports, since masking a large diff takes seconds.
func (h *Hub) summaryOf(p change.Proposal) Message {
	if last := h.lastSummary.Load(); last != nil && last.proposal == p.ID {
		return last.message
	}
	m := Summary(p)
	h.lastSummary.Store(&summarised{p.ID, m})
	return m
}

func (m *Message) sections(sections []change.Section) {
	for _, s := range sections {
		m.line("%s:", inline(s.Title, 500))
		m.fenced(s.Format, s.Body)
	}
}

func lineage(p change.Proposal) (s string) {
	if p.Replaces != 0 {
		s += fmt.Sprintf(" It replaces #%d.", p.Replaces)
	}
	if p.Follows != 0 {
		s += fmt.Sprintf(" It follows from #%d.", p.Follows)
	}
	if p.Retries != 0 {
		s += fmt.Sprintf(" It retries #%d.", p.Retries)
	}
	return s
}

// question says what to answer.
func question(p change.Proposal) string {
	number := ""
	if p.NeedsNumber || p.Destructive {
		number = fmt.Sprint(" ", p.ID)
	}
	yes := "`go" + number + "`"
	if p.Tier == change.Free {
		yes = Thumb + " or `ok" + number + "`"
	}
	if p.Observed {
		return fmt.Sprintf("%s keeps it · `no` or `no, <reason>` rejects it, and puts back what was there", yes)
	}
	if p.Wording.Run != 0 {
		return fmt.Sprintf("%s lands it · `no, <reason>` rejects it · `continue %d <what more>` has the run go on", yes, p.Wording.Run)
	}
	return fmt.Sprintf("%s applies it · `no, <reason>` rejects it", yes)
}

func reminder(p change.Proposal, now time.Time) Message {
	left := p.ExpiresAt.Sub(now)
	in := fmt.Sprintf("%.0f hours", left.Hours())
	if left < 2*time.Hour {
		in = fmt.Sprintf("%.0f min", max(left.Minutes(), 1))
	}
	return say("⏰ Reminder: #%d %s still waits, and expires in about %s. `go %[1]d` applies it, and `no %[1]d` rejects it.", p.ID, inline(p.Title, 80), in)
}

// outcome says how a closed proposal ended.
func outcome(p change.Proposal) Message {
	by, again := inline(p.DecidedBy, 100), fmt.Sprintf("`retry %d` proposes it again.", p.ID)
	retried := ""
	if p.RetriedBy != 0 {
		again = fmt.Sprintf("It was retried as #%d.", p.RetriedBy)
		retried = "\n" + again
	}
	var m Message
	if p.Observed {
		switch p.State {
		case change.Superseded:
			if p.ApprovedAsPart() {
				return say("#%d was approved as part of #%d.", p.ID, p.SupersededBy)
			}
		case change.Rejected:
			return say("#%d rejected by %s, and what was there before is back. %s", p.ID, by, again)
		case change.Expired, change.Failed:
			m = say("#%d %s, and the edit stays on disk, unapproved. `retry %[1]d` asks again.", p.ID, p.State)
			m.fenced("", p.Outcome)
			return m
		default:
		}
	}
	switch p.State {
	case change.Applied:
		how := "approved by " + by
		if p.DecidedVia == change.ViaAuto {
			how = "automatically"
		}
		if p.Commit != "" {
			how += fmt.Sprintf(", and committed as `%.12s`", p.Commit)
		} else if p.Wording.Commits {
			how += ", with no commit"
		}
		if m = say("✅ #%d applied, %s.", p.ID, how); p.UndoneBy != 0 {
			m.Blocks[0].Text += fmt.Sprintf(" It was undone by #%d.", p.UndoneBy)
		} else if p.Undoable {
			m.Blocks[0].Text += fmt.Sprintf(" `undo %d` takes it back.", p.ID)
		}
	case change.Rejected, change.Withdrawn:
		if p.Outcome == "" {
			return say("#%d %s by %s.%s", p.ID, p.State, by, retried)
		}
		return say("#%d %s by %s: %s%s", p.ID, p.State, by, inline(p.Outcome, 1000), retried)
	case change.Superseded:
		if p.Outcome == "" {
			return say("#%d is superseded by #%d.", p.ID, p.SupersededBy)
		}
		return say("#%d is superseded by #%d, which needs its own answer: %s", p.ID, p.SupersededBy, inline(p.Outcome, 1000))
	case change.Expired:
		return say("#%d expired unanswered, and nothing was changed. %s", p.ID, again)
	case change.Stale:
		m = say("#%d is stale, and nothing was written. %s", p.ID, again)
	case change.Failed:
		m = say("❌ #%d failed, and is not applied. %s", p.ID, again)
		if p.SupersededBy != 0 {
			m = say("❌ #%d failed, and is not applied. #%d takes its place, and needs its own answer.", p.ID, p.SupersededBy)
		}
		if p.Wording.Irreversible {
			m = say("❌ #%d failed, and may have run in part. %s", p.ID, again)
		}
	default:
		m = say("#%d is %s.", p.ID, p.State)
	}
	if p.DecidedBy != "" { // a first refusal is already among the findings
		m.fenced("", p.Outcome)
	}
	return m
}

// trouble puts an error into words, with its commands as they are typed in chat.
func trouble(err error) Message {
	m := say("Not done: %s", inline(err.Error(), 1500))
	if hint := change.Hint(err); hint != "" {
		m.line("Next: %s", inline(change.InChat(hint), 500))
	}
	return m
}

func list(proposals []change.Proposal) Message {
	if len(proposals) == 0 {
		return say("Nothing is pending.")
	}
	const most = 60
	m := say("%d pending:", len(proposals))
	for _, p := range proposals[:min(len(proposals), most)] {
		m.line("* #%d %s · %s", p.ID, inline(p.Title, 60), p.Tier)
	}
	if len(proposals) > most {
		m.line("* and %d more", len(proposals)-most)
	}
	return m
}

const helpText = "* `go` or `go 12` applies a proposal. For a free one, `ok`, `yes` or 👍 will do.\n" +
	"* `ok all` applies the free ones whose cards are in this thread.\n" +
	"* `no`, `no 12`, `no, <reason>` or 👎 rejects it.\n" +
	"* `no all` or `no all, <reason>` rejects all that is pending, in every thread.\n" +
	"* `undo 12` takes an applied one back, and `retry 12` proposes a closed one again.\n" +
	"* `go`, `no` and `undo` take several: `go 9 10`, `undo 9-12`.\n" +
	"* `rewind today` proposes to take back all since then. It also takes `yesterday`, `3h`, `14:30`, a date or a number.\n" +
	"* `show 12` posts its card, and `pending` lists what waits."

func (h *Hub) help() Message {
	m := say("%s", helpText)
	for _, c := range h.Commands {
		m.line("* `%s` %s.", c.Usage, c.Help)
	}
	m.line("* Anything else goes to Eagle, if a model is set up.")
	return m
}
