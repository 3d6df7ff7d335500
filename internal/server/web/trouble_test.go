package web_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/chat/card"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres/pgtest"
)

func TestAStaleEditIsProposedAgainWithAWarning(t *testing.T) {
	w := apptest.Started(t, "")
	owner := loggedIn(w)
	p := w.Propose(gatetest.Replace(gatetest.BriefPath, "two", "2"), gatetest.Append("hermes:SOUL.md", "Be kind.\n"))
	byHand := strings.Replace(gatetest.BriefText, "two", "deux", 1)
	w.Write(gatetest.BriefFile, byHand)
	w.Write("hermes/SOUL.md", "Be brief.\nBe calm.\n")
	digest := url.Values{"digest": {p.Digest}}
	page := owner.visit(owner.base+"proposals/1/approve", digest)
	assert.Contains(t, page, "status 409", ">stale<", `#decision">press “Propose it again” on #1</a>`)
	assert.Lacks(t, page, "aerie retry")
	for range 2 {
		assert.Contains(t, owner.visit(owner.base+"proposals/1/retry", digest), "status 200", "<title>#2 ", "this replaces those edits too")
	}
	w.Expect(w.Get(2), 200, change.Pending)
	assert.Equal(t, w.Get(2).Tier, change.Approval)
	assert.Equal(t, w.Read(gatetest.BriefFile), byHand)
	w.Decide("approve", 2)
	assert.Equal(t, w.Read(gatetest.BriefFile), strings.Replace(gatetest.BriefText, "two", "2", 1))
	assert.Equal(t, w.Read("hermes/SOUL.md"), "Be brief.\nBe calm.\nBe kind.\n")
}

func TestAFailedDecisionKeepsItsReasonWithoutScripts(t *testing.T) {
	w := apptest.Started(t, "")
	owner, other := loggedIn(w), loggedIn(w)
	p := w.Propose(gatetest.Append(gatetest.BriefPath, "ten"))
	form, kept := url.Values{"digest": {p.Digest}, "reason": {"<too> long"}}, `value="&lt;too&gt; long"`
	assert.Contains(t, owner.visit(owner.base+"proposals/1/approve", form), "status 422", "only a rejection takes one", kept)
	assert.Equal(t, w.State(1), change.Pending)
	for _, address := range []string{"proposals/1", "proposals/1/approve"} {
		assert.Contains(t, owner.visit(owner.base+address, nil), "status 200", kept)
	}
	assert.Lacks(t, other.visit(other.base+"proposals/1", nil), kept)
	assert.Contains(t, owner.visit(owner.base+"logout", nil), "status 200", "<h1>Inbox")
	w.Decide("withdraw", 1)
	assert.Contains(t, owner.visit(owner.base+"proposals/1/reject", form), "status 409", "Your reason was not sent</strong> &lt;too&gt; long")
}

func TestThePageWithPostgresDown(t *testing.T) {
	w := apptest.Started(t, "")
	owner, link := loggedIn(w), loginLink(w)
	p := w.Propose(gatetest.Append(gatetest.BriefPath, "ten"))
	other, name := pgtest.Database(t), w.SQL("SELECT current_database()")
	pgtest.Exec(t, other, "ALTER DATABASE "+name+" ALLOW_CONNECTIONS false", "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '"+name+"'")
	rejection := owner.visit(owner.base+"proposals/1/reject", url.Values{"digest": {p.Digest}, "reason": {"too long"}})
	assert.Contains(t, rejection, "Your reason was not sent</strong> too long")
	for _, page := range []string{rejection, owner.visit(owner.base, nil), owner.visit(link, nil)} {
		assert.Contains(t, page, "status 503", "Postgres is down", ">Try again</a>")
		assert.Lacks(t, page, name, "SQLSTATE", "connect")
	}
	pgtest.Exec(t, other, "ALTER DATABASE "+name+" ALLOW_CONNECTIONS true")
	assert.Eventually(t, "the link to work", func() bool { return strings.HasPrefix(owner.visit(link, nil), "status 200") })
}

func TestARetryNamesTheAuthorAndWhoRetriedIt(t *testing.T) {
	w := apptest.Started(t, "")
	owner := loggedIn(w)
	digest := url.Values{"digest": {w.Propose(gatetest.Append(gatetest.BriefPath, "ten")).Digest}}
	for _, id := range []string{"1", "2"} {
		owner.visit(owner.base+"proposals/"+id+"/reject", digest)
		assert.Contains(t, owner.visit(owner.base+"proposals/"+id+"/retry", digest), "<dd>agent, retried by owner, ")
	}
	assert.Equal(t, w.Get(3).Proposer, "agent, retried by owner")
	assert.Equal(t, w.Call("agent", "POST", "/v1/proposals/3/withdraw", "").Status, 403)
	w.Decide("approve", 3)
	assert.Contains(t, owner.visit(owner.base+"blame?path=brief.md", nil), "agent, retried by owner")
}

func TestAReasonIsShownAgainIfAnotherTabWasFirstOrTheLoginHasEnded(t *testing.T) {
	w := apptest.Started(t, "")
	owner, kept := loggedIn(w), "Your reason was not sent</strong> &lt;too&gt; long"
	p := w.Propose(gatetest.Append(gatetest.BriefPath, "ten"))
	form := url.Values{"digest": {p.Digest}, "reason": {"<too> long"}}
	w.Decide("reject", 1)
	assert.Contains(t, owner.visit(owner.base+"proposals/1/reject", form), "status 409", "decided elsewhere", kept)

	w.Decide("approve", w.Decide("retry", 1).ID)
	assert.Contains(t, owner.visit(owner.base+"proposals/2/reject", form), "status 409", `value="&lt;too&gt; long"`)
	w.Decide("undo", 2)
	assert.Contains(t, owner.visit(owner.base+"proposals/2/undo", form), "status 409", kept)

	w.Decide("retry", 1)
	for range 2 { // A double tap has sent its reason.
		page := owner.visit(owner.base+"proposals/4/reject", form)
		assert.Contains(t, page, "status 200")
		assert.Lacks(t, page, kept)
	}
	owner.visit(owner.base+"logout", url.Values{})
	assert.Contains(t, owner.visit(owner.base+"proposals/4/reject", form), "status 401", kept)
}

func TestAReasonOutlastsTheLoginInABrowser(t *testing.T) {
	assert.Slow(t)
	w := apptest.Started(t, "")
	b := browse(w)
	w.Propose(gatetest.Append(gatetest.BriefPath, "ten"))
	b.do(chromedp.Navigate(loginLink(w)))
	b.follow(".rows a")
	b.tap("[name=reason]")
	b.do(chromedp.KeyEvent("too long"))
	w.SQL("DELETE FROM aerie.page_logins RETURNING 1")
	b.follow("#reject")
	b.shows("login-ended", "aerie open", "too long")

	ctx, closeTab := chromedp.NewContext(b.ctx)
	defer closeTab()
	next := tab{w, ctx}
	next.do(chromedp.Navigate(loginLink(w)))
	next.follow(".rows a")
	next.follow("#reject")
	assert.Equal(t, w.Get(1).Outcome, "too long")
}

func TestAWaitingProposalSaysThatItsFileHasChanged(t *testing.T) {
	w := apptest.Started(t, "")
	owner := loggedIn(w)
	w.Propose(gatetest.Replace(gatetest.BriefPath, "two", "2"))
	w.Propose(gatetest.Append("hermes:SOUL.md", "Be kind.\n"), gatetest.Replace(gatetest.BriefPath, "two", "II"))
	for _, step := range [][3]string{{"two", "two", ""}, {"nine", "9", "A yes merges the two"}, {"two", "deux", "the two changes conflict. A yes writes nothing"}} {
		w.Write(gatetest.BriefFile, strings.Replace(gatetest.BriefText, step[0], step[1], 1))
		for _, id := range []string{"1", "2"} {
			top, _, _ := strings.Cut(owner.visit(owner.base+"proposals/"+id, nil), "<dl>")
			checked := w.Call("owner", "GET", "/v1/proposals/"+id+"?check=true", "")
			assert.Equal(t, strings.Contains(top, "os:prompts/brief.md changed after its diff was posted"), step[2] != "")
			assert.Contains(t, top, step[2])
			assert.Contains(t, card.Summary(checked.Proposal).Markdown(), step[2])
			assert.Equal(t, checked.State, change.Pending)
		}
	}
}

func TestAStaleRewindOffersANewOne(t *testing.T) {
	w := apptest.Started(t, "")
	owner := loggedIn(w)
	w.Apply(gatetest.Replace(gatetest.BriefPath, "two", "2"))
	owner.visit(owner.base+"history", url.Values{"when": {"1"}})
	w.Apply(gatetest.Replace(gatetest.BriefPath, "2", "deux"))
	digest := url.Values{"digest": {w.Get(2).Digest}}
	page := owner.visit(owner.base+"proposals/2/approve", digest)
	assert.Contains(t, page, ">stale<", ">Make a new rewind</button>")
	assert.Lacks(t, page, "Propose it again")
	assert.Contains(t, owner.visit(owner.base+"proposals/2/retry", digest), "status 200", "<title>#4 rewind to just before #1", "#3 a change")
	w.Decide("approve", 4)
	assert.Equal(t, w.Read(gatetest.BriefFile), gatetest.BriefText)
}

func TestAProposalThatIsBeingAppliedIsFollowedToItsEnd(t *testing.T) {
	w := apptest.Started(t, `  - {match: "os:prompts/**", verify: [sh, -c, "until test -e ../go; do sleep 0.05; done"]}`+"\n")
	owner := loggedIn(w)
	w.Propose(gatetest.Append(gatetest.BriefPath, "ten"))
	assert.Lacks(t, owner.visit(owner.base+"proposals/1", nil), "refresh")
	approved := make(chan error)
	go func() {
		_, err := w.Request("owner", "POST", "/v1/proposals/1/approve", "")
		approved <- err
	}()
	assert.Eventually(t, "the apply to begin", func() bool { return w.State(1) == change.Applying })
	assert.Contains(t, owner.visit(owner.base+"proposals/1", nil), ">applying<", "refresh.js", `data-reload="3"`)
	w.Write("go", "")
	w.Must(<-approved)
	page := owner.visit(owner.base+"proposals/1", nil)
	assert.Contains(t, page, ">applied<")
	assert.Lacks(t, page, "refresh")
}
