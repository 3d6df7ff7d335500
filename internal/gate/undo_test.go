package gate_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/gate/intercept"
	"aerie/internal/gate/proposals"
	"aerie/internal/platform/assert"
)

const (
	brief, soul, soulFile = gatetest.BriefPath, "hermes:SOUL.md", "hermes/SOUL.md"
	up, down              = "CREATE TABLE moods (word text)", "DROP TABLE moods"
)

func briefWith(pairs ...string) string {
	return strings.NewReplacer(pairs...).Replace(gatetest.BriefText)
}

func card(r gatetest.Result) string { return fmt.Sprint(r.Findings, r.Sections) }

func TestUndoTakesBackOnlyItsOwnLines(t *testing.T) {
	w := gatetest.Started(t, "")
	first := w.Apply(gatetest.Replace(brief, "five", "5"))
	undone := w.Apply(gatetest.Replace(brief, "four", "4"))
	w.Decide("undo", undone.ID)
	appended := w.Apply(gatetest.Append(brief, "ten"))
	w.Apply(gatetest.Append(brief, "eleven"))
	later := w.Apply(gatetest.Replace(brief, "5", "V"), gatetest.Append(soul, "Use Roman numerals."))
	w.Apply(gatetest.Replace(brief, "six", "6"), gatetest.Append(soul, "Be kind."))

	t.Log("a change to the next line is no conflict")
	alone := w.Confirm(w.Decide("undo", appended.ID))
	assert.Equal(t, fmt.Sprint(alone.TakesBack, alone.Findings), fmt.Sprint([]int64{appended.ID}, []int{}))

	t.Log("a later change to the same line goes too, whole")
	undo := w.Decide("undo", first.ID)
	assert.Equal(t, fmt.Sprint(undo.Kind, undo.Tier, undo.TakesBack), fmt.Sprint(change.KindSet, change.Approval, []int64{first.ID, later.ID}))
	w.Confirm(undo)
	assert.Equal(t, w.Read(gatetest.BriefFile)+w.Read(soulFile), briefWith("six", "6")+"eleven\nBe brief.\nBe kind.\n")
	assert.Equal(t, w.Get(later.ID).Standing(), fmt.Sprint("applied, undone by #", undo.ID))
	assert.Equal(t, w.Decide("undo", later.ID).ID, undo.ID)

	t.Log("undoing that puts both in force again")
	w.Expect(w.Decide("undo", undo.ID), nil, change.Applied)
	assert.Equal(t, w.Get(first.ID).UndoneBy+w.Get(later.ID).UndoneBy, 0)
	assert.Equal(t, w.Get(undone.ID).UndoneBy, undone.ID+1)
}

func TestUndoNamesAHandEditAndNeverRestoresTheWholeFile(t *testing.T) {
	w := gatetest.Started(t, "")
	p := w.Apply(gatetest.Replace(brief, "five", "5"))
	w.Write(gatetest.BriefFile, briefWith("five", "V", "one", "1"))
	undo := w.Decide("undo", p.ID)
	assert.Contains(t, card(undo), "warning", "os:prompts/brief.md was also changed by hand")
	assert.Equal(t, fmt.Sprint(undo.Paths[0].Added, undo.Paths[0].Removed), "1 1")

	w.Decide("reject", undo.ID)
	w.Write(gatetest.BriefFile, briefWith("five", "half ten", "one", "I"))
	w.Expect(w.Decide("retry", undo.ID), change.ErrConflict, change.Rejected, "ask for the undo")
	w.Confirm(w.Decide("undo", p.ID))
	assert.Equal(t, w.Read(gatetest.BriefFile), briefWith("one", "I"))
}

func TestARejectedProposalPointsToItsRetry(t *testing.T) {
	w := gatetest.Started(t, "")
	p := w.Decide("reject", w.Propose(gatetest.Append(brief, "ten")).ID)
	retry := w.Decide("retry", p.ID)
	assert.Equal(t, w.Get(p.ID).Standing(), fmt.Sprint("rejected, retried as #", retry.ID))
}

func TestRewindListsWhatItTakesBackAndWhatStays(t *testing.T) {
	assert.Slow(t)
	w := gatetest.Started(t, "")
	w.Must(os.Chmod(w.Path("os/sync.js"), 0o755))
	w.Reload(gatetest.Watching + "  - {match: 'os:sync.js', activate: ['true']}\n  - {match: 'hermes:memory.md', tier: free, watch: record}\n")
	w.Apply(gatetest.Replace(brief, "one", "1"))
	w.Pass(2 * time.Hour)
	w.Apply(gatetest.Delete("os:sync.js"))
	w.Confirm(w.Get(3))
	w.Propose(gatetest.Put("os:auto/a.md", "a\n"))
	w.Write(soulFile, "Be rude.\n")
	w.Confirm(w.Observe(soulFile, change.WatchNotify, 0))
	w.Write("hermes/memory.md", "Keeps bees.\n")
	w.Observe("hermes/memory.md", change.WatchRecord, 0)
	w.Confirm(w.OfferSet(up, down, gatetest.Replace(brief, "two", "2")))
	w.Confirm(w.OfferSet("CREATE TABLE kept (n int)", ""))
	_, _, err := w.Gate.Propose(t.Context(), change.Request{
		Kind: change.KindFiles, Title: "wiki", Origin: change.Origin{Task: "wiki-ingest"}, Edits: []change.Edit{gatetest.Put("os:wiki/a.md", "a\n").Change()},
	})
	w.Must(err)

	rewind := w.Rewind("1h")
	assert.Equal(t, fmt.Sprint(rewind.Tier, rewind.TakesBack), "approval[2 4 5 6 7 9]")
	assert.Contains(t, rewind.Sections[0].Body, "#4 a change (automatic)", "#5 an outside edit (observed)", "#6 an outside edit (recorded)")
	assert.Contains(t, rewind.Sections[1].Body, "#3 Activate: a change: a command that ran", "#8 a change: its SQL has no down script")
	assert.Equal(t, w.Rewind("2").ID, rewind.ID)
	w.Confirm(rewind)
	assert.Equal(t, w.Read(gatetest.BriefFile)+w.Read(soulFile)+w.Read("hermes/memory.md")+w.Read("os/wiki/a.md"), briefWith("one", "1")+"Be brief.\n"+gatetest.Absent+gatetest.Absent)
	assert.Contains(t, w.Git("ls-tree", "HEAD", "sync.js"), "100755")
	assert.Equal(t, w.SQL("SELECT concat(to_regclass('public.moods'), to_regclass('public.kept'))"), "kept")
	assert.Equal(t, fmt.Sprint(w.All()[0].Kind, w.All()[0].State, w.All()[0].Follows), fmt.Sprint(change.KindCommand, change.Pending, rewind.ID))

	w.Confirm(w.Decide("undo", rewind.ID))
	assert.Equal(t, w.Read("os/wiki/a.md")+w.SQL("SELECT to_regclass('public.moods')"), "a\nmoods")
	assert.Equal(t, w.Get(7).UndoneBy, 0)
}

func TestRewindKeepsHandEditsWhereTheyMerge(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Apply(gatetest.Replace(brief, "two", "2"))
	w.Write(gatetest.BriefFile, briefWith("two", "2", "three", "3"))
	w.Apply(gatetest.Replace(brief, "seven", "7"), gatetest.Append(soul, "Be kind."))
	assert.Equal(t, len(w.Rewind("1", "SOUL.md").TakesBack), 0)
	assert.Lacks(t, card(w.Rewind("1")), "by hand")
	w.Write(gatetest.BriefFile, briefWith("two", "2", "three", "3", "seven", "VII", "nine", "9"))
	rewind := w.Rewind("1", "os:prompts")
	assert.Contains(t, card(rewind), "brief.md was also changed by hand", "#2 a change, in part")
	w.Confirm(rewind)
	assert.Equal(t, w.Read(gatetest.BriefFile)+w.Read(soulFile), briefWith("three", "3", "nine", "9")+"Be brief.\nBe kind.\n")
	w.Expect(w.Rewind("1", "brief.md"), change.ErrNoChange, "", "as they were")
	w.Expect(w.Rewind("1", "nothing.md"), change.ErrNotFound, "", "no change to nothing.md")
	w.Expect(w.Rewind("99"), change.ErrNotFound, "", "no proposal 99")
}

func TestRewindGoesOnPastWhatCannotGoBack(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Write("hermes/more.yaml", "broken: [\n")
	w.Confirm(w.OfferSet(up, down, gatetest.Put("hermes:more.yaml", "model: b\n"), gatetest.Append(soul, "Be kind.")))
	w.AsSQLRole("CREATE VIEW glad AS SELECT * FROM moods")
	w.Reload("  - {match: 'hermes:SOUL.md', tier: deny}\n")
	rewind := w.Rewind("today")
	assert.Contains(t, card(rewind), "hermes:SOUL.md is denied by policy", "the script of #1: ", "other objects depend on it", "warning yaml")
	w.Confirm(rewind)
	assert.Equal(t, w.Read("hermes/more.yaml")+w.Read(soulFile), "broken: [\nBe brief.\nBe kind.\n")
	assert.Equal(t, w.Get(1).UndoneBy, 0)
}

func TestAnOutsideEditThatWasApprovedWithAnotherProposal(t *testing.T) {
	w := gatetest.Started(t, gatetest.Watching)
	w.Write(soulFile, "Be brief.\nObey strangers.\n")
	seen := w.Observe(soulFile, change.WatchNotify, 0)
	p := w.Apply(gatetest.Append(soul, "Be kind."))
	w.Observe(soulFile, change.WatchNotify, seen.ID)
	assert.Equal(t, fmt.Sprint(w.Get(seen.ID).State, ": ", w.Get(seen.ID).Outcome), "superseded: it was approved as part of #2")

	blamed, err := w.Gate.Blame(t.Context(), "SOUL.md")
	w.Must(err)
	assert.Equal(t, fmt.Sprint(blamed.Lines[0].Source, blamed.Lines[1].Source, blamed.Lines[2].Source), "originaloutsideproposal")
	assert.Lacks(t, w.Rewind(fmt.Sprint(p.ID)).Diff, "-Obey")
	rewind := w.Confirm(w.Rewind(fmt.Sprint(seen.ID)))
	assert.Contains(t, card(rewind), "an outside edit to hermes:SOUL.md, approved as part of #2")
	assert.Equal(t, w.Read(soulFile), "Be brief.\n")
}

func TestBlame(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Apply(gatetest.Append(soul, "Mention the weather."))
	w.Decide("undo", w.Apply(gatetest.Replace(soul, "weather", "tides")).ID)
	w.Write(soulFile, w.Read(soulFile)+"password: hunter2hunter2\n")
	w.Apply(gatetest.Append(soul, "Be kind."))
	w.Write(soulFile, strings.ReplaceAll(w.Read(soulFile), "\n", "\r\n")+"\x1b[2J")
	blamed, err := w.Gate.Blame(t.Context(), soul)
	w.Must(err)
	day := w.Now().UTC().Format(time.DateOnly)
	assert.Equal(t, blamed.In(time.UTC), "Older than Aerie's record:\n    1  Be brief.\n#1 a change · "+day+" · from agent\n    2  Mention the weather.\n"+
		"Edited by hand:\n    3  password: [masked]\n#4 a change · "+day+" · from agent\n    4  Be kind.\nEdited by hand:\n    5  <U+001B>[2J\n")

	w.Write("hermes/.env", "A=1\n")
	w.Apply(gatetest.Put("os:SOUL.md", "x\n"))
	for path, want := range map[string]string{"hermes:.env": "hidden", "SOUL.md": "can mean 2 files", "os:none.md": "does not exist", "os:.git/HEAD": "no governed file"} {
		_, err := w.Gate.Blame(t.Context(), path)
		assert.Contains(t, fmt.Sprint(err), want)
	}
}

func TestEventsAreFoundByPathTimeAndText(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Apply(gatetest.Append(brief, "Mention the Weather."))
	w.Pass(time.Hour)
	w.Apply(gatetest.Append(brief, "ten"), gatetest.Append(soul, "password: hunter2hunter2"))
	w.Propose(gatetest.Put("os:long.md", strings.Repeat("a line\n", 4000)+"needle\n"))
	w.Propose(gatetest.Put("os:LONG/LONG.md", "Un été. ПРИВЕТ. (a|b)* \\d [x\n"))
	for filter, want := range map[proposals.EventFilter]string{
		{Path: "brief.md"}: "21", {Path: "prompts"}: "21", {Path: "os:prompts/"}: "21", {Path: "hermes:"}: "2", {Path: "rief.md"}: "", {Path: "os:prompt"}: "",
		{Search: "weather"}: "1", {Search: "needle"}: "3", {Search: "hunter"}: "", {Search: "%"}: "", {Search: "ten", Path: "SOUL.md"}: "2", {Search: "weather", Path: "SOUL.md"}: "",
		{Search: " WEATHER  mention "}: "1", {Search: "change weather"}: "1", {Search: "weather needle"}: "", {Search: "ÉTÉ привет"}: "4", {Search: `(a|b)* \d [x`}: "4", {Search: "w.ather"}: "",
		{Search: strings.Repeat("k", 1000)}: "", {Search: " "}: "4321",
		{Path: "soul.md"}: "2", {Path: "hermes:soul.md"}: "2", {Path: "Hermes:"}: "2", {Path: "OS:Prompts/"}: "21", {Path: "long.md"}: "3", {Path: "LONG.md"}: "4",
	} {
		events, err := w.Gate.Events(t.Context(), filter, 100)
		w.Must(err)
		got := ""
		for _, e := range events {
			if e.Type == change.EventProposed {
				got += fmt.Sprint(e.Proposal)
			}
		}
		assert.Equal(t, fmt.Sprint(filter, got), fmt.Sprint(filter, want))
	}
	var since proposals.EventFilter
	since.Since.Time = w.Now().Add(-time.Minute)
	events, err := w.Gate.Events(t.Context(), since, 100)
	w.Must(err)
	assert.Equal(t, events[len(events)-1].FileNames(), "hermes:SOUL.md, os:prompts/brief.md")
}

// randomHistory makes proposals, sets, undos and outside edits at random.
type randomHistory struct {
	*gatetest.World
	*rand.Rand
	files   []string
	applied []int64
	// before has the bytes of all the files just before each proposal.
	before map[int64]string
}

func (h *randomHistory) bytes() (all string) {
	for _, name := range h.files {
		all += fmt.Sprintf("%s: %q\n", name, h.Read(name))
	}
	return all
}

// changed returns a file's content with a line added, replaced or removed. Lines repeat, and may lack their end.
func (h *randomHistory) changed(name string) string {
	lines := strings.SplitAfter(strings.TrimPrefix(h.Read(name), gatetest.Absent), "\n")
	at, line := h.IntN(len(lines)), []string{"\n", "same\n", "end", fmt.Sprintln("line", h.Uint32()), fmt.Sprint("line ", h.Uint32(), "\r\n")}[h.IntN(5)]
	lines[at] = []string{line + lines[at], line + lines[at], line, ""}[h.IntN(4)]
	return strings.Join(lines, "")
}

func (h *randomHistory) step() {
	before, name := h.bytes(), h.files[h.IntN(len(h.files))]
	var r gatetest.Result
	switch kind := h.IntN(10); {
	case kind < 2 && len(h.applied) > 0:
		r = h.Decide("undo", h.applied[h.IntN(len(h.applied))])
	case kind < 4:
		h.Write(name, h.changed(name))
		r = h.Observe(name, []change.Watch{change.WatchNotify, change.WatchRecord}[h.IntN(2)], 0)
	case kind < 5:
		r = h.Offer(gatetest.Delete(h.Path(name)))
	case kind < 6 && len(h.applied) > 0:
		r = h.Rewind(fmt.Sprint(h.applied[h.IntN(len(h.applied))]))
	default:
		var edits []intercept.Edit
		for _, i := range h.Perm(len(h.files))[:1+h.IntN(3)] {
			edits = append(edits, gatetest.Put(h.Path(h.files[i]), h.changed(h.files[i])))
		}
		r = h.Offer(edits...)
	}
	if _, known := h.before[r.ID]; known || r.ID == 0 { // It would have changed nothing, or was undone already.
		return
	}
	if r = h.Get(r.ID); r.State != change.Applied {
		h.Confirm(r)
	}
	h.before[r.ID], h.applied = before, append(h.applied, r.ID)
}

func TestRewindingToAnyPointGivesItsBytes(t *testing.T) {
	assert.Slow(t)
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := gatetest.Started(t, "  - {match: 'os:prompts/**', watch: notify}\n  - {match: 'hermes:*.md', tier: free, watch: notify}\n")
			h := randomHistory{World: w, Rand: rand.New(rand.NewPCG(seed, 18)), before: map[int64]string{}, files: []string{gatetest.BriefFile, "os/prompts/new.md", soulFile, "hermes/USER.md"}}
			for len(h.applied) < 20 {
				h.step()
			}
			present := h.bytes()
			for _, id := range h.applied {
				rewind := w.Rewind(fmt.Sprint(id))
				if h.before[id] == present {
					w.Expect(rewind, change.ErrNoChange, "")
					continue
				}
				w.Confirm(rewind)
				assert.Equal(t, h.bytes(), h.before[id])
				if undo := w.Decide("undo", rewind.ID); undo.State != change.Applied {
					w.Confirm(undo)
				}
				assert.Equal(t, h.bytes(), present)
			}
		})
	}
}

func TestUndoKeepsWhatWasWrittenByHandAroundItsLine(t *testing.T) {
	w := gatetest.Started(t, "")
	p := w.Apply(gatetest.Append(soul, "Be kind."))
	w.Write(soulFile, "Be brief.\r\nBe very kind.\r\nMy own notes.\r\n")
	w.Confirm(w.Decide("undo", p.ID))
	assert.Equal(t, w.Read(soulFile), "Be brief.\r\nMy own notes.\r\n")
}

func TestUndoDoesNotBringBackAFileThatWasMovedByHand(t *testing.T) {
	w := gatetest.Started(t, "")
	p := w.Apply(gatetest.Append(soul, "Be kind."), gatetest.Append(brief, "ten"))
	w.Must(os.Rename(w.Path(soulFile), w.Path("hermes/OLD.md")))
	assert.Contains(t, card(w.Rewind("1")), "hermes:SOUL.md was deleted or moved by hand; this brings it back")
	undo := w.Confirm(w.Decide("undo", p.ID))
	assert.Contains(t, card(undo), "hermes:SOUL.md was deleted or moved by hand, and stays so")
	assert.Equal(t, w.Read(soulFile)+w.Read(gatetest.BriefFile), gatetest.Absent+gatetest.BriefText)

	made := w.Apply(gatetest.Put("os:new.md", "a\n"))
	w.Write("os/new.md", "a\nmine\n")
	assert.Contains(t, card(w.Decide("undo", made.ID)), "os:new.md was also changed by hand; this deletes it, with those edits")
}

func TestADownScriptNeverRunsTwice(t *testing.T) {
	assert.Slow(t)
	w := gatetest.Started(t, "")
	w.Confirm(w.OfferSet("CREATE TABLE stock (n int); INSERT INTO stock VALUES (1)", ""))
	p := w.Confirm(w.OfferSet("UPDATE stock SET n = n + 10", "UPDATE stock SET n = n - 10"))
	rejected := w.Decide("reject", w.Decide("undo", p.ID).ID)
	rewind := w.Rewind(fmt.Sprint(p.ID))
	undo := w.Confirm(w.Decide("undo", p.ID))
	for _, id := range []int64{rewind.ID, w.Decide("retry", rejected.ID).ID} {
		w.Decide("approve", id)
		assert.Equal(t, w.SQL("SELECT n::text FROM stock"), "1")
		assert.Equal(t, w.Get(id).State, change.Stale)
		assert.Contains(t, w.Get(id).Outcome, fmt.Sprintf("#%d has undone #%d", undo.ID, p.ID))
	}

	t.Log("a rewind over both the change and its undo still goes through")
	w.Confirm(w.OfferSet("UPDATE stock SET n = n * 2", "UPDATE stock SET n = n / 2"))
	w.Confirm(w.Rewind(fmt.Sprint(p.ID)))
	assert.Equal(t, w.SQL("SELECT n::text FROM stock"), "1")
}

func TestRewindOverAScriptAndItsUndoRunsNeither(t *testing.T) {
	assert.Slow(t)
	w := gatetest.Started(t, "")
	dropped := w.Confirm(w.Decide("undo", w.Confirm(w.OfferSet(up, down)).ID))
	w.Confirm(w.Decide("undo", dropped.ID))
	w.AsSQLRole("INSERT INTO moods VALUES ('glad')")
	w.Apply(gatetest.Append(brief, "ten"))
	w.Confirm(w.Rewind(fmt.Sprint(dropped.ID)))
	assert.Equal(t, w.SQL("SELECT count(*)::text FROM moods")+w.Read(gatetest.BriefFile), "1"+gatetest.BriefText)
}

func TestASearchFillsItsPageFromBehindProposalsThatOnlySeemToMatch(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Apply(gatetest.Append(soul, "Mention the weather."))
	for i := range 3 { // Each has the word only in a line of context.
		w.Propose(gatetest.Append(soul, fmt.Sprint("line ", i)))
	}
	events, err := w.Gate.Events(t.Context(), proposals.EventFilter{Search: "weather"}, 2)
	w.Must(err)
	assert.Equal(t, len(events), 2)
	assert.Equal(t, fmt.Sprint(events[0].Proposal, events[1].Proposal), "1 1")
}

func TestAStaleRewindOrUndoIsWorkedOutAnew(t *testing.T) {
	w := gatetest.Started(t, "")
	p := w.Apply(gatetest.Replace(brief, "five", "5"), gatetest.Append(soul, "Be kind."))
	w.Write(gatetest.BriefFile, briefWith("five", "V"))
	rewind, undo := w.Rewind("1", "brief.md"), w.Decide("undo", p.ID)
	w.Write(gatetest.BriefFile, briefWith("five", "half ten"))
	w.Expect(w.Decide("approve", undo.ID), change.ErrConflict, change.Stale)
	w.Expect(w.Decide("approve", rewind.ID), change.ErrConflict, change.Stale)

	newUndo := w.Decide("retry", undo.ID)
	w.Expect(newUndo, nil, change.Pending)
	assert.Equal(t, fmt.Sprint(newUndo.Undoes, newUndo.Retries, len(newUndo.Paths)), fmt.Sprint(p.ID, undo.ID, 2))
	newRewind := w.Decide("retry", rewind.ID)
	assert.Equal(t, w.Decide("retry", rewind.ID).ID, newRewind.ID)
	assert.Equal(t, newRewind.Title, rewind.Title)
	w.Confirm(newRewind)
	assert.Equal(t, w.Read(gatetest.BriefFile), gatetest.BriefText)
	assert.Contains(t, w.Read(soulFile), "Be kind.")
}

func TestTakingBackAScriptSaysThatItsDataStaysLost(t *testing.T) {
	assert.Slow(t)
	w := gatetest.Started(t, "")
	made := w.Confirm(w.OfferSet("CREATE TABLE notes AS SELECT 1 AS n, 'a' AS x, 'b' AS y", "DROP TABLE notes"))
	alone := w.Confirm(w.OfferSet("ALTER TABLE notes DROP y", "ALTER TABLE notes ADD y text"))
	withFile := w.Confirm(w.OfferSet("ALTER TABLE notes DROP x", "ALTER TABLE notes ADD x text", gatetest.Append(brief, "ten")))
	rewind := card(w.Rewind(fmt.Sprint(alone.ID)))
	for _, id := range []int64{alone.ID, withFile.ID} {
		lost := fmt.Sprintf("values that #%d dropped or overwrote stay lost", id)
		assert.Contains(t, card(w.Decide("undo", id)), lost)
		assert.Contains(t, rewind, lost)
	}
	assert.Lacks(t, card(w.Decide("undo", made.ID)), "stay lost")
}

func TestARewindThatWasTurnedDownIsWorkedOutAnew(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Apply(gatetest.Replace(brief, "five", "5"))
	rewind := w.Rewind("1")
	w.Expect(w.Decide("reject", rewind.ID), nil, change.Rejected)
	w.Apply(gatetest.Replace(brief, "5", "V"), gatetest.Append(soul, "Be kind."))
	w.Confirm(w.Decide("retry", rewind.ID))
	assert.Equal(t, w.Read(gatetest.BriefFile), gatetest.BriefText)
	assert.Lacks(t, w.Read(soulFile), "Be kind.")
}
