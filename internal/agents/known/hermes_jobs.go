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
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"aerie/internal/agents/known/layout"
	"aerie/internal/change"
	"aerie/internal/change/cronspec"
)

const hermesStore = "cron/jobs.json"

var hermesSchedule = &Schedule{Store: hermesStore, Zone: hermesZone, List: listHermesJobs, Check: checkHermesJob, Change: changeHermesJob}

// hermesOptions are the settings of a job that `hermes cron` can set.
var hermesOptions = []string{"deliver", "repeat", "skills", "script", "no_agent", "workdir"}

func hermesZone(p Place) string {
	return cmp.Or(p.Getenv("HERMES_TIMEZONE"), hermesSettings(p.Dir).Text(layout.Path{"timezone"}))
}

// hermesJobSettings is what both the tool and the store say of a job, besides its name, prompt and schedule.
type hermesJobSettings struct {
	Deliver     *words `json:"deliver"`
	Skill       *words `json:"skill"`
	Skills      *words `json:"skills"`
	Script      *words `json:"script"`
	NoAgent     *words `json:"no_agent"`
	Workdir     *words `json:"workdir"`
	Model       *words `json:"model"`
	Provider    *words `json:"provider"`
	BaseURL     *words `json:"base_url"`
	ContextFrom *words `json:"context_from"`
	Toolsets    *words `json:"enabled_toolsets"`
}

func (s hermesJobSettings) given() map[string]string {
	return given(map[string]*words{
		"deliver": s.Deliver, "skills": cmp.Or(s.Skills, s.Skill), "script": s.Script, "no_agent": s.NoAgent, "workdir": s.Workdir,
		"model": s.Model, "provider": s.Provider, "base_url": s.BaseURL, "context_from": s.ContextFrom, "enabled_toolsets": s.Toolsets,
	})
}

type hermesCronCall struct {
	Action   string  `json:"action"`
	ID       string  `json:"job_id"`
	Name     *string `json:"name"`
	Prompt   *string `json:"prompt"`
	Schedule string  `json:"schedule"`
	Repeat   *int    `json:"repeat"`
	hermesJobSettings
}

func hermesCron(call Call, in hermesCronCall) ([]Access, error) {
	action, place := strings.ToLower(strings.TrimSpace(in.Action)), call.Place
	if slices.Contains([]string{"list", "run", "run_now", "trigger"}, action) {
		return nil, nil
	}
	place.Dir = hermesHome(call)
	return []Access{{Path: filepath.Join(place.Dir, hermesStore), Job: func() (change.JobEdit, error) {
		edit := change.JobEdit{Agent: "hermes", Folder: place.Dir, Job: in.ID}
		if action != "create" && in.ID == "" {
			return edit, errors.New("job_id is missing")
		}
		switch action {
		case "remove":
			edit.Remove = true
			return edit, nil
		case "pause", "resume":
			edit.Paused = new(action == "pause")
			return edit, nil
		case "create":
			// The chat that asked is not known here, so Hermes answers in its home channel.
			edit.Job, in.Deliver = "", cmp.Or(in.Deliver, new(words("origin")))
		case "update":
		default:
			return edit, fmt.Errorf("the action %q is not known to Aerie", in.Action)
		}
		edit.Name, edit.Prompt, edit.Settings = in.Name, in.Prompt, in.given()
		if in.Repeat != nil {
			edit.Settings["repeat"] = strconv.Itoa(*in.Repeat)
		}
		if in.Schedule == "" {
			return edit, nil
		}
		when, err := parseHermesSchedule(in.Schedule, hermesZone(place), time.Now())
		edit.When = &when
		return edit, err
	}}}, nil
}

// parseHermesSchedule reads "every 2h", "30m" for once in that time, a timestamp, or else a cron expression.
func parseHermesSchedule(written, zone string, now time.Time) (change.When, error) {
	written = strings.TrimSpace(written)
	if m := regexp.MustCompile(`(?i)^(every +)?(\d{1,6}) *(m|mins?|minutes?|h|hrs?|hours?|d|days?)$`).FindStringSubmatch(written); m != nil {
		count, _ := strconv.Atoi(m[2])
		span := time.Duration(count) * map[string]time.Duration{"m": time.Minute, "h": time.Hour, "d": 24 * time.Hour}[strings.ToLower(m[3][:1])]
		if m[1] != "" {
			return change.When{Every: span}, nil
		}
		return change.When{At: now.Add(span).Truncate(time.Second)}, nil
	}
	if at, ok := parseMoment(written, cmp.Or(zone, "Local")); ok {
		return change.When{At: at}, nil
	}
	if _, err := cronspec.Parse(written); err != nil || strings.Trim(written, "0123456789*-,/ ") != "" {
		return change.When{}, fmt.Errorf(`the schedule %q is not of a form such as "30m", "every 2h", "0 9 * * 1-5" or "2030-01-31T14:00"`, written)
	}
	return change.When{Cron: written}, nil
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
		job.Settings["repeat"] = strconv.Itoa(s.Repeat.Times)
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

func checkHermesJob(_ Place, before *change.Job, job change.Job) (change.Job, error) {
	was := cmp.Or(before, new(change.Job))
	job = withoutHermesDefaults(job)
	if job.Name == "" { // Hermes would choose one.
		label := []rune(cmp.Or(job.Prompt, job.Settings["skills"], job.Settings["script"]))
		job.Name = strings.TrimSpace(string(label[:min(len(label), 50)]))
	}
	if dir := job.Settings["workdir"]; dir != was.Settings["workdir"] && dir != "" {
		resolved, err := filepath.EvalSymlinks(dir)
		if err != nil || !filepath.IsAbs(dir) {
			return job, errors.New("workdir must be the full path of a folder that exists")
		}
		job.Settings["workdir"] = resolved
	}
	if job.Name == "" {
		return job, errors.New("it needs a prompt, a skill or a script")
	}
	for _, key := range slices.Concat(slices.Sorted(maps.Keys(job.Settings)), slices.Sorted(maps.Keys(was.Settings))) {
		if was.Settings[key] != job.Settings[key] && !slices.Contains(hermesOptions, key) {
			return job, fmt.Errorf("hermes cron cannot set %s, so leave that out", key)
		}
	}
	return job, checkTiming(was.When, job.When)
}

func changeHermesJob(ctx context.Context, run Run, p Place, before, after *change.Job) error {
	// Without a profile's name it would use the one that was last made active.
	profile := "default"
	if isHermesProfile(p.Dir) {
		profile = filepath.Base(p.Dir)
	}
	cron := func(args ...string) (string, error) {
		return run(ctx, append([]string{"hermes", "--profile", profile, "cron"}, args...)...)
	}
	if after == nil {
		_, err := cron("remove", "--", before.ID)
		return err
	}
	was := *cmp.Or(before, new(change.Job))
	schedule, flags := after.When.Cron, hermesFlags(was, *after)
	if after.When.Every != 0 {
		schedule = fmt.Sprintf("every %dm", after.When.Every/time.Minute)
	} else if !after.When.At.IsZero() {
		schedule = after.When.At.Format(time.RFC3339)
	}
	if before == nil {
		said, err := cron(slices.Concat([]string{"create"}, flags, []string{"--", schedule, after.Prompt})...)
		if err != nil {
			return err
		}
		made := regexp.MustCompile(`Created job: (\w+)`).FindStringSubmatch(said)
		if made == nil {
			return errors.New(strings.TrimSpace(said))
		}
		was.ID = made[1]
	} else {
		if !sameTime(was.When, after.When) {
			flags = append(flags, "--schedule="+schedule)
		}
		if was.Prompt != after.Prompt {
			flags = append(flags, "--prompt="+after.Prompt)
		}
		if len(flags) > 0 {
			if _, err := cron(slices.Concat([]string{"edit"}, flags, []string{"--", was.ID})...); err != nil {
				return err
			}
		}
	}
	if was.Paused == after.Paused {
		return nil
	}
	_, err := cron(map[bool]string{true: "pause", false: "resume"}[after.Paused], "--", was.ID)
	return err
}

// hermesFlags returns the flags of `hermes cron` for a job's name and each setting that changes.
func hermesFlags(was, job change.Job) (flags []string) {
	if was.Name != job.Name {
		flags = append(flags, "--name="+job.Name)
	}
	for _, key := range hermesOptions {
		switch value := job.Settings[key]; {
		case value == was.Settings[key]:
		case key == "skills" && value == "":
			flags = append(flags, "--clear-skills")
		case key == "skills":
			for skill := range strings.SplitSeq(value, ",") {
				flags = append(flags, "--skill="+skill)
			}
		case key == "no_agent" && value == "":
			flags = append(flags, "--agent")
		case key == "no_agent":
			flags = append(flags, "--no-agent")
		default:
			flags = append(flags, "--"+key+"="+cmp.Or(value, map[string]string{"deliver": "local", "repeat": "0"}[key]))
		}
	}
	return flags
}
