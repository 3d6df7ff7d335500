package web_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"aerie/internal/app/apptest"
	"aerie/internal/executor"
	"aerie/internal/model/modeltest"
	"aerie/internal/platform/assert"
)

const signal = `title: Steps
sql: SELECT 1234567890.25 AS n, date '2027-01-04' AS day
template: |
  | Day | Steps | Again | Note | More |
  |---|--:|---|---|---|
  {{range .Rows}}| {{.day}} | {{.n}} | 1 234 567 | a long note that has to go on over several lines of the table | {{.n}} |{{end}}
`

func TestAJobsOlderRunsAreOnFurtherPages(t *testing.T) {
	w := apptest.Started(t, "")
	owner := loggedIn(w)
	w.SQL(`INSERT INTO aerie.cron_runs (job, due, state, output, queued_at, finished_at)
		SELECT 'a&b', now() - n * interval '1 day', 'done', 'text ' || n || '.', now(), now() FROM generate_series(1, 31) n RETURNING id`)
	first := owner.visit(owner.base+"jobs/runs?job=a%26b", nil)
	assert.Contains(t, first, "text 31.", "text 2.", `href="?job=a%26b&amp;before=2"`)
	assert.Lacks(t, first, "text 1.", "refresh")
	assert.Contains(t, owner.visit(owner.base+"jobs/runs?job=a%26b&before=2", nil), "text 1.")
	assert.Contains(t, owner.visit(owner.base+"jobs/runs?job=none", nil), "status 404", `/jobs">Jobs</a></p>`)
}

func TestJobsRunsAndSignalsInABrowser(t *testing.T) {
	assert.Slow(t)
	t.Parallel()
	w, m := apptest.New(t), modeltest.New(t, "anthropic")
	b := browse(w)
	w.MakeRepo("app")
	w.Write("os/signals/steps.yaml", signal)
	w.Write("hermes/config.yaml", strings.Replace(apptest.Morning, "channel:", "timezone: Asia/Tokyo, channel:", 1))
	w.Configure(apptest.WithEagle + m.Settings() + "status: {signals: 'os:signals'}\n" + apptest.Executing("", `test: [sh, -c, 'printf "\033[31m1 test failed\033[0m\n"; exit 1']`))
	w.SetClock("04 09:00")
	w.Start()
	m.Script(modeltest.Step{Text: "# Monday\n\n**Call** the <marquee>plumber.\n\n- Pay the rent\n- Read [the news](https://news.example.test) ![chart](https://pictures.example.test/a.png)\n\n" + strings.Repeat(">", 40) + " deep"}, modeltest.Step{Status: 400})
	for range 2 {
		_, err := w.Service.Scheduler.Run(t.Context(), "morning")
		w.Must(err)
	}
	run := w.StartRun("app", fmt.Sprintf(`seq 300; printf '\033[1;32mall %%s\033[0m\n' green; until [ -e %s ]; do sleep 0.05; done; echo the last | tr a-z A-Z | tee a.txt`, w.Path("go-on")))

	b.do(chromedp.Navigate(loginLink(w)))
	b.follow(`nav a[href$="/jobs"]`)
	b.shows("jobs-faulty", "faulty", "in Asia/Tokyo", "Next: Tue 5 Jan 2027, 09:30 JST", "Times are in UTC")
	b.follow(".rows a")
	b.tap("li + li summary")
	b.shows("job-runs", "Mon 4 Jan 2027, 18:0", "By hand", "The model failed", "Call the <marquee>plumber.")
	assert.Equal(t, b.eval(`[...document.querySelectorAll("li + li .said :is(strong, li)")].map(e => e.innerText)`), "Call,Pay the rent,Read the news chart")
	assert.Equal(t, b.eval(`[...document.querySelectorAll(".tag")].map(e => e.innerText)`), "faulty,delivered")
	b.holds(`new Set([...document.querySelectorAll(".tag")].map(e => getComputedStyle(e).color)).size === 2`)

	b.follow(`nav a[href$="/doctor"]`)
	b.shows("doctor-fault", "for Mon 4 Jan 09:0", "Times are in UTC")

	b.follow(`nav a[href$="/status"]`)
	b.shows("signal", "1234567890.25")
	const linesInCells = `[...document.querySelectorAll("article td")].map(td => { const r = new Range(); r.selectNodeContents(td); return r.getClientRects().length > 1 })`
	assert.Equal(t, b.eval(linesInCells), "false,false,false,true,false")

	t.Log("a log opens at its end, and follows the run unless it is being read")
	owner := loggedIn(w)
	assert.Eventually(t, "the run's output", func() bool { return strings.Contains(owner.visit(owner.base+"runs/1", nil), "all green") })
	assert.Contains(t, owner.visit(owner.base+"runs", nil), "refresh.js", `http-equiv="refresh"`)
	const log, atItsEnd = `document.querySelector(".log")`, `(l => l.scrollHeight > l.clientHeight && l.firstChild.getBoundingClientRect().bottom <= l.getBoundingClientRect().bottom)(document.querySelector(".log"))`
	b.do(chromedp.Navigate(strings.TrimSuffix(b.eval("location.href"), "status") + "runs/1"))
	b.loaded(atItsEnd + " && !reading() && (" + log + ".scrollTop = -200, reading())")
	w.Write("go-on", "")
	w.Reaches(run, executor.AwaitingApproval)
	b.eval(log + ".scrollTop = 0")
	b.loaded(`document.body.innerText.includes("THE LAST") && document.body.innerText.includes("awaiting approval") && ` + atItsEnd)
	b.shows("long-log", "\nall green\n")
	b.holds(log + ".getBoundingClientRect().bottom <= innerHeight")
	for _, page := range []string{b.eval("document.body.innerText"), owner.visit(owner.base+"proposals/1", nil)} {
		assert.Contains(t, page, "\n1 test failed")
		assert.Lacks(t, page, "001B")
	}

	t.Log("it goes on following while the run waits, and stops at the run's end")
	w.Decide("reject", 1)
	b.loaded(`document.body.innerText.includes("abandoned") && typeof reading === "undefined"`)
}

func TestABriefThatWaitsIsFollowedToItsEnd(t *testing.T) {
	w := apptest.Started(t, "")
	owner := loggedIn(w)
	w.SQL(`INSERT INTO aerie.cron_runs (job, due, state, output, queued_at, finished_at) VALUES ('a', now(), 'waiting', 'text', now(), now()) RETURNING id`)
	assert.Contains(t, owner.visit(owner.base+"jobs/runs", nil), "refresh.js", `data-reload="10"`)
	w.SQL(`UPDATE aerie.cron_runs SET state = 'delivered' RETURNING id`)
	assert.Lacks(t, owner.visit(owner.base+"jobs/runs", nil), "refresh")
}
