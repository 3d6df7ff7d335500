package files_test

import (
	"fmt"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

var typedKey = "ghp_" + strings.Repeat("a1B", 12)

func TestAnUncommittedCredentialStaysUncommitted(t *testing.T) {
	for _, how := range []string{"edited", "staged", "observed"} {
		t.Run(how, func(t *testing.T) {
			w := gatetest.Started(t, "")
			typed := "key " + typedKey + "\n" + gatetest.BriefText
			w.Write(gatetest.BriefFile, typed)
			w.Write("os/sync.js", "sync(true)\n")
			var p gatetest.Result
			switch how {
			case "observed":
				w.Reload(gatetest.Watching)
				w.Write(gatetest.BriefFile, typed+"ten\n")
				p = w.Observe(gatetest.BriefFile, change.WatchNotify, 0)
			case "staged":
				w.Git("add", "prompts")
				fallthrough
			default:
				p = w.Propose(gatetest.Append(gatetest.BriefPath, "ten"), gatetest.Append("os:sync.js", "more()"), gatetest.Put("os:run.sh", "#!/bin/sh\n"))
			}
			assert.Contains(t, fmt.Sprint(p.Findings), "stay uncommitted")
			w.Confirm(p)
			assert.Lacks(t, w.Git("log", "--patch", "--all"), typedKey)
			assert.Equal(t, w.Git("show", "HEAD:prompts/brief.md")+"\n", gatetest.BriefText+"ten\n")
			assert.Equal(t, w.Read(gatetest.BriefFile), typed+"ten\n")
			assert.Equal(t, w.Git("status", "--short"), map[string]string{
				"edited": " M prompts/brief.md", "staged": "M  prompts/brief.md", "observed": " M prompts/brief.md\n M sync.js",
			}[how])
			assert.Contains(t, w.Git("diff", "HEAD", "--numstat"), "1\t0\tprompts/brief.md")
			assert.Lacks(t, w.Git("diff", "--cached"), "-ten")
		})
	}
}

func TestAChangeThatRestsOnAnUncommittedCredentialIsNotCommitted(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Write(gatetest.BriefFile, gatetest.BriefText+"use "+typedKey+" today\n")
	p := w.Confirm(w.Propose(gatetest.Replace(gatetest.BriefPath, "today", "always")))
	assert.Contains(t, fmt.Sprint(p.Findings), "written but not committed")
	assert.Contains(t, w.Read(gatetest.BriefFile), "always")
	assert.Equal(t, w.Git("rev-list", "--count", "HEAD"), "1")

	t.Log("deleting the file does not commit it first")
	w.Confirm(w.Propose(gatetest.Delete(gatetest.BriefPath)))
	assert.Lacks(t, w.Git("log", "--patch"), typedKey)
	assert.Equal(t, w.Git("ls-files")+w.Git("status", "--short"), "sync.js")
}

func TestAChangeOfBranchNeedsANewYes(t *testing.T) {
	w := gatetest.Started(t, "")
	p := w.Propose(gatetest.Append(gatetest.BriefPath, "ten"))
	assert.Equal(t, p.Paths[0].Branch, "main")
	w.Git("switch", "-qc", "other")
	moved := w.Decide("approve", p.ID)
	w.Expect(moved, change.ErrConflict, change.Superseded, "from the branch main to other")
	assert.Equal(t, w.Git("rev-list", "--count", "--all"), "1")
	assert.Equal(t, w.Confirm(w.Get(moved.SupersededBy)).Paths[0].Branch, "other")
}
