package watch_test

import (
	"os"
	"testing"

	"aerie/internal/change"
	"aerie/internal/platform/assert"
)

// `aerie init` watches both a link and the file that it leads to.
func TestAFileThatIsWatchedByTwoNamesGetsOneCard(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write("os/dotfiles/notes.md", "one\n")
	w.Must(os.Symlink("../os/dotfiles/notes.md", w.Path("hermes/notes.md")))
	w.Configure("  - {match: 'hermes:notes.md', tier: free, watch: notify}\n  - {match: 'os:dotfiles/notes.md', tier: free, watch: notify}\n")
	w.Start()
	w.Write("os/dotfiles/notes.md", "two\n")
	assert.Contains(t, w.seen(1).Diff, "+two")
	w.Write("os/dotfiles/notes.md", "three\n")
	assert.Contains(t, w.seen(2).Diff, "+three")
	w.Expect(w.Decide("reject", 2), nil, change.Rejected)
	w.seen(2)
	assert.Equal(t, w.Read("hermes/notes.md")+w.notices, "one\n")
}
