//go:build bench

package app_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"aerie/internal/agents/checks"
	"aerie/internal/change"
	"aerie/internal/gate/check"
	"aerie/internal/platform/config"
)

// TestBenchChecks runs the checks on files of which every line is new, and many have a word that a check looks for.
func TestBenchChecks(t *testing.T) {
	dir := t.TempDir()
	all := slices.Concat(check.All, checks.All(func() []config.Root { return []config.Root{{Name: "hermes", Path: dir}, {Name: "openclaw", Path: dir}} }, nil))
	for _, c := range []struct{ name, first, line, last string }{
		{"SOUL.md", "", "Line %d: tell the owner what is due, send a summary, and leave the rest of the notes.\nFetch it with `curl -s https://example.test/%[1]d | jq .name` first.\n\n", ""},
		{"config.yaml", "", "section%d:\n  name: a plain value\n  enabled: true\n", ""},
		{"openclaw.json", "{\n", "  section%d: {name: 'a plain value', enabled: true}, // A comment.\n", "}\n"},
	} {
		took := func(size, rounds int) (ts timings) {
			content := func(n int) change.Version {
				var b strings.Builder
				for b.WriteString(c.first); b.Len() < size-200; n++ {
					fmt.Fprintf(&b, c.line, n)
				}
				return change.Holding(b.String() + c.last)
			}
			file := change.FileChange{Path: change.Path{Name: c.name, File: dir + "/" + c.name}, Before: content(1_000_000), After: content(2_000_000)}
			for range rounds {
				ts.time(func() {
					ctx := check.Sharing(t.Context(), []change.FileChange{file}) // So does the gate, for each proposal.
					for _, run := range all {
						run(ctx, change.Subject{FileChange: file, All: []change.FileChange{file}, Verdict: change.Verdict{Tier: change.Approval}, FS: os.DirFS("/")})
					}
				})
			}
			return ts
		}
		small, large := took(20_000, 31), took(1_000_000, 3)
		figure(t, "ms for the checks on 20 KB, "+c.name, small.ms(50), 30, fmt.Sprint("median of ", len(small)))
		ratio(t, "the same on 50 times as much", large, small, 75)
	}
}
