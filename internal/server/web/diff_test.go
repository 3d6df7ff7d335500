package web

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"aerie/internal/change"
	"aerie/internal/change/diff"
)

func spelled(l line) (s string) {
	for _, span := range l.Spans {
		if span.Changed {
			span.Text = "[" + span.Text + "]"
		}
		s += span.Text
	}
	return s
}

func blocksOf(before, after string) []block {
	return blocks(diff.NewDiffer().Compare("a.md", change.Holding(before), change.Holding(after)), time.Now().Add(time.Hour))
}

func TestOnlyTheChangedWordsAreMarked(t *testing.T) {
	before, after := "Start with what is due today, in a calm voice.\n", "Start with what is blocked or late, in a calm voice.\n"
	all := blocksOf(before, after)
	got := all[0].Heading + "|" + spelled(all[1].Removed[0]) + "|" + spelled(all[1].Added[0])
	if want := "@@ -1 +1 @@|Start with what is [due today], in a calm voice.|Start with what is [blocked or late], in a calm voice."; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAChangeOfLineEndShows(t *testing.T) {
	for want, sides := range map[string][2]string{
		"one two[␍]|one two": {"one two\r\n", "one two\n"}, "one [two]|one [2]": {"one two\r\n", "one 2\r\n"}, "one two[" + noLineEnd + "]|one two": {"one two", "one two\n"},
	} {
		b := blocksOf(sides[0], sides[1])[1]
		if got := spelled(b.Removed[0]) + "|" + spelled(b.Added[0]); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// The lines include those that a diff's own headers look like.
func TestEveryLineIsShownUnderItsOwnNumber(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	stock := []string{"-- a/x", "++ b/x", "@@ -1 +1 @@", "index 1", "", " ", "one two three", "one 2 three", "\\ back", "日本語の文", "日本の文"}
	file := func() (lines []string) {
		for range 1 + random.IntN(14) {
			lines = append(lines, stock[random.IntN(len(stock))])
		}
		return append(lines, fmt.Sprint("end ", random.IntN(2)))
	}
	for range 500 {
		sides := [2][]string{file(), file()}
		d := diff.NewDiffer().Compare("x", change.Holding(strings.Join(sides[0], "\n")), change.Holding(strings.Join(sides[1], "\n")))
		var changed [2]int
		for _, b := range blocks(d, time.Now().Add(time.Hour)) {
			for side, lines := range [][]line{b.Removed, b.Added} {
				for _, l := range lines {
					if got := strings.TrimSuffix(strings.NewReplacer("[", "", "]", "").Replace(spelled(l)), noLineEnd); got != sides[side][l.Number-1] {
						t.Fatalf("line %d is shown as %q in:\n%s", l.Number, got, d)
					}
					if !b.Same {
						changed[side]++
					}
				}
			}
		}
		if changed != [2]int{strings.Count(d.Marks, "-"), strings.Count(d.Marks, "+")} {
			t.Fatalf("%v lines are shown as changed in:\n%s", changed, d)
		}
	}
}
