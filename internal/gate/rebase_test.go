package gate_test

import (
	"fmt"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

func TestFiveAdditionsTakeFiveYeses(t *testing.T) {
	for name, rules := range map[string]string{"watched": gatetest.Watching, "unwatched": ""} {
		t.Run(name, func(t *testing.T) {
			w := gatetest.Started(t, rules)
			for i := 1; i <= 5; i++ {
				if i%2 == 0 {
					w.Propose(gatetest.Append(gatetest.BriefPath, fmt.Sprint("added ", i)))
				} else {
					w.Propose(gatetest.Put(gatetest.BriefPath, fmt.Sprintln(gatetest.BriefText+"added", i)))
				}
			}
			want := gatetest.BriefText
			for _, id := range []int64{4, 1, 5, 3, 2} {
				applied := w.Decide("approve", id)
				w.Expect(applied, nil, change.Applied)
				assert.Equal(t, applied.DecidedBy, "owner")
				assert.Equal(t, w.CommitsOf(applied.ID), 1)
				assert.Equal(t, w.Decide("approve", id).ID, applied.ID)
				want += fmt.Sprintln("added", id)
			}
			assert.Equal(t, w.Read(gatetest.BriefFile), want)
			assert.Equal(t, w.Get(1).Standing(), "approved, as #6")
			assert.Equal(t, w.Get(6).YesFrom, 1)
			w.Confirm(w.Decide("undo", 1))
			assert.Equal(t, w.Read(gatetest.BriefFile), strings.Replace(want, "added 1\n", "", 1))
		})
	}
}

func TestAYesDoesNotCarryOverToWhatWasNotShown(t *testing.T) {
	const file, path = "os/prompts/list.yaml", "os:prompts/list.yaml"
	for name, c := range map[string]struct {
		rules, asked string
		meanwhile    func(*gatetest.World)
	}{
		"a hand edit":            {gatetest.Watching, "c: 3", func(w *gatetest.World) { w.Write(file, "z: 0\na: 1\n") }},
		"an unwatched hand edit": {"", "c: 3", func(w *gatetest.World) { w.Write(file, "z: 0\na: 1\n"); w.Git("commit", "-qam", "by hand") }},
		"a hand edit and then a yes": {"", "c: 3", func(w *gatetest.World) {
			w.Write(file, "z: 0\na: 1\n")
			w.Apply(gatetest.Append(path, "b: 2"))
		}},
		"a new finding": {"", "c: 3", func(w *gatetest.World) { w.Apply(gatetest.Append(path, "c: 2")) }},
		"another branch": {"", "c: 3", func(w *gatetest.World) {
			w.Apply(gatetest.Append(path, "b: 2"))
			w.Git("switch", "-qc", "other")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			w := gatetest.Started(t, c.rules)
			w.Apply(gatetest.Put(path, "a: 1\n"))
			p := w.Propose(gatetest.Append(path, c.asked))
			c.meanwhile(w)
			if after := w.Decide("approve", p.ID); after.Err == nil || after.CarriedOver() {
				t.Fatalf("it is %s", after.Standing())
			}
			assert.Lacks(t, w.Read(file), c.asked)
		})
	}
}

func TestARootMayLeaveCommittingToItsOwner(t *testing.T) {
	t.Parallel()
	w := gatetest.New(t)
	w.Write("home/aerie.yaml", strings.Replace(w.Read("home/aerie.yaml"), "path: ../os}", "path: ../os, commit: false}", 1))
	w.Start()
	head := w.Git("rev-parse", "HEAD")
	p := w.Confirm(w.Propose(gatetest.Append(gatetest.BriefPath, "ten")))
	assert.Equal(t, w.Git("status", "--porcelain"), " M prompts/brief.md")
	w.Expect(w.Decide("undo", p.ID), nil, change.Applied)
	assert.Equal(t, w.Git("status", "--porcelain")+w.Git("rev-parse", "HEAD"), head)

	w.Write("os/.git/MERGE_HEAD", head)
	w.Expect(w.Apply(gatetest.Append(gatetest.BriefPath, "ten")), change.ErrConflict, change.Pending, "a merge")
}
