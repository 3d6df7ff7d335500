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
	"slices"
	"strings"
	"time"

	"aerie/internal/change"
)

const openclawStore = "state/openclaw.sqlite"

var openclawSchedule = &Schedule{
	Store: openclawStore, List: listOpenClawJobs, Check: checkOpenClawJob, Change: changeOpenClawJob,
	OnlyPrompts: openclawOnlyPrompts, AnswersAsker: openclawAnswersAsker,
	Fulfils: func(asked, made change.Job) bool { return openclawAnswersAsker(made, asked.Settings["sessionKey"]) },
	InRun: func(call Call) bool {
		return strings.Contains(call.Session, ":cron:") || !slices.Contains([]string{"", "user", "manual"}, call.Trigger)
	},
}

func openclawOnlyPrompts(job change.Job) bool {
	return slices.Contains([]string{"systemEvent", "agentTurn"}, job.Settings["payload.kind"]) && job.Settings["delivery.mode"] != "webhook" &&
		hasOnly(job, "agentId", "sessionKey", "sessionTarget", "wakeMode", "deleteAfterRun", "description", "payload.kind", "payload.timeoutSeconds", "payload.lightContext",
			"payload.toolsAllow", "payload.toolsAllowIsDefault", "delivery.mode", "delivery.bestEffort", "delivery.channel", "delivery.to", "delivery.accountId", "delivery.threadId")
}

// openclawAnswersAsker knows that a conversation's key names its agent, and its channel and peer if it has those.
func openclawAnswersAsker(job change.Job, session string) bool {
	s, parts := job.Settings, strings.Split(session, ":")
	for _, key := range []string{"agentId", "delivery.channel", "delivery.to", "delivery.accountId", "delivery.threadId"} {
		if s[key] != "" && s[key] != "last" && !slices.Contains(parts, strings.Trim(s[key], `"`)) {
			return false
		}
	}
	return session != "" && s["sessionKey"] == session && s["delivery.mode"] != "none" && slices.Contains([]string{"main", "current", "isolated"}, s["sessionTarget"])
}

// fields is a job, or a part of one, in OpenClaw's JSON. It has too many optional fields to name,
// and a card must show even those that Aerie does not know.
type fields map[string]json.RawMessage

var (
	// openclawBookkeeping is what the gateway notes about a job.
	openclawBookkeeping = []string{"id", "createdAtMs", "updatedAtMs", "state", "owner", "createdActor", "scheduledToolPolicy", "toolsAllowProvenance", "runtimeAuthority"}
	// openclawPrompts names the field of each kind of payload that has the prompt.
	openclawPrompts = map[string]string{"agentTurn": "payload.message", "systemEvent": "payload.text", "script": "payload.script"}
)

// flatten returns each field as a setting, and those of the payload and the delivery under dotted
// names. A string is left bare, unless it could be taken for another value. Null is empty.
func (f fields) flatten() map[string]string {
	settings := map[string]string{}
	for key, value := range f {
		var part fields
		var plain string
		switch {
		case slices.Contains(openclawBookkeeping, key):
		case (key == "payload" || key == "delivery") && json.Unmarshal(value, &part) == nil:
			for inner, value := range part.flatten() {
				settings[key+"."+inner] = value
			}
		case json.Unmarshal(value, &plain) == nil && !json.Valid([]byte(plain)):
			settings[key] = strings.TrimSpace(plain)
		default:
			settings[key] = string(encode(value))
		}
	}
	return settings
}

// unflatten is the inverse of flatten.
func unflatten(settings map[string]string) fields {
	job, parts := fields{}, map[string]map[string]string{"payload": {}, "delivery": {}}
	for key, value := range settings {
		switch outer, inner, _ := strings.Cut(key, "."); {
		case parts[outer] != nil && inner != "":
			parts[outer][inner] = value
		case value == "" || json.Valid([]byte(value)):
			job[key] = json.RawMessage(cmp.Or(value, "null"))
		default:
			job[key] = encode(value)
		}
	}
	for key, part := range parts {
		if len(part) > 0 {
			job[key] = encode(unflatten(part))
		}
	}
	return job
}

type openclawTiming struct {
	Kind    string `json:"kind"`
	At      string `json:"at,omitempty"`
	EveryMs int64  `json:"everyMs,omitempty"`
	Expr    string `json:"expr,omitempty"`
	Zone    string `json:"tz,omitempty"`
}

// edit returns the fields as a change to a job.
func (f fields) edit() change.JobEdit {
	edit := change.JobEdit{Agent: "openclaw", Settings: f.flatten()}
	take := func(key string) (value *string) {
		if taken, ok := edit.Settings[key]; ok {
			value = new(taken)
			if strings.HasPrefix(taken, `"`) && json.Valid([]byte(taken)) {
				_ = json.Unmarshal([]byte(taken), value) // It is a valid string.
			}
		}
		delete(edit.Settings, key)
		return value
	}
	edit.Name = take("name")
	if enabled := take("enabled"); enabled != nil {
		edit.Paused = new(*enabled == "false")
	}
	for _, kind := range slices.Sorted(maps.Keys(openclawPrompts)) {
		if _, has := edit.Settings[openclawPrompts[kind]]; has && cmp.Or(edit.Settings["payload.kind"], kind) == kind {
			edit.Prompt, edit.Settings["payload.kind"] = take(openclawPrompts[kind]), kind
		}
	}
	if schedule := take("schedule"); schedule != nil {
		var t openclawTiming
		_ = json.Unmarshal([]byte(*schedule), &t) // What is not understood is shown as it is.
		switch at, isMoment := parseMoment(t.At, "UTC"); {
		case cmp.Or(t.Kind, "cron") == "cron" && t.Expr != "":
			edit.When = &change.When{Cron: strings.TrimSpace(t.Expr), Zone: t.Zone}
		case cmp.Or(t.Kind, "every") == "every" && t.EveryMs > 0:
			edit.When = &change.When{Every: time.Duration(t.EveryMs) * time.Millisecond}
		case cmp.Or(t.Kind, "at") == "at" && isMoment:
			edit.When = &change.When{At: at}
		default:
			edit.When = &change.When{Other: *schedule}
		}
	}
	return edit
}

type automationCall struct {
	Action string `json:"action"`
	JobID  string `json:"jobId"`
	ID     string `json:"id"`
	Job    fields `json:"job"`
}

func openclawAutomation(call Call, in automationCall) ([]Access, error) {
	if slices.Contains([]string{"status", "list", "get", "run", "runs", "next_check", "wake"}, in.Action) {
		return nil, nil
	}
	return []Access{{Path: filepath.Join(call.Place.Dir, openclawStore), Job: func() (change.JobEdit, error) {
		edit := in.Job.edit()
		edit.Folder, edit.Job, edit.Remove = call.Place.Dir, cmp.Or(in.JobID, in.ID), in.Action == "remove"
		switch {
		case !slices.Contains([]string{"add", "update", "remove"}, in.Action):
			return edit, fmt.Errorf("the action %q is not known to Aerie", in.Action)
		case len(in.Job) == 0 && !edit.Remove:
			return edit, errors.New("put the job's fields in job")
		case in.Action != "add" && edit.Job == "":
			return edit, errors.New("jobId is missing")
		case in.Action == "add":
			// The tool binds a job to the conversation that asked for it.
			edit.Job = ""
			fill(edit.Settings, "agentId", call.Profile, "sessionKey", call.Session)
			if edit.Settings["payload.kind"] == "agentTurn" && call.Session != "" {
				fill(edit.Settings, "sessionTarget", "current")
			}
		}
		return edit, nil
	}}}, nil
}

// fill gives each setting of the pairs its value, unless it has one.
func fill(settings map[string]string, pairs ...string) {
	for pair := range slices.Chunk(pairs, 2) {
		if settings[pair[0]] == "" && pair[1] != "" {
			settings[pair[0]] = pair[1]
		}
	}
}

// listJobsScript reads the store with Node, which OpenClaw needs anyway. Its own command takes
// seconds and a running gateway, and the store changes at every turn.
const listJobsScript = `const db = new (require("node:sqlite").DatabaseSync)(process.argv[1], {readOnly: true, timeout: 5000});
const ready = db.prepare("SELECT 1 FROM sqlite_master WHERE name = 'cron_jobs'").get();
console.log("[" + (ready ? db.prepare("SELECT * FROM cron_jobs").all() : []).map((row) => row.state_json ? row.job_json.replace(/}\s*$/, () => ',"state":' + row.state_json + "}") : row.job_json) + "]");`

// openclawRuns reads a job's state, of which it takes what it understands.
func openclawRuns(encoded json.RawMessage) change.JobRuns {
	var state struct {
		LastRunAtMs, NextRunAtMs, RunningAtMs                   int64
		LastRunStatus, LastStatus, LastError, LastDeliveryError string
	}
	_ = json.Unmarshal(encoded, &state)
	ran := runs(cmp.Or(state.LastRunStatus, state.LastStatus), state.LastError, state.LastDeliveryError)
	for at, milliseconds := range map[*time.Time]int64{&ran.Last: state.LastRunAtMs, &ran.Next: state.NextRunAtMs} {
		if milliseconds > 0 {
			*at = time.UnixMilli(milliseconds)
		}
	}
	// The mark of a run stays when the gateway is killed during one.
	ran.Running = time.Since(time.UnixMilli(state.RunningAtMs)) < time.Hour
	return ran
}

func listOpenClawJobs(ctx context.Context, run Run, p Place) (jobs []change.Job, _ error) {
	store := filepath.Join(p.Dir, openclawStore)
	if _, err := os.Stat(store); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	listed, err := run(ctx, "node", "--no-warnings", "--eval", listJobsScript, store)
	if err != nil {
		return nil, err
	}
	var stored []fields
	if err := json.Unmarshal([]byte(listed), &stored); err != nil {
		return nil, err
	}
	for _, f := range stored {
		e := f.edit()
		maps.DeleteFunc(e.Settings, func(_, value string) bool { return value == "" })
		job := change.Job{Name: *cmp.Or(e.Name, new("")), Prompt: *cmp.Or(e.Prompt, new("")), When: *cmp.Or(e.When, new(change.When)), Paused: *cmp.Or(e.Paused, new(false)), Settings: e.Settings, Ran: openclawRuns(f["state"])}
		if err := json.Unmarshal(f["id"], &job.ID); err != nil {
			return nil, fmt.Errorf("the job %q has no ID: %w", job.Name, err)
		}
		if !isBuiltIn(job) {
			jobs = append(jobs, job)
		}
	}
	return jobs, nil
}

// isBuiltIn reports whether the gateway makes a job from its settings. It lets nobody else use the
// first two kinds of key. The third job's prompt is a token that starts its own upkeep of memory.
func isBuiltIn(job change.Job) bool {
	key := job.Settings["declarationKey"]
	return strings.HasPrefix(key, "heartbeat:") || strings.HasPrefix(key, "skill-collection-review:") ||
		(key == "memory-core:memory-dreaming-promotion" && job.Prompt == "__openclaw_memory_core_short_term_promotion_dream__" && job.When.Cron != "" && job.Settings["trigger"] == "")
}

// checkOpenClawJob fills in what the gateway would, so that the card shows it.
func checkOpenClawJob(_ Place, before *change.Job, job change.Job) (change.Job, error) {
	kind := job.Settings["payload.kind"]
	if job.Name == "" || kind == "" {
		return job, errors.New("it needs a name and a payload")
	}
	if before == nil {
		fill(job.Settings, "wakeMode", "now")
		if kind == "systemEvent" {
			fill(job.Settings, "sessionTarget", "main")
		} else {
			fill(job.Settings, "sessionTarget", "isolated", "payload.toolsAllow", `["*"]`)
		}
		if job.Settings["sessionTarget"] != "main" {
			fill(job.Settings, "delivery.mode", "announce")
		}
		if !job.When.At.IsZero() {
			fill(job.Settings, "deleteAfterRun", "true")
		}
	}
	return job, checkTiming(cmp.Or(before, new(change.Job)).When, job.When)
}

func changeOpenClawJob(ctx context.Context, run Run, _ Place, before, after *change.Job) error {
	gateway := func(method string, params fields) error {
		_, err := run(ctx, "openclaw", "gateway", "call", "cron."+method, "--json", "--timeout", "40000", "--params", string(encode(params)))
		return err
	}
	if after == nil {
		return gateway("remove", fields{"id": encode(before.ID)})
	}
	was := cmp.Or(before, new(change.Job))
	// An update names only what changes, and the kinds that say how to read that.
	settings := map[string]string{"name": string(encode(after.Name)), "enabled": fmt.Sprint(!after.Paused)}
	for _, key := range slices.Concat(slices.Collect(maps.Keys(was.Settings)), slices.Collect(maps.Keys(after.Settings))) {
		if was.Settings[key] != after.Settings[key] || key == "payload.kind" {
			settings[key] = after.Settings[key]
		}
	}
	if key := openclawPrompts[after.Settings["payload.kind"]]; key != "" {
		settings[key] = string(encode(after.Prompt))
	}
	switch when := after.When; {
	case sameTime(was.When, when):
	case when.Other != "":
		settings["schedule"] = when.Other
	case when.Every != 0:
		settings["schedule"] = string(encode(openclawTiming{Kind: "every", EveryMs: when.Every.Milliseconds()}))
	case when.Cron != "":
		settings["schedule"] = string(encode(openclawTiming{Kind: "cron", Expr: when.Cron, Zone: when.Zone}))
	default:
		settings["schedule"] = string(encode(openclawTiming{Kind: "at", At: when.At.Format(time.RFC3339)}))
	}
	if before == nil {
		return gateway("add", unflatten(settings))
	}
	return gateway("update", fields{"id": encode(before.ID), "patch": encode(unflatten(settings))})
}
