package files_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/gate/intercept"
	"aerie/internal/platform/assert"
)

func randomText(random *rand.Rand) string {
	lines := []string{"a", "b", "c", "", " ", "\t", "--- a/x", "+++ b/x", "@@ -1 +1 @@", `\ No newline at end of file`, "```", "é 日本 🦅", "trailing  "}
	var b strings.Builder
	if random.IntN(8) == 0 {
		b.WriteString("\uFEFF")
	}
	endings := [][]string{{"\n"}, {"\r\n"}, {"\n", "\r\n"}}[random.IntN(3)]
	for range random.IntN(4) * random.IntN(8) {
		b.WriteString(lines[random.IntN(len(lines))] + endings[random.IntN(len(endings))])
	}
	if random.IntN(4) == 0 {
		b.WriteString("no last newline")
	}
	return b.String()
}

func TestTheShownDiffIsWhatIsApplied(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Run("cp", "-R", w.Path("os"), w.Path("twin"))
	random := rand.New(rand.NewPCG(1, 2))
	names := []string{"prompts/a.md", "prompts/with space.md", "prompts/café/ü.md", "b/a.md"}
	for range 60 {
		var edits []intercept.Edit
		for _, i := range random.Perm(len(names))[:1+random.IntN(3)] {
			path := "os:" + names[i]
			edits = append(edits, []intercept.Edit{gatetest.Put(path, randomText(random)), gatetest.Put(path, randomText(random)), gatetest.Append(path, randomText(random)), gatetest.Delete(path)}[random.IntN(4)])
		}
		p := w.Offer(edits...)
		if !p.Created || p.State == change.Refused { // it deletes what is not there, or changes nothing
			continue
		}
		if out, err := w.Try(p.Diff, "git", "-C", w.Path("twin"), "apply"); err != nil {
			t.Fatalf("%v: %s\n%s", err, out, p.Diff)
		}
		w.Expect(w.Decide("approve", p.ID), nil, change.Applied)
		for _, name := range names {
			assert.Equal(t, w.Read("os/"+name), w.Read("twin/"+name))
		}
	}
	assert.Equal(t, w.Git("status", "--porcelain"), "")
	assert.Equal(t, w.SQL("SELECT count(*) > 30 FROM aerie.proposals WHERE state = 'applied'"), "t")
}
