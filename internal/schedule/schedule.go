// Package schedule runs jobs, and delivers reminders, when they are due.
//
// Due times are kept in Postgres and the wall clock is polled, since a timer stands still
// while a laptop sleeps. Every due time gets one row, which is run at most once:
//
//	queued ─→ running ─→ silent | done | failed
//	   │         └─→ waiting ─→ delivered | failed
//	   └─→ skipped
//
// Start reading at Tick in tick.go, and go on to run.go.
package schedule

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"
	"gopkg.in/natefinch/lumberjack.v2"

	"aerie/internal/change"
	"aerie/internal/change/cronspec"
	"aerie/internal/change/text"
	"aerie/internal/doctor"
	"aerie/internal/feature"
	"aerie/internal/gate"
	"aerie/internal/model"
	"aerie/internal/platform/required"
	"aerie/internal/schedule/crons"
	"aerie/internal/schedule/store"
)

// UsualTimeout holds for a job that has no timeout of its own.
const UsualTimeout = 10 * time.Minute

// The states of a run. A brief is Waiting until chat has posted it.
const (
	queued    = "queued"
	running   = "running"
	Waiting   = "waiting"
	Delivered = "delivered"
	Silent    = "silent"
	Done      = "done"
	Failed    = "failed"
	Skipped   = "skipped"
)

// Queue has the runs.
const Queue = "cron"

// Job is a brief, which has a Prompt, or a built-in task. Its Zone and Timeout are always set.
type Job struct {
	crons.Job
	Task feature.Task
}

func (j Job) next(after time.Time) time.Time { return j.Spec.Next(after, j.Zone) }

// timing is the job's schedule and zone, as they are stored.
func (j Job) timing() string { return j.Schedule + " " + j.Zone.String() }

// timed returns the job with a timing that it once had.
func (j Job) timed(timing string) Job {
	if timing == j.timing() {
		return j
	}
	cut := strings.LastIndexByte(timing, ' ')
	spec, specErr := cronspec.Parse(timing[:cut])
	if zone, err := time.LoadLocation(timing[cut+1:]); err == nil && specErr == nil {
		j.Spec, j.Zone = spec, zone
	}
	return j
}

// Config is what a Scheduler is made of.
type Config struct {
	feature.Core
	// Tasks are the built-in jobs, by name.
	Tasks   map[string]feature.Task
	Sources Sources
	Writer  Writer
	Chat    Chat
	// AgentJobs lists the jobs that other agents run by themselves.
	AgentJobs func(context.Context) []change.JobStatus
}

// Sources is the owner's data, from which a brief is written.
type Sources interface {
	Sync(context.Context) (summary string, err error)
	// WriteStatusFor says what has changed since a job's last brief. posted makes a brief the one that the next starts from.
	WriteStatusFor(ctx context.Context, job string) (page string, posted func(ctx context.Context, answer string) error, err error)
	// OpenTasks lists the owner's tasks for a model, the most pressing first.
	OpenTasks(context.Context) (string, error)
}

// Writer is the model.
type Writer interface {
	// Present reports whether one is set up.
	Present() bool
	// WriteBrief also names the parts of the request that had to be shortened.
	WriteBrief(context.Context, feature.Brief) (answer string, shortened []string, err error)
	// AgentServers names the MCP servers whose tools a job can be given.
	AgentServers(context.Context) []string
	// Misspelt reports whether the provider is sure to lack a model that a proposal names.
	Misspelt(ctx context.Context, name string) (_ doctor.Diagnosis, is bool)
	// ProbeModel looks up a model that is named somewhere.
	ProbeModel(ctx context.Context, name, where string) []doctor.Diagnosis
}

// Chat is where briefs go.
type Chat interface {
	// Online reports whether every chat server can be reached.
	Online() bool
	Notify(context.Context, change.Notice) error
	Posting(ctx context.Context, key string) (change.Posting, error)
}

// Scheduler runs the jobs.
type Scheduler struct {
	Config

	heartbeat io.WriteCloser
	list      atomic.Pointer[parsedList]
	ticking   sync.Mutex
	// beat is when the heartbeat was last written, and reported the faults that were last told.
	beat     time.Time
	reported string
	// ticked is the minute of the last Tick, counted from 1970.
	ticked atomic.Int64
	// noneWaits says that no brief waits to be posted.
	noneWaits atomic.Bool
	// reminding guards the two times between which no reminder is due. They are zero when that is not known.
	reminding                   sync.Mutex
	remindersRead, nextReminder time.Time
	reminderWaits               bool
}

// New makes a scheduler, which the caller closes.
func New(c Config) (*Scheduler, error) {
	if err := required.Fields(c); err != nil {
		return nil, err
	}
	return &Scheduler{Config: c, heartbeat: &lumberjack.Logger{Filename: c.Home.Heartbeat(), MaxSize: 1, MaxBackups: 1}}, nil
}

// Close lets go of the heartbeat log.
func (s *Scheduler) Close() { _ = s.heartbeat.Close() }

// Offer is the scheduler's part of the service.
func (s *Scheduler) Offer() feature.Offer {
	list := crons.Checker{Now: s.Now, Zone: s.Zone, Roots: s.Gate.Roots, Disk: os.DirFS("/"), UnknownChannel: s.postsToUnknownChannel}
	return feature.Offer{
		Checks: []gate.Check{list.Check, s.checkDeletions, s.checkNames},
		Commands: []feature.Command{
			{Usage: "run <job>", Help: "runs a job now", Run: func(ctx context.Context, asked feature.Asked) (string, error) {
				run, err := s.Run(ctx, asked.Name)
				if err != nil {
					return "", err
				}
				return run.Summary(), nil
			}},
			{Usage: "try <number>", Help: "previews a brief with a proposed prompt", Run: feature.WithNumber(s.try)},
			{Usage: "reminders", Help: "lists those that wait", Quick: true, Run: feature.NoArgs(s.listReminders)},
			{Usage: "cancel reminder <number>", Help: "drops one", Quick: true, Run: feature.WithNumber(s.cancelReminder)},
		},
		Tools:   []func(change.Origin) []model.Tool{feature.InConversation(s.tools)},
		Probes:  []doctor.Probe{{Name: "jobs", Run: s.probe}, {Name: "jobs' models", Run: s.probeModels, OnRequest: true}},
		Workers: []func(*river.Workers) map[string]int{s.register},
		Starts:  []func(context.Context) error{s.Tick}, // So the heartbeat is fresh once the service is ready.
		Loops:   []func(context.Context){feature.Repeat(s.Log, "the scheduler", s.Tick, s.pause)},
	}
}

// register asks for many workers. A job has one scheduled run at a time, so a slow one takes only one of them.
func (s *Scheduler) register(workers *river.Workers) map[string]int {
	river.AddWorker(workers, worker{Scheduler: s})
	return map[string]int{Queue: 100}
}

func (s *Scheduler) store() *store.Queries { return store.New(s.DB.Service) }

// logHeartbeat adds a line to the heartbeat log.
func (s *Scheduler) logHeartbeat(format string, args ...any) {
	fmt.Fprintln(s.heartbeat, s.Now().Format(time.RFC3339), text.Line(fmt.Sprintf(format, args...), 500))
}

const alertSubject = "Aerie's schedule"

func (s *Scheduler) alert(ctx context.Context, key, format string, args ...any) error {
	return s.Chat.Notify(ctx, change.Notice{Key: key, Topic: change.Failures, Subject: alertSubject, Text: fmt.Sprintf(format, args...)})
}

const clockTime = "Mon 2 Jan 15:04"
