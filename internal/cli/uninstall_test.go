package cli

import (
	"os"
	"testing"

	"aerie/internal/platform/assert"
)

func TestUninstallDeletesOnlyAHomeThatIsAllAeries(t *testing.T) {
	n := newNewcomer(t, false)
	n.write("Documents/thesis.md", "mine\n")
	n.must(os.Symlink("Documents", string(n.aerie())))
	n.run("aerie init --yes >/dev/null && ! aerie uninstall --yes --delete-home 2>&1", "aerie: …thesis.md…\n")
	assert.Equal(t, n.read("Documents/thesis.md"), "mine\n")

	t.Log("a home that is a link goes with its tokens")
	n.run("mv Documents/thesis.md . && aerie uninstall --yes --delete-home", "…Its home is deleted.\n")
	assert.Equal(t, n.read("Documents/owner.token"), "")
}
