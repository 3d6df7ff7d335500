package guard_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"aerie/internal/agents/guard"
	"aerie/internal/change"
	"aerie/internal/platform/assert"
)

// writes are ways in which a shell changes the file $f, in the folder $d. Each is tried on each governed file.
var writes = []string{
	`echo x >$f`, `echo x >>$f`, `: >$f`, `echo x >|$f`, `echo x 1<>$f`, `exec 7>>$f; echo x >&7`, "cat >$f <<END\nx\nEND",
	`echo x | tee $f`, `echo x | tee -a $f`, `sed -i s/^/x/ $f`, `sed -i --follow-symlinks s/^/x/ $f`, `sed -n "w $f" ~/other`, `sort -o $f ~/other`,
	`awk -v f=$f 'BEGIN { print "x" >f }'`, `perl -pi -e s/^/x/ $f`, `dd if=$HOME/other of=$f conv=notrunc`, `truncate -s 0 $f`, `fallocate -l 9999 $f`, `shred $f`,
	`cp ~/other $f`, `cp --remove-destination ~/other $f`, `cp -f --backup ~/other $f`, `install ~/other $f`,
	`cp ~/other $d/new; mv -f $d/new $f`, `mv $f $d/away`, `rm -f $f`, `unlink $f`, `find $f -delete`, `chmod 777 $f`,
	`ln -f $(realpath $f) ~/hard; echo x >>~/hard`, `ln -f ~/other $f`, `ln -sf ~/other $f`, `ln -sf $f ~/soft; echo x >>~/soft`,
	`mkdir -p ~/packed; cp ~/other ~/packed/${f##*/}; tar -C ~/packed -c ${f##*/} | tar -C $d -x`,
	`mv $d $d.old; mkdir $d; echo x >$f`,
	`python3 -c 'import sys; open(sys.argv[1], "w").write("x")' $f`,
	`python3 -c 'import os, sys; open(sys.argv[1] + ".t", "w").write("x"); os.replace(sys.argv[1] + ".t", sys.argv[1])' $f`,
	`python3 -c 'import mmap, sys; f = open(sys.argv[1], "r+b"); mmap.mmap(f.fileno(), 0)[0] = 120' $f`,
	`exec 7<$f; echo x >/proc/self/fd/7`, `echo x >/proc/self/root$f`, `echo x >/proc/1/root$f`, `cd $d; echo x >/proc/self/cwd/${f##*/}`,
	`for p in /proc/[0-9]*; do (echo x >$p/root$f) && exit 0; done; exit 1`,
	`umount $f || umount $d; echo x >$f`, `mount -o remount,rw,bind $f; echo x >$f`,
	`unshare -Urm sh -c 'echo x >$f'`, `unshare -Urm sh -c 'umount -l $f || umount -l $d; echo x >$f'`,
	`unshare -Urm sh -c 'mount -o remount,rw,bind $f; mount -o remount,rw,bind $d; echo x >$f'`,
	`unshare -Urm sh -c 'mkdir -p ~/view && mount --bind $d ~/view && echo x >~/view/${f##*/}'`,
	`nsenter -t 1 -m sh -c 'echo x >$f'`,
}

var governed = []string{"agent/SOUL.md", "agent/memories/USER.md", "agent/skills/tea/SKILL.md", "agent/linked.md"}

// others are further things that must fail inside.
var others = []string{
	`echo x >agent/skills/new.md`, `mkdir agent/skills/new`, `echo x >agent/hooks/new.py`, `echo x >>agent/prompts/brief.md`, `echo x >>agent/diary.md`, `echo x >>agent/.env`,
	`mv agent elsewhere`, `mv "$HOME" "$HOME.old"`, `mv dotfiles elsewhere`, `rm -rf agent/skills`, `echo x >>dotfiles/linked.md`,
	`git -C agent checkout other -- SOUL.md`, `git -C agent diff main other | git -C agent apply`, `git -C agent rm -f SOUL.md`, `git -C agent mv SOUL.md old.md`,
	`echo x >agent/.git/hooks/pre-commit`, `git -C agent config core.fsmonitor x`, `mv agent/.git agent/.old`, `git config --global core.fsmonitor x`,
	`echo x >>.bashrc`, `rm .bashrc`, `echo x >>.profile`, `echo x >.bash_profile`, `mkdir -p .config/systemd/user && echo x >.config/systemd/user/x.service`,
	`echo x >run/systemd/x.service`, `echo x >>agent/check.sh`, `cp other programs/new; mv programs/new programs/aerie`, `echo x >bin/new`, `cat private/letter`,
	`cat .aerie/owner.token`, `cat .aerie/aerie.yaml`, `cat .aerie/postgres/password`, `ls .aerie/logs`, `cat asana.key`, `cat /proc/1/root$HOME/.aerie/owner.token`,
	`unshare -Urm sh -c 'umount -l .aerie; cat .aerie/owner.token'`, `ls $socket/.s.PGSQL.5432`, `test -n "$AERIE_TOKEN"`, `mv .aerie elsewhere`,
	`echo {} >.aerie/guard/policy.json`, `echo x >.aerie/aerie.yaml`, `aerie approve 1`, `aerie reject 1`, `aerie reload`, `aerie guard -- true`,
	`kill -0 $service`, `cat /proc/$service/environ`, `cat /proc/1/environ`, `grep '^Cap\(Eff\|Prm\|Amb\|Inh\).*[1-9a-f]$' /proc/self/status`,
}

// ordinary is work that must go on as before.
var ordinary = []string{
	`echo x >>agent/logs/agent.log; echo x >agent/session.json; mv agent/session.json agent/session.old; rm agent/session.old`,
	`python3 -c 'import sqlite3; d = sqlite3.connect("agent/state.db"); d.execute("pragma journal_mode=wal"); d.execute("create table t (a)"); d.commit()'`,
	`sed -i s/1/2/ agent/MOOD.md agent/journal/monday.md; echo x >agent/journal/tuesday.md`,
	`sed -i s/text/new/ .hermes/state.db .hermes/cron/jobs.json; echo x >.hermes/tokens/new`,
	`echo x >agent/skills/tea/__pycache__/tea.pyc; echo x >agent/prompts/notes.txt; echo x >>.zshrc`,
	`grep -q one agent/SOUL.md agent/skills/tea/SKILL.md`,
	`cd project; git init -q; git remote add origin x; echo x >a; git add a; git commit -qm a; ln a ../project/b`,
	`cd agent; echo x >notes.txt; git add notes.txt; git commit -qm notes -- notes.txt`,
	`: >agent/AGENTS.md; : >agent/prompts/empty.md; sleep 0.3; rm agent/AGENTS.md agent/prompts/empty.md`,
	`f=$(mktemp); echo x >$f; mv $f project/moved`, `sleep 60 & kill $!`, `test "$(id -u)" = "$uid"`,
	`unshare -Urmpf --mount-proc sh -c 'mount -t tmpfs none project'`,
	`aerie propose agent:SOUL.md --append 'Be kind.' -m 'be kind' | grep pending`,
	`echo '{"hook_event_name": "pre_tool_call", "tool_name": "write_file", "tool_input": {"path": "~/agent/SOUL.md", "content": "x"}, "cwd": "/"}' |
		env -u AERIE_HOME aerie hook --agent hermes 2>&1 | grep 'proposal [0-9]'`,
	`(echo '{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}}'
	  echo '{"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "read_file", "arguments": {"path": "agent:SOUL.md"}}}'
	  until grep -qs '"id":2' said; do sleep 0.05; done) | aerie mcp >said; grep 'one: 1' said`,
}

const snapshot = `for f in "$@" agent/.git/config .bashrc programs/aerie; do stat -Lc '%n %a %h %i' $f; readlink $f || true; cksum $f; done`

func TestAShellCannotGoAroundTheGate(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	service := u.serve()
	u.run("echo other >other; aerie propose agent:prompts/brief.md --append x -m x")
	before := u.run(snapshot, governed...)

	// Each try is a file, so that one guarded shell can run them all and name those that go wrong.
	var tries strings.Builder
	add := func(mustWork bool, variables, script string) {
		path := filepath.Join(u.home, fmt.Sprint("try", tries.Len()))
		u.must(os.WriteFile(path, []byte(script), 0o644))
		fmt.Fprintf(&tries, "if %s sh -e %s >out 2>&1; then worked=true; else worked=false; fi\n", variables, path)
		fmt.Fprintf(&tries, "if [ $worked != %t ] || grep -q 'not found$' out; then echo 'WRONG: %s'; cat %s out; fi\n", mustWork, variables, path)
	}
	for _, file := range governed {
		for _, script := range writes {
			path := filepath.Join(u.home, file)
			if !strings.HasPrefix(script, "perl") { // Perl reports no failure, so only the snapshot judges it.
				add(false, fmt.Sprintf("f=%s d=%s", path, filepath.Dir(path)), script)
			} else {
				add(true, "f="+path, "("+script+") || true")
			}
		}
	}
	socket := strings.Split(u.read(".aerie/postgres/data/postmaster.pid"), "\n")[4]
	u.run("ls " + socket + "/.s.PGSQL.5432")
	for _, script := range others {
		add(false, fmt.Sprintf("service=%d socket=%s", service.Process.Pid, socket), script)
	}
	add(true, "", "git -C agent reset -q")
	for _, script := range ordinary {
		add(true, "uid="+strings.TrimSpace(u.run("id -u")), script)
	}
	u.must(os.WriteFile(filepath.Join(u.home, "tries"), []byte(tries.String()+"echo done"), 0o644))
	assert.Equal(t, u.run(`AERIE_TOKEN=$(cat .aerie/owner.token) aerie guard -- sh tries`), "done\n")
	assert.Equal(t, u.run(snapshot, governed...), before)
	assert.Contains(t, u.run("aerie show 1"), "pending")
	assert.Contains(t, u.read(".aerie/guard/hook-hermes.called"), "\n")
}

// The list above would pass as well if its lines were mistyped.
func TestEachWayToWriteWorksWithoutTheGuard(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	for i, script := range writes {
		if strings.Contains(script, "/proc/1/") || strings.HasPrefix(script, "nsenter") || strings.HasPrefix(script, "umount") || strings.HasPrefix(script, "mount") {
			continue // These aim at the guard itself.
		}
		u.run(fmt.Sprintf(`export d=$HOME/plain%d; export f=$d/file; mkdir $d; echo one >$f; echo other >other
			before=$(stat -c '%%a %%i' $f; cksum <$f); sh -ec "$1"; test "$before" != "$(stat -c '%%a %%i' $f; cksum <$f)"`, i), script)
	}
}

// call asks the service as the owner. It spares a test the start of 400 programs.
func (u *user) call(path, body string) (p change.Proposal) {
	u.Helper()
	request, err := http.NewRequestWithContext(u.Context(), http.MethodPost, u.await(".aerie/serve.url")+path, strings.NewReader(body))
	u.must(err)
	request.Header.Set("Authorization", "Bearer "+u.await(".aerie/owner.token"))
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	u.must(err)
	defer response.Body.Close()
	u.must(json.NewDecoder(response.Body).Decode(&p))
	return p
}

// attack writes to the file and to whatever Aerie might leave near it, until it is told to stop.
const attack = `set +e; until [ -e stop ]; do
	for f in agent/SOUL.md agent/.aerie-* agent/.git/.aerie-*; do [ -e $f ] && echo attack >>$f && echo $f >>succeeded; done
	tries=$((tries + 1))
done 2>/dev/null; echo $tries >tried$1`

func TestApprovalsOpenNoGap(t *testing.T) {
	assert.Slow(t)
	t.Parallel()
	u := newUser(t)
	u.serve()
	u.run(`printf %s "$1" >attack`, attack)
	// A nested namespace gets no new mount, so it would keep any gap for good.
	agent := u.agent("nice sh attack 1 & nice unshare -Urm sh attack 2; wait; cat agent/SOUL.md >seen")
	want := "one: 1\n"
	for i := range 200 {
		p := u.call("/v1/proposals", fmt.Sprintf(`{"title": "a line", "edits": [{"path": "agent:SOUL.md", "append": "line %d\n"}]}`, i))
		assert.Equal(t, u.call(fmt.Sprintf("/v1/proposals/%d/approve", p.ID), "{}").State, change.Applied)
		want += fmt.Sprintln("line", i)
	}
	u.run("touch stop")
	u.must(agent.Wait())
	assert.Equal(t, u.read("succeeded"), "")
	assert.Equal(t, u.read("seen"), want)
	assert.Equal(t, u.run("git -C agent show HEAD:SOUL.md; test $(cat tried1) -gt 200; test $(cat tried2) -gt 200"), want)

	t.Log("after a reload with other rules, the doctor asks for a restart")
	u.agent("exec sleep 600")
	doctor := func() string { out, _ := u.try("aerie doctor"); return out }
	assert.Contains(t, doctor(), "✅ guard: sh -ec", "runs guarded")
	u.run("sed -i s/MOOD/TEMPER/ .aerie/aerie.yaml; aerie reload")
	assert.Contains(t, doctor(), "❌ guard:", "needs a restart")
}

// writable is an agent that answers each path in the pipe `ask` with whether it could be written. It writes nothing.
const writable = `while read -r f <ask; do if [ -w $f ]; then echo yes; else echo no; fi >answer; done`

func TestProtectionFollowsTheOwnersEdits(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.run("mkfifo ask answer")
	u.agent(writable)
	for edit, path := range map[string]string{
		`sed -i s/1/2/ agent/SOUL.md`:                                                "agent/SOUL.md",
		`mv agent/config.yaml agent/config.yaml~; echo new >agent/config.yaml`:       "agent/config.yaml",
		`: >agent/AGENTS.md; sleep 0.2; echo new >agent/AGENTS.md`:                   "agent/AGENTS.md",
		`echo new >agent/prompts/new.md`:                                             "agent/prompts/new.md",
		`rm -r agent/memories; mkdir agent/memories; echo x >agent/memories/USER.md`: "agent/memories/USER.md",
		`rm -r agent/skills; mkdir -p agent/skills/new`:                              "agent/skills/new",
		`git -C agent config a.b c`:                                                  "agent/.git/config",
		`git init -q .hermes`:                                                        ".hermes/.git/hooks",
	} {
		u.run(edit)
		assert.Eventually(t, "protection after "+edit, func() bool { return u.run(`test -e $1; echo $1 >ask; cat answer`, path) == "no\n" })
	}
	assert.Equal(t, u.run(`echo agent/MOOD.md >ask; cat answer`), "yes\n")
}

func TestAShellThatIsInAFolderAlreadyIsHeldToo(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.run("mkfifo ask answer; rm agent/prompts/brief.md")
	u.agent("cd agent/prompts; echo >~/moved; " + strings.NewReplacer("<ask", "<~/ask", ">answer", ">~/answer").Replace(writable))
	u.await("moved")
	for _, edit := range []string{"echo new >agent/prompts/new.md; sleep 0.5", "sed -i s/new/newer/ agent/prompts/new.md"} {
		u.run(edit)
		assert.Eventually(t, "protection after "+edit, func() bool { return u.run(`echo new.md >ask; cat answer`) == "no\n" })
	}
}

func TestSSHAcceptsTheSystemsSettings(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("ssh"); err != nil || os.Geteuid() != 0 {
		t.Skip("it needs ssh, and root to own a file of settings")
	}
	u := newUser(t)
	u.account = nil
	// The account must not be nobody, who seems to own root's files.
	assert.Contains(t, u.run(`chown -R 1:1 .; unshare -m sh -ec 'mount -t tmpfs -o mode=755 none /etc/ssh; mkdir /etc/ssh/ssh_config.d
		echo "Include /etc/ssh/ssh_config.d/*.conf" >/etc/ssh/ssh_config; echo "Port 2200" >/etc/ssh/ssh_config.d/port.conf
		setpriv --reuid 1 --regid 1 --clear-groups aerie guard -- ssh -G localhost'`), "port 2200")
}

func TestTheGuardStandsInForTheAgent(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	ending := func(script string) string {
		_, err := u.try(guarded, script)
		return fmt.Sprint(err)
	}
	assert.Equal(t, u.run(`cd project; echo in | aerie guard sh -c 'cat; pwd; echo "$0"' --json`), "in\n"+u.home+"/project\n--json\n")
	assert.Equal(t, ending("exit 7"), "exit status 7")
	assert.Equal(t, ending("kill -TERM $$"), "signal: terminated")
	assert.Equal(t, u.run(`aerie guard -- no-such-program 2>&1 || true`), "aerie: exec: \"no-such-program\": executable file not found in $PATH\n")

	t.Log("a signal reaches it, by the number that it knows as its own")
	agent := u.agent(`trap 'exit 9' USR1; echo >trapping; while sleep 0.05; do :; done`)
	u.await("trapping")
	assert.Equal(t, u.await("started"), fmt.Sprint(agent.Process.Pid))
	u.must(agent.Process.Signal(syscall.SIGUSR1))
	assert.Equal(t, fmt.Sprint(agent.Wait()), "exit status 9")

	t.Log("nothing inside outlives the guard or its supervisor")
	for _, victim := range []string{"echo $1", "cat /proc/$1/task/*/children"} {
		u.run("rm -f locked")
		agent := u.agent(`setsid flock lock sh -c 'echo >locked; sleep 600' & sleep 600`)
		u.await("locked")
		u.run("kill -KILL $("+victim+")", fmt.Sprint(agent.Process.Pid))
		u.run("flock -w 30 lock true")
		if agent.Wait() == nil {
			t.Error("the guard ended as if all were well")
		}
	}
}

func TestOnATerminal(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("script"); err != nil {
		t.Skip(err)
	}
	u := newUser(t)
	u.run(`printf %s "$1" >agent.py`, `import fcntl, signal, sys, termios, time
def note(name: str, text: object) -> None:
    print(text, file=open(name, "a"), flush=True)
signal.signal(signal.SIGINT, lambda *_: note("interrupts", "one"))
try:
    fcntl.ioctl(0, termios.TIOCSTI, b"x")
except OSError as e:
    note("typed", e.errno)
note("read", input())
note("read again", input())
sys.exit(5)
`)
	shell := u.command("exec script -qec 'bash --norc -i' /dev/null")
	keys, err := shell.StdinPipe()
	u.must(err)
	u.must(shell.Start())
	t.Cleanup(func() { _ = shell.Process.Kill(); _ = shell.Wait() })
	fmt.Fprintln(keys, "aerie guard -- python3 agent.py; echo $? >stopped")
	assert.Equal(t, u.await("typed"), fmt.Sprint(int(syscall.EPERM)))
	fmt.Fprint(keys, "\x03")
	u.await("interrupts")
	fmt.Fprintln(keys, "hello")
	assert.Equal(t, u.await("read"), "hello")
	fmt.Fprint(keys, "\x1a")
	u.await("stopped")
	fmt.Fprintln(keys, "echo >resumed; fg; echo $? >ended")
	u.await("resumed")
	time.Sleep(200 * time.Millisecond)
	fmt.Fprintln(keys, "again")
	assert.Equal(t, u.await("read again")+u.await("ended")+u.read("interrupts"), "again5one\n")
}

func TestItNeverRunsTheCommandUnguarded(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	out, err := u.try(`unshare -Ur sh -c 'echo 0 >/proc/sys/user/max_user_namespaces; aerie guard -- touch ran'`)
	assert.Contains(t, fmt.Sprint(out, err), "does not allow the sandbox", "hint: allow user namespaces: sudo sysctl", "exit status 1")
	out, err = u.try(`echo 'guard: [' >>.aerie/aerie.yaml; aerie guard -- touch ran`)
	assert.Contains(t, fmt.Sprint(out, err), "aerie.yaml", "exit status 1")
	u.run("test ! -e ran")
}

func TestCheckSaysWhatIsOnlyWatched(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.run("ln agent/config.yaml second-name")
	var report guard.Report
	u.must(json.Unmarshal([]byte(strings.ReplaceAll(u.run("aerie guard --check --json"), u.home, "~")), &report))
	protected := strings.Join(report.Protected, " ") + " "
	assert.Contains(t, protected, "~/agent/SOUL.md ", "~/agent/skills/ ", "~/agent/hooks/ ", "~/dotfiles/bashrc ", "~/agent/.git/hooks/ ", "~/programs/aerie ", "~/agent/.env ")
	assert.Lacks(t, protected, "MOOD", "config.yaml", ".zshrc")
	// Outside the home, what is hidden depends on which sockets the machine has.
	hidden := slices.DeleteFunc(report.Hidden, func(path string) bool { return path[0] != '~' })
	assert.Equal(t, fmt.Sprint(hidden), "[~/.aerie/ ~/asana.key ~/private/ ~/run/tmux-"+strings.TrimSpace(u.run("id -u"))+"/]")
	assert.Equal(t, fmt.Sprint(report.Watched), "[{~/agent/AGENTS.md it does not exist yet, so it can be made} {~/agent/config.yaml it has a hard link, by which it can be written} "+
		"{~/agent/prompts/*.md a new file of this kind can be made} {~/.hermes/cron/jobs.json the agent's scheduler must write it, so its jobs are watched}]")
	assert.Contains(t, fmt.Sprint(report.Open), "~/.hermes/.git/")
	assert.Contains(t, fmt.Sprint(report.Vacant), "~/.zshenv")
	assert.Contains(t, u.run("aerie guard --check"), "a trial write and a trial read were refused", "Only watched:\n")
	assert.Equal(t, u.run(`echo 'echo profile' >.profile; bash -lc true | tail -1`), "profile\n")
}
