package web_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/executor"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
	"aerie/internal/server/api"
)

var (
	screenshots = flag.String("screenshots", "", "a `folder` for pictures of the review page")
	// In CI a missing browser is a failure. This is read before the environment is cleared.
	inCI = os.Getenv("CI") != ""
)

// tab is one in a real Chromium.
type tab struct {
	*apptest.World
	ctx context.Context
}

func browse(w *apptest.World) tab {
	program, err := exec.LookPath("chromium")
	if err != nil && !inCI {
		w.T.Skip("chromium is not on PATH")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, giveUp := context.WithTimeout(context.WithoutCancel(w.T.Context()), 5*time.Minute)
	ctx, end := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	w.T.Cleanup(func() { closeTab(); end(); giveUp() })
	return tab{w, ctx}
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.T.Helper()
	b.Must(chromedp.Do(b.ctx, steps...))
}

// eval gives an expression's value as text.
func (b tab) eval(expression string) string {
	b.T.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	b.Must(err)
	return value
}

// press goes by the Tab key to the first element that matches, types there, and presses Enter.
func (b tab) press(selector, typed string) {
	b.T.Helper()
	for tabs := 0; b.eval(fmt.Sprintf("document.activeElement.matches(%q)", selector)) != "true"; tabs++ {
		if b.do(chromedp.KeyEvent(kb.Tab)); tabs > 40 {
			b.T.Fatalf("the keyboard does not reach %s", selector)
		}
	}
	assert.Lacks(b.T, b.eval("getComputedStyle(document.activeElement).outlineStyle"), "none")
	b.eval("window.left = true")
	b.do(chromedp.KeyEvent(typed + kb.Enter))
	b.loaded("!window.left")
}

func (b tab) loaded(condition string) {
	b.T.Helper()
	assert.Eventually(b.T, "the next page", func() bool {
		done, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`document.readyState === "complete" && `+condition))
		return err == nil && done
	})
}

// look is a colour scheme and a width.
type look struct {
	scheme string
	width  int64
}

// holds fails unless an expression is true.
func (b tab) holds(expression string) {
	b.T.Helper()
	assert.Equal(b.T, expression+": "+b.eval(expression), expression+": true")
}

// inSight is an expression that says whether an element is on the screen, with nothing over it.
func inSight(selector string) string {
	return fmt.Sprintf(`(e => { const r = e.getBoundingClientRect(); return e.contains(document.elementFromPoint(r.x + r.width / 2, r.y + Math.min(r.height / 2, 20))) })(document.querySelector(%q))`, selector)
}

// settled waits for a page, and skips the moment in which it takes no tap.
func (b tab) settled(condition string) {
	b.T.Helper()
	b.loaded(condition)
	b.eval("document.getAnimations().forEach(a => a.finish())")
}

// follow taps an element that leads to another page.
func (b tab) follow(selector string) {
	b.T.Helper()
	b.settled("(window.left = true)")
	b.tap(selector)
	b.settled("!window.left")
}

// unfold opens the buttons that are folded away.
func (b tab) unfold() {
	b.T.Helper()
	b.settled("true")
	b.tap("#unfold")
	b.loaded(`document.querySelector(".folded").open`)
}

// shows checks the page on a desktop by day and on a phone by night, and leaves it at a phone's
// width. For screenshots it also takes the other two looks.
func (b tab) shows(name string, words ...string) {
	b.T.Helper()
	looks := []look{{"light", 1000}, {"dark", 375}}
	if *screenshots != "" {
		looks = append(looks, look{"dark", 1000}, look{"light", 375})
	}
	var backgrounds []string
	for _, l := range looks {
		b.do(chromedp.EmulateViewport(l.width, 640))
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: l.scheme}}})
		b.Must(err)
		assert.Contains(b.T, b.eval("document.body.innerText"), words...)
		assert.Equal(b.T, name+" overflows: "+b.eval("document.documentElement.scrollWidth > innerWidth"), name+" overflows: false")
		backgrounds = append(backgrounds, b.eval("getComputedStyle(document.body).backgroundColor"))
		if *screenshots != "" {
			take := chromedp.FullScreenshot(100)
			if b.eval(`document.querySelector(".pinned") !== null`) == "true" {
				take = chromedp.CaptureScreenshot()
			}
			picture, err := chromedp.Run(b.ctx, take)
			b.Must(err)
			b.Must(os.WriteFile(filepath.Join(*screenshots, fmt.Sprintf("%s-%s-%d.png", name, l.scheme, l.width)), picture, 0o644))
		}
	}
	assert.Equal(b.T, backgrounds[0] == backgrounds[1], false)
	assert.Equal(b.T, b.eval(`document.querySelectorAll("main :is(script, img:not(figure > img), marquee)").length + " " + window.ran`), "0 undefined")
	assert.Equal(b.T, b.eval(`performance.getEntriesByType("resource").filter(r => !r.name.startsWith(location.origin))`), "")
}

func TestThePageInABrowser(t *testing.T) {
	assert.Slow(t)
	const markup = `<script>window.ran = 1</script><img src=x onerror="window.ran = 1"><marquee>`
	const prose = "# Morning brief\n\nRead the status page first. Start with what is due today, then name the one thing that would make the day a good one.\nKeep it under 200 words, and leave out what I have snoozed.\n"
	t.Parallel()
	w := apptest.New(t)
	b := browse(w)
	w.MakeRepo("app")
	w.Write(gatetest.BriefFile, prose)
	w.Git("commit", "-qam", "prose")
	w.Write("hermes/config.yaml", apptest.Morning)
	w.Configure("schedule: {file: 'hermes:config.yaml'}\n" + apptest.Executing("", "test: [sh, -c, 'echo 1 test failed; exit 1']"))
	w.Start()
	w.AsSQLRole("INSERT INTO corrections_log (date, week_number, reason_tag) SELECT current_date - n * n / 19, 1, (ARRAY['too long', 'not now', 'rejected', 'not now', NULL])[1 + n % 5] FROM generate_series(1, 38) n",
		"INSERT INTO tasks (gid, name, due_on) VALUES ('1', '"+markup+" ![a](/a.png)', current_date)")
	w.Submit(api.NewProposal{Title: "put blocked tasks first in the morning brief", Reason: "A blocked task needs someone else, so it is best seen early.",
		Edits: []api.Edit{gatetest.Replace(gatetest.BriefPath, "what is due today, then", "what is blocked and who can unblock it, then"), gatetest.Replace(gatetest.BriefPath, "200", "150")}})
	w.Submit(api.NewProposal{Title: markup, Reason: markup, Edits: []api.Edit{gatetest.Append("hermes:SOUL.md", markup+"\u202e"+strings.Repeat("long", 100))}})
	w.Reaches(w.StartRun("app", "echo '"+markup+"' | tee a.txt"), executor.AwaitingApproval)

	b.do(chromedp.Navigate(loginLink(w)))
	b.shows("inbox", "put blocked tasks first", markup)
	b.press(`a[href$="/proposals/1"]`, "")
	b.shows("proposal", "best seen early")
	assert.Equal(t, b.eval(`[...document.querySelectorAll("mark")].map(m => m.innerText)`), "due today,200,blocked and who can unblock it,150")
	b.press(`a[href*="view=split"]`, "")
	b.shows("split", "who can unblock it")
	assert.Equal(t, b.eval(`document.querySelectorAll("td.removed ~ td.added").length`), "2")
	b.press("#approve", "")
	b.shows("applied", "applied", "Commit")
	assert.Equal(t, w.CommitsOf(1), 1)
	b.press(`a[href*="history?path"]`, "")
	b.settled("true")
	b.tap(".rows summary")
	b.loaded(`document.querySelector(".rows details").open`)
	b.shows("history", "History of "+gatetest.BriefPath, "best seen early", "proposed", "approved")
	b.press(`a[href$="/proposals/1"]`, "")
	b.unfold()
	b.press("#undo", "")
	assert.Equal(t, w.Read(gatetest.BriefFile), prose)

	t.Log("the bare address leads back to the login")
	b.eval(`location.href = "/"`)
	b.loaded(`document.title.startsWith("Inbox")`)
	b.press(`a[href$="/proposals/2"]`, "")
	b.shows("markup", markup+"<U+202E>", "Warning")
	b.press(`input[name="reason"]`, "not like that")
	assert.Equal(t, w.State(2), change.Pending)
	b.press("#reject", "")
	assert.Equal(t, fmt.Sprint(w.State(2), " ", w.Get(2).Outcome), string(change.Rejected)+" not like that")

	for _, page := range [][]string{{"jobs", "morning", "Next: ", "Last: "}, {"corrections", "not now", "too long", "Week "}, {"status", "<script>window.ran"}, {"doctor", "aerie.yaml loads"}, {"runs", "tests fail"}} {
		b.press(`nav a[href$="/`+page[0]+`"]`, "")
		b.shows(page[0], page[1:]...)
	}
	b.press(`a[href$="/runs/1"]`, "")
	b.shows("run", "== worker", markup, "1 test failed")
	b.press(`a[href$="/proposals/3"]`, "")
	b.shows("landing", "The tests fail")
	assert.Equal(t, b.eval(`document.querySelector(document.querySelector("#files + dd a").hash).innerText`), "a.txt")
	b.press("footer button", "")
	b.shows("login", "aerie open")
}
