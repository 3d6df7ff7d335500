package chat_test

import (
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

func TestOneReplyDecidesSeveral(t *testing.T) {
	t.Parallel()
	r := apptest.TerminalRoom(t)
	r.AsSQLRole("CREATE TABLE moods AS SELECT 'calm' AS word")
	for _, name := range []string{"a", "b", "c", "d"} {
		r.Posted(gatetest.Put("os:prompts/"+name+".md", name+"\n"))
	}
	r.Card(r.OfferSQL("DROP TABLE moods", "").ID)
	r.Owner.Say("", "go 1-1000")
	r.Hears("more than the limit of 50")
	r.Owner.Say("", "no 1 2, not now")
	assert.Equal(t, r.Get(1).Outcome+r.Get(2).Outcome, "not nownot now")

	r.Owner.Say("", "go 3-7")
	r.Hears("proposal 5 destroys data", "go 5")
	r.Hears("no proposal 6")
	r.Hears("no proposal 7")
	r.Stays(5)
	assert.Equal(t, r.Read("os/prompts/c.md")+r.Read("os/prompts/d.md"), "c\nd\n")

	r.Owner.Say("", "undo 3, 4")
	r.Card(7)
	r.Owner.Say("", "go 6 7")
	r.Becomes(7, change.Applied)
	r.Owner.Say("", "show 3")
	r.Hears("#3 applied", "It was undone by #7.")

	r.Owner.Say("", "rewind 6")
	r.Card(8)
	r.Owner.Say("", "ok 8")
	r.Stays(8)
	r.Owner.Say("", "rewind 25:00")
	r.Hears("no point in time")
}

func TestOnlyKeepsSomeFiles(t *testing.T) {
	t.Parallel()
	r := apptest.TerminalRoom(t)
	r.Posted(gatetest.Put("os:prompts/a.md", "a\n"), gatetest.Put("os:prompts/b.md", "b\n"), gatetest.Put("os:prompts/c.md", "c\n"))
	r.Owner.Say("", "only 1 d.md")
	r.Hears("no file d.md", "os:prompts/a.md")
	r.Stays(1)

	r.Owner.Say("", "only 1 A.md, c.md")
	assert.Lacks(t, apptest.DiffIn(r.Card(2)), "b.md")
	r.Stays(2)
	r.Owner.Say("", "go 1")
	r.Stays(2)
	r.Owner.Say("", "go 2")
	r.Becomes(2, change.Applied)
	assert.Equal(t, r.Read("os/prompts/a.md")+r.Read("os/prompts/b.md")+r.Read("os/prompts/c.md"), "a\n"+gatetest.Absent+"c\n")
	assert.Equal(t, len(r.Heard("#2 a change (in part)", "```diff")), 1)
}
