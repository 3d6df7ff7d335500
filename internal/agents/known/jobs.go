package known

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"aerie/internal/change"
)

// words is any JSON value as a job's setting shows it. A list of strings is joined with commas, and false is empty.
type words string

func (w *words) UnmarshalJSON(data []byte) error {
	var one string
	var list []string
	switch {
	case json.Unmarshal(data, &one) == nil || string(data) == "false":
		*w = words(strings.TrimSpace(one))
	case json.Unmarshal(data, &list) == nil:
		*w = words(strings.Join(list, ","))
	default:
		*w = words(encode(json.RawMessage(data))) // That takes out its spaces.
	}
	return nil
}

// given returns the settings that are not nil.
func given(all map[string]*words) map[string]string {
	settings := map[string]string{}
	for key, value := range all {
		if value != nil {
			settings[key] = string(*value)
		}
	}
	return settings
}

// parseMoment reads an ISO timestamp, to the second. One without an offset is in the zone.
func parseMoment(written, zone string) (time.Time, bool) {
	location, err := time.LoadLocation(zone)
	if err != nil {
		location = time.Local // as the agents do
	}
	for _, form := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if at, err := time.ParseInLocation(form, strings.Replace(written, " ", "T", 1), location); err == nil {
			return at.Truncate(time.Second).UTC(), true
		}
	}
	return time.Time{}, false
}

func sameTime(a, b change.When) bool {
	a.At, b.At = a.At.UTC(), b.At.UTC()
	return a == b
}

// checkTiming says why a job cannot be given that schedule.
func checkTiming(was, when change.When) error {
	switch {
	case when == change.When{}:
		return errors.New("it needs a schedule")
	case !sameTime(was, when) && !when.At.IsZero() && when.At.Before(time.Now()):
		return errors.New("its time has passed")
	}
	return nil
}

// hasOnly reports whether a job has no setting but these.
func hasOnly(job change.Job, settings ...string) bool {
	return !slices.ContainsFunc(slices.Collect(maps.Keys(job.Settings)), func(key string) bool { return !slices.Contains(settings, key) })
}

// runs takes how a scheduler says that a job's last run ended. An answer that reached nobody is a failure too.
func runs(status, cause, undelivered string) change.JobRuns {
	switch {
	case status == "error":
		return change.JobRuns{Result: change.JobFailed, Cause: cause}
	case undelivered != "":
		return change.JobRuns{Result: change.JobFailed, Cause: "its answer was not delivered: " + undelivered}
	}
	return change.JobRuns{Result: status}
}

// CallsModel reports whether a run of a job asks a model, and so costs money. One that only runs a script does not.
func CallsModel(job change.Job) bool {
	return job.Settings["no_agent"] != "true" && !slices.Contains([]string{"script", "command"}, job.Settings["payload.kind"])
}
