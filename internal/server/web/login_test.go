package web_test

import (
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

// logIn returns a login's path, and its cookie as a header has it.
func logIn(w *apptest.World, jar http.CookieJar) (path, cookie string) {
	v := &visitor{World: w, client: http.Client{Jar: jar}}
	v.visit(loginLink(w), nil)
	there, err := url.Parse(v.base)
	w.Must(err)
	return there.Path, jar.Cookies(there)[0].String()
}

func TestLoggingOutEndsEachLoginOfThatBrowserForGood(t *testing.T) {
	w := apptest.Started(t, "")
	laptop, _ := cookiejar.New(nil)
	phone, _ := cookiejar.New(nil)
	first, firstCookie := logIn(w, laptop)
	second, secondCookie := logIn(w, laptop)
	third, thirdCookie := logIn(w, phone)
	v := &visitor{World: w}
	_, secret, _ := strings.Cut(firstCookie, "=")
	assert.Lacks(t, w.SQL("SELECT encode(login || browser, 'escape') FROM aerie.page_logins"), secret)
	assert.Contains(t, v.visit(w.URL+first, nil, "Cookie", firstCookie), "status 200")
	assert.Contains(t, v.visit(w.URL+first, nil, "Cookie", secondCookie), "status 401")

	v.visit(w.URL+second+"logout", url.Values{}, "Cookie", secondCookie)
	for range 2 {
		assert.Contains(t, v.visit(w.URL+first, nil, "Cookie", firstCookie), "status 401")
		assert.Contains(t, v.visit(w.URL+second, nil, "Cookie", secondCookie), "status 401")
		assert.Contains(t, v.visit(w.URL+third, nil, "Cookie", thirdCookie), "status 200")
		w.Stop()
		w.Start()
	}

	t.Log("a new owner's token ends the rest")
	w.Stop()
	w.Write("home/owner.token", "a-new-token\n")
	w.Start()
	assert.Contains(t, v.visit(w.URL+third, nil, "Cookie", thirdCookie), "status 401")
}

func TestThePageCallsOnlyARulesDecisionAutomatic(t *testing.T) {
	w := apptest.Started(t, "")
	jar, _ := cookiejar.New(nil)
	v := &visitor{World: w, client: http.Client{Jar: jar}}
	v.visit(loginLink(w), nil)
	p := w.Propose(gatetest.Append(gatetest.BriefPath, "ten"))
	_, err := w.Service.Gate.Approve(t.Context(), p.ID, change.Decision{By: change.Actor{ID: "automne", Approver: true}})
	w.Must(err)
	assert.Contains(t, v.visit(v.base+"proposals/1", nil), "<dd>automne, ")
	w.Offer(gatetest.Put("os:auto/a.md", "a\n"))
	assert.Contains(t, v.visit(v.base+"proposals/2", nil), "<dd>automatic, ")
}
