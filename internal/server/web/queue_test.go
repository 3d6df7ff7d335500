package web_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

func TestWorkingThroughAQueueInABrowser(t *testing.T) {
	assert.Slow(t)
	w := apptest.Started(t, "")
	b := browse(w)
	const reason = `document.querySelector("[name=reason]").value`
	w.Propose(gatetest.Put("os:prompts/a.md", strings.Repeat("A line of the first file.\n", 150)), gatetest.Put("os:prompts/weekly/b.md", strings.Repeat("A line of the second.\n", 150)))
	w.Propose(gatetest.Append("hermes:SOUL.md", "Be kind."))
	w.Propose(gatetest.Replace(gatetest.BriefPath, "two", "2"))
	w.AsSQLRole("CREATE TABLE notes AS SELECT 1 AS n")
	w.OfferSQL("DROP TABLE notes", "")

	b.do(chromedp.Navigate(loginLink(w)))
	b.shows("queue", "Inbox 4", "Waiting for you: 4")
	b.follow(".rows a")
	b.shows("long", "1 of 4 waiting", "Next: #2")
	b.holds(inSight("#approve") + " && " + inSight("#reject") + " && !" + inSight("#file-2"))
	b.tap(`a[href="#file-2"]`)
	b.loaded(inSight("#file-2") + " && " + inSight("#approve"))
	assert.Contains(t, b.eval(`document.querySelector("#file-2").innerText`), "weekly/b.md")

	t.Log("Approve leads to the end of a long diff, and counts only after the tick there")
	b.holds("!" + inSight("#read"))
	b.do(chromedp.Click("#approve"))
	b.loaded(`document.activeElement.id === "read" && ` + inSight("#read"))
	assert.Equal(t, w.State(1), change.Pending)
	b.shows("long-end", "I have read")
	b.tap("#read")
	b.follow("#approve")
	assert.Equal(t, w.State(1), change.Applied)
	b.shows("decided", "3 waiting", "Next: #2")

	t.Log("a typed reason outlasts another view, Approve and a reload")
	b.follow("#next")
	b.tap("[name=reason]")
	b.do(chromedp.KeyEvent("too soft"))
	b.follow(`a[href*="view=split"]`)
	assert.Equal(t, b.eval(reason), "too soft")
	b.follow("#approve")
	b.shows("failed", "only a rejection takes one")
	b.do(chromedp.Reload())
	b.holds(`location.pathname.endsWith("/proposals/2") && !document.querySelector("[role=alert]")`)
	assert.Equal(t, fmt.Sprint(w.State(2), " ", b.eval(reason)), "pending too soft")
	b.follow("#reject")
	assert.Equal(t, fmt.Sprint(w.State(2), " ", w.Get(2).Outcome), "rejected too soft")

	t.Log("a stale edit can be proposed again")
	b.follow("#next")
	assert.Equal(t, b.eval(reason), "")
	w.Write(gatetest.BriefFile, strings.Replace(gatetest.BriefText, "two", "deux", 1))
	b.follow("#approve")
	b.shows("stale", "the two changes conflict", "Propose it again")
	b.unfold()
	b.follow("#retry")
	b.shows("retried", "this replaces those edits too", "2 of 2 waiting", "Next: #4")

	t.Log("Enter decides by what was typed")
	b.follow("#next")
	b.shows("destructive", "destroys data")
	b.press("#answer", "")
	assert.Equal(t, w.State(4), change.Pending)
	b.settled("(window.left = true)")
	b.tap("#answer")
	b.do(chromedp.KeyEvent("go 4" + kb.Enter))
	b.settled("!window.left")
	assert.Equal(t, w.State(4), change.Applied)

	t.Log("history leads by folders to blame, and rewinds from a row")
	b.follow(`nav a[href$="/history"]`)
	b.shows("history-all", "os:prompts/a.md")
	b.follow("#inside a:last-child")
	b.follow("#inside a[href*=prompts]")
	b.shows("history-folder", "History of os:prompts", "weekly/", "brief.md")
	b.follow(`.rows p a[href*="brief.md"]`)
	b.follow("#blame")
	b.shows("blame", "Who wrote "+gatetest.BriefPath, "deux")
	b.follow(`nav a[href$="/history"]`)
	b.press("#search", "LINE OF THE SECOND")
	b.shows("search", "Rewind everything to before #1")
	b.follow(`button[name=when][value="1"]`)
	b.shows("rewind", "rewind to just before #1", "pending")
}

func TestEachFileLeadsToItsOwnDiff(t *testing.T) {
	w := apptest.Started(t, "")
	owner := loggedIn(w)
	for _, lines := range []int{1, 6000} {
		p := w.Propose(gatetest.Put("hermes:x.md", "in hermes\n"), gatetest.Put("os:a/x.md", ""), gatetest.Put(`os:my "own".md`, strings.Repeat("-- a/x.md\n++ b/x.md\n", lines)), gatetest.Put("os:x.md", "in os\n"))
		page := owner.visit(fmt.Sprint(owner.base, "proposals/", p.ID), nil)
		assert.Contains(t, page, `"#file-1"><code>hermes:x.md`, "<div><code>os:a/x.md", `"#file-3"><code>os:my`, `"#file-4"><code>os:x.md`)
		files := strings.Split(page, ` id="file-`)
		assert.Equal(t, len(files), 4)
		assert.Contains(t, files[1], "in hermes")
		assert.Equal(t, strings.Count(files[2], " b/x.md"), lines)
		assert.Contains(t, files[3], "in os")
	}
}
