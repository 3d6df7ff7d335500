package web_test

import (
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/chat/card"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
	"aerie/internal/server/api"
)

func ignored(w *apptest.World) string {
	return w.SQL("SELECT actor || ' ' || detail FROM aerie.events WHERE type = 'ignored' ORDER BY seq")
}

func loginLink(w *apptest.World) string {
	var link api.Link
	w.Must(json.Unmarshal([]byte(w.Call("owner", "POST", "/v1/page/link", "").Body), &link))
	return link.URL
}

// visitor is a browser without a screen. Its base is where its login led.
type visitor struct {
	*apptest.World
	client http.Client
	base   string
}

func loggedIn(w *apptest.World) *visitor {
	jar, _ := cookiejar.New(nil)
	v := &visitor{World: w, client: http.Client{Jar: jar}}
	v.visit(loginLink(w), nil)
	return v
}

// visit returns the status and the page. A form makes it a POST, and headers are names and values in turn.
func (v *visitor) visit(address string, form url.Values, headers ...string) string {
	v.T.Helper()
	request, err := http.NewRequestWithContext(v.T.Context(), map[bool]string{true: "GET", false: "POST"}[form == nil], address, strings.NewReader(form.Encode()))
	v.Must(err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := v.client.Do(request)
	v.Must(err)
	defer response.Body.Close()
	if strings.Contains(address, "login?") && response.StatusCode == http.StatusOK {
		v.base = response.Request.URL.String()
	}
	page, err := io.ReadAll(response.Body)
	v.Must(err)
	return fmt.Sprintf("status %d\n%s", response.StatusCode, page)
}

func TestWhoMayUseThePage(t *testing.T) {
	w := apptest.Started(t, "")
	jar, _ := cookiejar.New(nil)
	owner, stranger := &visitor{World: w, client: http.Client{Jar: jar}}, &visitor{World: w}
	p := w.Propose(gatetest.Append(gatetest.BriefPath, "password: hunter2hunter2"))
	assert.Equal(t, w.Call("agent", "POST", "/v1/page/link", "").Status, 403)
	link, late := loginLink(w), loginLink(w)
	assert.Contains(t, owner.visit(link, nil), "status 200", "a change")
	w.Pass(6 * time.Minute)
	for _, address := range []string{link, late, w.URL + "/", owner.base, owner.base + "proposals/1"} {
		page := stranger.visit(address, nil)
		assert.Contains(t, page, "status 401", "aerie open")
		assert.Lacks(t, page, "a change")
	}
	otherPort, _ := url.Parse("http://127.0.0.1:3000/review/")
	assert.Equal(t, len(jar.Cookies(otherPort)), 0)
	assert.Lacks(t, owner.visit(owner.base+"proposals/1", nil), "hunter2")

	approve, digest := owner.base+"proposals/1/approve", url.Values{"digest": {p.Digest}}
	assert.Contains(t, stranger.visit(approve, digest), "status 401")
	assert.Contains(t, owner.visit(approve, digest, "Sec-Fetch-Site", "same-site", "Sec-Fetch-Dest", "document"), "status 403", "another site")
	assert.Contains(t, owner.visit(approve, digest, "Origin", "https://elsewhere.example.test"), "status 403", "another site")
	assert.Contains(t, owner.visit(owner.base, nil, "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "iframe"), "status 403")
	assert.Contains(t, owner.visit(owner.base, nil, "Host", "phone.example.test"), "status 403", "page_hosts")
	assert.Contains(t, owner.visit(approve, url.Values{}), "status 422")
	assert.Contains(t, owner.visit(approve, url.Values{"digest": {"another"}}), "status 409", "the digest is not")
	w.Reload("local_approvals: false\npage_hosts: [phone.example.test]\n")
	assert.Lacks(t, owner.visit(owner.base+"proposals/1", nil), `id="approve"`)
	assert.Contains(t, owner.visit(approve, digest), "status 403", "local_approvals is off")
	assert.Contains(t, stranger.visit(loginLink(w), nil, "Host", "phone.example.test"), "status 401", "not logged in")
	assert.Equal(t, w.State(1), change.Pending)
	assert.Contains(t, ignored(w), "from another site", "local_approvals")

	t.Log("what destroys data needs its number typed")
	w.Reload("")
	w.AsSQLRole("CREATE TABLE notes AS SELECT 1 AS n")
	drop := w.OfferSQL("DROP TABLE notes", "")
	form := url.Values{"digest": {drop.Digest}, "answer": {"go"}}
	assert.Contains(t, owner.visit(owner.base+"proposals/2/approve", form), "status 403", "destroys data")
	form.Set("answer", "Go 2")
	assert.Contains(t, owner.visit(owner.base+"proposals/2/approve", form), "status 200", ">applied<")

	t.Log("a script cannot hide a word by calling it a password, and a long diff is there whole")
	hiding := w.OfferSQL("-- password: task_annotations\nINSERT INTO task_annotations (task_gid) VALUES ('1')", "")
	assert.Contains(t, owner.visit(fmt.Sprint(owner.base, "proposals/", hiding.ID), nil)+card.Whole(w.Get(hiding.ID).Proposal).Markdown(), "</h2><pre>\n-- password: [masked]\nINSERT INTO task_annotations", "sql\n-- password: [masked]\nINSERT INTO task_annotations")
	assert.Contains(t, owner.visit(fmt.Sprint(owner.base, "proposals/", hiding.ID, "?reveal"), nil), "in full</h2><pre>\n-- password: task_annotations\n")
	long := w.Apply(gatetest.Put("os:prompts/long.md", strings.Repeat("a\n", 6000)+"the end\n"))
	undo := w.Decide("undo", long.ID)
	page := owner.visit(fmt.Sprint(owner.base, "proposals/", long.ID), nil)
	assert.Contains(t, page, "the end", fmt.Sprint("Its undo is #", undo.ID))
	assert.Lacks(t, page, "<tr", `id="undo"`)

	otherJar, _ := cookiejar.New(nil)
	other := &visitor{World: w, client: http.Client{Jar: otherJar}}
	other.visit(loginLink(w), nil)
	there, _ := url.Parse(other.base)
	copied := otherJar.Cookies(there)[0].String()
	assert.Contains(t, stranger.visit(other.base, nil, "Cookie", copied), "status 200")
	other.visit(other.base+"logout", url.Values{})
	assert.Contains(t, stranger.visit(other.base, nil, "Cookie", copied), "status 401")
	assert.Contains(t, owner.visit(owner.base, nil), "status 200")
	w.Pass(8 * 24 * time.Hour)
	assert.Contains(t, owner.visit(owner.base, nil), "status 401")
}

func TestRewindingFromThePage(t *testing.T) {
	w := apptest.Started(t, "")
	jar, _ := cookiejar.New(nil)
	owner := &visitor{World: w, client: http.Client{Jar: jar}}
	owner.visit(loginLink(w), nil)
	w.Apply(gatetest.Append(gatetest.BriefPath, "ten"), gatetest.Append("hermes:SOUL.md", "Be kind."))
	assert.Contains(t, owner.visit(owner.base+"history", url.Values{"when": {"<soon>"}}), "status 422", "no point in time", `value="&lt;soon&gt;"`)
	assert.Contains(t, owner.visit(owner.base+"history", url.Values{"when": {"1"}, "path": {"SOUL.md"}}), "status 200", "rewind SOUL.md to just before #1", "in part")
	assert.Contains(t, owner.visit(owner.base+"history", url.Values{"when": {"today"}}), "What it takes back", `id="approve"`)
	w.Decide("approve", 3)
	assert.Contains(t, owner.visit(owner.base+"history?path=prompts", nil), "hermes:SOUL.md, os:prompts/brief.md", "applied, undone by #3")
	assert.Contains(t, owner.visit(owner.base+"proposals/1", nil), "applied, undone by #3")
}

func TestThePageShowsPicturesAndMovesAndServesNothingElse(t *testing.T) {
	w := apptest.Started(t, "")
	owner := loggedIn(w)
	w.Apply(gatetest.PutBytes("os:a b&c.png", gatetest.Picture))
	w.Propose(gatetest.PutBytes("os:a b&c.png", gatetest.Picture+"new"), gatetest.Put("os:x.svg", "<svg><script/></svg>\n"), gatetest.Move(gatetest.BriefPath, "os:prompts/morning.md"))
	page := owner.visit(owner.base+"proposals/2", nil)
	assert.Contains(t, page, "image/png, 19 bytes", "moved from</span> <code>os:prompts/brief.md")
	assert.Lacks(t, page, "(deleted)")
	var served []string
	for _, found := range regexp.MustCompile(`<img src="[^"]*/(proposals/[^"]*)"`).FindAllStringSubmatch(page, -1) {
		served = append(served, owner.visit(owner.base+html.UnescapeString(found[1]), nil))
	}
	assert.Equal(t, strings.Join(served, ""), "status 200\n"+gatetest.Picture+"status 200\n"+gatetest.Picture+"new")
	assert.Contains(t, owner.visit(owner.base+"proposals/2/pictures/after?file="+w.Path("os/x.svg"), nil), "status 404")
}
