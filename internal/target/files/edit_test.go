package files_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/gate/intercept"
	"aerie/internal/platform/assert"
)

func TestBytesAreKept(t *testing.T) {
	w := gatetest.Started(t, "")
	for i, c := range []struct {
		before string
		edit   intercept.Edit
		want   string
	}{
		{"a\r\nb\r\n", gatetest.Append("", "c\nd"), "a\r\nb\r\nc\r\nd\r\n"},
		{"a\r\nb\r\nc\r\n", gatetest.Replace("", "a\nb", "x\ny\nz"), "x\r\ny\r\nz\r\nc\r\n"},
		{"a\r\nb\r\n", gatetest.Replace("", "\nb", "\nx\ny"), "a\r\nx\r\ny\r\n"},
		{"\uFEFFa\nb", gatetest.Replace("", "a", "é"), "\uFEFFé\nb"},
		{"a", gatetest.Append("", "b"), "a\nb"},
		{"a\nb\nc\r\nd\r\ne\n", gatetest.Replace("", "c\nd", "x\ny"), "a\nb\nx\r\ny\r\ne\n"},
		{"a\r\n", gatetest.Put("", "b\n"), "b\n"},
	} {
		name := fmt.Sprintf("prompts/%d.md", i)
		w.Write("os/"+name, c.before)
		c.edit.Path = "os:" + name
		w.Expect(w.Apply(c.edit), nil, change.Applied)
		assert.Equal(t, w.Read("os/"+name), c.want)
	}
}

func TestSeveralFilesAreOneCommitOfTheStrictestTier(t *testing.T) {
	w := gatetest.Started(t, "")
	p := w.Propose(gatetest.Put("os:prompts/new/deep [1].md", "new\n"), gatetest.Replace(gatetest.BriefPath, "two", "2"), gatetest.Replace(gatetest.BriefPath, "six", "6"), gatetest.Put("os:prompts/empty.md", ""))
	assert.Equal(t, p.Tier, change.Free)
	w.Expect(w.Decide("approve", p.ID), nil, change.Applied)
	assert.Equal(t, w.Git("show", "--format=", "--name-status"), "M\tprompts/brief.md\nA\tprompts/empty.md\nA\tprompts/new/deep [1].md")
	assert.Contains(t, w.Read(gatetest.BriefFile), "\n2\n", "\n6\n")

	assert.Equal(t, w.Propose(gatetest.Append(gatetest.BriefPath, "x"), gatetest.Append("os:sync.js", "y")).Tier, change.Approval)
	assert.Equal(t, w.Propose(gatetest.Delete(gatetest.BriefPath)).Tier, change.Approval)
}

func TestASymlinkStaysOneAndHasTheStricterTier(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Must(os.Symlink("../sync.js", w.Path("os/prompts/link.md")))
	p := w.Propose(gatetest.Append("os:prompts/link.md", "more()"))
	assert.Equal(t, p.Tier, change.Approval)
	w.Expect(w.Decide("approve", p.ID), nil, change.Applied)
	assert.Equal(t, w.Read("os/sync.js"), "sync()\nmore()\n")
	target, err := os.Readlink(w.Path("os/prompts/link.md"))
	w.Must(err)
	assert.Equal(t, target, "../sync.js")

	p = w.Propose(gatetest.Append(gatetest.BriefPath, "x"))
	w.Write("elsewhere.md", gatetest.BriefText)
	w.Must(os.Remove(w.Path(gatetest.BriefFile)))
	w.Must(os.Symlink("../../elsewhere.md", w.Path(gatetest.BriefFile)))
	w.Expect(w.Decide("approve", p.ID), change.ErrConflict, change.Stale)
	assert.Equal(t, w.Read("elsewhere.md"), gatetest.BriefText)
}

func TestPatch(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Write(gatetest.BriefFile, strings.Replace(gatetest.BriefText, "five", "5", 1))
	w.Write("os/prompts/new.md", "new\n")
	w.Git("add", "-A")
	patch := w.Git("diff", "--cached") + "\n"
	w.Git("reset", "-q", "--hard")
	offer := func(patch, root string) gatetest.Result {
		return w.Submit(change.Request{Kind: change.KindFiles, Title: "x", Patch: &change.Patch{Text: patch, Root: root}})
	}
	first := offer(patch, "")
	w.Expect(first, nil, change.Pending)
	assert.Equal(t, first.Created, true)
	for _, same := range []string{first.Diff, "\uFEFF" + strings.ReplaceAll(patch, "\n", "\r\n"), strings.TrimSuffix(patch, "\n"), strings.Replace(patch, "@@ -2,7 +2,7", "@@ -1,7 +1,7", 1)} {
		assert.Equal(t, offer(same, "").ID, first.ID)
	}
	w.Expect(offer(strings.Replace(patch, " four", " 4", 1), ""), change.ErrInvalid, "", "does not fit os:prompts/brief.md")
	w.Expect(offer("hello", ""), change.ErrInvalid, "", "not a unified diff")
	creation := "--- /dev/null\n+++ b/a.md\n@@ -0,0 +1 @@\n+a\n"
	w.Expect(offer(creation, ""), change.ErrInvalid, "", "--root")
	assert.Equal(t, offer(creation, "hermes").Paths[0].Name, "hermes:a.md")
	w.Expect(offer(strings.Replace(creation, "b/a.md", "b/../a.md", 1), "os"), nil, change.Refused)
}
