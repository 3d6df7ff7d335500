package known

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"aerie/internal/change"
	"aerie/internal/platform/layout"
)

const hermesStore = "cron/jobs.json"

var hermesSchedule = &Schedule{
	Store: hermesStore, Zone: hermesZone, List: listHermesJobs, Check: checkHermesJob, Change: changeHermesJob,
	OnlyPrompts:  func(job change.Job) bool { return hasOnly(job, "deliver", "skills", "attach_to_session") },
	AnswersAsker: func(job change.Job, _ string) bool { return job.Settings["deliver"] == "origin" },
	Fulfils:      func(asked, made change.Job) bool { return asked.Settings["skills"] == made.Settings["skills"] },
	InRun:        func(call Call) bool { return strings.HasPrefix(call.Session, "cron_") },
}

func hermesZone(p Place) string {
	return cmp.Or(p.Getenv("HERMES_TIMEZONE"), hermesSettings(p.Dir).Text(layout.Path{"timezone"}))
}

// hermesJobSettings is what both the tool and the store say of a job, besides its name, prompt and schedule.
type hermesJobSettings struct {
	Deliver         *words `json:"deliver"`
	Skill           *words `json:"skill"`
	Skills          *words `json:"skills"`
	Script          *words `json:"script"`
	NoAgent         *words `json:"no_agent"`
	Workdir         *words `json:"workdir"`
	Model           *words `json:"model"`
	Provider        *words `json:"provider"`
	BaseURL         *words `json:"base_url"`
	ContextFrom     *words `json:"context_from"`
	Toolsets        *words `json:"enabled_toolsets"`
	FailureDeliver  *words `json:"failure_deliver"`
	MonitorScript   *words `json:"monitor_script"`
	MonitorURL      *words `json:"monitor_url"`
	AttachToSession *words `json:"attach_to_session"`
}

func (s hermesJobSettings) given() map[string]string {
	return given(map[string]*words{
		"deliver": s.Deliver, "skills": cmp.Or(s.Skills, s.Skill), "script": s.Script, "no_agent": s.NoAgent, "workdir": s.Workdir,
		"model": s.Model, "provider": s.Provider, "base_url": s.BaseURL, "context_from": s.ContextFrom, "enabled_toolsets": s.Toolsets,
		"failure_deliver": s.FailureDeliver, "monitor_script": s.MonitorScript, "monitor_url": s.MonitorURL, "attach_to_session": s.AttachToSession,
	})
}

type storedHermesJob struct {
	ID, Name, Prompt string
	Enabled          *bool
	Schedule         struct {
		Kind, Expr string
		Minutes    float64
		RunAt      string `json:"run_at"`
	}
	Repeat struct{ Times int }
	Origin json.RawMessage
	// Only the command sets these, and not the tool.
	Interpreter words
	Effort      words `json:"reasoning_effort"`
	// The scheduler notes these.
	LastRun       words `json:"last_run_at"`
	NextRun       words `json:"next_run_at"`
	LastStatus    words `json:"last_status"`
	LastError     words `json:"last_error"`
	DeliveryError words `json:"last_delivery_error"`
	RunClaim      words `json:"run_claim"`
	hermesJobSettings
}

func listHermesJobs(_ context.Context, _ Run, p Place) (jobs []change.Job, _ error) {
	stored, err := os.ReadFile(filepath.Join(p.Dir, hermesStore))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var store struct{ Jobs []storedHermesJob }
	if err := json.Unmarshal([]byte(strings.TrimPrefix(string(stored), "\uFEFF")), &store); err != nil {
		return nil, fmt.Errorf("%s is not as Hermes writes it: %w", hermesStore, err)
	}
	zone := cmp.Or(hermesZone(p), "Local")
	for _, s := range store.Jobs {
		job := change.Job{ID: s.ID, Name: s.Name, Prompt: s.Prompt, Paused: s.Enabled != nil && !*s.Enabled, Settings: s.given()}
		switch at, isMoment := parseMoment(s.Schedule.RunAt, zone); {
		case s.Schedule.Kind == "cron":
			job.When.Cron = s.Schedule.Expr
		case s.Schedule.Kind == "interval":
			job.When.Every = time.Duration(s.Schedule.Minutes * float64(time.Minute))
		case s.Schedule.Kind == "once" && isMoment:
			job.When.At = at
		default:
			job.When.Other = fmt.Sprint(s.Schedule)
		}
		var origin struct {
			Platform string
			Chat     words `json:"chat_id"`
			Thread   words `json:"thread_id"`
		}
		// Hermes too passes over an origin that it cannot read.
		if json.Unmarshal(s.Origin, &origin) == nil && origin.Platform != "" && job.Settings["deliver"] == "origin" {
			job.Settings["deliver"] = strings.TrimSuffix(fmt.Sprintf("%s:%s:%s", origin.Platform, origin.Chat, origin.Thread), ":")
		}
		job.Ran = runs(string(s.LastStatus), string(s.LastError), string(s.DeliveryError))
		job.Ran.Last, _ = parseMoment(string(s.LastRun), zone) // It is zero for a job that has never run.
		job.Ran.Next, _ = parseMoment(string(s.NextRun), zone)
		job.Ran.Running = s.RunClaim != ""
		job.Settings["repeat"] = strconv.Itoa(s.Repeat.Times)
		job.Settings["interpreter"], job.Settings["reasoning_effort"] = string(s.Interpreter), string(s.Effort)
		jobs = append(jobs, withoutHermesDefaults(job))
	}
	return jobs, nil
}

func withoutHermesDefaults(job change.Job) change.Job {
	times, _ := strconv.Atoi(job.Settings["repeat"])
	if job.Limited = times > 0 && job.When.At.IsZero(); !job.Limited {
		delete(job.Settings, "repeat")
	}
	maps.DeleteFunc(job.Settings, func(key, value string) bool { return value == "" || (key == "deliver" && value == "local") })
	return job
}
