package app_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"
	"time"

	"aerie/internal/change"
	"aerie/internal/chat"
	"aerie/internal/server/api"
)

func (w *world) link() string {
	var link api.Link
	w.must(json.Unmarshal([]byte(w.call("owner", "POST", "/v1/page/link", "").Body), &link))
	return link.URL
}

// visitor is a browser without a screen. Its base is where its login led.
type visitor struct {
	*world
	client http.Client
	base   string
}

// visit returns the status and the page. A form makes it a POST, and headers are names and values in turn.
func (v *visitor) visit(address string, form url.Values, headers ...string) string {
	v.t.Helper()
	request, err := http.NewRequestWithContext(v.t.Context(), map[bool]string{true: "GET", false: "POST"}[form == nil], address, strings.NewReader(form.Encode()))
	v.must(err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := v.client.Do(request)
	v.must(err)
	defer response.Body.Close()
	if strings.Contains(address, "login?") && response.StatusCode == http.StatusOK {
		v.base = response.Request.URL.String()
	}
	page, err := io.ReadAll(response.Body)
	v.must(err)
	return fmt.Sprintf("status %d\n%s", response.StatusCode, page)
}

func TestWhoMayUseThePage(t *testing.T) {
	w := started(t, "")
	jar, _ := cookiejar.New(nil)
	owner, stranger := &visitor{world: w, client: http.Client{Jar: jar}}, &visitor{world: w}
	p := w.propose(add(briefPath, "password: hunter2hunter2"))
	equal(t, w.call("agent", "POST", "/v1/page/link", "").Status, 403)
	link, late := w.link(), w.link()
	contains(t, owner.visit(link, nil), "status 200", "a change")
	w.pass(6 * time.Minute)
	for _, address := range []string{link, late, w.url + "/", owner.base, owner.base + "proposals/1"} {
		page := stranger.visit(address, nil)
		contains(t, page, "status 401", "aerie open")
		lacks(t, page, "a change")
	}
	otherPort, _ := url.Parse("http://127.0.0.1:3000/review/")
	equal(t, len(jar.Cookies(otherPort)), 0)
	lacks(t, owner.visit(owner.base+"proposals/1", nil), "hunter2")

	approve, digest := owner.base+"proposals/1/approve", url.Values{"digest": {p.Digest}}
	contains(t, stranger.visit(approve, digest), "status 401")
	contains(t, owner.visit(approve, digest, "Sec-Fetch-Site", "same-site", "Sec-Fetch-Dest", "document"), "status 403", "another site")
	contains(t, owner.visit(approve, digest, "Origin", "https://elsewhere.example.test"), "status 403", "another site")
	contains(t, owner.visit(owner.base, nil, "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "iframe"), "status 403")
	contains(t, owner.visit(owner.base, nil, "Host", "phone.example.test"), "status 403", "page_hosts")
	contains(t, owner.visit(approve, url.Values{}), "status 422")
	contains(t, owner.visit(approve, url.Values{"digest": {"another"}}), "status 409", "the digest is not")
	w.reload("local_approvals: false\npage_hosts: [phone.example.test]\n")
	lacks(t, owner.visit(owner.base+"proposals/1", nil), `id="approve"`)
	contains(t, owner.visit(approve, digest), "status 403", "local_approvals is off")
	contains(t, stranger.visit(w.link(), nil, "Host", "phone.example.test"), "status 401", "not logged in")
	equal(t, w.state(1), change.Pending)
	contains(t, w.ignored(), "from another site", "local_approvals")

	t.Log("what destroys data needs its number typed")
	w.reload("")
	w.asSQLRole("CREATE TABLE notes AS SELECT 1 AS n")
	drop := w.offerSQL("DROP TABLE notes", "")
	form := url.Values{"digest": {drop.Digest}, "answer": {"go"}}
	contains(t, owner.visit(owner.base+"proposals/2/approve", form), "status 403", "destroys data")
	form.Set("answer", "Go 2")
	contains(t, owner.visit(owner.base+"proposals/2/approve", form), "status 200", ">applied<")

	t.Log("a script cannot hide a word by calling it a password, and a long diff is there whole")
	hiding := w.offerSQL("-- password: task_annotations\nINSERT INTO task_annotations (task_gid) VALUES ('1')", "")
	contains(t, owner.visit(fmt.Sprint(owner.base, "proposals/", hiding.ID), nil)+chat.Card(w.get(hiding.ID).Proposal).Markdown(), "</h2><pre>\n-- password: [masked]\nINSERT INTO task_annotations", "sql\n-- password: [masked]\nINSERT INTO task_annotations")
	long := w.apply(put("os:prompts/long.md", strings.Repeat("a\n", 6000)+"the end\n"))
	undo := w.decide("undo", long.ID)
	page := owner.visit(fmt.Sprint(owner.base, "proposals/", long.ID), nil)
	contains(t, page, "the end", fmt.Sprint("Its undo is #", undo.ID))
	lacks(t, page, "<tr", `id="undo"`)

	otherJar, _ := cookiejar.New(nil)
	other := &visitor{world: w, client: http.Client{Jar: otherJar}}
	other.visit(w.link(), nil)
	there, _ := url.Parse(other.base)
	copied := otherJar.Cookies(there)[0].String()
	contains(t, stranger.visit(other.base, nil, "Cookie", copied), "status 200")
	other.visit(other.base+"logout", url.Values{})
	contains(t, stranger.visit(other.base, nil, "Cookie", copied), "status 401")
	contains(t, owner.visit(owner.base, nil), "status 200")
	w.pass(8 * 24 * time.Hour)
	contains(t, owner.visit(owner.base, nil), "status 401")
}

func TestMetricsAndTheOpenAPIDescription(t *testing.T) {
	w := started(t, "schedule: {tasks: [{task: status, schedule: '0 0 1 1 *'}]}\n")
	w.propose(add(briefPath, "ten"))
	token, err := w.home.Token("agent")
	w.must(err)
	scraper := &visitor{world: w}
	contains(t, scraper.visit(w.url+"/metrics", nil), "status 401")
	contains(t, scraper.visit(w.url+"/metrics", nil, "Authorization", "Bearer "+token), "status 200", "aerie_database_up 1", `aerie_proposals{state="pending"} 1`,
		`aerie_proposals{state="applied"} 0`, `aerie_runs{state="queued"} 0`, `aerie_job_overdue{id="status"} 0`, `aerie_chat_connected{transport="terminal"} 1`, "go_goroutines")
	contains(t, scraper.visit(w.url+"/openapi.json", nil, "Authorization", "Bearer "+token), "status 200", `"/v1/proposals/{id}/approve"`, `"/v1/runs"`, `"scheme":"bearer"`)
}
