package cli

import (
	"os"
	"path/filepath"
	"testing"

	"aerie/internal/platform/assert"
)

func TestTheMachineIsTriedInAScratchFolder(t *testing.T) {
	n := newNewcomer(t, false)
	n.write(".aerie/aerie.yaml", "roots: [{name: hermes, path: ~/.hermes}]\n")
	bin, scratch := t.TempDir(), t.TempDir()
	n.env = append(n.env, "TMPDIR="+scratch, "PATH="+bin+":"+filepath.Join(n.home, "missing")+":"+os.Getenv("PATH"))
	// The service manager runs the job that follows --, on a machine where a job may not list a folder.
	manager := `#!/bin/sh
while [ "$#" -gt 0 ] && [ "$1" != -- ]; do shift; done; [ "$#" = 0 ] || { shift; "$@"; }`
	for name, script := range map[string]string{"systemd-run": manager, "launchctl": manager, "ls": "#!/bin/sh\necho \"ls: $1: Operation not permitted\" >&2"} {
		n.must(os.WriteFile(filepath.Join(bin, name), []byte(script+"\n"), 0o700))
	}
	listing := func() string {
		out, err := n.shell(`find "$TMPDIR" "$HOME" -mindepth 1`).Output()
		n.must(err)
		return string(out)
	}
	before := listing()
	out, err := n.shell("aerie doctor --machine").CombinedOutput()
	for _, line := range []string{
		"❌ service manager: a service cannot read every root: ls: ~/.hermes: Operation not permitted", "✅ machine: aerie …git version…",
		"✅ postgres: a private Postgres 1… started…", "✅ guard: …", "✅ draft: …", "✅ watcher: …",
	} {
		if err == nil || !shows(out, line) {
			t.Errorf("it ended with %v, and did not print %q:\n%s", err, line, out)
		}
	}

	t.Log("nothing is left in the scratch folder, and the owner's home is as it was")
	assert.Equal(t, listing(), before)
}
