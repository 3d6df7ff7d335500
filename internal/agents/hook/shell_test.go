package hook_test

import (
	"fmt"
	"strings"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/platform/assert"
)

func TestACommandThatChangesGovernedFilesIsToldItsDraft(t *testing.T) {
	w := onPhone(t, "hermes").World
	// ^ marks where a draft must start. A line without one passes.
	for _, marked := range []string{
		`^hermes config set model.default 'my model'`,
		`^hermes -p work config set a b`,
		`cd /tmp && A=1 ^"$HOME/bin/hermes" skills install maps --yes 2>&1 | tail`,
		"^hermes config set a b\n^hermes tools disable web; hermes config show",
		`^env A='b c' nice -n 5 hermes config set a b`,
		`^npx -y skills@latest add ./maps -g`,
		`^timeout 60 pnpm dlx clawhub install maps`,
		`exec ^bash -lc 'cd /; hermes plugins install a/b'`,
		`if true; then echo "$(^hermes config unset a)"; fi`,
		`hermes update`, `hermes config show`, `hermes skills list`, `hermes config set --help`, `hermes chat -q "config set a b"`, `hermes skills search install`,
		`echo hermes config set a b`, `grep -r "skills add" . # hermes config set a b`, `npx skills list`, `npm install skills`, "cat <<E\nhermes config set a b\nE",
		`aerie draft -- hermes config set a b`, `timeout 60 aerie draft -- npx skills add maps`, `echo 'unclosed`, ``,
		`npm view add-skill version`, `timeout 5 ssh box hermes config set a b`, `env A='b c' echo hermes config set a b`, `npx skills add o/r -l`, `env`, `nice -n 5 ''`,
	} {
		said := hermesCalls(w, "terminal", fmt.Sprintf(`{"command": %q}`, strings.ReplaceAll(marked, "^", "")))
		if !strings.Contains(marked, "^") {
			assert.Equal(t, marked+said, marked)
			continue
		}
		_, line, _ := strings.Cut(said, "\n")
		assert.Equal(t, line, strings.ReplaceAll(marked, "^", "aerie draft -- "))
	}
}

func TestACommandPassesIfWhatItChangesIsNotGoverned(t *testing.T) {
	assert.Equal(t, hermesCalls(apptest.Started(t, ""), "terminal", `{"command": "hermes profile use work"}`), "")
}
