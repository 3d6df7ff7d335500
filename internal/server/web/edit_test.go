package web_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

func TestAnEditThatFailsKeepsWhatWasTyped(t *testing.T) {
	w := apptest.Started(t, "")
	owner := loggedIn(w)
	p := w.Propose(gatetest.Put("hermes:config.yaml", "note: </textarea><b>\napi_key: hunter2hunter2\n"), gatetest.Put("os:prompts/a.md", "a\n"))
	address := owner.base + "proposals/1/edit"
	page := owner.visit(address, nil)
	assert.Contains(t, page, "status 200", "&lt;/textarea&gt;&lt;b&gt;", "api_key: [masked #")
	assert.Lacks(t, page, "hunter2")

	form := url.Values{"digest": {p.Digest}, "title": {"mine"}, "text-0": {"model: [" + strings.Repeat("long ", 30000)}, "without": {"os:prompts/a.md"}}
	assert.Contains(t, owner.visit(address, form), "status 422", "was refused", "model: [long long", `value="mine"`, " checked>", `id="save"`)
	assert.Contains(t, (&visitor{World: w}).visit(address, form), "status 401")
	assert.Equal(t, w.State(1), change.Pending)

	w.Decide("reject", 1)
	form.Set("text-0", "model: large")
	page = owner.visit(address, form)
	assert.Contains(t, page, "status 409", "is rejected", "model: large")
	assert.Lacks(t, page+owner.visit(owner.base+"proposals/1", nil), `id="save"`, `id="edit"`)
}

func TestEditingInABrowser(t *testing.T) {
	assert.Slow(t)
	w := apptest.Started(t, "")
	b := browse(w)
	gap := strings.Repeat("Keep it short.\r\n", 8)
	w.Write("hermes/SOUL.md", "\r\nBe calm.\r\n"+gap+"password: hunter2hunter2\r\n")
	w.Propose(gatetest.Put("hermes:SOUL.md", "\r\nBe loud.\r\n"+gap+"password: hunter2hunter2\r\nUse emoji.\r\n"), gatetest.Put("os:prompts/a.md", "a\n"))
	b.do(chromedp.Navigate(loginLink(w)))
	b.follow(`a[href$="/proposals/1"]`)
	b.follow("#edit")
	b.shows("edit", "hermes:SOUL.md", "Leave this hunk out")
	assert.Lacks(t, b.eval("document.documentElement.outerHTML"), "hunter2")
	b.eval(`(t => t.value = t.value.replace("Use emoji.", "Use no emoji."))(document.querySelector("textarea"))`)
	b.tap(`[value="hermes:SOUL.md#1"]`)
	b.tap(`[value="os:prompts/a.md"]`)
	b.follow("#save")
	b.shows("edited", "#2", "Use no emoji.", "agent, edited by owner")
	assert.Equal(t, w.State(2), change.Pending)
	b.unfold()
	b.follow("#approve")
	assert.Equal(t, w.Read("hermes/SOUL.md")+w.Read("os/prompts/a.md"), "\r\nBe calm.\r\n"+gap+"password: hunter2hunter2\r\nUse no emoji.\r\n"+gatetest.Absent)
}
