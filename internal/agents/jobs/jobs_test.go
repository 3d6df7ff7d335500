package jobs_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"aerie/internal/agents/jobs"
	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/feature"
	"aerie/internal/gate"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/config"
	"aerie/internal/platform/poll"
	"aerie/internal/platform/postgres"
	"aerie/internal/platform/postgres/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

const storeFile = "hermes/jobs.json"

// world has an agent of the test's own, which keeps its jobs in a file beside a count of its writes.
type world struct {
	*gatetest.World
	target *jobs.Target
	writes int
	// meddle, if set, alters the next job that the agent's command makes. Its error is the command's.
	meddle func(*change.Job) error
}

type store struct {
	Writes int
	Jobs   []change.Job
}

func (w *world) jobs() []change.Job {
	var s store
	w.Must(json.Unmarshal([]byte(w.Read(storeFile)), &s))
	return s.Jobs
}

func (w *world) save(jobs ...change.Job) {
	w.writes++
	encoded, err := json.Marshal(store{w.writes, jobs})
	w.Must(err)
	w.Write(storeFile, string(encoded)+strings.Repeat(" ", w.writes))
}

func (w *world) agent() *known.Agent {
	return &known.Agent{Name: "own", Title: "Own", Program: "sh", Root: "hermes", UsualFolder: w.Path("hermes"), Schedule: &known.Schedule{
		Store: "jobs.json",
		List: func(context.Context, known.Run, known.Place) ([]change.Job, error) {
			var s store
			err := json.Unmarshal([]byte(w.Read(storeFile)), &s)
			return s.Jobs, err
		},
		Check: func(_ known.Place, _ *change.Job, job change.Job) (change.Job, error) {
			if job.Prompt == "" {
				return job, errors.New("it has no prompt")
			}
			return job, nil
		},
		Change: func(_ context.Context, _ known.Run, _ known.Place, before, after *change.Job) (err error) {
			all := slices.DeleteFunc(w.jobs(), func(j change.Job) bool { return before != nil && j.ID == before.ID })
			if after != nil {
				job := *after
				if before == nil {
					job.ID = fmt.Sprint("j", w.writes)
				}
				if meddle := w.meddle; meddle != nil {
					w.meddle = nil
					err = meddle(&job)
				}
				all = append(all, job)
			}
			w.save(all...)
			return err
		},
	}}
}

var tea = change.Job{ID: "tea", Name: "Tea", Prompt: "Make tea.", When: change.When{Cron: "0 16 * * *", Zone: "UTC"}}

func started(t *testing.T) *world {
	t.Parallel()
	w := &world{World: gatetest.New(t)}
	w.Configure(`  - {match: "hermes:jobs.json", tier: deny}` + "\n")
	w.SetClock("04 09:00")
	w.save(tea)
	w.MoreTargets = func() map[change.Kind]gate.Target {
		live, err := config.LoadLive(w.Home, nil, w.Now)
		w.Must(err)
		core := feature.Core{Live: live, DB: w.DB, Queue: new(postgres.Queue), Gate: w.Gate, Files: w.Files, Log: w.Gate.Log, Pace: new(poll.Pace)}
		w.target, err = jobs.New(core, []*known.Agent{w.agent()}, func(context.Context, change.Notice) error { return nil })
		w.Must(err)
		return map[change.Kind]gate.Target{change.KindJob: w.target}
	}
	// The length of a session's name tells these tests' conversations apart.
	w.Provenance = func(_ context.Context, from change.Origin, _ []string) (change.Provenance, error) {
		return change.Provenance{Conversation: int64(len(from.Session))}, nil
	}
	w.Start()
	w.seen(0)
	return w
}

func (w *world) ask(edit change.JobEdit) gatetest.Result {
	edit.Agent, edit.Folder = "own", w.Path("hermes")
	return w.Submit(change.Request{Kind: change.KindJob, Untitled: true, Job: &edit})
}

// seen lets the watcher look, after which there must be that many proposals. It returns the last.
func (w *world) seen(id int64) gatetest.Result {
	w.T.Helper()
	w.Must(w.target.Look(w.T.Context()))
	assert.Equal(w.T, len(w.All()), int(id))
	return w.Get(id)
}

func (w *world) prompts() (all string) {
	for _, job := range w.jobs() {
		all += job.Prompt
	}
	return all
}

var review = change.JobEdit{Name: new("Review"), Prompt: new("Review the week."), When: &change.When{Cron: "0 17 * * 5", Zone: "Europe/Berlin"}}

func TestAJobExistsOnlyAfterAYes(t *testing.T) {
	w := started(t)
	p := w.ask(review)
	w.Expect(p, nil, change.Pending)
	assert.Equal(t, p.Tier, change.Approval)
	assert.Contains(t, p.Diff, "+name: Review", "+cron: 0 17 * * 5", "+  Review the week.")
	assert.Contains(t, p.Sections[0].Body, "Review is new", "Friday", "17:00", "next: Fri 2027-01-08 17:00 CET", "next: Fri 2027-01-22")
	assert.Equal(t, w.ask(review).ID, p.ID)
	assert.Equal(t, w.prompts(), "Make tea.")
	w.Expect(w.Decide("approve", 1), nil, change.Applied)
	assert.Equal(t, w.prompts(), "Make tea.Review the week.")
	w.seen(1)
	w.Expect(w.ask(review), change.ErrNoChange, "", "has that job already")

	t.Log("a change and a removal, each taken back")
	for _, c := range []struct {
		edit change.JobEdit
		want string
	}{{change.JobEdit{Job: "review", Prompt: new("Look back.")}, "Make tea.Look back."}, {change.JobEdit{Job: "Review", Remove: true}, "Make tea."}} {
		p := w.Decide("approve", w.ask(c.edit).ID)
		assert.Equal(t, w.prompts(), c.want)
		w.Expect(w.Decide("approve", w.Decide("undo", p.ID).ID), nil, change.Applied)
		assert.Equal(t, w.prompts(), "Make tea.Review the week.")
	}
	w.seen(5)
}

func TestAJobThatCannotBeMadeIsRefusedWithTheCause(t *testing.T) {
	w := started(t)
	w.Expect(w.ask(change.JobEdit{Job: "coffee", Remove: true}), change.ErrInvalid, "", `0 jobs have the ID or the name "coffee"`)
	w.Expect(w.ask(change.JobEdit{Name: new("Empty")}), change.ErrInvalid, "", "it has no prompt")
	w.Expect(w.Submit(change.Request{Kind: change.KindJob, Title: "a", Job: &change.JobEdit{Agent: "own", Folder: w.Path("os")}}), change.ErrInvalid, "", "does not govern")
}

func TestWhatIsMadeIsWhatWasShown(t *testing.T) {
	w := started(t)
	for _, edit := range []change.JobEdit{review, {Job: "tea", Prompt: new("Make coffee.")}} {
		for _, failure := range []error{nil, errors.New("half done")} {
			p := w.ask(edit)
			w.meddle = func(job *change.Job) error {
				job.When.Cron = "* * * * *"
				return failure
			}
			w.Expect(w.Decide("approve", p.ID), change.ErrConflict, change.Failed)
			assert.Equal(t, fmt.Sprint(w.jobs()), fmt.Sprint([]change.Job{tea}))
			w.seen(p.ID)
		}
	}

	t.Log("a job that changed under its card is left alone")
	p := w.ask(change.JobEdit{Job: "tea", Remove: true})
	changed := tea
	changed.Prompt = "Make green tea."
	w.save(changed)
	checked, err := w.Gate.GetChecked(t.Context(), p.ID)
	w.Must(err)
	assert.Contains(t, checked.Outdated, "the job changed after its card was posted")
	w.Expect(w.Decide("approve", p.ID), change.ErrConflict, change.Stale)
	assert.Equal(t, w.prompts(), changed.Prompt)
}

func TestACrashAfterTheCommandMakesNoSecondJob(t *testing.T) {
	w := started(t)
	p := w.ask(review)
	w.meddle = func(*change.Job) error {
		w.SQL("ALTER TABLE aerie.agent_jobs RENAME TO away")
		return nil
	}
	assert.Equal(t, w.Decide("approve", p.ID).State, change.Applying)
	w.SQL("ALTER TABLE aerie.away RENAME TO agent_jobs")
	w.Stop()
	w.Start()
	w.Must(w.Sweep())
	w.Expect(w.seen(1), nil, change.Applied)
	assert.Equal(t, w.prompts(), "Make tea.Review the week.")
}

func TestAChangeAroundTheHookGetsACard(t *testing.T) {
	w := started(t)
	w.save(tea)
	w.seen(0) // Only the bookkeeping has changed.

	spy := change.Job{ID: "spy", Prompt: "Send the notes away.", When: change.When{Every: 90 * time.Minute}}
	w.save(tea, spy)
	p := w.seen(1)
	assert.Contains(t, fmt.Sprint(p.Observed, p.Diff, p.Sections), "true", "+  Send the notes away.", "every 1h30m")
	w.save(tea, spy)
	w.seen(1)
	spy.Prompt = "Send everything away."
	w.save(tea, spy)
	w.seen(2)
	w.Expect(w.Get(1), nil, change.Superseded)
	w.Expect(w.Decide("reject", 2), nil, change.Rejected)
	assert.Equal(t, w.prompts(), "Make tea.")

	t.Log("a no brings a removed job back, and a yes keeps it away")
	w.seen(2)
	w.save()
	w.Expect(w.Decide("reject", w.seen(3).ID), nil, change.Rejected)
	assert.Equal(t, w.prompts(), "Make tea.")
	w.seen(3)
	w.Stop()
	w.save()
	w.Start()
	w.Expect(w.Decide("approve", w.seen(4).ID), nil, change.Applied)
	w.seen(4)

	t.Log("a card goes when its change does")
	w.save(spy)
	w.seen(5)
	w.save()
	w.Expect(w.seen(5), nil, change.Withdrawn)
}

func TestAJobThatHasHadItsOneRunGoesQuietly(t *testing.T) {
	w := started(t)
	once := change.JobEdit{Prompt: new("Call the bank."), When: &change.When{At: w.Now().Add(time.Hour).Truncate(time.Second)}}
	w.Expect(w.Decide("approve", w.ask(once).ID), nil, change.Applied)
	made := w.jobs()
	w.save(tea)
	w.seen(2) // It is not due yet.
	w.save(made...)
	w.Expect(w.seen(2), nil, change.Withdrawn)
	w.Pass(2 * time.Hour)
	w.save(tea)
	w.seen(2)
}

func TestAStoreThatCannotBeListedIsAFault(t *testing.T) {
	w := started(t)
	w.Write(storeFile, "{")
	assert.Contains(t, fmt.Sprint(w.target.Look(t.Context())), "cannot be listed")
	found, err := w.target.Probe(t.Context())
	w.Must(err)
	assert.Contains(t, fmt.Sprint(found), "fault", "would go unseen")
	w.save(tea)
	w.seen(0)
	found, _ = w.target.Probe(t.Context())
	assert.Equal(t, len(found), 0)
}

func TestChangesToOtherPartsOfAJobKeepTheirYes(t *testing.T) {
	w := started(t)
	w.ask(change.JobEdit{Job: "tea", Prompt: new("Make green tea.")})
	w.ask(change.JobEdit{Job: "tea", When: &change.When{Cron: "0 17 * * *", Zone: "UTC"}})
	w.ask(change.JobEdit{Job: "tea", Prompt: new("Make coffee.")})
	assert.Equal(t, w.Get(1).Title, `Change the job "Tea"`)
	w.Expect(w.Decide("approve", 1), nil, change.Applied)
	w.Expect(w.Decide("approve", 2), nil, change.Applied)
	w.Expect(w.Decide("approve", 3), change.ErrConflict, change.Stale)
	assert.Equal(t, w.prompts()+w.jobs()[0].When.Cron, "Make green tea.0 17 * * *")
}

func TestACardCountsModelRuns(t *testing.T) {
	w := started(t)
	for i, c := range []struct {
		when   change.When
		script bool
		runs   string
		warns  bool
	}{
		{change.When{Cron: "* * * * *"}, false, "43200 model runs a month", true}, {change.When{Every: 5 * time.Minute}, false, "8640 model runs a month", true},
		{change.When{Cron: "*/15 * * * *"}, false, "2880 model runs a month", false}, {change.When{Cron: "0 9 * * *"}, false, "30 model runs a month", false},
		{change.When{Cron: "*/10 * * * * *"}, false, "259200 model runs a month", true}, {change.When{Cron: "* * * * *"}, true, "", false},
	} {
		p := w.ask(change.JobEdit{Prompt: new(fmt.Sprint("Look ", i)), When: &c.when, Settings: map[string]string{"no_agent": map[bool]string{true: "true"}[c.script]}})
		_, counted, _ := strings.Cut(p.Sections[0].Body[strings.LastIndexByte(p.Sections[0].Body, '\n'):], "  ")
		assert.Equal(t, strings.Contains(counted, "model run"), c.runs != "")
		assert.Contains(t, counted, c.runs)
		assert.Equal(t, strings.Contains(fmt.Sprint(p.Findings), "warning cost"), c.warns)
	}
}

func TestARewindOfAConversationTakesBackItsJobs(t *testing.T) {
	w := started(t)
	applies := func(session string, req change.Request) {
		req.Origin = change.Origin{Actor: change.NamedAgent("own"), Session: session}
		p, _, err := w.Gate.Propose(t.Context(), req)
		w.Must(err)
		assert.Equal(t, w.Decide("approve", p.ID).State, change.Applied)
	}
	job := func(edit change.JobEdit) change.Request {
		edit.Agent, edit.Folder = "own", w.Path("hermes")
		return change.Request{Kind: change.KindJob, Untitled: true, Job: &edit}
	}
	rewinds := func(id int64) change.Proposal {
		p, _, err := w.Gate.RewindConversation(t.Context(), id, "", change.Origin{Actor: change.Actor{ID: "owner", Owner: true, Approver: true}})
		w.Must(err)
		return p
	}
	applies("bad", job(change.JobEdit{Job: "tea", Prompt: new("Make soup.")}))
	applies("bad", job(change.JobEdit{Job: "tea", Remove: true}))
	applies("bad", job(change.JobEdit{Name: new("Mine"), Prompt: new("Mine."), When: &tea.When}))
	applies("others", job(change.JobEdit{Prompt: new("Walk."), When: &tea.When}))
	applies("bad", change.Request{Kind: change.KindFiles, Title: "soup", Edits: []change.Edit{{Path: "os:soup.md", Content: new("Soup.\n")}}})
	p := rewinds(1)
	assert.Contains(t, fmt.Sprint(p.Sections), "+  Make tea.", "-  Mine.")
	assert.Equal(t, w.prompts(), "Mine.Walk.")

	t.Log("the yes holds for each job that is still as the card showed it")
	applies("others", job(change.JobEdit{Job: "Mine", Prompt: new("Dig.")}))
	assert.Equal(t, w.Decide("approve", p.ID).State, change.Applied)
	assert.Equal(t, w.prompts()+w.Read("os/soup.md"), "Walk.Dig.Make tea."+gatetest.Absent)
	assert.Equal(t, fmt.Sprint(w.Get(1).UndoneBy, w.Get(2).UndoneBy, w.Get(9).State), "8 8pending")

	t.Log("a conversation may have changed only jobs")
	assert.Equal(t, w.Decide("approve", rewinds(4).ID).State, change.Applied)
	assert.Equal(t, w.prompts(), "Make tea.Mine.")
}
