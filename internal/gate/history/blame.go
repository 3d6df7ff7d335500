package history

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"aerie/internal/change"
	"aerie/internal/change/diff"
	"aerie/internal/change/text"
)

// Blamed is a file with the origin of each line. Its JSON form is public.
type Blamed struct {
	Path  string       `json:"path"`
	Lines []BlamedLine `json:"lines"`
}

// BlamedLine is one line of a file. Its JSON form is public.
type BlamedLine struct {
	Number int    `json:"line"`
	Text   string `json:"text"`
	Author
}

// Author is where a line came from.
type Author struct {
	Source     Source    `json:"source" enum:"proposal,outside,hand,original" doc:"A proposal wrote it; it was edited outside Aerie and approved with a proposal; it was edited by hand; or it was there before the first change on record"`
	Proposal   int64     `json:"proposal,omitempty"`
	Title      string    `json:"title,omitempty"`
	Reason     string    `json:"reason,omitempty"`
	Proposer   string    `json:"proposer,omitempty"`
	AskedBy    string    `json:"asked_by,omitempty" doc:"The approver who asked Eagle for it"`
	ApprovedBy string    `json:"approved_by,omitempty"`
	At         time.Time `json:"at,omitzero"`
	Provenance string    `json:"provenance,omitempty" doc:"What the agent's conversation had read, and who began it"`
}

// Source is how a line came to be.
type Source string

// The sources.
const (
	ByProposal Source = "proposal"
	Outside    Source = "outside"
	ByHand     Source = "hand"
	Original   Source = "original"
)

// blamer follows one file through its versions.
type blamer struct {
	version change.Version
	authors []*Author
	// removed has the author of each line that has gone, by its text.
	removed map[string]*Author
	// unrecorded is the author of what no change on record has written.
	unrecorded *Author
}

// advance gives the lines that are new in the next version to an author. If it restores an
// earlier version, a line that comes back gets the author that it had.
func (b *blamer) advance(next change.Version, by *Author, restores bool) {
	if next == b.version {
		return
	}
	old, now := evened(b.version), evened(next)
	oldLines, newLines := strings.SplitAfter(old.Text, "\n"), strings.SplitAfter(now.Text, "\n")
	authors, at := make([]*Author, 0, len(newLines)), 0
	for _, mark := range []byte(diff.NewDiffer().Compare("", old, now).Marks) {
		switch mark {
		case ' ':
			authors = append(authors, b.authors[at])
			at++
		case '-':
			b.removed[oldLines[at]] = b.authors[at]
			at++
		default:
			if earlier := b.removed[newLines[len(authors)]]; restores && earlier != nil {
				authors = append(authors, earlier)
			} else {
				authors = append(authors, by)
			}
		}
	}
	b.version, b.authors = next, authors
}

// evened has plain line ends, since whoever changes only those does not write the line. What is no text has no lines.
func evened(v change.Version) change.Version {
	if !v.IsText() {
		return change.Version{}
	}
	if v.Text = text.ToLF(strings.TrimPrefix(v.Text, "\uFEFF")); v.Text != "" && !strings.HasSuffix(v.Text, "\n") {
		v.Text += "\n"
	}
	return v
}

// Blame says who wrote each line of what a file holds now. names has its own path, and those that it
// has had. What looks like a credential is masked.
func Blame(path change.Path, names []string, changes Changes, now change.Version) (Blamed, error) {
	blamers := map[string]*blamer{}
	for _, name := range names {
		blamers[name] = &blamer{removed: map[string]*Author{}, unrecorded: &Author{Source: Original}}
	}
	for c, err := range changes {
		if err != nil {
			return Blamed{}, err
		}
		by := &Author{Source: ByProposal, Proposal: c.ID, Title: c.Title, Reason: c.Reason, Proposer: c.Proposer, AskedBy: c.Origin.For, ApprovedBy: c.DecidedBy, At: c.DecidedAt, Provenance: c.Provenance.String()}
		if c.Outside {
			by = &Author{Source: Outside, Proposal: c.ID, ApprovedBy: c.DecidedBy, At: c.DecidedAt}
		}
		followed := slices.DeleteFunc(slices.Clone(c.Files), func(f change.FileChange) bool { return blamers[f.Path.File] == nil })
		for _, f := range followed {
			b := blamers[f.Path.File]
			b.advance(f.Before, b.unrecorded, false)
			b.unrecorded = &Author{Source: ByHand}
		}
		for _, f := range followed { // The lines of a file that moves take their authors with them.
			if old := blamers[f.Path.MovedFrom]; old != nil {
				*blamers[f.Path.File] = *old
			}
		}
		for _, f := range followed {
			blamers[f.Path.File].advance(f.After, by, (len(c.TakesBack) > 0 || c.Undoes != 0) && !c.Outside)
		}
	}
	b := blamers[path.File]
	b.advance(now, b.unrecorded, false)
	blamed := Blamed{Path: path.Name, Lines: []BlamedLine{}}
	shown := strings.Split(text.Safe(evened(now).Text), "\n")
	for i, by := range b.authors {
		blamed.Lines = append(blamed.Lines, BlamedLine{Number: i + 1, Text: shown[i], Author: *by})
	}
	return blamed, nil
}

// In shows each run of lines under where it came from, with times in a zone.
func (b Blamed) In(zone *time.Location) string {
	var out strings.Builder
	for i, line := range b.Lines {
		if i == 0 || line.Author != b.Lines[i-1].Author {
			out.WriteString(line.heading(zone) + "\n")
		}
		fmt.Fprintf(&out, "%5d  %s\n", line.Number, line.Text)
	}
	return out.String()
}

func (a Author) heading(zone *time.Location) string {
	when := a.At.In(zone).Format(time.DateOnly)
	switch a.Source {
	case Original:
		return "Older than Aerie's record:"
	case ByHand:
		return "Edited by hand:"
	case Outside:
		return fmt.Sprintf("Edited outside Aerie, and approved as part of #%d on %s:", a.Proposal, when)
	default:
	}
	words := fmt.Sprintf("#%d %s · %s · from %s", a.Proposal, a.Title, when, a.Proposer)
	if a.AskedBy != "" {
		words += ", asked by " + a.AskedBy
	}
	if a.Reason != "" {
		words += ": " + a.Reason
	}
	return strings.TrimSpace(text.Line(words, 600) + " " + a.Provenance)
}
