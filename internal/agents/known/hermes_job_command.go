package known

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"aerie/internal/change"
)

// hermesCommand is the source that declares the flags of the installed `hermes cron`. Those were added
// one by one between releases, and most people run a checkout, so a version would not tell which it has.
// It is empty if Hermes's code is not found.
type hermesCommand string

func installedHermesCommand(p Place) hermesCommand {
	return hermesCommand(hermesSource(p, "subcommands/cron.py"))
}

func hermesFlag(setting string) string { return "--" + strings.ReplaceAll(setting, "_", "-") }

func (c hermesCommand) declares(setting string) bool {
	return strings.Contains(string(c), strconv.Quote(hermesFlag(setting)))
}

// sets reports whether the command can change that setting of a job.
func (c hermesCommand) sets(setting string) bool {
	switch setting {
	case "deliver", "repeat", "skills", "script", "no_agent", "workdir":
		return true
	case "failure_deliver", "monitor_script", "monitor_url", "continuity":
		// The tool got each of these together with the command, so a Hermes that asks for one can set it.
		return c == "" || c.declares(setting)
	case "model", "provider", "reasoning_effort", "interpreter":
		return c.declares(setting)
	}
	return false
}

// splitContext returns the jobs whose output a job is given, apart from its own. Hermes stores that one as "self", and calls it continuity.
func splitContext(contextFrom string) (others string, continuity bool) {
	all := strings.Split(contextFrom, ",")
	rest := slices.DeleteFunc(slices.Clone(all), func(job string) bool { return strings.EqualFold(job, "self") })
	return strings.Join(rest, ","), len(rest) < len(all)
}

// changedSettings returns the settings that differ between two jobs, with their new values, as the command sees them.
func changedSettings(was, job change.Job) map[string]string {
	view := func(job change.Job) map[string]string {
		settings := map[string]string{}
		maps.Copy(settings, job.Settings)
		others, continuity := splitContext(settings["context_from"])
		settings["context_from"], settings["continuity"] = others, strconv.FormatBool(continuity)
		return settings
	}
	before, changed := view(was), view(job)
	for key := range before {
		if _, ok := changed[key]; !ok {
			changed[key] = ""
		}
	}
	maps.DeleteFunc(changed, func(key, value string) bool { return before[key] == value })
	return changed
}

// storedContext returns a job's context_from as the command will leave it, with the tool's continuity worked in.
func storedContext(was, job change.Job) string {
	others, continuity := splitContext(job.Settings["context_from"])
	if asked, ok := job.Settings["continuity"]; ok {
		continuity = asked == "true"
	}
	switch othersBefore, continuityBefore := splitContext(was.Settings["context_from"]); {
	case others == othersBefore && continuity == continuityBefore:
		return was.Settings["context_from"]
	case continuity:
		return strings.TrimPrefix(others+",self", ",")
	}
	return others
}

func checkHermesJob(p Place, before *change.Job, job change.Job) (change.Job, error) {
	was := cmp.Or(before, new(change.Job))
	settings := map[string]string{}
	maps.Copy(settings, job.Settings)
	settings["context_from"] = storedContext(*was, job)
	delete(settings, "continuity")
	job.Settings = settings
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
	if script, url := job.Settings["monitor_script"], job.Settings["monitor_url"]; script+url != "" && (job.Settings["no_agent"] != "" || (script != "" && url != "")) {
		return job, errors.New("it can have one monitor at most, and none with no_agent")
	}
	command := installedHermesCommand(p)
	for _, key := range slices.Sorted(maps.Keys(changedSettings(*was, job))) {
		if !command.sets(key) && (!slices.Contains(modelSettings, key) || hermesPython(p) == "") {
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
	was, command := *cmp.Or(before, new(change.Job)), installedHermesCommand(p)
	schedule, flags := after.When.Cron, command.flags(was, *after)
	if after.When.Every != 0 {
		schedule = fmt.Sprintf("every %dm", after.When.Every/time.Minute)
	} else if !after.When.At.IsZero() {
		schedule = after.When.At.Format(time.RFC3339)
	}
	if before == nil {
		if after.Paused && command.declares("paused") { // Then it cannot run before it is paused.
			flags, was.Paused = append(flags, "--paused"), true
		}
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
	if err := pinHermesModel(ctx, run, p, was, *after); err != nil {
		return err
	}
	if was.Paused == after.Paused {
		return nil
	}
	_, err := cron(map[bool]string{true: "pause", false: "resume"}[after.Paused], "--", was.ID)
	return err
}

var modelSettings = []string{"model", "provider"}

// pinHermesModel gives a job its model where the command cannot. Once its model has changed, Hermes skips each job
// until that is done. -I keeps Python from loading anything out of the folder in which it runs, which the agent can write.
func pinHermesModel(ctx context.Context, run Run, p Place, was, job change.Job) error {
	const script = "import json, sys; from cron.jobs import update_job; update_job(sys.argv[1], {k: v or None for k, v in json.loads(sys.argv[2]).items()})"
	command, changed := installedHermesCommand(p), changedSettings(was, job)
	maps.DeleteFunc(changed, func(key, _ string) bool { return command.sets(key) || !slices.Contains(modelSettings, key) })
	if len(changed) == 0 {
		return nil
	}
	_, err := run(ctx, hermesPython(p), "-I", "-c", script, was.ID, string(encode(changed)))
	return err
}

// flags returns those for a job's name and for each setting that changes.
func (c hermesCommand) flags(was, job change.Job) (flags []string) {
	if was.Name != job.Name {
		flags = append(flags, "--name="+job.Name)
	}
	changed := changedSettings(was, job)
	for _, key := range slices.Sorted(maps.Keys(changed)) {
		switch value := changed[key]; {
		case !c.sets(key):
		case key == "continuity" && value == "true":
			flags = append(flags, "--continuity")
		case key == "continuity":
			flags = append(flags, "--no-continuity")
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
			flags = append(flags, hermesFlag(key)+"="+cmp.Or(value, map[string]string{"deliver": "local", "repeat": "0"}[key]))
		}
	}
	return flags
}
