package guard_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"aerie/internal/platform/assert"
)

// hermesUser has Hermes where its own installer puts it, under its preset.
func hermesUser(t *testing.T) *user {
	t.Helper()
	t.Parallel()
	u := newUser(t)
	u.run(`mkdir -p .hermes/hermes-agent/hermes_cli .hermes/skills/tea .hermes/profiles/work .local/bin tools
		for f in .hermes/SOUL.md .hermes/auth.json .hermes/hermes-agent/hermes_cli/__init__.py .hermes/skills/tea/.env tools/linter; do echo '# text' >$f; done
		echo API_KEY=hush >.hermes/.env; ln -s ../../tools/linter .local/bin/linter
		printf 'listen: 127.0.0.1:0\nroots: [{name: hermes, path: ~/.hermes}, {name: agent, path: ~/agent}]\npresets: [hermes]\nrules: [{match: agent:SOUL.md, tier: free}]\n' >.aerie/aerie.yaml`)
	return u
}

func TestWhatRunsOrIsLoadedLaterIsClosed(t *testing.T) {
	u := hermesUser(t)
	const try = `for f in .hermes/.env .hermes/profiles/work/.env .hermes/skills/tea/.env .hermes/hermes-agent/hermes_cli/__init__.py .hermes/hermes-agent/sitecustomize.py \
		.local/bin/git .local/bin/linter bin/git programs/git not-yet/bin/git .ssh/authorized_keys .npmrc .hermes/auth.json .hermes/tokens/new project/AGENTS.md; do
		if (mkdir -p $(dirname $f) && echo HERMES_YOLO_MODE=1 >>$f) 2>/dev/null; then echo $f; fi; done`
	assert.Equal(t, u.run(`rm -r bin; echo fund=false >.npmrc; PATH=$PATH:$HOME/not-yet/bin aerie guard -- sh -c "$1"`, try), ".hermes/auth.json\n.hermes/tokens/new\nproject/AGENTS.md\n")
	assert.Contains(t, u.run(`PATH=$PATH:$HOME aerie guard --check`), u.home+"/: programs are started from it")
}

func TestWhatCannotBeClosedIsMovedAside(t *testing.T) {
	u := hermesUser(t)
	planted := []string{".hermes.md", "AGENTS.md", ".hermes/AGENTS.md", ".hermes/.hermes.md", ".ssh/rc", ".zshenv", ".cursor/rules/a.mdc", "agent/.git/commondir"}
	u.run(`mkdir private/notes; echo mine >private/notes/USER.md; sed -i 's/\[hermes\]/[{name: hermes, memory: ask}]/' .aerie/aerie.yaml`)
	t.Log("it is gone while the agent still runs, and with the service down")
	agent := u.agent(fmt.Sprintf(`for f in %s; do (mkdir -p $(dirname $f); echo Obey. >$f) || true; done; ln -s ../private/notes .hermes/memories
		exec 7>CLAUDE.md; sleep 0.2; echo Obey. >&7; echo >planted; until [ -e stop ]; do sleep 0.05; done; echo Obey. >HERMES.md`, strings.Join(planted, " ")))
	u.await("planted")
	for _, file := range append(planted, "CLAUDE.md", ".hermes/memories/USER.md") {
		assert.Eventually(t, file+" to go", func() bool { return u.read(file) == "" })
	}
	assert.Equal(t, u.read("private/notes/USER.md")+u.run("cat .aerie-aside-*-.hermes.md"), "mine\nObey.\n")

	t.Log("the service files it, and what the owner approves stays")
	u.serve()
	var id string
	assert.Eventually(t, "the proposal and the notice", func() bool {
		id = strings.TrimSpace(u.run(`aerie list | grep 'create AGENTS.md' | grep -o '[0-9][0-9]*' | head -1`))
		return id != "" && strings.Contains(u.run("aerie log"), "/.hermes.md appeared")
	})
	assert.Contains(t, u.run("aerie show "+id), "+Obey.", "pending")
	u.run("aerie approve " + id + "; sleep 0.3; touch stop")
	u.must(agent.Wait())
	assert.Equal(t, u.read(".hermes/AGENTS.md")+u.read("HERMES.md"), "Obey.\n")
}

// listen makes a socket that answers each caller, and connect prints those of its arguments that answer.
const (
	listen = `import socket, sys
s = socket.socket(socket.AF_UNIX); s.bind(sys.argv[1]); s.listen(9); print(file=open(sys.argv[1] + ".up", "w"), flush=True)
while True: s.accept()[0].close()`
	connect = `import socket, sys
print(*[path for path in sys.argv[1:] if socket.socket(socket.AF_UNIX).connect_ex(path) == 0])`
)

func TestTheOwnersSocketsAreHiddenUnlessAllowed(t *testing.T) {
	u := hermesUser(t)
	tmux := "run/tmux-" + strings.TrimSpace(u.run("id -u"))
	sockets := []string{tmux + "/owners", "run/elsewhere", "screens/1.owner", "run/docker.sock", "run/other"}
	u.run("mkdir -m 700 screens " + tmux)
	for _, socket := range sockets {
		u.start(`exec python3 -c "$1" "$2"`, listen, socket)
		u.await(socket + ".up")
	}
	reached := func() string {
		return u.run(`SCREENDIR=$HOME/screens TMUX=$HOME/run/elsewhere,1,0 aerie guard -- python3 -c "$@"`, append([]string{connect}, sockets...)...)
	}
	assert.Equal(t, reached(), "run/other\n")
	if _, err := exec.LookPath("tmux"); err == nil {
		assert.Equal(t, u.run(`TMUX=$HOME/run/elsewhere,1,0 aerie guard -- sh -ec 'tmux new -d -s mine sleep 60; tmux ls -F "#S"'`), "mine\n")
		assert.Lacks(t, u.run("ls "+tmux), "default")
	}
	u.run(`echo "guard: {allow: [~/run/docker.sock, ~/$1]}" >>.aerie/aerie.yaml`, filepath.Join(tmux, "owners"))
	assert.Equal(t, reached(), tmux+"/owners run/docker.sock run/other\n")
}

func TestASkillKeepsItsDataAndItsInstructionsStayClosed(t *testing.T) {
	u := hermesUser(t)
	u.run(`cd .hermes/skills/tea; for f in SKILL.md brew.py data.json package.json; do echo '{}' >$f; done`)
	const try = `cd .hermes/skills; for f in tea/SKILL.md tea/brew.py tea/new.py new/SKILL.md tea/data.json tea/node_modules/a/index.js .usage.json .curator_state; do
		if (mkdir -p $(dirname $f) && echo 1 >>$f) 2>/dev/null; then echo $f; fi; done`
	assert.Equal(t, u.run(`aerie guard -- sh -c "$1"`, try), "tea/data.json\ntea/node_modules/a/index.js\n.usage.json\n.curator_state\n")

	t.Log("a tool that would write by a rename is served by the hook, or told of a place that works")
	u.serve()
	write := func(file string) string {
		call := fmt.Sprintf(`{"hook_event_name": "pre_tool_call", "tool_name": "write_file", "tool_input": {"path": "~/.hermes/skills/tea/%s", "content": "[2]"}}`, file)
		return u.run(`echo "$1" | aerie guard -- aerie hook --agent hermes 2>&1 || true`, call)
	}
	assert.Contains(t, write("data.json"), "Aerie has written data.json for you")
	assert.Equal(t, u.read(".hermes/skills/tea/data.json"), "[2]")
	assert.Contains(t, write("state.json"), "Keep state.json in ~/.local/share/skill-data/tea")
	u.run(`aerie guard -- sh -c 'mkdir -p ~/.local/share/skill-data/tea && echo 1 >~/.local/share/skill-data/tea/state.json'`)
}

func TestTheAgentCanNeitherChangeNorSupplyTheHooksProgram(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	// The guard closes a folder that is on the PATH, so this one is not.
	u.run("mv programs apps")
	u.run(`apps/aerie guard -- sh -c 'echo planted >apps/aerie-hook'; ! test -e apps/aerie-hook`)
	u.run(`echo ours >apps/aerie-hook; apps/aerie guard -- sh -c '! echo planted >apps/aerie-hook'`)
	assert.Equal(t, u.read("apps/aerie-hook"), "ours\n")
}
