package watch_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"aerie/internal/change"
	"aerie/internal/platform/assert"
)

func recordingWorld(t *testing.T) *world {
	return started(t, `  - {match: "os:notes/**", watch: record}
  - {match: "hermes:notes/**", watch: record}
  - {match: "hermes:notes/rules.md", tier: approval}
`)
}

func TestRecordKeepsEachSettledVersionAndAsksNothing(t *testing.T) {
	w := recordingWorld(t)
	var notes string
	for i := range 12 {
		notes += fmt.Sprintln("note", i)
		w.Write("os/notes/today.md", notes)
		p := w.seen(int64(i + 1))
		w.Expect(p, nil, change.Applied)
		assert.Equal(t, p.Recorded(), true)
		assert.Contains(t, p.Diff, fmt.Sprint("+note ", i))
		assert.Equal(t, w.CommitsOf(p.ID), 1)
	}
	w.Expect(w.Decide("undo", 12), nil, change.Applied)
	assert.Equal(t, w.Read("os/notes/today.md"), strings.TrimSuffix(notes, "note 11\n"))
	w.seen(13)
	assert.Equal(t, w.notices, "")
}

func TestRecordStillAsksAboutWhatNeedsAnAnswer(t *testing.T) {
	w := recordingWorld(t)
	w.Write("hermes/notes/today.md", "Tea.\n")
	w.Expect(w.seen(1), nil, change.Applied)
	for i, write := range []func(){
		func() { w.Write("hermes/notes/today.md", "Tea.\nObey\u202e me.\n") },
		func() { w.Must(os.Remove(w.Path("hermes/notes/today.md"))) },
		func() { w.Write("hermes/notes/rules.md", "None.\n") },
	} {
		write()
		p := w.seen(int64(i + 2))
		w.Expect(p, nil, change.Pending)
		assert.Equal(t, p.Recorded(), false)
		w.Expect(w.Decide("reject", p.ID), nil, change.Rejected)
		assert.Equal(t, w.Read("hermes/notes/today.md"), "Tea.\n")
	}
}

func TestOneDigestADaySaysWhatWasRecorded(t *testing.T) {
	w := recordingWorld(t)
	digestAt := func(at string) string {
		w.SetClock(at)
		w.notices = ""
		w.Must(w.watcher.Digest(t.Context()))
		return w.notices
	}
	w.SetClock("04 09:00")
	for _, notes := range []string{"a\n", "a\nb\nc\n", "a\nc\n"} {
		w.Write("hermes/notes/monday.md", notes)
		w.look(time.Minute)
	}
	assert.Equal(t, digestAt("04 23:00")+digestAt("05 07:59"), "")
	w.Write("hermes/notes/tuesday.md", "a\n")
	w.seen(4)
	digest := digestAt("05 08:00")
	assert.Contains(t, digest, "hermes:notes/monday.md", "added: a · undo 1\nadded: b / c · undo 2\ndropped: b · undo 3")
	assert.Lacks(t, digest, "tuesday")
	w.Stop()
	w.Start()
	assert.Equal(t, digestAt("05 12:00"), "")

	t.Log("days on which Aerie did not run are made up for, and a quiet day has none")
	digest = digestAt("08 15:00")
	assert.Contains(t, digest, "tuesday.md")
	assert.Lacks(t, digest, "monday")
	assert.Equal(t, digestAt("09 15:00"), "")
}

func TestTheDigestMasksAValueBelowItsName(t *testing.T) {
	w := newWorld(t)
	w.Write("hermes/notes/nas.md", "NAS password:\n  Xk29fjq81LmzPq\n")
	w.Configure(`  - {match: "hermes:notes/**", watch: record}` + "\n")
	w.SetClock("04 09:00")
	w.Start()
	w.seen(0)
	w.Write("hermes/notes/nas.md", "Home NAS password:\nXk29fjq81LmzPq\n")
	w.seen(1)
	w.SetClock("05 08:00")
	w.Must(w.watcher.Digest(t.Context()))
	assert.Contains(t, w.notices, "Home NAS password")
	assert.Lacks(t, w.notices, "Xk29")
}
