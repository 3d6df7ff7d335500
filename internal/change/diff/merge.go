package diff

import (
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

// Fit is how well two changes went together. The worse ones are greater.
type Fit int

const (
	// Clean changes touched different lines, or a line that was plainly moved.
	Clean Fit = iota
	// Copied says that they made a copy of a line that we take out, and that the copy stays.
	Copied
	// Unsure says that they moved lines about, so that which of them are ours is a guess.
	Unsure
	// Conflict says that both changed the same lines, where ours have won.
	Conflict
)

// Merge joins two versions that both came from base, and changes only the lines that ours did, wherever
// they have moved to. Unlike git's merge it lets changes to neighbouring lines pass, so that the first of
// two appended lines can be taken back alone. Where both add at one place, ours come first.
func Merge(base, ours, theirs change.Version) (change.Version, Fit) {
	return merge(base, ours, theirs, true)
}

// Rebase is Merge for a change that comes after theirs, and so adds after theirs too.
func Rebase(base, ours, theirs change.Version) (change.Version, Fit) {
	return merge(base, ours, theirs, false)
}

// merge takes the run bit by itself, so that it never conflicts with a change to the bytes.
func merge(base, ours, theirs change.Version, oursFirst bool) (change.Version, Fit) {
	mode := ours.Mode
	if base.Exists && theirs.Exists && ours.Mode == base.Mode {
		mode = theirs.Mode
	}
	base.Mode, ours.Mode, theirs.Mode = change.Plain, change.Plain, change.Plain
	merged, fit := mergeBytes(base, ours, theirs, oursFirst)
	if merged.Exists {
		merged.Mode = mode
	}
	return merged, fit
}

func mergeBytes(base, ours, theirs change.Version, oursFirst bool) (change.Version, Fit) {
	switch {
	case theirs == base || theirs == ours:
		return ours, Clean
	case ours == base:
		return theirs, Clean
	case !base.Exists || !ours.Exists || !theirs.Exists, !base.IsText() || !ours.IsText() || !theirs.IsText():
		return ours, Conflict
	}
	// A byte order mark stays at the start, whichever line comes to stand there.
	const mark = "\uFEFF"
	marked := strings.HasPrefix(theirs.Text, mark)
	if strings.HasPrefix(ours.Text, mark) != strings.HasPrefix(base.Text, mark) {
		marked = strings.HasPrefix(ours.Text, mark)
	}
	base.Text, ours.Text, theirs.Text = strings.TrimPrefix(base.Text, mark), strings.TrimPrefix(ours.Text, mark), strings.TrimPrefix(theirs.Text, mark)
	// Whoever converts a file's line ends changes none of its lines, and the result has the new ends.
	if convert := conversion(base.Text, theirs.Text); convert != nil {
		base.Text, ours.Text = convert(base.Text), convert(ours.Text)
	} else if convert := conversion(base.Text, ours.Text); convert != nil {
		base.Text, theirs.Text = convert(base.Text), convert(theirs.Text)
	}
	// A missing last newline is merged by itself, or appending would count as changing the last line.
	unended := func(s string) bool { return s != "" && !strings.HasSuffix(s, "\n") }
	lineEnd := "\n"
	if text.UsesCRLF(ours.Text + theirs.Text) {
		lineEnd = "\r\n"
	}
	ended := func(v change.Version) string {
		if unended(v.Text) {
			return v.Text + lineEnd
		}
		return v.Text
	}
	joined, fit := mergeText(ended(base), ended(ours), ended(theirs), oursFirst)
	decides := ours
	if unended(ours.Text) == unended(base.Text) || ours.Text == "" {
		decides = theirs
	}
	if unended(decides.Text) {
		joined = strings.TrimSuffix(joined, lineEnd)
	}
	if marked {
		joined = mark + joined
	}
	return change.Holding(joined), fit
}

// conversion returns what gives a text the line ends of changed, if all of those are of the other kind than base's.
func conversion(base, changed string) func(string) string {
	if !strings.Contains(base, "\n") || !strings.Contains(changed, "\n") {
		return nil
	}
	convert := text.ToCRLF
	if text.UsesCRLF(base) {
		convert = text.ToLF
	}
	if convert(changed) != changed {
		return nil
	}
	return convert
}

// replacement puts text in the place of the base's lines from start up to end.
type replacement struct {
	start, end int
	text       string
}

// alsoInserts reports whether both only insert, at one place, and r has all of other's lines among its own.
func (r replacement) alsoInserts(other replacement) bool {
	return r.start == r.end && other.start == other.end && r.start == other.start && strings.Contains("\n"+r.text, "\n"+other.text)
}

func replacements(base, changed string) (all []replacement) {
	compared := NewDiffer().Compare("", change.Holding(base), change.Holding(changed))
	var added strings.Builder
	start, at := 0, 0
	flush := func() {
		if at > start || added.Len() > 0 {
			all = append(all, replacement{start, at, added.String()})
			added.Reset()
		}
	}
	for i, line := range compared.lines() {
		switch compared.Marks[i] {
		case '+':
			added.WriteString(line.Text)
		case '-':
			at++
		default:
			flush()
			at++
			start = at
		}
	}
	flush()
	return all
}

func mergeLines(base, ours, theirs string, oursFirst bool) (string, Fit) {
	baseLines := slices.Collect(strings.Lines(base))
	our, their := replacements(base, ours), replacements(base, theirs)
	lines, ourRest := baseLines, our
	carriedBase, carriedTheirs, fit, moved := newMoveFinder(baseLines, their).carry(our)
	if moved {
		lines, ourRest, their = slices.Collect(strings.Lines(carriedBase)), replacements(carriedBase, ours), replacements(carriedBase, carriedTheirs)
	}
	merged, clean := join(lines, ourRest, their, oursFirst)
	if !clean {
		// A conflict in one line must not cost them the lines that they changed or added next to it.
		merged, _ = join(lines, ourRest, byLine(lines, their, ourRest), oursFirst)
		return merged, Conflict
	}
	if fit != Conflict && leavesCopy(baseLines, our, ours, merged) {
		return merged, Copied
	}
	if misplacesAddition(our, base, ours, theirs, merged) {
		fit = max(fit, Unsure)
	}
	return merged, fit
}

// join makes the replacements of both sides, but for those of theirs that overlap one of ours.
func join(baseLines []string, our, their []replacement, oursFirst bool) (merged string, clean bool) {
	var out strings.Builder
	done := 0
	take := func(r replacement) {
		out.WriteString(strings.Join(baseLines[done:r.start], "") + r.text)
		done = r.end
	}
	for clean = true; len(our)+len(their) > 0; {
		switch {
		case len(our) > 0 && len(their) > 0 && our[0] == their[0]:
			their = their[1:]
		case len(our) > 0 && len(their) > 0 && their[0].alsoInserts(our[0]):
			our = our[1:]
		case len(our) > 0 && len(their) > 0 && !oursFirst && their[0].end <= our[0].start:
			take(their[0])
			their = their[1:]
		case len(their) == 0 || (len(our) > 0 && our[0].end <= their[0].start):
			take(our[0])
			our = our[1:]
		case len(our) == 0 || their[0].end <= our[0].start:
			take(their[0])
			their = their[1:]
		default:
			clean, their = false, their[1:]
		}
	}
	return out.String() + strings.Join(baseLines[done:], ""), clean
}
