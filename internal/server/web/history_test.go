package web_test

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
	"aerie/internal/server/api"
)

func TestSearchFoldersAndBlame(t *testing.T) {
	w := apptest.Started(t, "")
	owner := loggedIn(w)
	w.Apply(gatetest.Append(gatetest.BriefPath, "Mention the <weather>.\npassword: hunter2hunter2\n"))
	w.Apply(gatetest.Put("os:prompts-old/weekly.md", "No weather.\n"))
	w.Apply(gatetest.Append("hermes:SOUL.md", "Be kind.\n"))
	for query, want := range map[string]string{
		"": "1 2 3", "search=WEATHER": "1 2", "search=hunter2": "", "path=os:": "1 2", "path=os:prompts/": "1", "path=SOUL.md": "3", "path=soul.md": "3", "search=weather+MENTION": "1", "path=os:prompts-old&search=weather": "2",
	} {
		page := owner.visit(owner.base+"history?"+query, nil)
		var got []string
		for _, id := range []string{"1", "2", "3"} {
			if strings.Contains(page, "to before #"+id) {
				got = append(got, id)
			}
		}
		assert.Equal(t, query+": "+strings.Join(got, " "), query+": "+want)
	}
	assert.Contains(t, owner.visit(owner.base+"history?path=os:", nil), "<code>prompts/</code>", "<code>prompts-old/</code>")
	folder := owner.visit(owner.base+"history?path=os:prompts", nil)
	assert.Contains(t, folder, "<code>os:</code>", "<code>brief.md</code>", ">os:prompts/brief.md</a>")
	assert.Lacks(t, folder, "weekly.md", `id="blame"`)
	for _, spelling := range []string{"SOUL.md", "soul.md", "hermes:soul.md"} {
		assert.Contains(t, owner.visit(owner.base+"history?path="+spelling, nil), `id="blame"`, "/blame?path=hermes%3aSOUL.md")
	}

	w.Write(gatetest.BriefFile, w.Read(gatetest.BriefFile)+"By hand.\n")
	blame := owner.visit(owner.base+"blame?path=brief.md", nil)
	assert.Contains(t, blame, "Older than Aerie", `/proposals/1">#1 a change`, "<th>10</th><td>Mention the &lt;weather&gt;.", "Edited by hand")
	assert.Lacks(t, blame, "hunter2")
	w.Write("hermes/.env", "KEY=kept out\n")
	assert.Contains(t, owner.visit(owner.base+"blame?path=hermes:.env", nil), "status 403", "is hidden")
	w.Write("os/long.md", strings.Repeat("a\n", 6000))
	assert.Contains(t, owner.visit(owner.base+"blame?path=os:long.md", nil), " 6000  a")
	for _, address := range []string{"blame", "blame?path=%00", "history?search=%00", "history?path=nowhere:", "jobs/runs?job=%00"} {
		assert.Contains(t, owner.visit(owner.base+address, nil), "status 422")
	}

	t.Log("a row rewinds only the folder that is shown")
	page := owner.visit(owner.base+"history", url.Values{"path": {"hermes:"}, "when": {"1"}})
	assert.Contains(t, page, "status 200", "hermes:SOUL.md", `id="approve"`)
	assert.Lacks(t, page, "brief.md")
}

// rowsOf returns the numbers of the proposals that have a row on a page.
func rowsOf(page string) (ids []string) {
	for _, found := range regexp.MustCompile(`class="title" href="[^"]*/proposals/(\d+)"`).FindAllStringSubmatch(page, -1) {
		ids = append(ids, found[1])
	}
	return ids
}

func TestHistoryHasOneRowForEachChange(t *testing.T) {
	w := apptest.Started(t, "")
	owner := loggedIn(w)
	w.Submit(api.NewProposal{Title: "shorter", Reason: "you <asked>", Edits: []api.Edit{gatetest.Replace(gatetest.BriefPath, "one", "1")}})
	w.Call("owner", "POST", "/v1/proposals/1/reject", `{"reason": "not now"}`)
	late := w.Propose(gatetest.Replace(gatetest.BriefPath, "two", "2"))
	w.Apply(gatetest.Replace(gatetest.BriefPath, "nine", "9"))
	assert.Equal(t, w.Decide("approve", late.ID).YesFrom, late.ID)
	w.Offer(gatetest.Put("hermes:.env", "A=1\n"))
	w.Call("agent", "POST", "/v1/proposals/1/approve", "")
	page := owner.visit(owner.base+"history", nil)
	assert.Equal(t, fmt.Sprint(rowsOf(page)), "[5 4 3 1]")
	assert.Contains(t, page, "you &lt;asked&gt;", "From agent", "Rejected by owner", ": not now", "Approved by owner", "Refused", ">#2</a> proposed", "agent cannot confirm")

	t.Log("no change is left out or repeated from page to page")
	want := []string{"5", "4", "3", "1"}
	for i := range 40 {
		want = slices.Insert(want, 0, fmt.Sprint(w.Propose(gatetest.Put(fmt.Sprintf("hermes:%d.md", i), "a\n")).ID))
		w.Decide([]string{"approve", "withdraw"}[i%2], int64(i+6))
	}
	page = owner.visit(owner.base+"history", nil)
	older := regexp.MustCompile(`before=\d+`).FindString(page)
	assert.Equal(t, fmt.Sprint(rowsOf(page+owner.visit(owner.base+"history?"+older, nil))), fmt.Sprint(want))
}

func TestAScriptIsOneRowWithOneUndo(t *testing.T) {
	w := apptest.Started(t, "")
	owner := loggedIn(w)
	w.Submit(api.NewProposal{Title: "track mood", SQL: "-- for the review\nCREATE TABLE moods\n  (mood text)", Down: "DROP TABLE moods", Edits: []api.Edit{gatetest.Append(gatetest.BriefPath, "ten")}})
	assert.Contains(t, owner.visit(owner.base, nil), "os:prompts/brief.md · SQL: <code>CREATE TABLE moods (mood text)</code>")
	w.Decide("approve", 1)
	for _, address := range []string{"", "history", "history?path=os:", "history?search=mood"} {
		assert.Equal(t, fmt.Sprint(address, rowsOf(owner.visit(owner.base+address, nil))), address+"[1]")
	}
	page := owner.visit(owner.base+"history", nil)
	assert.Contains(t, page, ">#2</a> applied", "/proposals/1?undo")
	assert.Equal(t, strings.Count(page, "Undo…"), 1)
	assert.Equal(t, fmt.Sprint(rowsOf(owner.visit(owner.base+"history?path=migrations", nil))), "[2]")

	page = owner.visit(owner.base+"proposals/2", nil)
	assert.Contains(t, page, "only writes down")
	assert.Lacks(t, page, `id="undo"`)
	w.Expect(w.Decide("undo", 2), 409, change.Applied, "leave the database as it is", "aerie undo 1")
	w.Decide("approve", w.Decide("undo", 1).ID)
	assert.Equal(t, w.SQL("SELECT to_regclass('public.moods') IS NULL"), "t")
}
