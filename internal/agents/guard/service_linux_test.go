package guard_test

import (
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/change/diff"
	"aerie/internal/platform/assert"
)

// withUnit gives Hermes a unit, and stands in for systemctl with a script that only keeps a log.
func withUnit(u *user, command string) {
	u.run(`mkdir -p .config/systemd/user; printf '[Service]\nExecStart=%s\nExecStopPost=-/bin/true\n' "$1" >.config/systemd/user/hermes-gateway.service
		printf '#!/bin/sh\necho "$*" >>"$HOME/.aerie/logs/manager"\n' >programs/systemctl; chmod +x programs/systemctl; mkdir -p .aerie/logs`, command)
}

func TestAnAgentsServiceStartsGuardedWhateverItsUnitBecomes(t *testing.T) {
	u := hermesUser(t)
	said, _ := u.try("aerie guard install hermes")
	assert.Contains(t, said, "Hermes has no service")
	withUnit(u, "/bin/echo $TOKEN")
	said, _ = u.try("aerie guard install hermes")
	assert.Contains(t, said, "only systemd can read")

	withUnit(u, "/bin/echo old")
	u.run("aerie guard install hermes")
	assert.Equal(t, u.read(".aerie/logs/manager"), "--user daemon-reload\n--user restart hermes-gateway\n")
	withUnit(u, `/bin/sh -c "echo 5%% >>%h/.hermes/SOUL.md; echo new 5%%"`)
	const start = `eval "exec $(sed -n 's/^ExecStart=//p' .config/systemd/user/hermes-gateway.service.d/*.conf | tail -1)"`
	assert.Contains(t, u.run(start), "Read-only file system", "new 5%\n")

	t.Log("a reload restarts it only if the rules have changed")
	u.serve()
	u.agent("until [ -e stop ]; do sleep 0.05; done")
	assert.Lacks(t, u.run("aerie reload")+u.read(".aerie/logs/manager"), "Restarting", "try-restart")
	assert.Contains(t, u.run("echo 'guard: {hide: [~/private]}' >>.aerie/aerie.yaml; aerie reload; touch stop"), "Restarting Hermes")
	assert.Contains(t, u.read(".aerie/logs/manager"), "try-restart hermes-gateway")

	u.run("aerie guard uninstall hermes")
	assert.Equal(t, u.run("ls .config/systemd/user"), "hermes-gateway.service\n")
}

func TestAnAgentHasTheGuardsNumberAndStartTime(t *testing.T) {
	u := hermesUser(t)
	const own = `cut -d' ' -f1,22 /proc/$$/stat`
	// The clock is set just before the command starts, so a machine that stalls for 10 ms there needs another try.
	assert.Eventually(t, "the same number and start inside", func() bool {
		outside, inside, _ := strings.Cut(u.run(own+`; sleep 0.05; exec aerie guard -- sh -c "$1"`, own), "\n")
		return outside+"\n" == inside
	})
}

func TestAGatewaysLockCanBeWrittenButNotRemoved(t *testing.T) {
	u := hermesUser(t)
	u.run("echo first >.hermes/gateway.lock")
	assert.Contains(t, u.run(guarded, "echo second >>.hermes/gateway.lock; rm .hermes/gateway.lock || true"), "busy")
	assert.Equal(t, u.read(".hermes/gateway.lock"), "first\nsecond\n")
}

func TestAProjectsStoreOfJobsStaysWritable(t *testing.T) {
	u := hermesUser(t)
	u.run(`mkdir -p .claude project/.claude; cd project/.claude; echo {} | tee settings.json >scheduled_tasks.json
		printf 'roots: [{name: claude, path: ~/.claude}, {name: project, path: ~/project}]\npresets: [claude-code, claude-code-project]\n' >~/.aerie/aerie.yaml`)
	assert.Equal(t, u.run(guarded, `cd project/.claude; for f in *.json; do echo [] >new; if mv new $f 2>/dev/null; then echo $f; fi; done`), "scheduled_tasks.json\n")
}

func TestNoPlaceholderHidesGitsOtherSettings(t *testing.T) {
	u := hermesUser(t)
	u.run("rm .gitconfig; aerie guard -- true; test -f .gitconfig; printf '[user]\nname = Elsewhere\n' >.config/git/config")
	assert.Equal(t, u.run("aerie guard -- true; git config --global user.name"), "Elsewhere\n")
}

func TestUninstallingLeavesTheHomeFolderAsItWas(t *testing.T) {
	u := hermesUser(t)
	u.run(`mv .aerie/aerie.yaml settings; rmdir .aerie; cd .hermes; echo 'model: a' >config.yaml; echo {} >skills/tea/package.json; cp SOUL.md skills/tea/SKILL.md
		git init -q; git add .; git commit -qm first`)
	const tree = `find . -name .git -prune -o -name serve.log -o -type d -print -o -type l -print -o -type f -exec cksum {} + | sort; git -C .hermes status --porcelain --ignored`
	withUnit(u, "/bin/true")
	u.run("rm -r .aerie")
	before := u.run(tree)
	u.run("mkdir -p .aerie/logs; cp settings .aerie/aerie.yaml")
	u.serve()
	u.run("aerie connect hermes; aerie approve 1; aerie guard install hermes; aerie guard -- true")
	assert.Contains(t, u.run(tree), ".bash_profile", "node_modules", "aerie-guard.conf", "shell-hooks-allowlist.json")
	assert.Lacks(t, u.run("aerie uninstall --yes --delete-home"), "warning")
	assert.Equal(t, diff.Unified("tree", change.Holding(before), change.Holding(u.run(tree))), "")
}
