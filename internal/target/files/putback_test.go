package files_test

import (
	"fmt"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

func TestAFormattersResultIsOfferedInstead(t *testing.T) {
	for name, c := range map[string]struct{ then, byHand string }{
		"it fails":                       {"exit 1", "by hand\n"},
		"it stages its result":           {"git add auto/a.md", "by hand\n"},
		"it reformats the hand edit too": {"exit 1", "thx hand\n"},
	} {
		t.Run(name, func(t *testing.T) {
			w := gatetest.Started(t, "")
			w.Propose(gatetest.Put("os:auto/a.md", "first\n"))
			w.Script("os/.git/hooks/pre-commit", gatetest.Formatter("auto/a.md", c.then))
			w.Write("os/auto/a.md", "first\n"+c.byHand)
			before := w.Snapshot()
			failed := w.Propose(gatetest.Append("os:auto/a.md", "thx agent"))
			w.Expect(failed, change.ErrConflict, change.Failed, "reformatted os:auto/a.md", "aerie show 3")
			assert.Equal(t, w.Snapshot(), before)

			offered := w.Get(failed.SupersededBy)
			assert.Equal(t, fmt.Sprint(offered.State, offered.Auto, offered.NeedsNumber, offered.Replaces), "pendingfalse true 2")
			assert.Contains(t, offered.Diff, "+the agent\n")
			w.Expect(w.Decide("approve", offered.ID), nil, change.Applied)
			assert.Equal(t, w.Git("show", "HEAD:auto/a.md"), strings.Replace("first\n"+c.byHand+"the agent", "thx", "the", 1))
			assert.Equal(t, w.Git("status", "--porcelain", "-uall"), "")
		})
	}
}

func TestASaveWhileAFormatterRunsStaysInTheFile(t *testing.T) {
	for name, byHand := range map[string]string{"of the earlier edits": "thx hand\n", "of the change": "by hand\n"} {
		t.Run(name, func(t *testing.T) {
			w := gatetest.Started(t, "")
			w.Script("os/.git/hooks/pre-commit", gatetest.Formatter("prompts/brief.md", "mkdir ../once && echo precious >>prompts/brief.md; exit 1"))
			w.Write(gatetest.BriefFile, byHand)
			failed := w.Apply(gatetest.Append(gatetest.BriefPath, "thx agent"))
			w.Expect(failed, change.ErrConflict, change.Failed, "left as it is")
			assert.Equal(t, failed.SupersededBy, 0)
			assert.Contains(t, w.Read(gatetest.BriefFile), "hand\n", "precious\n")
		})
	}
}

func TestWhatGitLacksOfAFileThatIsLeftAloneIsKept(t *testing.T) {
	w := gatetest.Started(t, "  - {match: 'os:prompts/**', verify: [sh, -c, 'echo typed >>prompts/brief.md']}\n")
	w.Write(gatetest.BriefFile, "never committed\n")
	w.Expect(w.Apply(gatetest.Put(gatetest.BriefPath, "proposed\n")), change.ErrConflict, change.Failed, "left as it is", ".aerie-aside-1-1-brief.md")
	assert.Equal(t, w.Read(gatetest.BriefFile)+w.Read("os/prompts/.aerie-aside-1-1-brief.md"), "proposed\ntyped\nnever committed\n")
}

func TestTheLockOfAGitThatIsAtWorkStays(t *testing.T) {
	w := gatetest.Started(t, "")
	// The owner's commit waits in its editor, with the index locked and no file open.
	w.Write("os/sync.js", "edited\n")
	w.Script("os/.git/hooks/post-commit", fmt.Sprintf(`mkdir ../once || exit 0; env -u GIT_INDEX_FILE GIT_EDITOR=%s git commit -a >/dev/null 2>&1 &
		until [ -e ../editing ]; do sleep 0.05; done`, w.Script("editor", `touch ../editing; until [ -e ../saved ]; do sleep 0.05; done; echo mine >"$1"`)))
	w.Expect(w.Propose(gatetest.Put("os:auto/a.md", "a\n")), nil, change.Applied)
	assert.Equal(t, w.Read("os/.git/index.lock") != gatetest.Absent, true)
	w.Write("saved", "")
	assert.Eventually(t, "the owner's commit", func() bool {
		return w.Git("log", "-1", "--format=%s") == "mine" && w.Read("os/.git/index.lock") == gatetest.Absent
	})
}
