package amend_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/gate/amend"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func parts(w *gatetest.World, id int64) []amend.Part {
	w.T.Helper()
	p, err := w.Gate.WithBody(w.T.Context(), id)
	w.Must(err)
	return amend.Parts(p)
}

// retyped replaces words in the text of a proposal's first part, as the owner sees that.
func retyped(w *gatetest.World, id int64, oldAndNew ...string) amend.Amendment {
	part := parts(w, id)[0]
	return amend.Amendment{Texts: map[string]string{part.Name: strings.NewReplacer(oldAndNew...).Replace(*part.Text)}}
}

func TestAnEditIsCheckedAndWaitsForAYes(t *testing.T) {
	w := gatetest.Started(t, "")
	first := w.Propose(gatetest.Put("hermes:config.yaml", "model: small\n"))
	w.Expect(w.Amend(first.ID, retyped(w, first.ID, "small", "[")), change.ErrInvalid, "", "was refused", "still waits")
	w.Expect(w.Amend(first.ID, retyped(w, first.ID)), change.ErrNoChange, "", "still waits")
	w.Expect(w.Amend(first.ID, amend.Amendment{Texts: map[string]string{"hermes:SOUL.md": "x"}}), change.ErrInvalid, "", "no text named")
	w.Expect(w.Amend(first.ID, amend.Amendment{Without: []string{"config.yaml"}}), change.ErrInvalid, "", "nothing would be left")
	w.Expect(w.Get(first.ID), nil, change.Pending)

	larger := retyped(w, first.ID, "small", "large")
	second := w.Amend(first.ID, larger)
	w.Expect(second, nil, change.Pending)
	assert.Equal(t, second.Tier, change.Approval)
	assert.Equal(t, second.Proposer, "agent, edited by owner")
	assert.Equal(t, w.Get(first.ID).SupersededBy, second.ID)
	assert.Equal(t, w.Amend(first.ID, larger).ID, second.ID)
	w.Expect(w.Amend(first.ID, retyped(w, first.ID, "small", "tiny")), change.ErrConflict, "", "what took its place")

	third := w.Confirm(w.Amend(second.ID, retyped(w, second.ID, "large", "huge")))
	assert.Equal(t, w.Read("hermes/config.yaml"), "model: huge\n")
	edits, err := w.Gate.OwnersEdits(t.Context(), first.ID)
	w.Must(err)
	assert.Contains(t, edits, "-model: small\n+model: large\nThen:\n", "-model: large\n+model: huge\n")
	w.Expect(w.Amend(third.ID, larger), change.ErrConflict, "", "is applied")
	w.Expect(w.Amend(w.Decide("undo", third.ID).ID, larger), change.ErrConflict, "", "takes back")
}

func TestARewindOfHalfAProposalCannotBeEdited(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Apply(gatetest.Append(gatetest.BriefPath, "ten"), gatetest.Put("os:prompts/a.md", "a\n"))
	p := w.Rewind("1", "brief.md")
	w.Expect(w.Amend(p.ID, retyped(w, p.ID, "two", "2")), change.ErrConflict, "", "takes back")
}

func TestWhatIsLeftIsNeverAppliedUnasked(t *testing.T) {
	w := gatetest.Started(t, "")
	p := w.Propose(gatetest.Put("os:auto/a.md", "a\n"), gatetest.Put("hermes:config.yaml", "a: 1\n"))
	w.Expect(w.Amend(p.ID, amend.Amendment{Only: []string{"a.md"}}), nil, change.Pending)
	assert.Equal(t, w.Read("os/auto/a.md"), gatetest.Absent)
}

func TestAnEditKeepsHowTheFileIsSaved(t *testing.T) {
	w := gatetest.Started(t, "")
	for name, proposed := range map[string]string{
		"plain": "one\ntwo\nthree\n", "windows": "one\r\ntwo\r\nthree\r\n", "marked": "\uFEFFone\r\ntwo\r\nthree\r\n",
		"unended": "one\ntwo\nthree", "mixed": "one\r\nand\ntwo\nand\nthree\r\n",
		"returns": "one\rtwo\rthree\r", "stray": "one\nand\rtwo\r\nthree\n",
	} {
		for sender, sent := range map[string]func(string) string{
			"browser": func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
			"editor":  func(s string) string { return strings.TrimSuffix(s, "\n") + "\n" },
			"notepad": func(s string) string { return "\uFEFF" + strings.TrimSuffix(s, "\n") },
		} {
			file := "prompts/" + name + "-" + sender + ".md"
			p := w.Propose(gatetest.PutBytes("os:"+file, proposed))
			shown := *parts(w, p.ID)[0].Text
			w.Expect(w.Amend(p.ID, amend.Amendment{Texts: map[string]string{"os:" + file: sent(shown)}}), change.ErrNoChange, "")
			w.Confirm(w.Amend(p.ID, amend.Amendment{Texts: map[string]string{"os:" + file: sent(strings.Replace(shown, "two", "2", 1))}}))
			assert.Equal(t, w.Read("os/"+file), strings.Replace(proposed, "two", "2", 1))
		}
	}
}

func TestCredentialsSurviveAnEditUnseen(t *testing.T) {
	w := gatetest.Started(t, "")
	const settings = "model: small\napi_key: hunter2hunter2\nnote: '[masked #22]'\npassword: swordfish-swordfish\n"
	w.Write("hermes/config.yaml", settings)
	p := w.Propose(gatetest.Append("hermes:config.yaml", "turns: 5"))
	assert.Lacks(t, *parts(w, p.ID)[0].Text, "hunter2", "swordfish")
	w.Expect(w.Amend(p.ID, retyped(w, p.ID, "api_key: [masked ##22]", "api_key: [masked]")), change.ErrInvalid, "", "placeholder")

	edited := w.Confirm(w.Amend(p.ID, retyped(w, p.ID, "small", "large", "api_key", "key")))
	assert.Equal(t, w.Read("hermes/config.yaml"), strings.NewReplacer("small", "large", "api_key", "key").Replace(settings)+"turns: 5\n")
	edits, err := w.Gate.OwnersEdits(t.Context(), p.ID)
	w.Must(err)
	assert.Contains(t, edits, "+model: large")
	assert.Lacks(t, edits+edited.Title, "hunter2", "swordfish")
}

func TestACredentialThatLosesItsNameStaysMasked(t *testing.T) {
	w := gatetest.Started(t, "")
	gap := strings.Repeat("same\n", 10)
	w.Write("os/prompts/a.md", "password: Cc6tH0mVu7JnP2rW\npassword: x9Kq2z\n"+gap)
	p := w.Propose(gatetest.Put("os:prompts/a.md", "word Cc6tH0mVu7JnP2rW\npassword: x9Kq2z\n"+gap+"end\n"), gatetest.Put("os:prompts/b.md", "b\n"))
	part := parts(w, p.ID)[0]
	assert.Lacks(t, fmt.Sprint(*part.Text, part.Hunks), "Cc6tH0", "x9Kq2z")
	w.Expect(w.Amend(p.ID, amend.Amendment{Texts: map[string]string{"os:prompts/b.md": *part.Text}}), change.ErrInvalid, "", "its own file")

	w.Expect(w.Amend(p.ID, retyped(w, p.ID, "password:", "pin")), change.ErrInvalid, "", "would show it")
	assert.Equal(t, len(w.All()), 1)

	w.Confirm(w.Amend(p.ID, retyped(w, p.ID, "password:", "db_password:")))
	assert.Equal(t, w.Read("os/prompts/a.md"), "word Cc6tH0mVu7JnP2rW\ndb_password: x9Kq2z\n"+gap+"end\n")
	edits, err := w.Gate.OwnersEdits(t.Context(), p.ID)
	w.Must(err)
	assert.Contains(t, edits, " word [masked]\n", "+db_password: [masked]\n")
}

func TestLeavingOutHunks(t *testing.T) {
	w := gatetest.Started(t, "")
	gap := strings.Repeat("same\n", 10)
	text := func(lines ...string) string { return strings.Join(lines, "\n"+gap) + "\n" }
	w.Write("os/prompts/a.md", text("a", "b", "c"))
	p := w.Propose(gatetest.Put("os:prompts/a.md", text("A", "B", "C")))
	assert.Equal(t, len(parts(w, p.ID)[0].Hunks), 3)
	w.Expect(w.Amend(p.ID, amend.Amendment{Without: []string{"a.md#4"}}), change.ErrInvalid, "", "1 to 3")
	both := retyped(w, p.ID, "B", "Bee")
	both.Without = []string{"a.md#2"}
	w.Expect(w.Amend(p.ID, both), change.ErrInvalid, "", "also leave out")

	both.Without = []string{"a.md#1"}
	p = w.Amend(p.ID, both)
	p = w.Confirm(w.Amend(p.ID, amend.Amendment{Only: []string{"a.md#1"}}))
	assert.Equal(t, w.Read("os/prompts/a.md"), text("a", "Bee", "c"))
	assert.Equal(t, p.Title, "a change (in part)")
}

func TestLeavingOutFilesOfAnyKind(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Write("os/prompts/old.md", "old\n")
	p := w.Propose(gatetest.Move(gatetest.BriefPath, "os:prompts/morning.md"), gatetest.Delete("os:prompts/old.md"), gatetest.PutBytes("os:prompts/maps/pin.png", gatetest.Picture),
		gatetest.Put("os:prompts/maps/notes.md", "maps\n"), gatetest.Put("os:prompts/trains/notes.md", "trains\n"))
	w.Expect(w.Amend(p.ID, amend.Amendment{Only: []string{"notes.md"}}), change.ErrInvalid, "", "maps/notes.md and", "more of its path")
	w.Confirm(w.Amend(p.ID, amend.Amendment{Only: []string{"maps/", "Morning.md"}}))
	for file, want := range map[string]string{
		"brief.md": gatetest.Absent, "morning.md": gatetest.BriefText, "old.md": "old\n", "maps/pin.png": gatetest.Picture, "maps/notes.md": "maps\n", "trains/notes.md": gatetest.Absent,
	} {
		assert.Equal(t, w.Read("os/prompts/"+file), want)
	}
}

func TestEditingASetWithSQL(t *testing.T) {
	assert.Slow(t)
	w := gatetest.Started(t, "")
	offer := func(table string) int64 {
		return w.OfferSet("CREATE TABLE "+table+" (word text)", "DROP TABLE "+table, gatetest.Put("os:prompts/"+table+".md", "x\n")).ID
	}
	w.Confirm(w.Amend(offer("naps"), amend.Amendment{Without: []string{"sql"}}))
	p := w.Confirm(w.Amend(offer("moods"), amend.Amendment{Only: []string{"sql"}, Texts: map[string]string{"sql": "CREATE TABLE moods (score int)"}}))
	const columns = "SELECT column_name FROM information_schema.columns WHERE table_name IN ('naps', 'moods')"
	assert.Equal(t, w.SQL(columns)+" "+w.Read("os/prompts/naps.md")+w.Read("os/prompts/moods.md"), "score x\n"+gatetest.Absent)
	w.Confirm(w.Decide("undo", p.ID))
	assert.Equal(t, w.SQL(columns), "")
}

func TestAnEditKeepsWhatWasWrittenMeanwhile(t *testing.T) {
	w := gatetest.Started(t, "")
	p := w.Propose(gatetest.Append(gatetest.BriefPath, "ten"))
	w.Write(gatetest.BriefFile, "zero\n"+gatetest.BriefText)
	p = w.Amend(p.ID, retyped(w, p.ID, "ten", "10"))
	assert.Equal(t, *parts(w, p.ID)[0].Text, "zero\n"+gatetest.BriefText+"10\n")
	assert.Lacks(t, fmt.Sprint(p.Findings), "edited since")

	w.Write(gatetest.BriefFile, "nought\n"+gatetest.BriefText)
	p = w.Amend(p.ID, retyped(w, p.ID, "zero", "0"))
	assert.Contains(t, fmt.Sprint(p.Findings, p.Diff), "has been edited since, in the same lines", "-nought\n+0\n")

	p = w.Amend(p.ID, retyped(w, p.ID, "10", "11"))
	assert.Contains(t, fmt.Sprint(p.Findings), "has been edited since, in the same lines")
	assert.Equal(t, p.Tier, change.Approval)
}
