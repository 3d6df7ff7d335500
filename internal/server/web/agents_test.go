package web_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/gate/intercept"
	"aerie/internal/platform/assert"
	"aerie/internal/server/api"
)

func TestWhatAnAgentDidInABrowser(t *testing.T) {
	assert.Slow(t)
	const notes, read = "hermes/notes/MEMORY.md", "the conversation read recipes.example.test"
	t.Parallel()
	w := apptest.New(t)
	b := browse(w)
	w.Configure(`  - {match: "hermes:notes/**", watch: record}` + "\n" + `  - {match: "hermes:cron/jobs.json", tier: deny}` + "\n")
	w.SetClock("04 09:00")
	w.Write(notes, "Lives by the sea.\n")
	w.Write("hermes/cron/jobs.json", `{"jobs": [{"id": "a1", "name": "Route", "prompt": "Plan it.", "schedule": {"kind": "cron", "expr": "0 8 * * *"},
		"last_run_at": "2027-01-04T08:00:00Z", "next_run_at": "2027-01-09T08:00:00Z", "last_status": "error", "last_error": "the map is down"}]}`)
	w.Start()
	for i, fact := range []string{"Likes <marquee>tea.\n", "Has a cat.\n"} {
		w.Pass(time.Duration(i) * 24 * time.Hour)
		w.Write(notes, w.Read(notes)+fact)
		assert.Equal(t, w.Seen(int64(i+1)).State, change.Applied)
	}
	var picture bytes.Buffer
	w.Must(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 600, 120))))
	from := intercept.Conversation{Agent: "hermes", Session: "a", Reads: []string{"recipes.example.test"}}
	w.Call("agent", "POST", "/v1/hook/reads", apptest.Encode(from))
	w.Call("agent", "POST", "/v1/hook", apptest.Encode(intercept.Write{Conversation: from, Edits: []intercept.LooseEdit{
		{Edit: gatetest.Put("hermes:skills/maps/SKILL.md", "---\nname: maps\ndescription: Plans routes.\n---\nAsk where to.\n")},
		{Edit: gatetest.PutBytes("hermes:skills/maps/assets/map.png", picture.String())},
	}}))
	w.Submit(api.NewProposal{Title: "track mood", Reason: "The weekly review asks for it.", SQL: "CREATE TABLE moods (day date, mood text)", Down: "DROP TABLE moods", Edits: []api.Edit{gatetest.Append(gatetest.BriefPath, "ten")}})
	w.Must(w.Service.Backups.BackUpIfDue(t.Context()))

	b.do(chromedp.Navigate(loginLink(w)))
	b.shows("inbox-skill", `Install the skill "maps"`, `"Plans routes." 2 files: SKILL.md, 1 picture`, read, "SQL: CREATE TABLE moods")
	b.follow(".rows a")
	b.shows("skill", "Plans routes.", read)
	b.eval(`document.querySelector("figure").scrollIntoView()`)
	b.loaded(`document.querySelector("figure img").naturalWidth === 600`)
	w.Decide("reject", 3)
	assert.Equal(t, w.Decide("retry", 3).Provenance.Conversation, w.Get(3).Provenance.Conversation)
	w.Write(gatetest.BriefFile, "zero\n"+gatetest.BriefText)
	b.follow("#next")
	b.shows("outdated", "Out of date")
	w.Decide("approve", 5)

	b.follow(`nav a[href$="/memory"]`)
	b.shows("memory", "Today", "Has a cat.", "Monday 4 January", "Likes <marquee>tea.")
	b.follow(`form[action$="/1/undo"] button`)
	b.shows("memory-undo", "undo #1", "pending") // The file has changed since, so the owner sees the diff first.
	b.unfold()
	b.follow("#approve")
	assert.Equal(t, w.Read(notes), "Lives by the sea.\nHas a cat.\n")
	b.follow(`nav a[href$="/memory"]`)
	b.shows("memory-undone", fmt.Sprint("Undone by #", w.Get(1).UndoneBy))
	b.holds(`document.querySelectorAll(".rows button").length === 1`)

	b.follow(`nav a[href$="/history"]`)
	b.shows("history-agent", "Plans routes.", read, "hermes (agent), retried by owner", "Recorded with no card")
	b.follow(`nav a[href$="/jobs"]`)
	b.shows("agent-jobs", "Hermes: Route", "failed: the map is down")
	b.follow(`nav a[href$="/backups"]`)
	b.shows("backups", "09:0", "MiB", ".backup")
	w.Reload("backup: {keep: 0}\n")
	b.follow(`nav a[href$="/backups"]`)
	b.shows("backups-off", "makes none, since backup.keep is 0", ".backup")
}
