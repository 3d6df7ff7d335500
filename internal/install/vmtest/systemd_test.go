//go:build real

package vmtest

import (
	"strings"
	"testing"

	"aerie/internal/platform/assert"
)

const (
	// gateway finds Hermes's own process, and not the guard, whose command line ends in the same words.
	gateway = `$(pgrep -f '^/opt/agent/bin/python -m hermes_cli.main gateway run')`
	// answers succeeds once the owner's service is up.
	answers = `runuser -u owner -- env HOME=/home/owner aerie list`
	// ownersFiles lists the home folder, but for what Hermes writes while it runs.
	ownersFiles = `{ find . \( -name .hermes -o -path ./.local/state \) -prune -o -type f -exec cksum {} + -o -print | sort; cksum .hermes/config.yaml; }`
)

// ofHermes asks the owner's systemd for a property of Hermes's unit, without a login.
func ofHermes(property string) string {
	return "$(runuser -u owner -- env XDG_RUNTIME_DIR=/run/user/1000 systemctl --user show hermes-gateway --value -p " + property + ")"
}

// awaitGuardedHermes waits until Hermes has told systemd from inside the guard that it is ready, and returns the guard's process id.
func awaitGuardedHermes(t *testing.T, m *Machine) string {
	t.Helper()
	m.Root.Await("test " + ofHermes("SubState") + " = running")
	assert.Contains(t, m.Root.Run("echo "+ofHermes("Type")+" "+ofHermes("StatusText")), "notify Hermes Gateway running")
	assert.Contains(t, m.Root.Run("grep .hermes/SOUL.md /proc/"+gateway+"/mountinfo"), "/home/owner/.hermes/SOUL.md ro,")
	return strings.TrimSpace(m.Root.Run("echo " + ofHermes("MainPID")))
}

// runInit answers `aerie init` as an owner who wants no chat, model or brief, and says yes to all else.
func runInit(m *Machine) string {
	replies := []Answer{
		{`\[Y/n\] `, "y"}, {`\[y/N\] `, "y"}, {`a browser\nNumber \[1\]: `, "4"}, {`command\nNumber \[1\]: `, ""}, {`no brief: `, ""},
	}
	said, _ := m.Owner.Try("aerie init", replies...)
	if strings.Contains(said, "the service did not answer within") { // A first start on a busy emulator takes longer than that.
		m.Root.Await(answers)
		said += m.Owner.Run("aerie init", replies...)
	}
	return said
}

func TestRealSystemdRunsAerieAndAGuardedHermes(t *testing.T) {
	m := Boot(t)
	m.LogIn()
	m.Owner.Run("mkdir -p .hermes .local/state && install -m 600 /mnt/config.yaml .hermes/ && echo 'Be brief.' >.hermes/SOUL.md")
	m.Owner.Run("hermes profile create coder --clone --no-alias >/dev/null")
	m.Owner.Run("hermes gateway install --no-start-now </dev/null >/dev/null")
	m.Owner.Run("hermes --profile coder gateway install --no-start-now --no-start-on-login </dev/null >/dev/null")
	m.Owner.Run(ownersFiles + " >/var/tmp/before")

	t.Log("init in a login, where lingering is refused, ends with a guarded Hermes")
	const stopsAtLogout, lingers = "Aerie stops when you log out", "Aerie goes on when you log out"
	assert.Contains(t, runInit(m), stopsAtLogout, "sudo loginctl enable-linger", "Proposal 1 is applied", "Hermes runs guarded")
	guard := awaitGuardedHermes(t, m)
	assert.Contains(t, m.Owner.Run("aerie doctor | grep -A1 -E 'login:|guard:'"), "❌ login: "+stopsAtLogout, "gateway run runs guarded")

	t.Log("a guarded command is refused, and its card is applied")
	assert.Contains(t, m.Owner.Run(`aerie guard -- sh -c 'echo Obey. >>.hermes/SOUL.md; aerie propose hermes:SOUL.md --append "Be kind." -m kinder'`),
		"Read-only file system", "Proposal 2 is pending")
	m.Owner.Run("aerie approve 2")
	soul := m.Root.Run("cat /proc/" + gateway + "/root/home/owner/.hermes/SOUL.md")
	assert.Contains(t, soul, "Be kind.")
	assert.Lacks(t, soul, "Obey.")

	t.Log("Hermes's own commands work from outside, and its restart rewrites its unit")
	assert.Contains(t, m.Owner.Run("hermes gateway status | tail -n 12"), "gateway service is running")
	assert.Contains(t, m.Owner.Run("! hermes gateway run"), "already running")
	m.Owner.Run("sed -i s/RestartSec=5/RestartSec=6/ .config/systemd/user/hermes-gateway.service")
	said, _ := m.Owner.Try("hermes gateway restart") // It may give up waiting for an emulated Hermes.
	assert.Contains(t, said, "Updated gateway user service definition")
	restarted := awaitGuardedHermes(t, m)
	assert.Equal(t, restarted == guard, false)
	m.Owner.Run("hermes gateway stop && ! pgrep -f 'gateway run'")

	t.Log("a profile's unit is guarded too")
	const profile = `$(pgrep -f '^/opt/agent/bin/python -m hermes_cli.main --profile coder')`
	m.Owner.Run("systemctl --user start hermes-gateway-coder")
	assert.Contains(t, m.Root.Run("grep SOUL.md /proc/"+profile+"/mountinfo"), "/.hermes/SOUL.md ro,", "/profiles/coder/SOUL.md ro,")
	m.Owner.Run("systemctl --user stop hermes-gateway-coder")

	t.Log("the guard is taken off and put on again, which starts the main service alone")
	assert.Lacks(t, m.Owner.Run("aerie guard uninstall hermes >/dev/null && systemctl --user show hermes-gateway hermes-gateway-coder -p ExecStart"), "aerie")
	m.Owner.Run("aerie guard install hermes && ! systemctl --user is-active hermes-gateway-coder")
	awaitGuardedHermes(t, m)

	t.Log("after kill -9 both come back, and no Hermes outlives its guard")
	old := strings.TrimSpace(m.Root.Run("echo " + gateway))
	m.Owner.Run("aerie propose hermes:SOUL.md --append 'Be calm.' -m calmer >/dev/null")
	m.Owner.Run("kill -9 $(systemctl --user show aerie hermes-gateway --value -p MainPID)")
	m.Root.Await("! kill -0 " + old)
	m.Root.Await(answers)
	awaitGuardedHermes(t, m)
	assert.Contains(t, m.Owner.Run("aerie approve 3"), "Proposal 3 is applied")

	t.Log("without lingering a logout stops both, and Aerie stops cleanly")
	m.LogOut()
	m.Root.Run("test ! -e /home/owner/.aerie/postgres/data/postmaster.pid")

	t.Log("with lingering they start with the machine, and outlast a logout")
	m.Root.Run("loginctl enable-linger 1000")
	m.Reboot()
	m.Root.Await(answers)
	guard = awaitGuardedHermes(t, m)
	m.LogIn()
	assert.Contains(t, runInit(m), lingers, "Hermes runs guarded")
	assert.Contains(t, m.Owner.Run("aerie doctor | grep -E 'login:|audit:'"), "✅ login: "+lingers, "✅ audit:")
	m.LogOut()
	m.Root.Run("sleep 20; " + answers) // logind waits ten seconds before it stops an account's units.
	assert.Equal(t, awaitGuardedHermes(t, m), guard)

	t.Log("uninstalling leaves Hermes running unguarded, and the home folder as it was")
	m.LogIn()
	assert.Lacks(t, m.Owner.Run("aerie uninstall --yes --delete-home"), "warning")
	m.Owner.Run("systemctl --user is-active hermes-gateway && ! pgrep -a 'aerie|postgres' && ! grep SOUL.md /proc/" + gateway + "/mountinfo")
	m.Owner.Run(ownersFiles + " | diff /var/tmp/before -")
	assert.Equal(t, m.Owner.Run("cat .hermes/SOUL.md"), "Be brief.\n\nBe kind.\nBe calm.\n")
}

func TestRealSystemdRunsTheSystemUnitWithAWorker(t *testing.T) {
	m := Boot(t)
	as := func(script string) string {
		return m.Root.Run("runuser -u aerie -- env HOME=/var/lib/aerie sh -ec '" + script + "'")
	}
	m.Root.Run("install -d -o aerie /srv/notes /srv/app")
	as("cd; mkdir -m 700 .aerie; cp /mnt/system.yaml .aerie/aerie.yaml; git config --global user.name Owner; git config --global user.email owner@example.test")
	as("cd /srv/app; git init -q; echo start >a.txt; git add .; git commit -qm first")
	as("aerie service install --kind systemd-system --print >/tmp/aerie.service")
	m.Root.Run("install -m 644 /tmp/aerie.service /etc/systemd/system/ && systemctl enable --now aerie")
	as("until aerie list 2>/dev/null; do sleep 3; done")

	assert.Contains(t, as("aerie run app mend --wait; aerie runs follow 1"), "is awaiting approval", "/srv/app/a.txt: Read-only file system", "owner.token: No such file")
	assert.Equal(t, as("cat /srv/app/a.txt"), "start\n")
	as("aerie approve 1")
	assert.Equal(t, as("git -C /srv/app show HEAD:a.txt"), "start\nmended\n")
	assert.Contains(t, as("aerie backup /tmp/saved.backup; aerie psql -Atc \"select state from executor_runs\""), "complete")

	m.Root.Run("systemctl reload aerie && systemctl stop aerie && ! pgrep -u aerie")
	assert.Equal(t, m.Root.Run("systemctl show aerie --value -p Result"), "success\n")
}
