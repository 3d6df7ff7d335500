package watch_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

const skills = "  - {match: 'hermes:skills/**', watch: notify}\n"

func TestANoToAnInstallLeavesNothingOfIt(t *testing.T) {
	w := started(t, skills)
	w.Apply(gatetest.Put("hermes:skills/old/guide.md", "Old.\n"))
	w.Write("hermes/skills/maps/guide.md", "Use the map.\n")
	w.Write("hermes/skills/maps/art/pin.png", gatetest.Picture)
	w.Write("hermes/skills/maps/bin/route", gatetest.Program)
	p := w.seen(2)
	assert.Equal(t, len(p.Paths), 3)
	assert.Contains(t, fmt.Sprint(p.Findings), "bin/route is a program")
	w.Expect(w.Decide("reject", 2), nil, change.Rejected)
	assert.Equal(t, w.Run("ls", "-A", w.Path("hermes/skills")), "old")
	w.seen(2)
	w.Confirm(w.Decide("retry", 2))
	assert.Equal(t, w.Read("hermes/skills/maps/bin/route"), gatetest.Program)
	w.seen(3)
}

func TestPicturesMovesAndRunBitsAreWatched(t *testing.T) {
	w := started(t, skills)
	w.Apply(gatetest.Put("hermes:skills/a.md", "A.\n"), gatetest.Put("hermes:skills/b.sh", "true\n"), gatetest.PutBytes("hermes:skills/pin.png", gatetest.Picture))
	w.Write("hermes/skills/pin.png", gatetest.Picture+"other")
	w.Expect(w.Decide("reject", w.seen(2).ID), nil, change.Rejected)
	assert.Equal(t, w.Read("hermes/skills/pin.png"), gatetest.Picture)

	w.Must(os.Rename(w.Path("hermes/skills/a.md"), w.Path("hermes/skills/z.md")))
	assert.Contains(t, w.seen(3).Diff, "rename from skills/a.md\nrename to skills/z.md\n")
	w.Expect(w.Decide("reject", 3), nil, change.Rejected)
	assert.Equal(t, w.Read("hermes/skills/a.md")+w.Read("hermes/skills/z.md"), "A.\n"+gatetest.Absent)

	w.Must(os.Chmod(w.Path("hermes/skills/b.sh"), 0o755))
	assert.Contains(t, fmt.Sprint(w.seen(4).Findings), "b.sh is made executable")
	w.Expect(w.Decide("reject", 4), nil, change.Rejected)
	assert.Contains(t, w.Run("ls", "-l", w.Path("hermes/skills/b.sh")), "-rw-r--r--")
	w.seen(4)
}

func TestAFolderThatIsRenamedIsOneCard(t *testing.T) {
	w := started(t, skills)
	w.Apply(gatetest.Put("hermes:skills/old/a.md", "A.\n"), gatetest.PutBytes("hermes:skills/old/pin.png", gatetest.Picture))
	w.seen(1)
	time.Sleep(600 * time.Millisecond) // The files' own times are now those of files that have settled.
	w.Must(os.Rename(w.Path("hermes/skills/old"), w.Path("hermes/skills/new")))
	assert.Equal(t, len(w.seen(2).Paths), 4)
}

func TestADeletionPastTheLimitOfAProposalGetsCards(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for i := range 5 {
		w.Write(fmt.Sprint("hermes/skills/art/", i), "")
		w.Must(os.Truncate(w.Path(fmt.Sprint("hermes/skills/art/", i)), 21<<20))
	}
	w.Configure(skills)
	w.Start()
	w.Must(os.RemoveAll(w.Path("hermes/skills/art")))
	w.look(2 * time.Second)
	w.look(time.Minute)
	deleted := 0
	for _, p := range w.All() {
		deleted += len(p.Paths)
	}
	assert.Equal(t, deleted, 5)
}
