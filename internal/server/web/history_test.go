package web_test

import (
	"net/url"
	"strings"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

func TestSearchFoldersAndBlame(t *testing.T) {
	w := apptest.Started(t, "")
	owner := loggedIn(w)
	w.Apply(gatetest.Append(gatetest.BriefPath, "Mention the <weather>.\npassword: hunter2hunter2\n"))
	w.Apply(gatetest.Put("os:prompts-old/weekly.md", "No weather.\n"))
	w.Apply(gatetest.Append("hermes:SOUL.md", "Be kind.\n"))
	for query, want := range map[string]string{
		"": "1 2 3", "search=WEATHER": "1 2", "search=hunter2": "", "path=os:": "1 2", "path=os:prompts/": "1", "path=SOUL.md": "3", "path=os:prompts-old&search=weather": "2",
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
	assert.Contains(t, owner.visit(owner.base+"history?path=SOUL.md", nil), `id="blame"`)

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
