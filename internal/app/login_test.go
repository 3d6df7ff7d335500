package app_test

import (
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"

	"aerie/internal/change"
)

// logIn returns a login's path, and its cookie as a header has it.
func (w *world) logIn(jar http.CookieJar) (path, cookie string) {
	v := &visitor{world: w, client: http.Client{Jar: jar}}
	v.visit(w.link(), nil)
	there, err := url.Parse(v.base)
	w.must(err)
	return there.Path, jar.Cookies(there)[0].String()
}

func TestLoggingOutEndsEachLoginOfThatBrowserForGood(t *testing.T) {
	w := started(t, "")
	laptop, _ := cookiejar.New(nil)
	phone, _ := cookiejar.New(nil)
	first, firstCookie := w.logIn(laptop)
	second, secondCookie := w.logIn(laptop)
	third, thirdCookie := w.logIn(phone)
	v := &visitor{world: w}
	_, secret, _ := strings.Cut(firstCookie, "=")
	lacks(t, w.sql("SELECT encode(login || browser, 'escape') FROM aerie.page_logins"), secret)
	contains(t, v.visit(w.url+first, nil, "Cookie", firstCookie), "status 200")
	contains(t, v.visit(w.url+first, nil, "Cookie", secondCookie), "status 401")

	v.visit(w.url+second+"logout", url.Values{}, "Cookie", secondCookie)
	for range 2 {
		contains(t, v.visit(w.url+first, nil, "Cookie", firstCookie), "status 401")
		contains(t, v.visit(w.url+second, nil, "Cookie", secondCookie), "status 401")
		contains(t, v.visit(w.url+third, nil, "Cookie", thirdCookie), "status 200")
		w.stop()
		w.start()
	}

	t.Log("a new owner's token ends the rest")
	w.stop()
	w.write("home/owner.token", "a-new-token\n")
	w.start()
	contains(t, v.visit(w.url+third, nil, "Cookie", thirdCookie), "status 401")
}

func TestThePageCallsOnlyARulesDecisionAutomatic(t *testing.T) {
	w := started(t, "")
	jar, _ := cookiejar.New(nil)
	v := &visitor{world: w, client: http.Client{Jar: jar}}
	v.visit(w.link(), nil)
	p := w.propose(add(briefPath, "ten"))
	_, err := w.service.Gate.Approve(t.Context(), p.ID, change.Decision{By: change.Actor{ID: "automne", Approver: true}})
	w.must(err)
	contains(t, v.visit(v.base+"proposals/1", nil), "<dd>automne, ")
	w.offer(put("os:auto/a.md", "a\n"))
	contains(t, v.visit(v.base+"proposals/2", nil), "<dd>automatic, ")
}
