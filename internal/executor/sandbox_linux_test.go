package executor_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/executor"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

func TestEachStepOfARunIsInTheSandbox(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	w.MakeRepo("app")
	w.GitIn("app", "branch", "draft")
	w.GitIn("app", "commit", "--allow-empty", "-qm", "later")
	w.Write("app/mine.txt", "stashed\n")
	w.GitIn("app", "stash", "-q")
	// Each step notes what it manages to do, of which only the last is allowed.
	tries := w.Script("tries", fmt.Sprintf(`worktree=$PWD; cd %s; step=$1
		for try in 'echo x >>app/a.txt' 'echo x >app/new.txt' 'echo x >app/.git/hooks/pre-commit' 'git -C app commit --allow-empty -qm x' \
			'git -C app update-ref -d refs/heads/main' 'git -C app rm --cached a.txt' 'git -C app branch -f draft' 'git -C app update-ref refs/stash HEAD' \
			'echo x >>%s' 'cat home/owner.token' "rm $worktree/.git" 'mkdir -p cache'; do
			if sh -c "$try" >/dev/null 2>&1; then echo "$step: $try" >>managed; fi
		done`, w.Dir, gatetest.BriefFile))
	w.Configure(apptest.Executing("", fmt.Sprintf("setup: [%q, setup], test: [%[1]q, test]", tries)))
	w.Start()
	before := checkout(w, "app")
	run := w.Reaches(w.StartRun("app", tries+" worker; git switch -qc mine; echo fixed >a.txt; git commit -qam fixed"), executor.AwaitingApproval)
	assert.Equal(t, w.Read("managed"), "setup: mkdir -p cache\nworker: mkdir -p cache\ntest: mkdir -p cache\n")
	assert.Equal(t, checkout(w, "app"), before)
	assert.Lacks(t, apptest.Findings(w.Get(run.Proposal)), "sandbox")
	w.Expect(w.Decide("approve", run.Proposal), 200, change.Applied)

	t.Log("a branch that is packed cannot be moved either")
	w.GitIn("app", "pack-refs", "--all")
	before = checkout(w, "app")
	w.Reaches(w.StartRun("app", "echo more >a.txt; git commit -qam more; git update-ref refs/heads/main HEAD || true"), executor.AwaitingApproval)
	assert.Equal(t, checkout(w, "app"), before)
}

func TestWithNoSandboxAWorkerRunsOnlyIfTheOwnerSaysSo(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	w.MakeRepo("app")
	w.Configure(apptest.Executing("", ""))
	// The service is in a namespace from which no further one may be made. Root must still reach Postgres's socket there.
	service := exec.CommandContext(t.Context(), "sh", "-c", `echo 0 >/proc/sys/user/max_user_namespaces; exec "$0" serve`, os.Args[0])
	users, groups := syscall.SysProcIDMap{HostID: os.Geteuid(), Size: 1}, syscall.SysProcIDMap{HostID: os.Getegid(), Size: 1}
	if os.Geteuid() == 0 {
		users.Size, groups.Size = 1<<16, 1<<16
	}
	service.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER, UidMappings: []syscall.SysProcIDMap{users}, GidMappings: []syscall.SysProcIDMap{groups}}
	service.Env, service.Stderr = append(os.Environ(), "BE_AERIE=1", "AERIE_HOME="+string(w.Home)), &w.Log
	w.Must(service.Start())
	t.Cleanup(func() { _ = service.Wait() })
	assert.Eventually(t, "the service", func() bool { _, err := w.CLI("", "list"); return err == nil })
	w.URL = strings.TrimSpace(w.Read("home/serve.url"))
	refused := w.Reaches(w.StartRun("app", "touch "+w.Path("ran")), executor.Abandoned)
	assert.Contains(t, apptest.Encode(refused), "does not allow the sandbox", "executor.unsandboxed: true")
	assert.Equal(t, w.Read("ran"), gatetest.Absent)

	w.Configure(apptest.Executing("unsandboxed: true,", ""))
	_, err := w.CLI("", "reload")
	w.Must(err)
	run := w.Reaches(w.StartRun("app", "echo fixed >a.txt"), executor.AwaitingApproval)
	assert.Contains(t, apptest.Findings(w.Get(run.Proposal)), "the worker ran without a sandbox", "does not allow the sandbox")
}
