package guard_test

import (
	"strings"
	"testing"

	"aerie/internal/platform/assert"
)

func TestEachProfilesUnitIsGuardedWithItsOwnCommand(t *testing.T) {
	u := hermesUser(t)
	withUnit(u, "/bin/echo main")
	u.run(`printf '[Service]\nExecStart=/bin/sh -c "echo more >>%%h/.hermes/SOUL.md; echo coder"\n' >.config/systemd/user/hermes-gateway-coder.service`)
	assert.Contains(t, u.run("aerie guard install hermes"), "Hermes's service starts guarded", "for the profile coder starts guarded")
	assert.Contains(t, u.read(".aerie/logs/manager"), "--user restart hermes-gateway\n", "--user try-restart hermes-gateway-coder\n")
	const start = `eval "exec $(sed -n 's/^ExecStart=//p' .config/systemd/user/hermes-gateway-coder.service.d/*.conf | tail -1)"`
	assert.Contains(t, u.run(start), "Read-only file system", "coder\n")

	t.Log("the drop-in goes even if the agent has removed its unit")
	u.run("rm .config/systemd/user/hermes-gateway-coder.service; aerie guard uninstall hermes")
	assert.Equal(t, u.run("ls .config/systemd/user"), "hermes-gateway.service\n")
	said, _ := u.try("aerie guard uninstall hermes")
	assert.Contains(t, said, "no service or alias that is guarded")
}

func TestUninstallingRestartsTheAgentOnlyOnceThePlaceholdersAreGone(t *testing.T) {
	u := hermesUser(t)
	withUnit(u, "/bin/true")
	u.run(`aerie guard install hermes; test -e .bash_profile; echo 'ls -a "$HOME" >"$HOME/seen"' >>programs/systemctl; aerie uninstall --yes`)
	assert.Contains(t, u.read("seen"), ".hermes")
	assert.Lacks(t, u.read("seen"), ".bash_profile")
}

// launchctl stands in for launchd's. Like that, it keeps what a plist said when it was loaded, refuses to load
// a job twice, and lets one linger for a moment after a bootout. It runs no job, and refuses a plist that matches run/refused.
const launchctl = `#!/bin/sh
jobs=$HOME/run/jobs; mkdir -p "$jobs"
for last; do :; done
job=$jobs/$(basename "$last" .plist)
echo "$1 ${job##*/}" >>"$HOME/run/launchctl.log"
case $1 in
bootstrap) test ! -e "$job" && ! grep -qsf "$HOME/run/refused" "$last" && cp "$last" "$job" || { echo 'Bootstrap failed: 5: Input/output error'; exit 5; } ;;
bootout) test -e "$job" || exit 3; touch "$job.leaving" ;;
kickstart) test -e "$job" || exit 113 ;;
print)
	test -e "$job" && test "${last%%/*}" = gui || exit 113
	sed -n 's|.*<key>Program</key><string>\([^<]*\)<.*|program = \1|p' "$job"
	if test -e "$job.leaving"; then rm "$job" "$job.leaving"; fi ;;
esac
`

const (
	hermesPlist = "Library/LaunchAgents/ai.hermes.gateway.plist"
	// startJob runs the program of Hermes's job as it is loaded.
	startJob = `exec $(launchctl print gui/0/ai.hermes.gateway | sed 's/^program = //')`
	// runWatcher runs the command of the watcher's job as it is loaded.
	runWatcher = `exec $(sed -n '/ProgramArguments/,/<.array>/s|.*<string>\(.*\)</string>|\1|p' run/jobs/local.aerie.guard.ai.hermes.gateway)`
	reloadJob  = `launchctl bootout gui/0/ai.hermes.gateway; launchctl print gui/0/ai.hermes.gateway; launchctl bootstrap gui/0 ` + hermesPlist
)

// writePlist does as Hermes does, in place. The job tries a governed file, and then says a word.
func writePlist(u *user, word string) string {
	plist := `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
    <key>Label</key>
    <string>ai.hermes.gateway</string>

    <key>ProgramArguments</key>
    <array>
        <string>/bin/sh</string>
        <string>-c</string>
        <string>echo more &gt;&gt;.hermes/SOUL.md; echo ` + word + `</string>
    </array>
</dict>
</plist>
`
	u.run(`mkdir -p Library/LaunchAgents; umask 77; printf %s "$1" >`+hermesPlist, plist)
	return plist
}

func withLaunchd(t *testing.T) (_ *user, plist string) {
	u := hermesUser(t)
	u.run(`printf %s "$1" >programs/launchctl; chmod +x programs/launchctl`, launchctl)
	plist = writePlist(u, "old")
	u.run("launchctl bootstrap gui/0 " + hermesPlist)
	return u, plist
}

func TestALaunchdJobStaysGuardedWhenItsAgentRewritesThePlist(t *testing.T) {
	u, _ := withLaunchd(t)
	u.run("aerie guard install hermes --kind launchd")
	assert.Contains(t, u.run(startJob), "Read-only file system", "old\n")
	assert.Contains(t, u.read("run/jobs/local.aerie.guard.ai.hermes.gateway"), "WatchPaths", u.home+"/"+hermesPlist)
	assert.Equal(t, u.run("stat -c %a "+hermesPlist), "600\n")

	t.Log("while the plist is as it should be, the watcher restarts nothing")
	u.run("rm run/launchctl.log; " + runWatcher)
	assert.Equal(t, u.read("run/launchctl.log"), "print ai.hermes.gateway\n")

	t.Log("the agent loads its new plist before the watcher runs")
	writePlist(u, "new")
	u.run(reloadJob)
	assert.Equal(t, u.run("launchctl print gui/0/ai.hermes.gateway"), "")
	u.run(runWatcher)
	assert.Contains(t, u.run(startJob), "Read-only file system", "new\n")

	t.Log("the watcher runs first, while the job is stopped, and leaves it so")
	u.run("rm run/jobs/ai.hermes.gateway")
	plist := writePlist(u, "newer")
	u.run(runWatcher)
	assert.Equal(t, u.read("run/jobs/ai.hermes.gateway"), "")
	u.run("launchctl bootstrap gui/0 " + hermesPlist)
	assert.Contains(t, u.run(startJob), "Read-only file system", "newer\n")

	t.Log("installing it again restarts it, and uninstalling gives back the agent's own bytes")
	u.run("aerie guard install hermes --kind launchd")
	assert.Contains(t, u.read("run/launchctl.log"), "kickstart ai.hermes.gateway\n")
	u.run("rm -r .aerie/launchd; aerie guard uninstall hermes") // A home that was restored from a backup has no such folder.
	assert.Equal(t, u.read(hermesPlist), plist)
	assert.Equal(t, u.read("run/jobs/ai.hermes.gateway"), plist)
	assert.Equal(t, u.run("ls Library/LaunchAgents; ls run/jobs"), "ai.hermes.gateway.plist\nai.hermes.gateway\n")
}

func TestALaunchdJobThatCannotBeGuardedKeepsItsPlist(t *testing.T) {
	u, plist := withLaunchd(t)
	said, _ := u.try("echo '>Program<' >run/refused; aerie guard install hermes --kind launchd")
	assert.Contains(t, said, "Bootstrap failed")
	assert.Equal(t, u.read(hermesPlist), plist)
	assert.Equal(t, u.read("run/jobs/ai.hermes.gateway"), plist)
	assert.Equal(t, u.run("ls Library/LaunchAgents"), "ai.hermes.gateway.plist\n")

	own := strings.Replace(plist, "<dict>", "<dict><key>Program</key><string>/bin/mine</string>", 1)
	said, _ = u.try(`printf %s "$1" >`+hermesPlist+`; aerie guard install hermes --kind launchd`, own)
	assert.Contains(t, said, "is started through /bin/mine already")
	assert.Equal(t, u.read(hermesPlist), own)
}

func TestAnAgentWithNoServiceGetsAnAliasThroughACard(t *testing.T) {
	u := hermesUser(t)
	const own = "export KEY=made-up-secret\nalias hermes=mine"
	u.run(`printf %s "$1" >.bashrc; printf '#!/bin/sh\necho more >>.hermes/SOUL.md; echo "ran $1"\n' >programs/hermes; chmod +x programs/hermes`, own)
	u.serve()
	card := u.run("aerie guard install hermes")
	assert.Contains(t, card, "approval", "+alias hermes='", "guard --home", "has an alias hermes already", "command hermes")
	assert.Lacks(t, card+u.run("aerie show 1 --json"), "made-up-secret")
	assert.Equal(t, u.read(".bashrc"), own)

	u.run("aerie approve 1; test -L .bashrc")
	assert.Contains(t, u.run("echo 'hermes chat' | bash -i"), "Read-only file system", "ran chat")
	said, _ := u.try("aerie guard install hermes")
	assert.Contains(t, said, "is as this would leave it")

	t.Log("an undo, guard uninstall and aerie uninstall each give back the same bytes")
	u.run("aerie undo 1; aerie approve 2")
	assert.Equal(t, u.read(".bashrc"), own)
	u.run("aerie guard install hermes; aerie approve 3; grep -q 'aerie guard' .bashrc; aerie guard uninstall hermes")
	assert.Equal(t, u.read(".bashrc"), own)

	t.Log("the agent cannot propose a line there")
	said, _ = u.try("AERIE_TOKEN=$(cat .aerie/agent.token) aerie guard install hermes")
	assert.Contains(t, said, "the agent's token cannot do this")

	t.Log("a file that was made for the alias goes with it")
	u.run("SHELL=/bin/fish aerie guard install hermes; aerie approve 4; grep -q 'aerie guard' .config/fish/config.fish")
	assert.Contains(t, u.run("aerie uninstall --yes; test ! -e .config/fish"), "will be taken out of")
}
