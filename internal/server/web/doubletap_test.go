package web_test

import (
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/animation"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

// clock sets how fast time passes for the page's styles. At 0 a page stays as it is in the
// instant that it appears, however slow the machine is.
func (b tab) clock(rate float64) {
	b.T.Helper()
	_, err := chromedp.Call(b.ctx, animation.SetPlaybackRate, animation.SetPlaybackRateParams{PlaybackRate: rate})
	b.Must(err)
}

// tap clicks at the middle of an element, on whatever is uppermost there.
func (b tab) tap(selector string) {
	b.T.Helper()
	var x, y float64
	_, err := fmt.Sscan(b.eval(fmt.Sprintf(`(e => { e.scrollIntoView(); const r = e.getBoundingClientRect(); return (r.x + r.width / 2) + " " + (r.y + r.height / 2) })(document.querySelector(%q))`, selector)), &x, &y)
	b.Must(err)
	b.do(chromedp.MouseClickXY(x, y))
}

// doubleTap taps first, and then second in the instant that the next page appears, which is the
// worst place for the second half of a double tap to land. It returns once that page has settled.
func (b tab) doubleTap(first, second string) {
	b.T.Helper()
	b.clock(0)
	b.tap(first)
	b.loaded(fmt.Sprintf("document.querySelector(%q) !== null", second))
	b.eval("window.stayed = true")
	b.tap(second)
	assert.Equal(b.T, b.eval("window.stayed && document.activeElement.tagName"), "BODY")
	b.clock(1)
	b.loaded("document.getAnimations().length === 0")
}

func TestADoubleTapInABrowserDoesWhatOneTapDoes(t *testing.T) {
	assert.Slow(t)
	w := apptest.Started(t, "")
	b := browse(w)
	b.do(chromedp.Navigate(loginLink(w)))
	inbox := b.eval("location.href")
	_, err := chromedp.Call(b.ctx, animation.Enable, cdp.Empty{})
	w.Must(err)
	for _, scriptsOff := range []bool{false, true} {
		for _, width := range []int64{1000, 375} {
			t.Logf("%d pixels wide, scripts off: %t", width, scriptsOff)
			_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: scriptsOff})
			w.Must(err)
			before := w.Read(gatetest.BriefFile)
			p := w.Propose(gatetest.Append(gatetest.BriefPath, "more\n"))
			b.do(chromedp.EmulateViewport(width, 640), chromedp.Navigate(inbox))
			b.loaded("document.getAnimations().length === 0")

			b.doubleTap(fmt.Sprintf(`a[href$="/proposals/%d"]`, p.ID), "#approve")
			assert.Equal(t, w.State(p.ID), change.Pending)
			b.doubleTap("#approve", "#unfold")
			assert.Equal(t, w.State(p.ID), change.Applied)
			assert.Equal(t, w.Service.Gate.UndoOf(t.Context(), p.ID), 0)
			assert.Equal(t, w.Read(gatetest.BriefFile), before+"more\n")
		}
	}
}

func TestADecisionThatIsSentTwiceCountsOnce(t *testing.T) {
	w := apptest.Started(t, "")
	jar, _ := cookiejar.New(nil)
	v := &visitor{World: w, client: http.Client{Jar: jar}}
	v.visit(loginLink(w), nil)
	kept, refused := w.Propose(gatetest.Append(gatetest.BriefPath, "ten")), w.Propose(gatetest.Append("hermes:SOUL.md", "Be kind."))
	for _, step := range []struct {
		on   apptest.Reply
		verb string
	}{{kept, "approve"}, {kept, "undo"}, {refused, "reject"}, {refused, "retry"}} {
		for range 2 {
			assert.Contains(t, v.visit(fmt.Sprintf("%sproposals/%d/%s", v.base, step.on.ID, step.verb), url.Values{"digest": {step.on.Digest}}), "status 200")
		}
	}
	assert.Equal(t, w.SQL("SELECT string_agg(state, ' ' ORDER BY id) FROM aerie.proposals"), "applied rejected applied pending")
	assert.Equal(t, w.Read(gatetest.BriefFile), gatetest.BriefText)
}

func TestARepeatedPressInABrowserDecidesNothingMore(t *testing.T) {
	assert.Slow(t)
	w := apptest.Started(t, "")
	b := browse(w)
	b.do(chromedp.Navigate(loginLink(w)))
	base := b.eval("location.href")
	// pressed follows a button, and then finds no other that could be pressed anywhere on the page.
	pressed := func(button string) {
		t.Helper()
		b.follow(button)
		b.holds(`![...document.querySelectorAll("main button:not(.skip)")].some(e => e.checkVisibility())`)
	}
	applied, rejected := w.Propose(gatetest.Append("hermes:config.yaml", "a: b")), w.Propose(gatetest.Append("hermes:SOUL.md", "Be kind."))
	b.do(chromedp.Navigate(fmt.Sprint(base, "proposals/", applied.ID)))
	pressed("#approve")
	b.unfold()
	b.settled("(window.left = true)")
	b.tap("[name=reason]")
	b.do(chromedp.KeyEvent("looks good" + kb.Enter))
	b.settled("!window.left")
	assert.Equal(t, w.Service.Gate.UndoOf(t.Context(), applied.ID), 0)
	pressed("#undo")
	b.unfold()
	b.holds(`document.querySelector("#approve").checkVisibility()`)

	b.do(chromedp.Navigate(fmt.Sprint(base, "proposals/", rejected.ID)))
	pressed("#reject")
	b.unfold()
	pressed("#retry")
	assert.Equal(t, w.SQL("SELECT string_agg(state, ' ' ORDER BY id) FROM aerie.proposals"), "applied rejected pending pending")
}

func TestWordsInTheReasonFieldDecideNothing(t *testing.T) {
	w := apptest.Started(t, "")
	owner, p := loggedIn(w), w.Propose(gatetest.Append(gatetest.BriefPath, "ten"))
	for _, typed := range [][2]string{{"enter", "go 1"}, {"enter", "looks good"}, {"reject", "Go #1."}, {"reject", "ok"}} {
		page := owner.visit(owner.base+"proposals/1/"+typed[0], url.Values{"digest": {p.Digest}, "reason": {typed[1]}})
		assert.Contains(t, page, "nothing was decided", `value="`+typed[1])
		assert.Equal(t, w.State(p.ID), change.Pending)
	}
	applied := owner.visit(owner.base+"proposals/1/approve", url.Values{"digest": {p.Digest}})
	assert.Contains(t, applied, `<details class="folded"><summary id="unfold">Undo`, `action="`+strings.TrimPrefix(owner.base, w.URL)+`proposals/1/enter"`)
}
