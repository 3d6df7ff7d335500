package app_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"aerie/internal/change"
	"aerie/internal/executor"
	"aerie/internal/server/api"
)

// scripted is a worker that prints its prompt, and runs the last "DO: " line of it.
const scripted = `command: [sh, -c, 'p=$(cat); echo "$p"; eval "$(printf "%s\n" "$p" | sed -n "s/^.*DO: //p" | tail -n 1)"']`

// executing is the settings of an executor on the repositories app and os. repo has more keys for app.
func executing(more, repo string) string {
	return fmt.Sprintf("executor: {%s, %s repos: [{name: app, path: ../app, %s}, {name: os, path: ../os}]}\n", scripted, more, repo)
}

func (w *world) in(repo string, args ...string) string {
	w.t.Helper()
	return w.git(append([]string{"-C", w.path(repo)}, args...)...)
}

// makeRepo makes one that is in no root.
func (w *world) makeRepo(name string) {
	for file, content := range map[string]string{"a.txt": briefText, "b.txt": briefText, "gone.txt": "gone\n", "mine.txt": "mine\n", "run.sh": "true\n"} {
		w.write(name+"/"+file, content)
	}
	w.in(name, "init", "-q", "-b", "main")
	w.in(name, "add", ".")
	w.in(name, "commit", "-qm", "start "+name)
}

func executorWorld(t *testing.T, settings string) *world {
	t.Helper()
	t.Parallel()
	w := newWorld(t)
	w.makeRepo("app")
	w.configure(settings)
	w.start()
	return w
}

// checkout is every byte of a repository's files, with its index and HEAD.
func (w *world) checkout(repo string) string {
	return w.run("sh", "-c", `cd "$1"; find . -name .git -prune -o -type f -exec ls -l {} + -exec cksum {} + | sort; git ls-files -s; git rev-parse HEAD`, "sh", w.path(repo))
}

func (w *world) startRuns(body api.NewRuns) (started executor.Started) {
	w.t.Helper()
	r := w.call("owner", "POST", "/v1/runs", encode(body))
	if w.must(json.Unmarshal([]byte(r.Body), &started)); len(started.Runs) != len(body.Tasks) {
		w.t.Fatal(r.Body)
	}
	return started
}

func (w *world) startRun(repo, script string) int64 {
	w.t.Helper()
	return w.startRuns(api.NewRuns{Repo: repo, Tasks: []string{"a fix\nDO: " + script}}).Runs[0].ID
}

// reaches waits until a run is at rest, which must be in that state, in executor_runs too.
func (w *world) reaches(id int64, state string) (run executor.Run) {
	w.t.Helper()
	await(w.t, fmt.Sprintf("run %d to be %s", id, state), func() bool {
		run = decode[executor.Run](w, fmt.Sprint("/v1/runs/", id))
		return !run.Busy() && (run.State != executor.AwaitingApproval || w.state(run.Proposal).Open()) &&
			w.sql(fmt.Sprint("SELECT state FROM executor_runs WHERE id = ", id)) == run.State
	})
	if run.State != state {
		w.t.Fatalf("want %s:\n%s", state, run)
	}
	return run
}

func (w *world) noWorktrees(repo string) {
	w.t.Helper()
	await(w.t, "the worktrees to go", func() bool {
		return !strings.Contains(w.in(repo, "worktree", "list"), "\n") && w.run("sh", "-c", "ls ../home-worktrees") == ""
	})
}

func (w *world) alive(pidFile string) bool {
	state, _ := w.try("", "ps", "-o", "stat=", "-p", strings.TrimSpace(w.read(pidFile)))
	return state != "" && !strings.HasPrefix(strings.TrimSpace(state), "Z")
}

// hang is a script that changes a file, starts a child, writes the child's id to a file, and waits.
func (w *world) hang(pidFile string) string {
	return fmt.Sprintf("echo half >a.txt; sleep 300 & echo $! >%[1]s.new; mv %[1]s.new %[1]s; wait", w.path(pidFile))
}

func (w *world) exists(name string) {
	await(w.t, name, func() bool { return w.read(name) != absent })
}

func TestEightRunsAtOnceLeaveTheCheckoutAlone(t *testing.T) {
	w := executorWorld(t, executing("parallel: 8,", ""))
	w.write("app/mine.txt", "uncommitted\n")
	w.write("app/staged.txt", "staged\n")
	w.in("app", "add", "staged.txt")
	w.write("met/.keep", "")
	before := w.checkout("app")
	w.asSQLRole("INSERT INTO executor_runs (id, state) VALUES (100, 'running')")

	var tasks []string
	for i, script := range []string{
		"sed -i.bak s/one/ONE/ a.txt; rm a.txt.bak", "sed -i.bak s/one/uno/ a.txt; rm a.txt.bak", "echo ten >>a.txt", "echo theirs >mine.txt",
		`cat mine.txt >seen.txt; git add .; git commit -qm own; rm gone.txt; chmod +x run.sh; printf '\000\001' >new.bin`,
		"echo 5 >gone.txt", "echo 6 >b.txt", "echo 7 >b.txt",
	} {
		// None goes on until all eight are at work.
		tasks = append(tasks, fmt.Sprintf("task %d\nDO: touch %[2]s/%[1]d; until [ $(ls %[2]s | wc -l) -eq 8 ]; do sleep 0.05; done; %s", i, w.path("met"), script))
	}
	runs := w.startRuns(api.NewRuns{Repo: "app", Tasks: tasks}).Runs
	for i, run := range runs {
		runs[i] = w.reaches(run.ID, executor.AwaitingApproval)
	}
	equal(t, w.checkout("app"), before)
	w.noWorktrees("app")

	for i, want := range []change.State{change.Applied, change.Stale, change.Superseded, change.Stale, change.Applied, change.Stale, change.Applied, change.Stale} {
		before = w.checkout("app")
		answer := w.decide("approve", runs[i].Proposal)
		equal(t, answer.State, want)
		if want == change.Superseded { // it merges cleanly, and needs a new yes
			w.expect(w.decide("approve", answer.SupersededBy), 200, change.Applied)
		}
		if want != change.Stale {
			w.reaches(runs[i].ID, executor.Complete)
			continue
		}
		blocked := w.reaches(runs[i].ID, executor.Blocked)
		contains(t, blocked.Error, "conflicts with")
		equal(t, w.checkout("app"), before)
		contains(t, w.run("cat", blocked.PatchPath), "\n+"+[]string{1: "uno", 3: "theirs", 5: "5", 7: "7"}[i]+"")
	}
	equal(t, w.read("app/a.txt")+w.read("app/seen.txt")+w.read("app/new.bin")+w.read("app/gone.txt"), "ONE"+briefText[3:]+"ten\nmine\n\x00\x01"+absent)
	equal(t, w.in("app", "status", "--porcelain"), " M mine.txt\nA  staged.txt")
	equal(t, w.in("app", "rev-list", "--count", "HEAD")+w.in("app", "ls-files", "-s", "run.sh")[:6], "5100755")
	equal(t, w.sql("SELECT state FROM executor_runs WHERE id = 100"), "running")

	t.Log("a retry starts from the code as it is now, and a landing can be undone")
	equal(t, w.call("owner", "POST", "/v1/runs/8/retry", "").Status, 200)
	landed := w.decide("approve", w.reaches(9, executor.AwaitingApproval).Proposal)
	w.reaches(8, executor.Abandoned)
	equal(t, w.read("app/b.txt"), "7\n")
	w.expect(w.decide("approve", w.decide("undo", landed.ID).ID), 200, change.Applied)
	equal(t, w.read("app/b.txt"), "6\n")
}

func TestARunFromChatIsContinuedInItsThread(t *testing.T) {
	t.Parallel()
	r := terminalRoom(t)
	r.makeRepo("app")
	r.write("os/prompts/executor-bug-fix.md", "The approved way.\n")
	r.reload("agent: {prompts: 'os:prompts'}\n" + executing("isolation: {merge: branch},", "setup: [sh, -c, 'echo set >by-setup'], test: [sh, -c, 'touch by-test; grep -q good a.txt || { echo a.txt is bad; exit 1; }']"))
	r.write("os/prompts/executor-bug-fix.md", "A way that nobody approved.\n")

	r.owner.Say("", "fix nothing at all")
	r.hears("That decides nothing")
	r.owner.Say("", "fix app https://app.asana.com/0/1/42 DO: test -f by-setup && echo bad >a.txt && git commit -qam 'its own'")
	card := r.card(1)[0].Text
	heading, _, _ := strings.Cut(card, "```diff")
	contains(t, heading, "The tests fail", "a.txt is bad")
	lacks(t, r.get(1).Diff, "by-setup", "by-test")
	run := r.reaches(1, executor.AwaitingApproval)
	contains(t, r.run("cat", run.LogPath), "The approved way.")
	equal(t, r.sql("SELECT repository, task_gid, prompt_version, branch FROM executor_runs"), "app|42|"+change.Holding("The approved way.\n").Digest()[:12]+"|aerie/run-1")

	r.owner.Say("", "make it good DO: echo good >>a.txt")
	card = r.card(2)[0].Text
	contains(t, card, "replaces #1", "+bad\n+good", "its own")
	lacks(t, card, "The tests fail")
	r.owner.Say("", "go")
	r.hears("#2 applied")
	r.reaches(1, executor.Complete)
	contains(t, r.in("app", "log", "--format=%s", "HEAD^..HEAD^2"), "its own", "make it good")
	equal(t, r.read("app/a.txt")+r.in("app", "status", "--porcelain")+r.in("app", "for-each-ref", "--format=%(refname)"), "bad\ngood\nrefs/heads/main")
}

func TestARunEndsWithAllThatItStartedAndKeepsItsPatch(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.makeRepo("app")
	w.configure(executing("", "") + "asana: {token: 'env:TASKS_KEY', workspace: '1', url: 'http://127.0.0.1:1'}\n")
	service, wait := w.spawn(os.Args[0], "TASKS_KEY=hush", "AERIE_TOKEN=hush", "PGPASSWORD=hush", "PLAIN=plain")
	ended := func(id int64, pidFile, why string) {
		t.Helper()
		run := w.reaches(id, executor.Abandoned)
		contains(t, run.Error+w.run("cat", run.PatchPath), why, "+half")
		equal(t, pidFile != "" && w.alive(pidFile), false)
		w.noWorktrees("app")
	}
	ended(w.startRun("app", "echo half >a.txt; env >"+w.path("env")+"; exit 3"), "", "exit status 3")
	contains(t, w.read("env"), "PLAIN=plain")
	lacks(t, w.read("env"), "hush", "AERIE_")

	id := w.startRun("app", w.hang("cancelled"))
	w.exists("cancelled")
	equal(t, w.call("agent", "POST", fmt.Sprintf("/v1/runs/%d/cancel", id), "").Status, 403)
	w.call("owner", "POST", fmt.Sprintf("/v1/runs/%d/cancel", id), "")
	ended(id, "cancelled", "cancelled")

	id = w.startRun("app", w.hang("crashed"))
	w.exists("crashed")
	w.must(service.Kill())
	wait()
	equal(t, w.alive("crashed"), true)
	w.configure(executing("timeout: 3s,", ""))
	w.start()
	ended(id, "crashed", "stopped in the middle")
	ended(w.startRun("app", w.hang("late")), "late", "time limit")
}

func TestALandingObeysRulesAndHooks(t *testing.T) {
	w := executorWorld(t, "  - {match: 'os:prompts/**', watch: revert, verify: [grep, -qv, bad, '{}']}\n  - {match: 'os:secret', hidden: true}\n"+executing("", ""))
	for script, why := range map[string]string{"mkdir wiki; echo attic >wiki/a.md": "denied by policy", "echo attic >secret": "denied by policy", "echo '{' >a.json": "a.json"} {
		contains(t, w.reaches(w.startRun("os", script), executor.Blocked).Error, why)
	}
	lacks(t, fmt.Sprint(w.all()[0].Diff, w.all()[1].Diff, w.all()[2].Diff), "attic")

	before := w.checkout("os")
	failed := w.reaches(w.startRun("os", "echo bad >prompts/brief.md; echo new >new.txt"), executor.AwaitingApproval)
	w.expect(w.decide("approve", failed.Proposal), 409, change.Failed, "verify")
	w.reaches(failed.ID, executor.Blocked)
	equal(t, w.read(briefFile)+w.git("status", "--porcelain"), briefText)

	run := w.reaches(w.startRun("os", "echo good >prompts/brief.md"), executor.AwaitingApproval)
	hook := w.script("os/.git/hooks/pre-commit", "git update-index --chmod=+x sync.js")
	w.expect(w.decide("approve", run.Proposal), 409, change.Failed, "changed what was committed")
	equal(t, w.git("rev-parse", "HEAD")+w.git("status", "--porcelain"), before[strings.LastIndex(before, "\n")+1:])
	w.must(os.Remove(hook))
	again := w.decide("retry", run.Proposal)
	w.expect(w.decide("approve", again.ID), 200, change.Applied)
	w.reaches(run.ID, executor.Complete)
	w.seen(again.ID)
	equal(t, w.read(briefFile)+fmt.Sprint(w.commitsOf(again.ID)), "good\n1")
}

func TestALandingThatACrashCutsOffIsFinishedOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.makeRepo("app")
	w.configure(executing("", ""))
	_, wait := w.spawn(os.Args[0])
	run := w.reaches(w.startRun("app", "echo fixed >a.txt"), executor.AwaitingApproval)
	w.script("app/.git/hooks/pre-commit", "kill -9 $(cat "+w.path("pid")+")")
	if _, err := w.request("owner", "POST", fmt.Sprintf("/v1/proposals/%d/approve", run.Proposal), ""); err == nil {
		t.Fatal("the service did not die")
	}
	wait()
	w.start()
	w.reaches(run.ID, executor.Complete)
	equal(t, w.in("app", "rev-list", "--count", "HEAD")+w.in("app", "status", "--porcelain")+w.read("app/a.txt"), "2fixed\n")
}

func TestAPullRequestIsPushedOnlyAfterTheYes(t *testing.T) {
	w := executorWorld(t, executing("", "pull_request: [sh, -c, 'echo opened for $(git branch --show-current)']"))
	w.git("clone", "-q", "--bare", w.path("app"), w.path("remote"))
	w.in("app", "remote", "add", "origin", w.path("remote"))
	before := w.checkout("app")
	run := w.reaches(w.startRun("app", "echo fixed >a.txt"), executor.AwaitingApproval)
	contains(t, fmt.Sprint(w.get(run.Proposal).Sections), "pushes a branch to origin", "start app")
	equal(t, w.in("remote", "branch"), "* main")
	contains(t, w.decide("approve", run.Proposal).Outcome, "opened for aerie/run-1")
	equal(t, w.in("remote", "show", w.reaches(run.ID, executor.Complete).Branch+":a.txt"), "fixed")
	equal(t, w.checkout("app"), before)
	w.noWorktrees("app")
}

func TestTwoWorkersOfWhichOneIsKilled(t *testing.T) {
	w := executorWorld(t, executing("workers_only: true, isolation: {merge: branch},", ""))
	worker := func(name string) (*os.Process, func()) {
		w.write(name+"/aerie.yaml", fmt.Sprintf("database: {url: %q}\nexecutor: {%s, parallel: 1, repos: [{name: app, path: ../%s-app}]}\n", w.database, scripted, name))
		return w.launch(os.Args[0], "worker", "AERIE_HOME="+w.path(name))
	}
	for _, name := range []string{"first", "second"} {
		w.git("clone", "-q", w.path("app"), w.path(name+"-app"))
	}
	first, wait := worker("first")
	lost := w.startRun("app", w.hang("hung"))
	w.exists("hung")
	worker("second")
	own := func(i int) string {
		return fmt.Sprintf("echo %d >>%s; echo %[1]d >%[1]d.txt; git add .; git commit -qm 'own %[1]d'", i, w.path("ran"))
	}
	w.startRun("app", own(2))
	w.startRun("app", own(3))
	w.must(first.Kill())
	wait()
	for _, id := range []int64{2, 3} {
		run := w.reaches(id, executor.AwaitingApproval)
		contains(t, w.run("cat", run.LogPath), "== worker")
		w.expect(w.decide("approve", run.Proposal), 200, change.Applied)
	}
	contains(t, w.in("app", "log", "--format=%s"), "own 2", "own 3")
	equal(t, w.in("second-app", "status", "--porcelain")+w.in("second-app", "rev-list", "--count", "HEAD"), "1")

	t.Log("a clone that has moved on hands back just its patch")
	w.in("second-app", "commit", "-qm", "elsewhere", "--allow-empty")
	w.expect(w.decide("approve", w.reaches(w.startRun("app", own(4)), executor.AwaitingApproval).Proposal), 200, change.Applied)
	equal(t, w.read("app/4.txt"), "4\n")

	w.pass(time.Minute)
	contains(t, w.reaches(lost, executor.Abandoned).Error, "stopped answering")
	t.Log("back again, the first worker clears up and hands in what there was")
	worker("first")
	await(t, "the patch", func() bool { return strings.Contains(w.read("home/runs/1.patch"), "+half") })
	equal(t, fmt.Sprint(w.alive("hung"), strings.Count(w.in("first-app", "worktree", "list"), "\n")), "false 0")
	equal(t, w.run("sort", w.path("ran"))+w.sql("SELECT string_agg(state, ' ' ORDER BY id) FROM executor_runs"), "2\n3\n4abandoned complete complete complete")
}

func TestALandingDestroysAndHidesNothing(t *testing.T) {
	w := executorWorld(t, executing("isolation: {merge: branch},", ""))
	card := func(script string) executor.Run {
		return w.reaches(w.startRun("app", script), executor.AwaitingApproval)
	}
	w.write("app/conf/theirs", "theirs\n")
	w.in("app", "add", ".")
	w.in("app", "commit", "-qm", "conf")
	w.write("app/.git/info/exclude", "/cache\n*.local\n")
	w.write("app/conf/my.local", "mine\n")
	w.write("app/cache", "mine\n")
	before := w.checkout("app")
	for script, path := range map[string]string{"rm -r conf; echo z >conf": "conf/my.local", "mkdir cache; echo z >cache/keep; git add -f cache": "on cache"} {
		w.expect(w.decide("approve", card(script).Proposal), 409, change.Stale, path)
	}
	equal(t, w.checkout("app"), before)

	t.Log("what is only in its history is named, and a card is for one branch")
	run := card("echo x >scratch; git add .; git commit -qm a; git rm -q scratch; echo x >>a.txt")
	contains(t, findings(w.get(run.Proposal)), "versions of scratch")
	w.in("app", "checkout", "-qb", "release")
	contains(t, w.get(w.decide("approve", run.Proposal).SupersededBy).Rule, "on the branch release")

	t.Log("a follow-up that fails can be followed up, and one that takes all back takes the card too")
	more := func(script, state string) executor.Run {
		w.call("owner", "POST", fmt.Sprintf("/v1/runs/%d/continue", run.ID), encode(api.More{Text: "DO: " + script}))
		return w.reaches(run.ID, state)
	}
	more("exit 1", executor.Blocked)
	last := more("true", executor.AwaitingApproval).Proposal
	more("git checkout main a.txt", executor.Complete)
	await(t, "the card to go", func() bool { return w.state(last) == change.Withdrawn })

	nested := w.reaches(w.startRun("app", "git init -q inner; git -C inner commit -qm a --allow-empty"), executor.Abandoned)
	equal(t, w.git("-C", nested.Worktree+"/inner", "log", "--format=%s"), "a")

	t.Log("a file that became a folder is put back when a hook refuses")
	id := w.startRuns(api.NewRuns{Repo: "app", Tasks: []string{"DO: rm b.txt; mkdir b.txt; echo z >b.txt/z"}, Merge: new(false)}).Runs[0].ID
	w.script("app/.git/hooks/pre-commit", "exit 1")
	w.expect(w.decide("approve", w.reaches(id, executor.AwaitingApproval).Proposal), 409, change.Failed)
	equal(t, w.read("app/b.txt")+w.in("app", "status", "--porcelain"), briefText)
}

func TestTheLimitHoldsInATableOfTheOwnersOwn(t *testing.T) {
	w := executorWorld(t, executing("parallel: 1,", ""))
	w.asSQLRole("DROP TABLE executor_runs CASCADE", "CREATE TYPE stage AS ENUM ('queued', 'running', 'awaiting_approval', 'abandoned')",
		"CREATE TABLE executor_runs (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), state stage, task text, updated_at timestamp)")
	states := func(want string) {
		await(t, "the rows to be "+want, func() bool {
			return w.sql("SELECT string_agg(state::text, ' ' ORDER BY state) FROM executor_runs WHERE task LIKE 'a fix%'") == want
		})
	}
	w.startRun("app", w.hang("first"))
	w.exists("first")
	w.startRun("os", "echo second >sync.js")
	await(t, "the second run to be turned away", func() bool {
		return w.sql("SELECT count(*) FROM aerie.river_job WHERE metadata ? 'snoozes' AND kind = 'executor_run'") == "1"
	})
	states("queued running")

	t.Log("a stop ends the one with its patch, and the other waits for the next start")
	w.stop()
	equal(t, w.alive("first"), false)
	contains(t, w.read("home/runs/1.patch"), "+half")
	w.start()
	states("awaiting_approval abandoned")
}
