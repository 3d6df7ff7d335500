package files_test

import (
	"fmt"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

func TestANewScriptCanBeRun(t *testing.T) {
	w := gatetest.Started(t, "")
	made := w.Apply(gatetest.Put("os:run.sh", "#!/bin/sh\necho ran\n"), gatetest.Put("os:notes.md", "# Notes\n"))
	w.Expect(made, nil, change.Applied)
	assert.Equal(t, fmt.Sprintf("%q %q", made.Paths[0].Mode, made.Paths[1].Mode), `"" "755"`)
	assert.Equal(t, strings.Fields(w.Git("ls-tree", "HEAD", "run.sh"))[0], "100755")
	assert.Equal(t, strings.Fields(w.Git("ls-tree", "HEAD", "notes.md"))[0], "100644")
	assert.Equal(t, w.Propose(gatetest.Append("os:run.sh", "echo again")).Paths[0].Mode, "755")

	// One that its owner keeps without the bit comes back without it.
	w.Write("os/sourced.sh", "#!/bin/sh\n")
	undo := w.Decide("undo", w.Apply(gatetest.Delete("os:sourced.sh")).ID)
	w.Expect(w.Decide("approve", undo.ID), nil, change.Applied)
	assert.Equal(t, strings.Fields(w.Git("ls-tree", "HEAD", "sourced.sh"))[0], "100644")
}

func TestALinkOutOfTheRootsSaysWhatToAdd(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Write("dotfiles/agent/SOUL.md", "Be brief.\n")
	w.Run("ln", "-sf", w.Path("dotfiles/agent/SOUL.md"), w.Path("hermes/SOUL.md"))
	w.Run("ln", "-s", w.Path("dotfiles/agent/env"), w.Path("hermes/.env"))
	assert.Contains(t, w.Offer(gatetest.Append("hermes:SOUL.md", "Be kind.")).Outcome, fmt.Sprintf("adds {name: linked, path: %q, only_named: true} to roots", w.Path("dotfiles/agent")))
	assert.Lacks(t, w.Offer(gatetest.Append("hermes:.env", "A=b")).Outcome, "aerie.yaml")
}
