package app_test

import (
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"testing"

	"github.com/chromedp/cdproto/animation"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"aerie/internal/change"
)

// clock sets how fast time passes for the page's styles. At 0 a page stays as it is in the
// instant that it appears, however slow the machine is.
func (b tab) clock(rate float64) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, animation.SetPlaybackRate, animation.SetPlaybackRateParams{PlaybackRate: rate})
	b.must(err)
}

// tap clicks at the middle of an element, on whatever is uppermost there.
func (b tab) tap(selector string) {
	b.t.Helper()
	var x, y float64
	_, err := fmt.Sscan(b.eval(fmt.Sprintf(`(e => { e.scrollIntoView(); const r = e.getBoundingClientRect(); return (r.x + r.width / 2) + " " + (r.y + r.height / 2) })(document.querySelector(%q))`, selector)), &x, &y)
	b.must(err)
	b.do(chromedp.MouseClickXY(x, y))
}

// doubleTap taps first, and then second in the instant that the next page appears, which is the
// worst place for the second half of a double tap to land. It returns once that page has settled.
func (b tab) doubleTap(first, second string) {
	b.t.Helper()
	b.clock(0)
	b.tap(first)
	b.loaded(fmt.Sprintf("document.querySelector(%q) !== null", second))
	b.eval("window.stayed = true")
	b.tap(second)
	equal(b.t, b.eval("window.stayed && document.activeElement.tagName"), "BODY")
	b.clock(1)
	b.loaded("document.getAnimations().length === 0")
}

func TestADoubleTapInABrowserDoesWhatOneTapDoes(t *testing.T) {
	w := started(t, "")
	b := w.browse()
	b.do(chromedp.Navigate(w.link()))
	inbox := b.eval("location.href")
	_, err := chromedp.Call(b.ctx, animation.Enable, cdp.Empty{})
	w.must(err)
	for _, scriptsOff := range []bool{false, true} {
		for _, width := range []int64{1000, 375} {
			t.Logf("%d pixels wide, scripts off: %t", width, scriptsOff)
			_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: scriptsOff})
			w.must(err)
			before := w.read(briefFile)
			p := w.propose(add(briefPath, "more\n"))
			b.do(chromedp.EmulateViewport(width, 640), chromedp.Navigate(inbox))
			b.loaded("document.getAnimations().length === 0")

			b.doubleTap(fmt.Sprintf(`a[href$="/proposals/%d"]`, p.ID), "#approve")
			equal(t, w.state(p.ID), change.Pending)
			b.doubleTap("#approve", "#undo")
			equal(t, w.state(p.ID), change.Applied)
			equal(t, w.service.Gate.UndoOf(t.Context(), p.ID), 0)
			equal(t, w.read(briefFile), before+"more\n")
		}
	}
}

func TestADecisionThatIsSentTwiceCountsOnce(t *testing.T) {
	w := started(t, "")
	jar, _ := cookiejar.New(nil)
	v := &visitor{world: w, client: http.Client{Jar: jar}}
	v.visit(w.link(), nil)
	kept, refused := w.propose(add(briefPath, "ten")), w.propose(add("hermes:SOUL.md", "Be kind."))
	for _, step := range []struct {
		on   reply
		verb string
	}{{kept, "approve"}, {kept, "undo"}, {refused, "reject"}, {refused, "retry"}} {
		for range 2 {
			contains(t, v.visit(fmt.Sprintf("%sproposals/%d/%s", v.base, step.on.ID, step.verb), url.Values{"digest": {step.on.Digest}}), "status 200")
		}
	}
	equal(t, w.sql("SELECT string_agg(state, ' ' ORDER BY id) FROM aerie.proposals"), "applied rejected applied pending")
	equal(t, w.read(briefFile), briefText)
}
