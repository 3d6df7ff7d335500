package schedule_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/chat/chattest"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
	"aerie/internal/schedule"
)

// scheduled starts a room whose clock reads at, with these jobs. Its model is the script
// model, which is given the world's folder. The owner is in the terminal.
func scheduled(t *testing.T, at, jobs, more string) *apptest.Room {
	t.Helper()
	t.Parallel()
	r := &apptest.Room{World: apptest.New(t)}
	r.Owner = r.Terminal()
	r.Write("hermes/config.yaml", jobs)
	r.Configure(fmt.Sprintf("schedule: {file: 'hermes:config.yaml'}\nagent: {soul: 'hermes:SOUL.md'}\nlocal_approvals: true\nmodel: {provider: command, command: [%q, %q]}\n%s",
		r.Script("model", `cat > "$1/prompt"; echo run >> "$1/runs"; echo 'Good morning, @all.'`), r.Dir, more))
	r.SetClock(at)
	r.Start()
	return r
}

func runs(w *apptest.World) string {
	return w.SQL(`SELECT string_agg(concat_ws(' ', job, to_char(due AT TIME ZONE 'UTC', 'DD HH24:MI'), state, CASE WHEN late THEN 'late' END), ', ' ORDER BY due, job) FROM aerie.cron_runs WHERE NOT manual`)
}

func TestABriefArrivesOnceOrIsAccountedFor(t *testing.T) {
	r := scheduled(t, "04 09:00", apptest.Morning, "")
	r.TickAt("04 09:29")
	r.TickAt("04 09:30")
	assert.Contains(t, r.Hears("morning, Mon 4 Jan 09:30").Text, "\n> Good morning, @all.")
	assert.Contains(t, r.Read("prompt"), "Be brief.\n", gatetest.BriefText, "Monday 4 January 2027", r.Read("home/status.md"))

	r.Stop()
	r.Start()
	r.TickAt("04 09:31")
	r.TickAt("05 11:00")
	r.Hears("Tue 5 Jan 09:30", "late: it ran at 11:00")
	r.Stop()
	r.SetClock("07 14:00")
	r.Start()
	r.Tick()
	r.Hears("morning was missed 2 times, from Wed 6 Jan 09:30 to Thu 7 Jan 09:30")
	r.TickAt("07 09:20") // the clock is set back, by too little to run anything again
	r.TickAt("07 09:31")
	assert.Equal(t, runs(r.World), "morning 04 09:30 delivered, morning 05 09:30 delivered late, morning 06 09:30 skipped, morning 07 09:30 skipped")
	assert.Equal(t, r.Read("runs"), "run\nrun\n")
	assert.Contains(t, r.Read("home/logs/heartbeat.log"), "alive, with 1 jobs", "morning delivered", "morning skipped 2 times")

	out, err := r.CLI("", "cron", "list")
	r.Must(err)
	assert.Contains(t, out, "30 9 * * *", "skipped: Aerie was not running")
	out, err = r.CLI("", "cron", "run", "morning")
	r.Must(err)
	assert.Equal(t, out, "Good morning, @all.\n")
	r.Fails([]string{"cron", "run", "evening"}, "no job", "aerie cron list")
}

func TestOnlyWhatWasApprovedRuns(t *testing.T) {
	r := scheduled(t, "04 09:00", apptest.Morning+`  - {id: bad, schedule: "61 * * * *", prompt: x}
  - {id: risky, schedule: "30 9 * * *", prompt: "Run: os:sync.js"}
  - {id: nosy, schedule: "35 9 * * *", prompt: "Run: hermes:.env"}
`, "  \n")
	r.Hears("do not run", "line 3, bad")
	r.Script("model", `cat >> "$1/prompts"; echo ok`)
	r.Write("hermes/.env", "hidden words\n")
	r.Write("os/sync.js", "unapproved words\n")
	r.Write("hermes/config.yaml", strings.Replace(r.Read("hermes/config.yaml"), `"30 9`, `"15 9`, 1))
	r.Run("sh", "-c", "cd ../hermes && mv config.yaml real.yaml && ln -s real.yaml config.yaml")
	r.TickAt("04 09:15")
	r.Stop()
	r.Start()
	r.TickAt("04 09:30")
	r.TickAt("04 09:35")
	assert.Equal(t, runs(r.World), "morning 04 09:30 delivered, risky 04 09:30 delivered, nosy 04 09:35 delivered")
	assert.Lacks(t, r.Read("prompts"), "unapproved words", "hidden words")
	r.Hears("nosy failed", "hidden")
	assert.Contains(t, r.Examine().String(), "hermes:config.yaml was edited outside the gate", "❌ jobs: hermes:config.yaml, line 3")

	r.Expect(r.Apply(gatetest.Replace("hermes:config.yaml", `"15 9`, `"45 9`)), 200, change.Applied)
	assert.Equal(t, apptest.Decode[schedule.Listing](r.World, "/v1/cron").Jobs[0].Next.Format("02 15:04"), "04 09:45")
	r.Tick()
	r.TickAt("04 09:45")
	assert.Contains(t, runs(r.World), "morning 04 09:45 delivered")
}

func TestAFailureIsToldOnceAndSoIsTheRecovery(t *testing.T) {
	r := scheduled(t, "04 09:00", apptest.Morning, "")
	r.Script("model", "echo out of credit >&2; exit 1")
	r.TickAt("04 09:30")
	r.TickAt("05 09:30")
	assert.Equal(t, len(r.Heard("The model failed", "status page itself")), 2)
	assert.Equal(t, len(r.Heard("morning failed", "out of credit")), 1)
	r.Fails([]string{"doctor"}, "❌ jobs", "out of credit", "Fix: mend that, then run aerie cron run morning")
	for day, answer := range []string{"[SILENT]", "Nothing new.\nNO_REPLY"} {
		r.Script("model", "echo '"+answer+"'")
		r.TickAt(fmt.Sprintf("0%d 09:30", 6+day))
	}
	assert.Equal(t, len(r.Heard("morning works again")), 1)
	assert.Equal(t, len(r.Heard("morning, ")), 2)
	assert.Contains(t, runs(r.World), "06 09:30 silent, morning 07 09:30 silent")
}

func TestASlowJobDelaysNoOtherAndACutOffOneIsNotRepeated(t *testing.T) {
	r := scheduled(t, "04 09:00", apptest.Morning+`  - {id: slow, schedule: "* 9 * * *", prompt: dawdle, catch_up: 1m}
  - {id: timed, schedule: "30 9 * * *", prompt: linger, timeout: 1s}
`, "")
	r.Script("model", `p=$(cat); case "$p" in *linger*) ;; *dawdle*) echo run >> "$1/runs";; *) echo quick; exit;; esac; until [ -e "$1/release" ]; do sleep 0.05; done; echo slow`)
	r.SetClock("04 09:30")
	r.Hears("quick")
	r.Hears("timed failed", "timeout of 1s")
	r.SetClock("04 09:31")
	r.Hears("slow was missed for Mon 4 Jan 09:31", "still going")
	assert.Contains(t, runs(r.World), "slow 04 09:30 running")
	r.Write("release", "")
	r.Tick()

	// This is how a kill in mid-run leaves the tables.
	r.Stop()
	r.SQL("UPDATE aerie.cron_runs SET state = 'running', finished_at = NULL WHERE job = 'morning'")
	r.SQL("UPDATE aerie.river_job SET state = 'running', finalized_at = NULL WHERE queue = 'cron'")
	r.Start()
	r.Hears("morning failed", "stopped in mid-run")
	r.Tick()
	assert.Equal(t, r.Read("runs"), "run\n")
	assert.Equal(t, len(r.Heard("> slow")), 1)
	assert.Equal(t, r.SQL("SELECT string_agg(cause, ' ') FROM aerie.cron_runs WHERE job = 'timed'"), "it ran past its timeout of 1s")
}

func TestFocusRoutesAndTheVault(t *testing.T) {
	z := chattest.NewZulip(t)
	r := scheduled(t, "04 09:00", apptest.Morning+`  - {id: urgent, schedule: "31 9 * * *", prompt: x, urgent: true}
`, "chat:\n"+z.Settings())
	r.Owner = z.As(chattest.ZulipOwner)
	r.Write("vault/work/a.md", "a\n")
	r.Write("home/aerie.yaml", strings.Replace(r.Read("home/aerie.yaml"), "roots: [", "roots: [{name: vault, path: ../vault}, ", 1))
	_, err := r.Service.Reload(t.Context())
	r.Must(err)
	assert.Contains(t, r.Examine().String(), "prose rules are not enforced")
	const rules = "---\nfocus: [mon-fri 09:00-12:00]\nroutes: {cards: %s}\nvault_write: [work]\n---\nBe brief.\n"
	r.Expect(r.Offer(gatetest.Put("hermes:SOUL.md", fmt.Sprintf(rules, "elsewhere"))), 422, change.Refused, "channels that are set up")
	r.Expect(r.Apply(gatetest.Put("hermes:SOUL.md", fmt.Sprintf(rules, "daily"))), 200, change.Applied)
	r.Write("hermes/SOUL.md", "An edit outside the gate lifts nothing.\n")

	r.Expect(r.Offer(gatetest.Append("vault:family.md", "x")), 422, change.Refused)
	_, card := r.Posted(gatetest.Append("vault:work/a.md", "x"))
	assert.Contains(t, card.Thread, "8/")
	r.TickAt("04 09:30")
	r.TickAt("04 09:31")
	assert.Equal(t, r.Hears("urgent, Mon").Thread, "7/urgent")
	r.Settled()
	assert.Equal(t, len(r.Heard("morning, Mon")), 0)
	r.SetClock("04 12:00")
	r.Must(r.Service.Sweep(t.Context()))
	assert.Equal(t, r.Hears("morning, Mon 4 Jan 09:30").Thread, "8/morning")

	t.Log("the commands of the command line, from a phone")
	for asked, answered := range map[string]string{"Doctor": "✅ Checks that pass", "status": "status:\n> ", "sync": "sync:", "run urgent": "urgent posted its brief"} {
		thread := r.Owner.Say("", asked).Thread
		assert.Equal(t, r.Hears(asked+":", answered).Thread, thread)
	}
	r.Owner.Direct("run away")
	r.Hears("Eagle:", "Good morning")
}

func TestALateBriefWaitsForTheNetworkAndAFailedPostRunsNothingAgain(t *testing.T) {
	m := chattest.NewMattermost(t)
	r := scheduled(t, "04 09:00", apptest.Morning, "chat:\n"+m.Settings())
	r.Stop()
	m.Down(true)
	r.SetClock("04 10:00")
	r.Start()
	assert.Eventually(t, "the run to wait", func() bool {
		return r.SQL("SELECT metadata ? 'snoozes' FROM aerie.river_job WHERE queue = 'cron'") == "t"
	})
	assert.Equal(t, runs(r.World), "morning 04 09:30 queued")
	r.TickAt("04 10:05")
	assert.Equal(t, runs(r.World), "morning 04 09:30 waiting late")
	assert.Contains(t, r.Examine().String(), "morning wrote its brief, which waits to be posted")
	r.Stop()
	r.Start()
	r.Owner = chattest.NewMattermostUser(t, m.URL, chattest.MattermostToken(chattest.MattermostOwner), "home", "daily", chattest.MattermostBot)
	m.Down(false)
	r.Hears("late: it ran at 10:05")
	assert.Eventually(t, "the brief to count as delivered", func() bool { return runs(r.World) == "morning 04 09:30 delivered late" })
	assert.Equal(t, r.Read("runs"), "run\n")
}

// Each zone has a brief in the hour that its clock changes skip or repeat.
func TestAYearOfBriefs(t *testing.T) {
	assert.Slow(t)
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
			r.Stop()
			step *= 4
		}
		r.Pass(step)
		if elapsed += step; down {
			r.Start()
		}
		r.Must(r.Service.Scheduler.Tick(t.Context()))
		assert.Eventually(t, "the runs to end", func() bool {
			for _, job := range apptest.Decode[schedule.Listing](r.World, "/v1/cron").Jobs {
				if job.Last != nil && job.Last.State != schedule.Delivered && job.Last.State != schedule.Skipped {
					return false
				}
			}
			return true
		})
	}
	r.Tick()
	posts := fmt.Sprint(r.Owner.Posts())
	for zone := range zones {
		job := strings.Split(zone, "/")[1]
		// From its first day to its last, each local day has exactly one row.
		assert.Equal(t, r.SQL(fmt.Sprintf(`SELECT count(*) >= 364 AND count(*) = count(DISTINCT day) AND count(*) = max(day) - min(day) + 1
			AND count(*) FILTER (WHERE state = 'delivered') > 30 AND count(*) FILTER (WHERE state = 'skipped') > 30
			AND count(*) = count(*) FILTER (WHERE state IN ('delivered', 'skipped'))
			FROM (SELECT state, (due AT TIME ZONE '%s')::date AS day FROM aerie.cron_runs WHERE job = '%s') runs`, zone, job)), "t")
		assert.Equal(t, fmt.Sprint(strings.Count(posts, job+", ")), r.SQL("SELECT count(*) FROM aerie.cron_runs WHERE state = 'delivered' AND job = '"+job+"'"))
	}
	assert.Equal(t, fmt.Sprint(strings.Count(r.Read("runs"), "run")), r.SQL("SELECT count(*) FROM aerie.cron_runs WHERE state = 'delivered'"))
}

func TestABriefOutlivesANewZoneAnUnwritablePageAndAClosedTerminal(t *testing.T) {
	r := scheduled(t, "04 09:00", apptest.Morning, "")
	r.Stop()
	r.Write("home/aerie.yaml", strings.Replace(r.Read("home/aerie.yaml"), "timezone: UTC", "timezone: Asia/Tokyo", 1))
	r.Write("home/status.md/in the way", "")
	r.SetClock("04 10:00")
	r.Start()
	r.Tick()
	assert.Equal(t, runs(r.World), "morning 04 09:30 delivered late")
	out, err := r.CLI("", "chat")
	r.Must(err)
	assert.Contains(t, out, "Good morning", "cannot be written")
	out, _ = r.CLI("", "chat")
	assert.Lacks(t, out, "Good morning")
}

func TestATimeInAJobsOwnZoneNamesIt(t *testing.T) {
	r := scheduled(t, "04 00:00", strings.Replace(apptest.Morning, "channel:", "timezone: Asia/Tokyo, channel:", 1), "")
	r.Tick()
	r.SetClock("04 00:30")
	r.Tick()
	out, err := r.CLI("", "chat")
	r.Must(err)
	assert.Contains(t, out, "morning, Mon 4 Jan 09:30 JST")
}

func TestQueriesGoByTheOwnersDate(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	w.Write("home/aerie.yaml", strings.Replace(w.Read("home/aerie.yaml"), "timezone: UTC", "timezone: Pacific/Kiritimati", 1))
	w.Start()
	for _, command := range [][]string{{"sql"}, {"psql", "-Atc"}} {
		out, err := w.CLI("", append(command, "SELECT to_char(now(), 'OF')")...)
		w.Must(err)
		assert.Contains(t, out, "+14")
	}
	out, err := w.CLI("", "cron", "next", "@daily")
	w.Must(err)
	assert.Contains(t, out, "T00:00:00+14:00")
}

func TestJobsGoOnOnceAClockThatWasAheadIsPutRight(t *testing.T) {
	r := scheduled(t, "04 09:00", apptest.Morning, "")
	r.SQL(`INSERT INTO aerie.reminders (due, text, origin) VALUES ('2027-01-06 08:00Z', 'call the bank', '{}')`)
	r.Stop()
	r.SetClock("20 09:30")
	r.Start()
	r.Tick()
	r.Hears("morning, Wed 20 Jan")
	r.Hears("Reminder, late", "call the bank")

	r.TickAt("05 09:00")
	r.Hears("The clock has been set back", "20 January 2027 09:30")
	r.TickAt("05 09:30")
	r.Hears("morning, Tue 5 Jan 09:30")
	r.TickAt("06 08:00")
	r.Hears("⏰ Reminder:", "call the bank")
	r.TickAt("20 09:30")
	assert.Equal(t, r.Read("runs"), "run\nrun\nrun\n")
	assert.Equal(t, len(r.Heard("The clock has been set back")), 1)
}
