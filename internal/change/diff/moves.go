package diff

import (
	"slices"
	"strings"
	"unicode"

	"aerie/internal/change/text"
)

// A diff shows a line that has moved as one line that goes and another that comes. A merge that went by
// that alone would take a moved line for one that is gone already, and leave it in the file.

// moveFinder follows the lines that we changed to where they stand in the other side's text.
type moveFinder struct {
	base, theirs []string
	// gone marks the lines of the base that are not in their place any more.
	gone []bool
	// fresh lists the lines of theirs that stand where the base has no such line, and taken marks those that are accounted for.
	fresh []int
	taken map[int]bool
	// byText has the fresh lines by their text, and words the words of each once it has been looked at.
	byText map[string][]int
	words  map[int][]string
	// wrapped has the number of further lines over which one that begins at a fresh line has been spread.
	wrapped map[int]int
	budget  int
}

func newMoveFinder(base []string, their []replacement) *moveFinder {
	f := &moveFinder{base: base, gone: make([]bool, len(base)), taken: map[int]bool{}, byText: map[string][]int{}, words: map[int][]string{}, wrapped: map[int]int{}, budget: mostPairings}
	done := 0
	for _, r := range their {
		f.theirs = append(f.theirs, base[done:r.start]...)
		for line := range strings.Lines(r.text) {
			f.byText[line] = append(f.byText[line], len(f.theirs))
			f.fresh, f.theirs = append(f.fresh, len(f.theirs)), append(f.theirs, line)
		}
		for done = r.start; done < r.end; done++ {
			f.gone[done] = true
		}
	}
	f.theirs = append(f.theirs, base[done:]...)
	return f
}

// carry makes each of our changes to a line that they moved, both in the base and where the line now
// stands, so that a plain merge can do the rest. moved is false if there is no such line.
func (f *moveFinder) carry(our []replacement) (base, theirs string, fit Fit, moved bool) {
	if len(f.fresh) == 0 {
		return "", "", Clean, false
	}
	touched := slices.DeleteFunc(slices.Clone(our), func(r replacement) bool { return !slices.Contains(f.gone[r.start:r.end], true) })
	edits := slices.DeleteFunc(byLine(f.base, touched, nil), func(r replacement) bool { return r.start == r.end })
	places, fit := f.places(edits)
	if len(places) == 0 {
		return "", "", Clean, false
	}
	newBase, newTheirs, commas := slices.Clone(f.base), slices.Clone(f.theirs), false
	for _, e := range byLine(f.base, our, nil) {
		if e.start == e.end {
			continue
		}
		if at, found := places[e.start]; found {
			newBase[e.start], newTheirs[at] = e.text, e.text
			clear(newTheirs[at+1 : at+1+f.wrapped[at]])
		} else if onlyComma(f.base[e.start], e.text) { // It went with being last in a list, whose order is theirs now.
			newBase[e.start], commas = e.text, true
		} else if line := f.base[e.start]; strings.TrimSpace(line) != "" && (f.gone[e.start] || f.repeated(line)) {
			fit = max(fit, Unsure)
		}
	}
	if theirs = strings.Join(newTheirs, ""); commas && !trailingComma().MatchString(strings.Join(f.theirs, "")) {
		theirs = trailingComma().ReplaceAllString(theirs, "$1")
	}
	return strings.Join(newBase, ""), theirs, fit, true
}

var trailingComma = text.LazyRegexp(`,(\s*\n\s*[\]}])`)

func onlyComma(a, b string) bool {
	return b != "" && strings.TrimRight(a, ",\r\n") == strings.TrimRight(b, ",\r\n")
}

// places returns where each edited line of the base has gone to, if it has moved.
func (f *moveFinder) places(edits []replacement) (places map[int]int, fit Fit) {
	places = map[int]int{}
	edits = slices.DeleteFunc(edits, func(e replacement) bool {
		return !f.gone[e.start] || onlyComma(f.base[e.start], e.text) || (e.text != "" && f.byText[e.text] != nil) // They made that change too.
	})
	place := func(line, at int, how Fit) {
		places[line], f.taken[at], fit = at, true, max(fit, how)
	}
	for _, find := range []func(int) (int, Fit){f.same, f.reworded, f.rewrapped} {
		for _, e := range edits {
			if _, found := places[e.start]; !found && len(wordsOf(f.base[e.start])) > 0 {
				if at, how := find(e.start); at >= 0 {
					place(e.start, at, how)
				}
			}
		}
	}
	// A line with no word, such as a brace, goes along with its neighbour.
	for _, step := range []int{1, -1} {
		for _, e := range edits {
			beside, found := places[e.start-step]
			if _, placed := places[e.start]; found && !placed && !f.taken[beside+step] && slices.Contains(f.byText[f.base[e.start]], beside+step) {
				place(e.start, beside+step, Clean)
			}
		}
		slices.Reverse(edits)
	}
	return places, fit
}

// same finds the very line, and prefers a place that has its neighbours too. It returns -1 if there is none.
func (f *moveFinder) same(line int) (best int, fit Fit) {
	best, most := -1, -1
	for _, at := range f.byText[f.base[line]] {
		if f.budget--; f.taken[at] || f.budget < 0 {
			continue
		}
		shared := 0
		for _, step := range []int{-2, -1, 1, 2} {
			if min(line, at)+step >= 0 && line+step < len(f.base) && at+step < len(f.theirs) && f.base[line+step] == f.theirs[at+step] {
				shared++
			}
		}
		if shared > most {
			best, most = at, shared
		}
	}
	if best < 0 {
		return best, Clean
	}
	// Under another heading it may mean something else, as when it went from an allow-list to a deny-list.
	if f.repeated(f.base[line]) || heading(f.base, line) != heading(f.theirs, best) {
		fit = Unsure
	}
	return best, fit
}

// reworded finds the shortest new line that has all the words of one, or returns -1.
func (f *moveFinder) reworded(line int) (best int, fit Fit) {
	best = -1
	wanted := wordsOf(f.base[line])
	for _, at := range f.fresh {
		if f.budget--; f.budget < 0 {
			break
		}
		lacks := slices.ContainsFunc(wanted, func(word string) bool { return !slices.Contains(f.wordsAt(at), word) })
		if !f.taken[at] && !lacks && (best < 0 || len(f.wordsAt(at)) < len(f.wordsAt(best))) {
			best = at
		}
	}
	if best >= 0 && onlyComma(f.base[line], f.theirs[best]) && heading(f.base, line) == heading(f.theirs, best) {
		return best, Clean
	}
	return best, Conflict
}

// rewrapped finds the first of some new lines in a row that have the words of one between them, or returns -1.
func (f *moveFinder) rewrapped(line int) (int, Fit) {
	const mostLines = 12
	wanted := " " + strings.Join(wordsOf(f.base[line]), " ") + " "
	for i, first := range slices.Backward(f.fresh) {
		joined := " "
		for n := 0; n < mostLines && i+n < len(f.fresh) && f.fresh[i+n] == first+n && !f.taken[first+n] && f.budget > 0; n++ {
			f.budget--
			if joined += strings.Join(f.wordsAt(first+n), " ") + " "; strings.Contains(joined, wanted) {
				f.wrapped[first] = n
				return first, Conflict
			}
		}
	}
	return -1, Clean
}

func (f *moveFinder) wordsAt(at int) []string {
	if _, known := f.words[at]; !known {
		f.words[at] = wordsOf(f.theirs[at])
	}
	return f.words[at]
}

var listNumber = text.LazyRegexp(`^\s*\d+[.)]\s`)

// wordsOf leaves out a line's number in a list, which changes when it moves. A line with no letter or
// digit, such as "*" in an allow-list, is one word, unless it only opens, closes or rules off something.
func wordsOf(line string) []string {
	words := strings.FieldsFunc(strings.ToLower(listNumber().ReplaceAllString(line, "")), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	if signs := strings.Trim(line, " \t\r\n[]{}(),;:-=`#>|"); len(words) == 0 && signs != "" {
		return []string{signs}
	}
	return words
}

// heading returns the nearest line above one that opens its section, or "".
func heading(lines []string, at int) string {
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	for _, line := range slices.Backward(lines[:at]) {
		words := strings.TrimSpace(line)
		opens := strings.HasSuffix(words, ":") || strings.HasPrefix(line, "#") || strings.HasPrefix(line, "[")
		if words != "" && (indent(line) < indent(lines[at]) || (opens && indent(line) == indent(lines[at]))) {
			return words
		}
	}
	return ""
}

// repeated reports whether they have a line more than once. Past the budget, any may be.
func (f *moveFinder) repeated(line string) bool {
	if f.budget -= len(f.theirs); f.budget < 0 {
		return true
	}
	first := slices.Index(f.theirs, line)
	return first >= 0 && slices.Contains(f.theirs[first+1:], line)
}

// leavesCopy reports whether a merge still has a line that we took out of the file altogether.
func leavesCopy(base []string, our []replacement, ours, merged string) bool {
	key := func(line string) string { return strings.TrimRight(strings.TrimSpace(line), ",") }
	removed := map[string]bool{}
	for _, r := range our {
		for _, line := range base[r.start:r.end] {
			removed[key(line)] = true
		}
	}
	if len(removed) == 0 {
		return false
	}
	for line := range strings.Lines(ours) {
		delete(removed, key(line))
	}
	for line := range strings.Lines(merged) {
		if removed[key(line)] && len(wordsOf(line)) > 0 {
			return true
		}
	}
	return false
}

// misplacesAddition reports whether a merge may have put lines that we add where they do not belong: under
// another heading than ours, a second time under one, or back after they took them out.
func misplacesAddition(our []replacement, base, ours, theirs, merged string) bool {
	const mostChecked = 50 // Each costs a pass over the texts.
	headings := func(whole, line string) (all []string) {
		lines := slices.Collect(strings.Lines(whole))
		for at := range lines {
			if (lines[at] == line || onlyComma(lines[at], line)) && len(all) < mostChecked {
				all = append(all, heading(lines, at))
			}
		}
		return all
	}
	for _, r := range our[:min(len(our), mostChecked)] {
		added := slices.DeleteFunc(slices.Collect(strings.Lines(r.text)), func(line string) bool { return len(wordsOf(line)) == 0 })
		if len(added) == 0 {
			continue
		}
		wanted, got, before, now := headings(ours, added[0]), headings(merged, added[0]), headings(base, added[0]), headings(theirs, added[0])
		elsewhere := slices.ContainsFunc(wanted, func(h string) bool { return !slices.Contains(got, h) && !slices.Contains(before, h) })
		twice := before == nil && len(got) > len(wanted) && len(slices.Compact(got)) < len(got) && strings.Contains("\n"+theirs, "\n"+r.text)
		if elsewhere || twice || (len(wanted) <= len(before) && now == nil) {
			return true
		}
	}
	return false
}
