// Package card puts a proposal into words for chat and the terminal: its card, its reminder and its outcome.
package card

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/chat/message"
	"aerie/internal/chat/transport"
)

// Whole shows a proposal whole. It is read on a phone, so the decision comes first.
func Whole(p change.Proposal) message.Message { return WithEnding(Summary(p), p) }

// WithEnding adds to a proposal's summary what to answer, or how it ended.
func WithEnding(m message.Message, p change.Proposal) message.Message {
	m.Blocks = slices.Clone(m.Blocks)
	if p.State.Open() {
		m.Line("%s", question(p))
	} else {
		m.Blocks = append(m.Blocks, Outcome(p).Blocks...)
	}
	return m
}

// Summary is a card without its last lines, which are about answering in chat.
func Summary(p change.Proposal) message.Message {
	text.Remember(p.Credentials...) // The command line knows them only from the service.
	m := message.Message{Name: fmt.Sprintf("proposal-%d", p.ID)}
	tier := string(p.Tier)
	if p.Destructive {
		tier += ", **" + p.Danger() + "**"
	}
	m.Line("**#%d %s** · %s", p.ID, message.Inline(p.Title, change.MaxTitle), tier)
	if p.Outdated != "" {
		m.Line("⚠️ Out of date: %s", message.Inline(p.Outdated, 1000))
	}
	if p.Reason == "" {
		m.Line("From %s.", message.Inline(p.Proposer, 100))
	} else {
		m.Line("From %s: %s", message.Inline(p.Proposer, 100), message.Inline(p.Reason, change.MaxReason))
	}
	if p.Provenance.Conversation != 0 {
		m.Line("%s", message.Inline(p.Provenance.String(), change.MaxReason))
	}
	if p.Summary != "" {
		m.Line("%s", message.Inline(p.Summary, change.MaxReason))
	}
	if rule, ok := strings.CutPrefix(p.Rule, "rule "); ok {
		m.Line("Tier by the rule %s.%s", message.Code(rule), lineage(p))
	} else if p.Tier != change.Deny {
		m.Line("Tier because: %s.%s", message.Inline(p.Rule, 500), lineage(p))
	}
	var files []string
	for _, path := range p.Paths {
		action := map[change.Action]string{change.Create: " (new)", change.Delete: " (deleted)"}[path.Action]
		if path.MovedFrom != "" {
			action = " (moved from " + message.Code(path.MovedFrom) + ")"
		}
		if path.Mode != "" {
			action += ", mode " + path.Mode
		}
		if path.Branch != "" {
			action += ", on " + message.Code(path.Branch)
		}
		if path.Action != "" && path.MovedTo == "" {
			files = append(files, fmt.Sprintf("%s %s%s", message.Code(path.File), path.Extent(), action))
		}
	}
	const fewFiles = 6
	if p.Summary != "" && len(files) <= fewFiles { // The summary has said what they are.
		files = []string{strings.Join(files, " · ")}
	}
	for _, line := range files {
		m.Line("%s", line)
	}
	for _, f := range p.Findings {
		label := map[change.Level]string{change.LevelError: "⛔ Error", change.LevelWarning: "⚠️ Warning", change.LevelNote: "Note"}[f.Level]
		m.Line("%s: %s", label, message.Inline(f.Message, 1000))
	}
	before, after := p.AroundDiff()
	m.Sections(before)
	if p.Wording.DiffTitle != "" && p.Diff != "" {
		m.Line("%s:", p.Wording.DiffTitle)
	}
	m.Fenced("diff", p.Diff)
	m.Sections(after)
	return m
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
		yes = transport.Thumb + " or `ok" + number + "`"
	}
	if p.Observed {
		return fmt.Sprintf("%s keeps it · `no` or `no, <reason>` rejects it, and puts back what was there", yes)
	}
	if p.Wording.Run != 0 {
		return fmt.Sprintf("%s lands it · `no, <reason>` rejects it · `continue %d <what more>` has the run go on", yes, p.Wording.Run)
	}
	return fmt.Sprintf("%s applies it · `no, <reason>` rejects it", yes)
}

// Reminder says that a proposal expires soon.
func Reminder(p change.Proposal, now time.Time) message.Message {
	left := p.ExpiresAt.Sub(now)
	in := fmt.Sprintf("%.0f hours", left.Hours())
	if left < 2*time.Hour {
		in = fmt.Sprintf("%.0f min", max(left.Minutes(), 1))
	}
	return message.New("⏰ Reminder: #%d %s still waits, and expires in about %s. `go %[1]d` applies it, and `no %[1]d` rejects it.", p.ID, message.Inline(p.Title, 80), in)
}

// Outcome says how a closed proposal ended.
func Outcome(p change.Proposal) message.Message {
	by, again := message.Inline(p.DecidedBy, 100), fmt.Sprintf("`retry %d` proposes it again.", p.ID)
	retried := ""
	if p.RetriedBy != 0 {
		again = fmt.Sprintf("It was retried as #%d.", p.RetriedBy)
		retried = "\n" + again
	}
	var m message.Message
	if p.Observed {
		switch p.State {
		case change.Superseded:
			if p.ApprovedAsPart() {
				return message.New("#%d was approved as part of #%d.", p.ID, p.SupersededBy)
			}
		case change.Rejected:
			return message.New("#%d rejected by %s, and what was there before is back. %s", p.ID, by, again)
		case change.Expired, change.Failed:
			m = message.New("#%d %s, and the edit stays on disk, unapproved. `retry %[1]d` asks again.", p.ID, p.State)
			m.Fenced("", p.Outcome)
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
		what := fmt.Sprintf("#%d applied", p.ID)
		if p.YesFrom != 0 {
			what = fmt.Sprintf("#%d applied as #%d", p.YesFrom, p.ID)
		}
		if m = message.New("✅ %s, %s.", what, how); p.UndoneBy != 0 {
			m.Blocks[0].Text += fmt.Sprintf(" It was undone by #%d.", p.UndoneBy)
		} else if p.Undoable {
			m.Blocks[0].Text += fmt.Sprintf(" `undo %d` takes it back.", p.ID)
		}
	case change.Rejected, change.Withdrawn:
		if p.Outcome == "" {
			return message.New("#%d %s by %s.%s", p.ID, p.State, by, retried)
		}
		return message.New("#%d %s by %s: %s%s", p.ID, p.State, by, message.Inline(p.Outcome, 1000), retried)
	case change.Superseded:
		if p.CarriedOver() {
			return message.New("#%d was approved by %s, and its yes carried over to #%d.", p.ID, by, p.SupersededBy)
		}
		if p.Outcome == "" {
			return message.New("#%d is superseded by #%d.", p.ID, p.SupersededBy)
		}
		return message.New("#%d is superseded by #%d, which needs its own answer: %s", p.ID, p.SupersededBy, message.Inline(p.Outcome, 1000))
	case change.Expired:
		return message.New("#%d expired unanswered, and nothing was changed. %s", p.ID, again)
	case change.Stale:
		m = message.New("#%d is stale, and nothing was written. %s", p.ID, again)
	case change.Failed:
		m = message.New("❌ #%d failed, and is not applied. %s", p.ID, again)
		if p.SupersededBy != 0 {
			m = message.New("❌ #%d failed, and is not applied. #%d takes its place, and needs its own answer.", p.ID, p.SupersededBy)
		}
		if p.Wording.Irreversible {
			m = message.New("❌ #%d failed, and may have run in part. %s", p.ID, again)
		}
	default:
		m = message.New("#%d is %s.", p.ID, p.State)
	}
	if p.DecidedBy != "" { // a first refusal is already among the findings
		m.Fenced("", p.Outcome)
	}
	return m
}

// Recorded tells in a few lines of a change that was kept with no card.
func Recorded(p change.Proposal) message.Message {
	const mostFiles = 5
	m := message.New("Recorded as #%d: %s", p.ID, message.Inline(p.Title, change.MaxTitle))
	m.Line("%s", message.Inline(p.Reason, change.MaxReason))
	for _, path := range p.Paths[:min(len(p.Paths), mostFiles)] {
		m.Line("%s %s", message.Code(path.File), path.Extent())
	}
	if len(p.Paths) > mostFiles {
		m.Line("and %d more files", len(p.Paths)-mostFiles)
	}
	m.Line("`undo %d` takes it back · `show %[1]d` shows it", p.ID)
	return m
}

// Error puts an error into words, with its commands as they are typed in chat.
func Error(err error) message.Message {
	m := message.New("Not done: %s", message.Inline(err.Error(), 1500))
	if hint := change.Hint(err); hint != "" {
		m.Line("Next: %s", message.Inline(change.InChat(hint), 500))
	}
	return m
}

// List names the proposals that wait.
func List(proposals []change.Proposal) message.Message {
	if len(proposals) == 0 {
		return message.New("Nothing is pending.")
	}
	const most = 60
	m := message.New("%d pending:", len(proposals))
	for _, p := range proposals[:min(len(proposals), most)] {
		m.Line("* #%d %s · %s", p.ID, message.Inline(p.Title, 60), p.Tier)
	}
	if len(proposals) > most {
		m.Line("* and %d more", len(proposals)-most)
	}
	return m
}
