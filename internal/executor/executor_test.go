package executor_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/executor"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/process"
	"aerie/internal/server/api"
)

// checkout is every byte of a repository's files, with its index and HEAD.
func checkout(w *apptest.World, repo string) string {
	return w.Run("sh", "-c", `cd "$1"; find . -name .git -prune -o -type f -exec ls -l {} + -exec cksum {} + | sort; git ls-files -s; git rev-parse HEAD`, "sh", w.Path(repo))
}

func noWorktrees(w *apptest.World, repo string) {
	w.T.Helper()
	assert.Eventually(w.T, "the worktrees to go", func() bool {
		return !strings.Contains(w.GitIn(repo, "worktree", "list"), "\n") && w.Run("sh", "-c", "ls ../home-worktrees") == ""
	})
}

// alive goes by a lock, since a process's number means nothing outside its sandbox.
func alive(w *apptest.World, lock string) bool { return process.Held(w.Path(lock)) }

// hang is a script that changes a file, starts a child that makes a locked file, and waits.
func hang(w *apptest.World, lock string) string {
	return fmt.Sprintf(`echo half >a.txt; perl -e 'open F, ">", "%[1]s.new"; flock F, 2; rename "%[1]s.new", "%[1]s"; sleep 300' & wait`, w.Path(lock))
}

func exists(w *apptest.World, name string) {
	assert.Eventually(w.T, name, func() bool { return w.Read(name) != gatetest.Absent })
}

func TestEightRunsAtOnceLeaveTheCheckoutAlone(t *testing.T) {
	w := apptest.ExecutorWorld(t, apptest.Executing("parallel: 8, attempts: 1,", ""))
	w.Write("app/mine.txt", "uncommitted\n")
	w.Write("app/staged.txt", "staged\n")
	w.GitIn("app", "add", "staged.txt")
	w.Write("met/.keep", "")
	before := checkout(w, "app")
	w.AsSQLRole("INSERT INTO executor_runs (id, state) VALUES (100, 'running')")

	var tasks []string
	for i, script := range []string{
		"sed -i.bak s/one/ONE/ a.txt; rm a.txt.bak", "sed -i.bak s/one/uno/ a.txt; rm a.txt.bak", "echo ten >>a.txt", "echo theirs >mine.txt",
		`cat mine.txt >seen.txt; git add .; git commit -qm own; rm gone.txt; chmod +x run.sh; printf '\000\001' >new.bin`,
		"echo 5 >gone.txt", "echo 6 >b.txt", "echo 7 >b.txt",
	} {
		// None goes on until all eight are at work.
		tasks = append(tasks, fmt.Sprintf("task %d\nDO: touch %[2]s/%[1]d; until [ $(ls %[2]s | wc -l) -eq 8 ]; do sleep 0.05; done; %s", i, w.Path("met"), script))
	}
	runs := w.StartRuns(api.NewRuns{Repo: "app", Tasks: tasks}).Runs
	for i, run := range runs {
		runs[i] = w.Reaches(run.ID, executor.AwaitingApproval)
	}
	assert.Equal(t, checkout(w, "app"), before)
	noWorktrees(w, "app")

	for i, want := range []change.State{change.Applied, change.Stale, change.Superseded, change.Stale, change.Applied, change.Stale, change.Applied, change.Stale} {
		before = checkout(w, "app")
		answer := w.Decide("approve", runs[i].Proposal)
		assert.Equal(t, answer.State, want)
		if want == change.Superseded { // it merges cleanly, and needs a new yes
			w.Expect(w.Decide("approve", answer.SupersededBy), 200, change.Applied)
		}
		if want != change.Stale {
			w.Reaches(runs[i].ID, executor.Complete)
			continue
		}
		blocked := w.Reaches(runs[i].ID, executor.Blocked)
		assert.Contains(t, blocked.Error, "conflicts with")
		assert.Equal(t, checkout(w, "app"), before)
		assert.Contains(t, w.Run("cat", blocked.PatchPath), "\n+"+[]string{1: "uno", 3: "theirs", 5: "5", 7: "7"}[i]+"")
	}
	assert.Equal(t, w.Read("app/a.txt")+w.Read("app/seen.txt")+w.Read("app/new.bin")+w.Read("app/gone.txt"), "ONE"+gatetest.BriefText[3:]+"ten\nmine\n\x00\x01"+gatetest.Absent)
	assert.Equal(t, w.GitIn("app", "status", "--porcelain"), " M mine.txt\nA  staged.txt")
	assert.Equal(t, w.GitIn("app", "rev-list", "--count", "HEAD")+w.GitIn("app", "ls-files", "-s", "run.sh")[:6], "5100755")
	assert.Equal(t, w.SQL("SELECT state FROM executor_runs WHERE id = 100"), "running")

	t.Log("a retry starts from the code as it is now, and a landing can be undone")
	assert.Equal(t, w.Call("owner", "POST", "/v1/runs/8/retry", "").Status, 200)
	landed := w.Decide("approve", w.Reaches(9, executor.AwaitingApproval).Proposal)
	w.Reaches(8, executor.Abandoned)
	assert.Equal(t, w.Read("app/b.txt"), "7\n")
	w.Expect(w.Decide("approve", w.Decide("undo", landed.ID).ID), 200, change.Applied)
	assert.Equal(t, w.Read("app/b.txt"), "6\n")
}

func TestARunFromChatIsContinuedInItsThread(t *testing.T) {
	t.Parallel()
	r := apptest.TerminalRoom(t)
	r.MakeRepo("app")
	r.Write("os/prompts/executor-bug-fix.md", "The approved way.\n")
	r.Reload("agent: {prompts: 'os:prompts'}\n" + apptest.Executing("attempts: 1, isolation: {merge: branch},", "setup: [sh, -c, 'echo set >by-setup'], test: [sh, -c, 'touch by-test; grep -q good a.txt || { echo a.txt is bad; exit 1; }']"))
	r.Write("os/prompts/executor-bug-fix.md", "A way that nobody approved.\n")

	r.Owner.Say("", "fix nothing at all")
	r.Hears("That decides nothing")
	r.Owner.Say("", "fix app https://app.asana.com/0/1/42 DO: test -f by-setup && echo bad >a.txt && git commit -qam 'its own'")
	card := r.Card(1)[0].Text
	heading, _, _ := strings.Cut(card, "```diff")
	assert.Contains(t, heading, "The tests fail:", "a.txt is bad")
	assert.Lacks(t, r.Get(1).Diff, "by-setup", "by-test")
	run := r.Reaches(1, executor.AwaitingApproval)
	assert.Contains(t, r.Run("cat", run.LogPath), "The approved way.")
	assert.Equal(t, r.SQL("SELECT repository, task_gid, prompt_version, branch FROM executor_runs"), "app|42|"+change.Holding("The approved way.\n").Digest()[:12]+"|aerie/run-1")

	r.Owner.Say("", "continue 1 make it good DO: echo good >>a.txt")
	card = r.Card(2)[0].Text
	assert.Contains(t, card, "replaces #1", "+bad\n+good", "its own")
	assert.Lacks(t, card, "The tests fail:")
	assert.Contains(t, card, "the tests passed", "# Your change so far", "# The tests failed", "a.txt is bad", "- make it good")
	r.Owner.Say("", "go")
	r.Hears("#2 applied")
	r.Reaches(1, executor.Complete)
	assert.Contains(t, r.GitIn("app", "log", "--format=%s", "HEAD^..HEAD^2"), "its own", "make it good")
	assert.Equal(t, r.Read("app/a.txt")+r.GitIn("app", "status", "--porcelain")+r.GitIn("app", "for-each-ref", "--format=%(refname)"), "bad\ngood\nrefs/heads/main")
}

func TestARunEndsWithAllThatItStartedAndKeepsItsPatch(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	w.MakeRepo("app")
	w.Configure(apptest.Executing("", "") + "asana: {token: 'env:TASKS_KEY', workspace: '1', url: 'http://127.0.0.1:1'}\n")
	service, wait := w.Spawn(os.Args[0], "TASKS_KEY=hush", "AERIE_TOKEN=hush", "PGPASSWORD=hush", "PLAIN=plain")
	ended := func(id int64, lock, why string) {
		t.Helper()
		run := w.Reaches(id, executor.Abandoned)
		assert.Contains(t, run.Error+w.Run("cat", run.PatchPath), why, "+half")
		assert.Equal(t, lock != "" && alive(w, lock), false)
		noWorktrees(w, "app")
	}
	ended(w.StartRun("app", "echo half >a.txt; env >"+w.Path("env")+"; exit 3"), "", "exit status 3")
	assert.Contains(t, w.Read("env"), "PLAIN=plain")
	assert.Lacks(t, w.Read("env"), "hush", "AERIE_")

	id := w.StartRun("app", hang(w, "cancelled"))
	exists(w, "cancelled")
	assert.Equal(t, w.Call("agent", "POST", fmt.Sprintf("/v1/runs/%d/cancel", id), "").Status, 403)
	w.Call("owner", "POST", fmt.Sprintf("/v1/runs/%d/cancel", id), "")
	ended(id, "cancelled", "cancelled")

	id = w.StartRun("app", hang(w, "crashed"))
	exists(w, "crashed")
	assert.Equal(t, alive(w, "crashed"), true)
	w.Must(service.Kill())
	wait()
	assert.Eventually(t, "the child to end with the service", func() bool { return !alive(w, "crashed") })
	w.Configure(apptest.Executing("timeout: 3s,", ""))
	w.Start()
	ended(id, "crashed", "stopped in the middle")
	ended(w.StartRun("app", hang(w, "late")), "late", "time limit")
}

func TestALandingObeysRulesAndHooks(t *testing.T) {
	w := apptest.ExecutorWorld(t, "  - {match: 'os:prompts/**', watch: revert, verify: [grep, -qv, bad, '{}']}\n  - {match: 'os:secret', hidden: true}\n"+apptest.Executing("", ""))
	for script, why := range map[string]string{"mkdir wiki; echo attic >wiki/a.md": "denied by policy", "echo attic >secret": "denied by policy", "echo '{' >a.json": "a.json"} {
		assert.Contains(t, w.Reaches(w.StartRun("os", script), executor.Blocked).Error, why)
	}
	assert.Lacks(t, fmt.Sprint(w.All()[0].Diff, w.All()[1].Diff, w.All()[2].Diff), "attic")

	w.Write("os/unwatched.txt", "old\n") // The watcher would answer an edit by hand to the brief.
	w.Git("add", "unwatched.txt")
	w.Git("commit", "-qm", "more")
	before := checkout(w, "os")
	failed := w.Reaches(w.StartRun("os", "echo bad >prompts/brief.md; echo new >new.txt"), executor.AwaitingApproval)
	w.Expect(w.Decide("approve", failed.Proposal), 409, change.Failed, "verify")
	w.Reaches(failed.ID, executor.Blocked)
	assert.Equal(t, w.Read(gatetest.BriefFile)+w.Git("status", "--porcelain"), gatetest.BriefText)

	run := w.Reaches(w.StartRun("os", "echo good | tee prompts/brief.md unwatched.txt"), executor.AwaitingApproval)
	hook := w.Script("os/.git/hooks/pre-commit", "git update-index --chmod=+x sync.js")
	w.Expect(w.Decide("approve", run.Proposal), 409, change.Failed, "a hook added sync.js to the commit")
	assert.Equal(t, w.Git("rev-parse", "HEAD")+w.Git("status", "--porcelain"), before[strings.LastIndex(before, "\n")+1:])
	w.Must(os.Remove(hook))
	again := w.Decide("retry", run.Proposal)
	outdated := func() string {
		return w.Call("owner", "GET", fmt.Sprint("/v1/proposals/", again.ID, "?check=true"), "").Outdated
	}
	w.Write("os/unwatched.txt", "by hand\n")
	assert.Contains(t, outdated(), "conflicts with uncommitted work on unwatched.txt")
	w.Write("os/unwatched.txt", "old\n")
	assert.Equal(t, outdated(), "")
	w.Expect(w.Decide("approve", again.ID), 200, change.Applied)
	w.Reaches(run.ID, executor.Complete)
	w.Seen(again.ID)
	assert.Equal(t, w.Read(gatetest.BriefFile)+fmt.Sprint(w.CommitsOf(again.ID)), "good\n1")
}

func TestALandingThatACrashCutsOffIsFinishedOnce(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	w.MakeRepo("app")
	w.Configure(apptest.Executing("", ""))
	_, wait := w.Spawn(os.Args[0])
	run := w.Reaches(w.StartRun("app", "echo fixed >a.txt"), executor.AwaitingApproval)
	w.Script("app/.git/hooks/pre-commit", "kill -9 $(cat "+w.Path("pid")+")")
	if _, err := w.Request("owner", "POST", fmt.Sprintf("/v1/proposals/%d/approve", run.Proposal), ""); err == nil {
		t.Fatal("the service did not die")
	}
	wait()
	w.Start()
	w.Reaches(run.ID, executor.Complete)
	assert.Equal(t, w.GitIn("app", "rev-list", "--count", "HEAD")+w.GitIn("app", "status", "--porcelain")+w.Read("app/a.txt"), "2fixed\n")
}

func TestAPullRequestIsPushedOnlyAfterTheYes(t *testing.T) {
	w := apptest.ExecutorWorld(t, apptest.Executing("", "pull_request: [sh, -c, 'echo opened for $(git branch --show-current)']"))
	w.Git("clone", "-q", "--bare", w.Path("app"), w.Path("remote"))
	w.GitIn("app", "remote", "add", "origin", w.Path("remote"))
	before := checkout(w, "app")
	run := w.Reaches(w.StartRun("app", "echo fixed >a.txt"), executor.AwaitingApproval)
	assert.Contains(t, fmt.Sprint(w.Get(run.Proposal).Sections), "pushes a branch to origin", "start app")
	assert.Equal(t, w.GitIn("remote", "branch"), "* main")
	assert.Contains(t, w.Decide("approve", run.Proposal).Outcome, "opened for aerie/run-1")
	assert.Equal(t, w.GitIn("remote", "show", w.Reaches(run.ID, executor.Complete).Branch+":a.txt"), "fixed")
	assert.Equal(t, checkout(w, "app"), before)
	noWorktrees(w, "app")
}

func TestTwoWorkersOfWhichOneIsKilled(t *testing.T) {
	w := apptest.ExecutorWorld(t, apptest.Executing("workers_only: true, isolation: {merge: branch},", ""))
	worker := func(name string) (*os.Process, func()) {
		w.Write(name+"/aerie.yaml", fmt.Sprintf("database: {url: %q}\nexecutor: {%s, parallel: 1, repos: [{name: app, path: ../%s-app}]}\n", w.Database, apptest.Scripted, name))
		return w.Launch(os.Args[0], "worker", "AERIE_HOME="+w.Path(name))
	}
	for _, name := range []string{"first", "second"} {
		w.Git("clone", "-q", w.Path("app"), w.Path(name+"-app"))
	}
	first, wait := worker("first")
	lost := w.StartRun("app", hang(w, "hung"))
	exists(w, "hung")
	worker("second")
	own := func(i int) string {
		return fmt.Sprintf("echo %d >>%s; echo %[1]d >%[1]d.txt; git add .; git commit -qm 'own %[1]d'", i, w.Path("ran"))
	}
	w.StartRun("app", own(2))
	w.StartRun("app", own(3))
	w.Must(first.Kill())
	wait()
	for _, id := range []int64{2, 3} {
		run := w.Reaches(id, executor.AwaitingApproval)
		assert.Contains(t, w.Run("cat", run.LogPath), "== worker")
		w.Expect(w.Decide("approve", run.Proposal), 200, change.Applied)
	}
	assert.Contains(t, w.GitIn("app", "log", "--format=%s"), "own 2", "own 3")
	assert.Equal(t, w.GitIn("second-app", "status", "--porcelain")+w.GitIn("second-app", "rev-list", "--count", "HEAD"), "1")

	t.Log("a clone that has moved on hands back just its patch")
	w.GitIn("second-app", "commit", "-qm", "elsewhere", "--allow-empty")
	w.Expect(w.Decide("approve", w.Reaches(w.StartRun("app", own(4)), executor.AwaitingApproval).Proposal), 200, change.Applied)
	assert.Equal(t, w.Read("app/4.txt"), "4\n")

	w.Pass(time.Minute)
	assert.Contains(t, w.Reaches(lost, executor.Abandoned).Error, "stopped answering")
	t.Log("back again, the first worker clears up and hands in what there was")
	worker("first")
	assert.Eventually(t, "the patch", func() bool { return strings.Contains(w.Read("home/runs/1.patch"), "+half") })
	assert.Equal(t, fmt.Sprint(alive(w, "hung"), strings.Count(w.GitIn("first-app", "worktree", "list"), "\n")), "false 0")
	assert.Equal(t, w.Run("sort", w.Path("ran"))+w.SQL("SELECT string_agg(state, ' ' ORDER BY id) FROM executor_runs"), "2\n3\n4abandoned complete complete complete")
}

func TestALandingDestroysAndHidesNothing(t *testing.T) {
	w := apptest.ExecutorWorld(t, apptest.Executing("isolation: {merge: branch},", ""))
	card := func(script string) executor.Run {
		return w.Reaches(w.StartRun("app", script), executor.AwaitingApproval)
	}
	w.Write("app/conf/theirs", "theirs\n")
	w.GitIn("app", "add", ".")
	w.GitIn("app", "commit", "-qm", "conf")
	w.Write("app/.git/info/exclude", "/cache\n*.local\n")
	w.Write("app/conf/my.local", "mine\n")
	w.Write("app/cache", "mine\n")
	before := checkout(w, "app")
	for script, path := range map[string]string{"rm -r conf; echo z >conf": "conf/my.local", "mkdir cache; echo z >cache/keep; git add -f cache": "on cache"} {
		w.Expect(w.Decide("approve", card(script).Proposal), 409, change.Stale, path)
	}
	assert.Equal(t, checkout(w, "app"), before)

	t.Log("what is only in its history is named, and a card is for one branch")
	run := card("echo x >scratch; git add .; git commit -qm a; git rm -q scratch; echo x >>a.txt")
	assert.Contains(t, apptest.Findings(w.Get(run.Proposal)), "versions of scratch")
	w.GitIn("app", "checkout", "-qb", "release")
	assert.Contains(t, w.Get(w.Decide("approve", run.Proposal).SupersededBy).Rule, "on the branch release")

	t.Log("a follow-up that fails can be followed up, and one that takes all back takes the card too")
	more := func(script, state string) executor.Run {
		w.Call("owner", "POST", fmt.Sprintf("/v1/runs/%d/continue", run.ID), apptest.Encode(api.More{Text: "DO: " + script}))
		return w.Reaches(run.ID, state)
	}
	more("exit 1", executor.Blocked)
	last := more("true", executor.AwaitingApproval).Proposal
	more("git checkout main a.txt", executor.Complete)
	assert.Eventually(t, "the card to go", func() bool { return w.State(last) == change.Withdrawn })

	nested := w.Reaches(w.StartRun("app", "git init -q inner; git -C inner commit -qm a --allow-empty"), executor.Abandoned)
	assert.Equal(t, w.Git("-C", nested.Worktree+"/inner", "log", "--format=%s"), "a")

	t.Log("a file that became a folder is put back when a hook refuses")
	id := w.StartRuns(api.NewRuns{Repo: "app", Tasks: []string{"DO: rm b.txt; mkdir b.txt; echo z >b.txt/z"}, Merge: new(false)}).Runs[0].ID
	w.Script("app/.git/hooks/pre-commit", "exit 1")
	w.Expect(w.Decide("approve", w.Reaches(id, executor.AwaitingApproval).Proposal), 409, change.Failed)
	assert.Equal(t, w.Read("app/b.txt")+w.GitIn("app", "status", "--porcelain"), gatetest.BriefText)
}

func TestTheLimitHoldsInATableOfTheOwnersOwn(t *testing.T) {
	w := apptest.ExecutorWorld(t, apptest.Executing("parallel: 1,", ""))
	w.AsSQLRole("DROP TABLE executor_runs CASCADE", "CREATE TYPE stage AS ENUM ('queued', 'running', 'awaiting_approval', 'abandoned')",
		"CREATE TABLE executor_runs (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), state stage, task text, updated_at timestamp)")
	states := func(want string) {
		assert.Eventually(t, "the rows to be "+want, func() bool {
			return w.SQL("SELECT string_agg(state::text, ' ' ORDER BY state) FROM executor_runs WHERE task LIKE 'a fix%'") == want
		})
	}
	w.StartRun("app", hang(w, "first"))
	exists(w, "first")
	w.StartRun("os", "echo second >sync.js")
	assert.Eventually(t, "the second run to be turned away", func() bool {
		return w.SQL("SELECT count(*) FROM aerie.river_job WHERE metadata ? 'snoozes' AND kind = 'executor_run'") == "1"
	})
	states("queued running")

	t.Log("a stop ends the one with its patch, and the other waits for the next start")
	w.Stop()
	assert.Equal(t, alive(w, "first"), false)
	assert.Contains(t, w.Read("home/runs/1.patch"), "+half")
	w.Start()
	states("awaiting_approval abandoned")
}

func TestARejectedLandingThatIsRetriedCompletesItsRun(t *testing.T) {
	w := apptest.ExecutorWorld(t, apptest.Executing("", ""))
	id := w.StartRun("app", "echo fixed >a.txt")
	landing := w.Reaches(id, executor.AwaitingApproval).Proposal
	w.Decide("reject", landing)
	w.Reaches(id, executor.Abandoned)
	retry := w.Decide("retry", landing)
	w.Expect(w.Decide("approve", retry.ID), 200, change.Applied)
	run := w.Reaches(id, executor.Complete)
	assert.Equal(t, fmt.Sprint(run.Proposal, run.Error), fmt.Sprint(retry.ID))
	assert.Contains(t, w.Call("owner", "GET", "/v1/events?path=a.txt", "").Body, `"type":"applied"`, w.Path("app/a.txt"))
}

func TestALandingsCardNamesWhatItsDiffCannotShow(t *testing.T) {
	w := apptest.ExecutorWorld(t, apptest.Executing("", ""))
	w.Write("app/gone.png", gatetest.Picture)
	w.Write("app/old.png", gatetest.Picture+"old")
	w.GitIn("app", "add", ".")
	w.GitIn("app", "commit", "-qm", "pictures")
	run := w.Reaches(w.StartRun("app", "rm gone.png; mv old.png new.png; chmod +x a.txt; ln -s a.txt link"), executor.AwaitingApproval)
	assert.Contains(t, apptest.Findings(w.Get(run.Proposal)), "would delete gone.png", "moves old.png to new.png", "a.txt is made executable", "link is a symlink")
	w.Expect(w.Decide("approve", run.Proposal), 200, change.Applied)
	assert.Equal(t, w.GitIn("app", "status", "--porcelain")+w.Read("app/new.png"), gatetest.Picture+"old")
}
