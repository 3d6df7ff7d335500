package app_test

import (
	"net/http"
	"os/exec"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

func TestAScriptThatDoesNotParseIsRefused(t *testing.T) {
	w := apptest.Started(t, "")
	ran := w.Path("ran")
	for _, c := range []struct{ program, name, good, bad string }{
		{"node", "generate-status.js", "require('fs').writeFileSync('" + ran + "', '')\n", "const status = {;\n"},
		{"node", "module.js", "import fs from 'fs'\nawait fs.promises.writeFile('" + ran + "', '')\n", "import fs from\n"},
		{"python3", "sync.py", "open('" + ran + "', 'w')\n", "def sync(:\n"},
		{"bash", "backup.sh", "touch " + ran + "\n", "if true; then\n"},
		{"sh", "nightly", "#!/bin/sh\ntouch " + ran + "\n", "#!/bin/sh\nfor x in a; do\n"},
	} {
		if _, err := exec.LookPath(c.program); err != nil {
			t.Log(c.program, "is not installed")
			continue
		}
		w.Expect(w.Offer(gatetest.Put("os:"+c.name, c.bad)), http.StatusUnprocessableEntity, change.Refused, c.name+" would not parse")
		w.Propose(gatetest.Put("os:"+c.name, c.good))
	}
	assert.Equal(t, w.Read("ran"), gatetest.Absent)
}
