package card

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/chat/message"
	"aerie/internal/chat/reply"
)

// group is waiting proposals that are about the same thing, and that one reply can answer.
type group struct {
	about     string
	proposals []change.Proposal
}

// Grouped lists the proposals that wait by what they are about, each group with the way to answer it at once. It fits one post.
func Grouped(proposals []change.Proposal) message.Message {
	const mostGroups, mostTitles = 12, 20
	if len(proposals) == 0 {
		return message.New("Nothing is pending.")
	}
	var groups []group
	for _, p := range proposals {
		about := subject(p)
		i := slices.IndexFunc(groups, func(g group) bool { return g.about == about && len(g.proposals) < reply.MaxNumbers })
		if i < 0 {
			i, groups = len(groups), append(groups, group{about: about})
		}
		groups[i].proposals = append(groups[i].proposals, p)
	}
	m, shown := message.New("%d pending:", len(proposals)), groups[:min(len(groups), mostGroups)]
	rest := len(proposals)
	for _, g := range shown {
		most := len(g.proposals)
		if len(proposals) > mostTitles {
			most = min(most, max(mostTitles/len(shown), 1))
		}
		m.Line("\n**%s** · %s", message.Inline(g.about, 60), g.answers())
		for _, p := range g.proposals[:most] {
			m.Line("* #%d %s · %s%s", p.ID, message.Inline(p.Title, 60), p.Tier, caution(p))
		}
		if rest -= len(g.proposals); most < len(g.proposals) {
			m.Line("* and %d more", len(g.proposals)-most)
		}
	}
	if rest > 0 {
		m.Line("\nAnd %d more, which `pending` lists once these are answered.", rest)
	}
	return m
}

var kinds = map[change.Kind]string{
	change.KindJob: "Scheduled jobs", change.KindSQL: "The database", change.KindAsana: "Tasks",
	change.KindRun: "Code", change.KindLand: "Code", change.KindCommand: "Activations", change.KindAlias: "Your shell",
}

// subject names what a proposal is about. One that a check warns of stands apart, so that it is not confirmed along with harmless ones.
func subject(p change.Proposal) string {
	switch {
	case caution(p) != "":
		return "With a warning"
	case len(p.Paths) == 0:
		return cmp.Or(kinds[p.Kind], string(p.Kind))
	case p.Observed:
		return "Changed outside Aerie"
	case strings.Contains(p.Paths[0].Name, "skills/"):
		return "Skills"
	}
	return p.Paths[0].Name
}

func caution(p change.Proposal) string {
	if p.Destructive {
		return ", " + p.Danger()
	}
	if slices.ContainsFunc(p.Findings, func(f change.Finding) bool { return f.Level == change.LevelWarning }) {
		return " ⚠️"
	}
	return ""
}

func (g group) answers() string {
	var numbers []int64
	for _, p := range g.proposals {
		numbers = append(numbers, p.ID)
	}
	all := strings.NewReplacer("#", "", " to ", "-", ",", "").Replace(Numbers(numbers))
	switch {
	case caution(g.proposals[0]) != "":
		return fmt.Sprintf("read each, as with `show %d`, and answer it by itself · `no %s`", numbers[0], all)
	case slices.ContainsFunc(g.proposals, func(p change.Proposal) bool { return p.Tier != change.Free }):
		return fmt.Sprintf("`go %s` · `no %[1]s`", all)
	}
	return fmt.Sprintf("`ok %s` · `no %[1]s`", all)
}

// Numbers writes rising numbers briefly, as in "#3, #5 to #9".
func Numbers(ids []int64) string {
	var runs []string
	for i := 0; i < len(ids); i++ {
		first := i
		for i+1 < len(ids) && ids[i+1] == ids[i]+1 {
			i++
		}
		if i == first {
			runs = append(runs, fmt.Sprint("#", ids[i]))
		} else {
			runs = append(runs, fmt.Sprintf("#%d to #%d", ids[first], ids[i]))
		}
	}
	return text.Clip(strings.Join(runs, ", "), 1000)
}
