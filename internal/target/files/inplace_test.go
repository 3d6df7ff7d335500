package files_test

import (
	"fmt"
	"os"
	"testing"

	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres/pgtest"
)

func guardedWorld(t *testing.T, more string) *gatetest.World {
	w := gatetest.Started(t, more)
	w.Guarded = true
	return w
}

func TestUnderAGuardAFileKeepsItsInode(t *testing.T) {
	w := guardedWorld(t, "  - {match: 'os:prompts/**', verify: [sh, -c, '! grep -q bad prompts/brief.md']}\n")
	w.Must(os.Chmod(w.Path(gatetest.BriefFile), 0o440))
	held, err := os.Open(w.Path(gatetest.BriefFile)) // So its inode's number cannot be used again.
	w.Must(err)
	defer held.Close()
	before, err := held.Stat()
	w.Must(err)
	w.Expect(w.Apply(gatetest.Put(gatetest.BriefPath, "bad\n")), change.ErrConflict, change.Failed, "verify")
	assert.Equal(t, w.Read(gatetest.BriefFile), gatetest.BriefText)
	w.Expect(w.Apply(gatetest.Put(gatetest.BriefPath, "short\n")), nil, change.Applied)
	assert.Equal(t, w.Read(gatetest.BriefFile)+w.Git("show", "HEAD:prompts/brief.md"), "short\nshort")
	info, err := os.Stat(w.Path(gatetest.BriefFile))
	w.Must(err)
	assert.Equal(t, info.Mode(), 0o440)
	assert.Equal(t, os.SameFile(before, info), true)

	t.Log("but a snapshot that is a hard link keeps its bytes")
	w.Must(os.Link(w.Path(gatetest.BriefFile), w.Path("snapshot")))
	w.Expect(w.Apply(gatetest.Put(gatetest.BriefPath, "later\n")), nil, change.Applied)
	assert.Equal(t, w.Read("snapshot")+w.Read(gatetest.BriefFile), "short\nlater\n")
}

func TestUnderAGuardAnEditMadeMeanwhileLosesNothing(t *testing.T) {
	w := guardedWorld(t, "  - {match: 'os:prompts/**', verify: [sh, -c, 'echo typed >>prompts/brief.md']}\n")
	w.Write(gatetest.BriefFile, "never committed\n")
	w.Expect(w.Apply(gatetest.Put(gatetest.BriefPath, "proposed\n")), change.ErrConflict, change.Failed, "left as it is", ".aerie-aside-1-1-brief.md")
	assert.Equal(t, w.Read(gatetest.BriefFile)+w.Read("os/prompts/.aerie-aside-1-1-brief.md"), "proposed\ntyped\nnever committed\n")
}

func TestUnderAGuardAFormattersResultIsOffered(t *testing.T) {
	w := guardedWorld(t, "")
	w.Script("os/.git/hooks/pre-commit", gatetest.Formatter("prompts/brief.md", "exit 1"))
	w.Write(gatetest.BriefFile, "by hand\n")
	before := w.Snapshot()
	failed := w.Apply(gatetest.Append(gatetest.BriefPath, "thx agent"))
	assert.Equal(t, w.Snapshot(), before)
	w.Expect(w.Decide("approve", failed.SupersededBy), nil, change.Applied)
	assert.Equal(t, w.Git("show", "HEAD:prompts/brief.md"), "by hand\nthe agent")
}

func TestARecoveryKnowsAWriteThatWasCutOff(t *testing.T) {
	const proposed = "ONE\nTWO\n"
	doubtful := proposed[:3] + gatetest.BriefText[3:]
	for found, want := range map[string]change.State{
		doubtful:            change.Applied,
		"one\ntwo\nthree\n": change.Failed,
		"one\ntwo\n":        change.Failed,
		proposed + gatetest.BriefText[len(proposed):]:   change.Applied,
		proposed + "typed\n" + gatetest.BriefText[8+6:]: change.Failed,
	} {
		t.Run(string(want), func(t *testing.T) {
			w := guardedWorld(t, "")
			p := w.Propose(gatetest.Put(gatetest.BriefPath, proposed))
			stored, err := w.Gate.WithBody(t.Context(), p.ID)
			w.Must(err)
			stored.Checkpoint, err = w.Files.Prepare(t.Context(), stored)
			w.Must(err)
			pgtest.Exec(t, w.Database, fmt.Sprintf(`UPDATE aerie.proposals SET state = 'applying', decided_by = 'owner', decided_at = now(), checkpoint = '\x%x'`, stored.Checkpoint))
			w.Write(gatetest.BriefFile, found)
			w.Stop()
			w.Start()
			assert.Equal(t, w.Get(p.ID).State, want)
			assert.Equal(t, w.Read(gatetest.BriefFile), map[change.State]string{change.Applied: proposed, change.Failed: found}[want])
			if aside := w.Read("os/prompts/.aerie-aside-1-1-brief.md"); found == doubtful {
				assert.Equal(t, aside, found)
				assert.Contains(t, w.Get(p.ID).Outcome, ".aerie-aside-1-1-brief.md")
			} else if want == change.Applied {
				assert.Equal(t, aside, gatetest.Absent)
			}
		})
	}
}

func TestContentLeftUnderASlotsNameIsNotPutInPlace(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Write("os/.git/.aerie-1-0.old", "planted\n")
	w.Write("os/prompts/.aerie-1-0.old", "planted\n")
	w.Expect(w.Apply(gatetest.Put(gatetest.BriefPath, "proposed\n")), nil, change.Applied)
	assert.Equal(t, w.Read(gatetest.BriefFile), "proposed\n")
}
