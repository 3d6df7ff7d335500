package message

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestSplittingLosesNothingAndKeepsToTheLimit(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	pieces := []string{"a", "🦅", "```", "`````", " ", strings.Repeat("long ", 40)}
	split, attached := 0, 0
	for range 300 {
		var diff strings.Builder
		for range 1 + random.IntN(60) {
			diff.WriteString("+")
			for range random.IntN(6) {
				diff.WriteString(pieces[random.IntN(len(pieces))])
			}
			diff.WriteString("\n")
		}
		m := New("**#1 title**")
		m.Fenced("diff", diff.String())
		m.Line("the question")
		limit := 500 + random.IntN(2000)
		posts, got := m.Split(limit), ""
		for _, post := range posts {
			if n := utf8.RuneCountInString(post.Text); n > limit {
				t.Fatalf("a post has %d characters, and the limit is %d", n, limit)
			}
			if got += string(post.File); !strings.Contains(post.Text, "```") {
				continue
			}
			fence := fenceFor(diff.String())
			_, rest, opened := strings.Cut(post.Text+"\n", fence+"diff\n")
			body, _, closed := strings.Cut(rest, fence+"\n")
			if got += body; !opened || !closed {
				t.Fatalf("a post is not fenced whole:\n%s", post.Text)
			}
		}
		if got != diff.String() || len(posts) > mostPosts || !strings.HasSuffix(posts[len(posts)-1].Text, "the question") {
			t.Fatalf("%d posts hold\n%s\nof\n%s", len(posts), got, diff.String())
		}
		if len(posts) > 1 {
			split++
		} else if posts[0].File != nil {
			attached++
		}
	}
	if split < 20 || attached < 20 {
		t.Errorf("only %d were split and %d attached, so this seed shows little", split, attached)
	}
}

func TestInline(t *testing.T) {
	for written, want := range map[string]string{
		"Café: add the weather (again), 50% 🦅": "Café: add the weather (again), 50% 🦅",
		"two\nlines":          "two lines",
		"x** · free":          "`x** · free`",
		"@**all** `x`":        "`` @**all** `x` ``",
		"```":                 "`` ˋˋ` ``",
		"[a](https://b.test)": "`[a](https://b.test)`",
		"# heading":           "`# heading`",
		":check: done":        "`:check: done`",
		"a\x1b[2J\u202E":      "`a<U+001B>[2J<U+202E>`",
	} {
		if got := Inline(written, 100); got != want {
			t.Errorf("inline(%q) = %q, want %q", written, got, want)
		}
	}
}
