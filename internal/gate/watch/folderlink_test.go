package watch_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

const (
	tea          = "hermes/skills/tea"
	teaLink      = "../../os/dotfiles/tea"
	skillsRule   = "  - {match: 'hermes:skills/**', watch: notify}\n"
	dotfilesRule = "  - {match: 'os:dotfiles/tea/**', watch: notify}\n"
)

// linkedSkill starts a world in which a skill's folder is a symlink into the root os.
func linkedSkill(t *testing.T, rules string) *world {
	t.Parallel()
	w := newWorld(t)
	w.Write("os/dotfiles/tea/SKILL.md", "Brew.\n")
	w.Write("os/dotfiles/tea/scripts/boil.sh", "boil\n")
	w.Must(os.MkdirAll(w.Path("hermes/skills"), 0o700))
	w.Must(os.Symlink(teaLink, w.Path(tea)))
	w.Configure(rules)
	w.Start()
	w.seen(0)
	return w
}

// hasItsLink checks that the link is back, with what it led to, and that the newest card is still the one numbered id.
func (w *world) hasItsLink(id int64) {
	w.T.Helper()
	w.seen(id)
	assert.Equal(w.T, w.linkText(tea)+" "+w.Read(tea+"/SKILL.md")+w.Read(tea+"/scripts/boil.sh"), teaLink+" Brew.\nboil\n")
}

func TestANoGivesBackALinkToAFolder(t *testing.T) {
	w := linkedSkill(t, skillsRule+dotfilesRule)
	w.Must(os.Remove(w.Path(tea)))
	assert.Contains(t, w.seen(1).Diff, "-Brew.", "-boil")
	w.Expect(w.Decide("reject", 1), nil, change.Rejected)
	w.hasItsLink(1)

	t.Log("a folder in its place is compared with what the link led to, also under a guard and after a stop")
	w.Stop()
	w.Must(os.Remove(w.Path(tea)))
	w.Write(tea+"/SKILL.md", "Spill.\n")
	w.Guarded = true
	w.Start()
	assert.Contains(t, w.seen(2).Diff, "-Brew.\n+Spill.", "-boil")
	w.Expect(w.Decide("reject", 2), nil, change.Rejected)
	w.hasItsLink(2)
	left, err := os.ReadDir(w.Path("hermes/skills"))
	w.Must(err)
	assert.Equal(t, len(left), 1)
	assert.Equal(t, w.notices, "")
}

func TestANoKeepsWhatElseStoodInPlaceOfALink(t *testing.T) {
	w := linkedSkill(t, "  - {match: 'hermes:skills/**', except: ['skills/.*/**', '**/*.log'], watch: notify}\n"+dotfilesRule)
	w.Must(os.Remove(w.Path(tea)))
	w.seen(1)
	w.Write(tea+"/notes.md", "Mine.\n")
	w.Write(tea+"/runs.log", "On no card.\n")
	assert.Contains(t, w.seen(2).Diff, "-Brew.", "+Mine.")
	w.Expect(w.Decide("reject", 2), nil, change.Rejected)
	w.hasItsLink(2)
	aside, err := filepath.Glob(w.Path("hermes/skills/.aerie-aside-*-tea/runs.log"))
	w.Must(err)
	assert.Equal(t, len(aside), 1)
}

func TestAFolderThatWasAcceptedInPlaceOfALinkStays(t *testing.T) {
	for name, c := range map[string]struct {
		skill string
		cards int64
	}{"by a yes": {"Steep.\n", 1}, "as an exact copy": {"Brew.\n", 0}} {
		t.Run(name, func(t *testing.T) {
			w := linkedSkill(t, skillsRule+dotfilesRule)
			w.Must(os.Remove(w.Path(tea)))
			w.Write(tea+"/SKILL.md", c.skill)
			w.Write(tea+"/scripts/boil.sh", "boil\n")
			if card := w.seen(c.cards); c.cards > 0 {
				w.Confirm(card)
			}
			w.Write(tea+"/scripts/boil.sh", "burn\n")
			w.Expect(w.Decide("reject", w.seen(c.cards+1).ID), nil, change.Rejected)
			assert.Equal(t, w.linkText(tea)+w.Read(tea+"/SKILL.md")+w.Read(tea+"/scripts/boil.sh"), c.skill+"boil\n")
			assert.Equal(t, w.Read("os/dotfiles/tea/SKILL.md"), "Brew.\n")
		})
	}
}

func TestALinkAboveWhatARuleNamesComesBackToo(t *testing.T) {
	w := linkedSkill(t, "  - {match: 'hermes:skills/tea/*.md', watch: notify}\n")
	w.Must(os.Remove(w.Path(tea)))
	w.Expect(w.Decide("reject", w.seen(1).ID), nil, change.Rejected)
	w.hasItsLink(1)
}

func TestALinkWithNoApprovedFileBehindItGetsANotice(t *testing.T) {
	w := linkedSkill(t, skillsRule)
	w.Must(os.Remove(w.Path(tea)))
	w.seen(0)
	assert.Contains(t, w.notices, "dotfiles/tea that stood here is gone")
	w.Write(tea+"/SKILL.md", "Spill.\n")
	w.Expect(w.Decide("reject", w.seen(1).ID), nil, change.Rejected)
	w.hasItsLink(1)
}

func TestARevertGivesBackALinkToAFolder(t *testing.T) {
	const revert = "  - {match: 'hermes:skills/**', watch: revert}\n"
	t.Run("with approved files behind it", func(t *testing.T) {
		w := linkedSkill(t, revert+dotfilesRule)
		w.Must(os.Remove(w.Path(tea)))
		w.Write(tea+"/SKILL.md", "Spill.\n")
		w.hasItsLink(2)
		w.Confirm(w.Get(2))
		assert.Equal(t, w.Read("os/dotfiles/tea/SKILL.md")+w.Read(tea+"/scripts/boil.sh"), "Spill.\n"+gatetest.Absent)
	})
	t.Run("with none", func(t *testing.T) {
		w := linkedSkill(t, revert)
		w.Must(os.Remove(w.Path(tea)))
		w.hasItsLink(0)
		assert.Contains(t, w.notices, "It has been put back.")
		w.Must(os.Remove(w.Path(tea)))
		w.Write(tea+"/SKILL.md", "Spill.\n")
		w.look(2 * time.Second)
		assert.Equal(t, w.linkText(tea)+" "+w.Read(tea+"/SKILL.md"), teaLink+" Brew.\n")
	})
}
