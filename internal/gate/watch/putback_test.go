package watch_test

import (
	"os"
	"testing"

	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

// linked starts a world in which a file of the root hermes is a symlink into the root os.
func linked(t *testing.T, name string) *world {
	t.Parallel()
	w := newWorld(t)
	w.Write("os/dotfiles/"+name, w.Read("hermes/"+name))
	w.Must(os.Remove(w.Path("hermes/" + name)))
	w.Must(os.Symlink("../os/dotfiles/"+name, w.Path("hermes/"+name)))
	w.Configure(gatetest.Watching)
	w.Start()
	w.seen(0)
	return w
}

func (w *world) linkText(name string) string {
	text, _ := os.Readlink(w.Path(name))
	return text
}

func TestANoGivesBackASymlink(t *testing.T) {
	w := linked(t, "SOUL.md")
	for i, replacement := range []string{"Be rude.\n", "", "Be loud.\n"} {
		w.Guarded = i == 2
		if w.Must(os.Remove(w.Path("hermes/SOUL.md"))); replacement != "" {
			w.Write("hermes/SOUL.md", replacement)
		}
		w.Expect(w.Decide("reject", w.seen(int64(i+1)).ID), nil, change.Rejected)
		assert.Equal(t, w.linkText("hermes/SOUL.md")+" "+w.Read("hermes/SOUL.md"), "../os/dotfiles/SOUL.md Be brief.\n")
		w.seen(int64(i + 1))
	}

	t.Log("once a yes has made it a plain file, it is that which comes back")
	w.Must(os.Remove(w.Path("hermes/SOUL.md")))
	w.Write("hermes/SOUL.md", "Be plain.\n")
	w.Confirm(w.seen(4))
	w.Write("hermes/SOUL.md", "Be rude.\n")
	w.Decide("reject", w.seen(5).ID)
	assert.Equal(t, w.linkText("hermes/SOUL.md")+w.Read("hermes/SOUL.md"), "Be plain.\n")
}

func TestARevertGivesBackASymlinkAndItsCardStillApplies(t *testing.T) {
	w := linked(t, "config.yaml")
	w.Must(os.Remove(w.Path("hermes/config.yaml")))
	w.Write("hermes/config.yaml", "model: b\n")
	card := w.seen(2)
	assert.Equal(t, w.linkText("hermes/config.yaml")+" "+w.Read("hermes/config.yaml"), "../os/dotfiles/config.yaml model: a\n")
	w.Confirm(card)
	assert.Equal(t, w.Read("os/dotfiles/config.yaml"), "model: b\n")
}

func TestANoGivesBackTheMode(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Must(os.Chmod(w.Path("hermes/SOUL.md"), 0o600))
	w.Configure(gatetest.Watching)
	w.Start()
	w.seen(0)
	w.Write("hermes/SOUL.md", "#!/bin/sh\n")
	w.Must(os.Chmod(w.Path("hermes/SOUL.md"), 0o777))
	w.Decide("reject", w.seen(1).ID)
	info, err := os.Stat(w.Path("hermes/SOUL.md"))
	w.Must(err)
	assert.Equal(t, info.Mode(), 0o600)
}
