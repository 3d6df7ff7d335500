package diff

import (
	"slices"
	"strings"

	"aerie/internal/change/text"
)

// mostPairings bounds the pairs of lines that one merge compares. Past it, lines are paired by position alone.
const mostPairings = 1 << 21

// byLine splits replacements, other than those that the other side made too, so that none covers more than one line of the base.
func byLine(baseLines []string, all, others []replacement) (split []replacement) {
	shared := map[replacement]bool{}
	for _, r := range others {
		shared[r] = true
	}
	budget := mostPairings
	for _, r := range all {
		if shared[r] {
			split = append(split, r)
			continue
		}
		old, now := baseLines[r.start:r.end], slices.Collect(strings.Lines(r.text))
		var pairs [][2]int
		if cost := len(old) * len(now); cost <= budget {
			budget, pairs = budget-cost, align(old, now)
		}
		oldAt, nowAt := 0, 0
		for _, pair := range pairs {
			split = append(split, unaligned(r.start+oldAt, r.start+pair[0], now[nowAt:pair[1]])...)
			split = append(split, replacement{r.start + pair[0], r.start + pair[0] + 1, now[pair[1]]})
			oldAt, nowAt = pair[0]+1, pair[1]+1
		}
		split = append(split, unaligned(r.start+oldAt, r.end, now[nowAt:])...)
	}
	return split
}

// unaligned replaces lines with others that are not like them. Unless there are as many of each,
// no new line is taken for a rewording of an old one.
func unaligned(start, end int, now []string) (split []replacement) {
	for at := start; at < end; at++ {
		r := replacement{start: at, end: at + 1}
		if len(now) == end-start {
			r.text = now[at-start]
		}
		split = append(split, r)
	}
	if len(now) != end-start && len(now) > 0 {
		split = append(split, replacement{end, end, strings.Join(now, "")})
	}
	return split
}

// align pairs old lines with the new ones that are most like them, in order.
func align(old, now []string) (pairs [][2]int) {
	width := len(now) + 1
	best := make([]int, (len(old)+1)*width) // It has the likeness of all that follows each pair of lines.
	for i := range slices.Backward(old) {
		for j := range slices.Backward(now) {
			at := i*width + j
			best[at] = max(best[at+1], best[at+width], best[at+width+1]+likeness(old[i], now[j]))
		}
	}
	for i, j := 0, 0; i < len(old) && j < len(now); {
		at := i*width + j
		switch like := likeness(old[i], now[j]); {
		case like > 0 && best[at] == best[at+width+1]+like:
			pairs = append(pairs, [2]int{i, j})
			i, j = i+1, j+1
		case best[at] == best[at+1]:
			j++
		default:
			i++
		}
	}
	return pairs
}

// likeness counts the bytes that two lines share at their starts and ends. It is 0 if those are
// less than a third of the shorter line, unless both lines set the same key.
func likeness(a, b string) int {
	a, b = strings.TrimSpace(a), strings.TrimSpace(b)
	head, tail := text.SharedEnds(a, b)
	if 3*(head+tail) < min(len(a), len(b)) && !strings.ContainsAny(a[:head], ":=") {
		return 0
	}
	return head + tail
}
