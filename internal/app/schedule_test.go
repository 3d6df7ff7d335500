package app_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"aerie/internal/change"
	"aerie/internal/chat/chattest"
	"aerie/internal/schedule"
)

const morning = `crons:
  - {id: morning, schedule: "30 9 * * *", prompt: "Run: os:prompts/brief.md", channel: "#daily"}
`

// scheduled starts a room whose clock reads at, with these jobs. Its model is the script
// model, which is given the world's folder. The owner is in the terminal.
func scheduled(t *testing.T, at, jobs, more string) *room {
	t.Helper()
	t.Parallel()
	r := &room{world: newWorld(t)}
	r.owner = &terminalUser{w: r.world}
	r.write("hermes/config.yaml", jobs)
	r.configure(fmt.Sprintf("schedule: {file: 'hermes:config.yaml'}\nagent: {soul: 'hermes:SOUL.md'}\nlocal_approvals: true\nmodel: {provider: command, command: [%q, %q]}\n%s",
		r.script("model", `cat > "$1/prompt"; echo run >> "$1/runs"; echo 'Good morning, @all.'`), r.dir, more))
	r.setClock(at)
	r.start()
	return r
}

// setClock takes a time in January 2027, in UTC, such as "04 09:30". The 4th is a Monday.
func (w *world) setClock(at string) {
	when, err := time.Parse("2006-01-02 15:04", "2027-01-"+at)
	w.must(err)
	w.ahead.Store(int64(time.Until(when) + time.Second))
}

// tickAt returns when all that is due by then has run and has been queued for chat.
func (w *world) tickAt(at string) {
	w.t.Helper()
	w.setClock(at)
	w.tick()
}

func (w *world) tick() {
	w.t.Helper()
	w.must(w.service.Scheduler.Tick(w.t.Context()))
	await(w.t, "the runs to end", func() bool {
		return w.sql("SELECT count(*) FROM aerie.river_job WHERE queue = 'cron' AND state <> 'completed'") == "0"
	})
}

func (w *world) runs() string {
	return w.sql(`SELECT string_agg(concat_ws(' ', job, to_char(due AT TIME ZONE 'UTC', 'DD HH24:MI'), state, CASE WHEN late THEN 'late' END), ', ' ORDER BY due, job) FROM aerie.cron_runs WHERE NOT manual`)
}

func TestABriefArrivesOnceOrIsAccountedFor(t *testing.T) {
	r := scheduled(t, "04 09:00", morning, "")
	r.tickAt("04 09:29")
	r.tickAt("04 09:30")
	contains(t, r.hears("morning, Mon 4 Jan 09:30").Text, "\n> Good morning, @\u200Ball.")
	contains(t, r.read("prompt"), "Be brief.\n\n\n"+briefText, "Monday 4 January 2027", r.read("home/status.md"))

	r.stop()
	r.start()
	r.tickAt("04 09:31")
	r.tickAt("05 11:00")
	r.hears("Tue 5 Jan 09:30", "late: it ran at 11:00")
	r.stop()
	r.setClock("07 14:00")
	r.start()
	r.tick()
	r.hears("morning was missed 2 times, from Wed 6 Jan 09:30 to Thu 7 Jan 09:30")
	r.tickAt("04 09:30") // the clock is set back
	equal(t, r.runs(), "morning 04 09:30 delivered, morning 05 09:30 delivered late, morning 06 09:30 skipped, morning 07 09:30 skipped")
	equal(t, r.read("runs"), "run\nrun\n")
	contains(t, r.read("home/logs/heartbeat.log"), "alive, with 1 jobs", "morning delivered", "morning skipped 2 times")

	out, err := r.cli("", "cron", "list")
	r.must(err)
	contains(t, out, "30 9 * * *", "skipped: Aerie was not running")
	out, err = r.cli("", "cron", "run", "morning")
	r.must(err)
	equal(t, out, "Good morning, @all.\n")
	r.fails([]string{"cron", "run", "evening"}, "no job", "aerie cron list")
}

func TestOnlyWhatWasApprovedRuns(t *testing.T) {
	r := scheduled(t, "04 09:00", morning+`  - {id: bad, schedule: "61 * * * *", prompt: x}
  - {id: risky, schedule: "30 9 * * *", prompt: "Run: os:sync.js"}
  - {id: nosy, schedule: "35 9 * * *", prompt: "Run: hermes:.env"}
`, "  \n")
	r.hears("do not run", "line 3, bad")
	r.script("model", `cat >> "$1/prompts"; echo ok`)
	r.write("hermes/.env", "hidden words\n")
	r.write("os/sync.js", "unapproved words\n")
	r.write("hermes/config.yaml", strings.Replace(r.read("hermes/config.yaml"), `"30 9`, `"15 9`, 1))
	r.run("sh", "-c", "cd ../hermes && mv config.yaml real.yaml && ln -s real.yaml config.yaml")
	r.tickAt("04 09:15")
	r.stop()
	r.start()
	r.tickAt("04 09:30")
	r.tickAt("04 09:35")
	equal(t, r.runs(), "morning 04 09:30 delivered, risky 04 09:30 delivered, nosy 04 09:35 delivered")
	lacks(t, r.read("prompts"), "unapproved words", "hidden words")
	r.hears("nosy failed", "hidden")
	contains(t, r.service.Examine(t.Context()).String(), "hermes:config.yaml was edited outside the gate", "❌ jobs: hermes:config.yaml, line 3")

	r.expect(r.apply(swap("hermes:config.yaml", `"15 9`, `"45 9`)), 200, change.Applied)
	equal(t, decode[schedule.Listing](r.world, "/v1/cron").Jobs[0].Next.Format("02 15:04"), "04 09:45")
	r.tick()
	r.tickAt("04 09:45")
	contains(t, r.runs(), "morning 04 09:45 delivered")
}

func TestAFailureIsToldOnceAndSoIsTheRecovery(t *testing.T) {
	r := scheduled(t, "04 09:00", morning, "")
	r.script("model", "echo out of credit >&2; exit 1")
	r.tickAt("04 09:30")
	r.tickAt("05 09:30")
	equal(t, len(r.heard("The model failed", "status page itself")), 2)
	equal(t, len(r.heard("morning failed", "out of credit")), 1)
	r.fails([]string{"doctor"}, "❌ jobs", "out of credit", "Fix: mend that, then run aerie cron run morning")
	for day, answer := range []string{"[SILENT]", "Nothing new.\nNO_REPLY"} {
		r.script("model", "echo '"+answer+"'")
		r.tickAt(fmt.Sprintf("0%d 09:30", 6+day))
	}
	equal(t, len(r.heard("morning works again")), 1)
	equal(t, len(r.heard("morning, ")), 2)
	contains(t, r.runs(), "06 09:30 silent, morning 07 09:30 silent")
}

func TestASlowJobDelaysNoOtherAndACutOffOneIsNotRepeated(t *testing.T) {
	r := scheduled(t, "04 09:00", morning+`  - {id: slow, schedule: "* 9 * * *", prompt: hang, catch_up: 1m}
  - {id: timed, schedule: "30 9 * * *", prompt: hang, timeout: 1s}
`, "")
	r.script("model", `grep -q hang || { echo quick; exit; }; echo run >> "$1/runs"; until [ -e "$1/release" ]; do sleep 0.05; done; echo slow`)
	r.setClock("04 09:30")
	r.hears("quick")
	r.hears("timed failed", "timeout of 1s")
	r.setClock("04 09:31")
	r.hears("slow was missed for Mon 4 Jan 09:31", "still going")
	contains(t, r.runs(), "slow 04 09:30 running")
	r.write("release", "")
	r.tick()

	// This is how a kill in mid-run leaves the tables.
	r.stop()
	r.sql("UPDATE aerie.cron_runs SET state = 'running', finished_at = NULL WHERE job = 'morning'")
	r.sql("UPDATE aerie.river_job SET state = 'running', finalized_at = NULL WHERE queue = 'cron'")
	r.start()
	r.hears("morning failed", "stopped in mid-run")
	r.tick()
	equal(t, r.read("runs"), "run\nrun\n")
	equal(t, len(r.heard("> slow")), 1)
}

func TestFocusRoutesAndTheVault(t *testing.T) {
	z := chattest.NewZulip(t)
	r := scheduled(t, "04 09:00", morning+`  - {id: urgent, schedule: "31 9 * * *", prompt: x, urgent: true}
`, "chat:\n"+z.Settings())
	r.owner = z.As(chattest.ZulipOwner)
	r.write("vault/work/a.md", "a\n")
	r.write("home/aerie.yaml", strings.Replace(r.read("home/aerie.yaml"), "roots: [", "roots: [{name: vault, path: ../vault}, ", 1))
	_, err := r.service.Reload(t.Context())
	r.must(err)
	contains(t, r.service.Examine(t.Context()).String(), "prose rules are not enforced")
	const rules = "---\nfocus: [mon-fri 09:00-12:00]\nroutes: {cards: %s}\nvault_write: [work]\n---\nBe brief.\n"
	r.expect(r.offer(put("hermes:SOUL.md", fmt.Sprintf(rules, "elsewhere"))), 422, change.Refused, "channels that are set up")
	r.expect(r.apply(put("hermes:SOUL.md", fmt.Sprintf(rules, "daily"))), 200, change.Applied)
	r.write("hermes/SOUL.md", "An edit outside the gate lifts nothing.\n")

	r.expect(r.offer(add("vault:family.md", "x")), 422, change.Refused)
	_, card := r.posted(add("vault:work/a.md", "x"))
	contains(t, card.Thread, "8/")
	r.tickAt("04 09:30")
	r.tickAt("04 09:31")
	equal(t, r.hears("urgent, Mon").Thread, "7/urgent")
	r.settled()
	equal(t, len(r.heard("morning, Mon")), 0)
	r.setClock("04 12:00")
	r.must(r.service.Sweep(t.Context()))
	equal(t, r.hears("morning, Mon 4 Jan 09:30").Thread, "8/morning")

	t.Log("the commands of the command line, from a phone")
	for asked, answered := range map[string]string{"Doctor": "✅ audit", "status": "status:\n> ", "sync": "sync:", "run urgent": "urgent posted its brief"} {
		thread := r.owner.Say("", asked).Thread
		equal(t, r.hears(asked+":", answered).Thread, thread)
	}
	r.owner.Direct("run away")
	r.hears("Eagle:", "Good morning")
}

func TestALateBriefWaitsForTheNetworkAndAFailedPostRunsNothingAgain(t *testing.T) {
	m := chattest.NewMattermost(t)
	r := scheduled(t, "04 09:00", morning, "chat:\n"+m.Settings())
	r.stop()
	m.Down(true)
	r.setClock("04 10:00")
	r.start()
	await(t, "the run to wait", func() bool {
		return r.sql("SELECT metadata ? 'snoozes' FROM aerie.river_job WHERE queue = 'cron'") == "t"
	})
	equal(t, r.runs(), "morning 04 09:30 queued")
	r.tickAt("04 10:05")
	r.owner = chattest.NewMattermostUser(t, m.URL, chattest.MattermostToken(chattest.MattermostOwner), "home", "daily", chattest.MattermostBot)
	m.Down(false)
	r.hears("late: it ran at 10:05")
	equal(t, r.read("runs"), "run\n")
}

// Each zone has a brief in the hour that its clock changes skip or repeat.
func TestAYearOfBriefs(t *testing.T) {
	zones := map[string]string{"America/New_York": "30 2", "Europe/Berlin": "30 2", "Australia/Lord_Howe": "45 1"}
	jobs := "crons:\n"
	for zone, at := range zones {
		jobs += fmt.Sprintf("  - {id: %s, schedule: '%s * * *', timezone: %s, prompt: x}\n", strings.Split(zone, "/")[1], at, zone)
	}
	r := scheduled(t, "01 00:00", jobs, "")
	random := rand.New(rand.NewPCG(365, 3))
	for elapsed := time.Duration(0); elapsed < 365*24*time.Hour; {
		step := time.Duration(1+random.IntN(36*60)) * time.Minute
		down := random.IntN(30) == 0
		if down {
			r.stop()
			step *= 4
		}
		r.pass(step)
		if elapsed += step; down {
			r.start()
		}
		r.must(r.service.Scheduler.Tick(t.Context()))
		await(t, "the runs to end", func() bool {
			for _, job := range decode[schedule.Listing](r.world, "/v1/cron").Jobs {
				if job.Last != nil && job.Last.State != schedule.Delivered && job.Last.State != schedule.Skipped {
					return false
				}
			}
			return true
		})
	}
	r.tick()
	posts := fmt.Sprint(r.owner.Posts())
	for zone := range zones {
		job := strings.Split(zone, "/")[1]
		// From its first day to its last, each local day has exactly one row.
		equal(t, r.sql(fmt.Sprintf(`SELECT count(*) >= 364 AND count(*) = count(DISTINCT day) AND count(*) = max(day) - min(day) + 1
			AND count(*) FILTER (WHERE state = 'delivered') > 30 AND count(*) FILTER (WHERE state = 'skipped') > 30
			AND count(*) = count(*) FILTER (WHERE state IN ('delivered', 'skipped'))
			FROM (SELECT state, (due AT TIME ZONE '%s')::date AS day FROM aerie.cron_runs WHERE job = '%s') runs`, zone, job)), "t")
		equal(t, fmt.Sprint(strings.Count(posts, job+", ")), r.sql("SELECT count(*) FROM aerie.cron_runs WHERE state = 'delivered' AND job = '"+job+"'"))
	}
	equal(t, fmt.Sprint(strings.Count(r.read("runs"), "run")), r.sql("SELECT count(*) FROM aerie.cron_runs WHERE state = 'delivered'"))
}

func TestTheDoctor(t *testing.T) {
	t.Parallel()
	r := terminalRoom(t)
	out, err := r.cli("", "doctor")
	r.must(err)
	contains(t, out, "✅ database", "✅ git", "✅ roots: os", "✅ chat", "✅ audit", "✅ heartbeat", "✅ executor")

	r.reload("status: {path: ../status.md}\nactivitywatch: {url: '" + chattest.NewZulip(t).URL + "'}\n")
	r.write("status.md", "old")
	r.must(os.Chtimes(r.path("status.md"), time.Time{}, time.Now().Add(-41*time.Minute)))
	r.asSQLRole("INSERT INTO executor_runs (state, updated_at) VALUES ('running', now() - interval '1 day'), ('complete', now() - interval '1 day')")
	r.must(os.RemoveAll(r.path("hermes")))
	r.fails([]string{"doctor"}, "❌ status.md", "older than 40 minutes", "❌ activitywatch: the sync is stale", "❌ activity: activity_daily has no row for today",
		"❌ executor: these runs are stuck, with no change for over an hour: 1 (running)\n", "❌ roots: hermes", "Fix: ")

	t.Log("the service posts each once, through a restart, and again only after it was mended")
	look := func() {
		for range 3 {
			r.must(r.service.WatchHealth(t.Context()))
		}
	}
	look()
	r.stop()
	r.start()
	look()
	equal(t, len(r.heard("❌ executor")), 1)
	for _, state := range []string{"abandoned", "testing"} {
		r.asSQLRole("UPDATE executor_runs SET state = '" + state + "' WHERE id = 1")
		look()
	}
	equal(t, len(r.heard("❌ executor")), 2)

	r.stop()
	r.must(os.Chtimes(r.home.Heartbeat(), time.Time{}, time.Now().Add(-time.Hour)))
	r.fails([]string{"doctor"}, "❌ service", "Fix: start it: aerie serve", "❌ heartbeat: it is stale", "✅ database", "❌ status.md")
}

func TestABriefOutlivesANewZoneAnUnwritablePageAndAClosedTerminal(t *testing.T) {
	r := scheduled(t, "04 09:00", morning, "")
	r.stop()
	r.write("home/aerie.yaml", strings.Replace(r.read("home/aerie.yaml"), "timezone: UTC", "timezone: Asia/Tokyo", 1))
	r.write("home/status.md/in the way", "")
	r.setClock("04 10:00")
	r.start()
	r.tick()
	equal(t, r.runs(), "morning 04 09:30 delivered late")
	out, err := r.cli("", "chat")
	r.must(err)
	contains(t, out, "Good morning", "cannot be written")
	out, _ = r.cli("", "chat")
	lacks(t, out, "Good morning")
}

func TestQueriesGoByTheOwnersDate(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write("home/aerie.yaml", strings.Replace(w.read("home/aerie.yaml"), "timezone: UTC", "timezone: Pacific/Kiritimati", 1))
	w.start()
	for _, command := range [][]string{{"sql"}, {"psql", "-Atc"}} {
		out, err := w.cli("", append(command, "SELECT to_char(now(), 'OF')")...)
		w.must(err)
		contains(t, out, "+14")
	}
}
