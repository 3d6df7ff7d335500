package known

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"aerie/internal/change"
	"aerie/internal/platform/layout"
)

// hermesCronCall is a call of the job tool, in any version.
type hermesCronCall struct {
	Action     string  `json:"action"`
	ID         string  `json:"job_id"`
	Name       *string `json:"name"`
	Prompt     *string `json:"prompt"`
	Schedule   string  `json:"schedule"`
	Repeat     *words  `json:"repeat"`
	Paused     bool    `json:"paused"`
	Monitor    *words  `json:"monitor"`
	Continuity *bool   `json:"continuity"`
	hermesJobSettings
}

func hermesCron(call Call, in hermesCronCall) ([]Access, error) {
	in.Action = strings.ToLower(strings.TrimSpace(in.Action))
	// These leave each job as it is. resnap has a job follow the model in config.yaml, which is governed by itself.
	if slices.Contains([]string{"list", "run", "run_now", "trigger", "resnap"}, in.Action) {
		return nil, nil
	}
	place := hermesHome(call)
	return []Access{{Path: filepath.Join(place.Dir, hermesStore), Job: func() (change.JobEdit, error) {
		// The tool got its longer name after 0.21.0, so that name tells even where the program is not found.
		return in.edit(place, call.Tool == "cronjob_manage" || hermesRelease(place).After("0.20"))
	}}}, nil
}

func (in hermesCronCall) edit(place Place, since021 bool) (edit change.JobEdit, err error) {
	edit = change.JobEdit{Agent: "hermes", Folder: place.Dir, Job: in.ID}
	if in.Action != "create" && in.ID == "" {
		return edit, errors.New("job_id is missing")
	}
	switch in.Action {
	case "remove":
		edit.Remove = true
		return edit, nil
	case "pause", "resume":
		edit.Paused = new(in.Action == "pause")
		return edit, nil
	case "create":
		// The chat that asked is not known here, so Hermes answers in its home channel.
		edit.Job, in.Deliver = "", cmp.Or(in.Deliver, new(words("origin")))
		edit.Paused = &in.Paused // An update takes no notice of it.
	case "update":
	default:
		return edit, fmt.Errorf("the action %q is not known to Aerie", in.Action)
	}
	if !since021 { // The tool of 0.19 offers this, and then drops it.
		in.AttachToSession = nil
	}
	if in.Name != nil && strings.TrimSpace(*in.Name) != "" {
		edit.Name = in.Name
	}
	edit.Prompt = in.Prompt
	in.pinModel(place)
	if edit.Settings, err = in.settings(); err != nil || in.Schedule == "" {
		return edit, err
	}
	when, err := parseHermesSchedule(in.Schedule, hermesZone(place), time.Now(), since021)
	edit.When = &when
	return edit, err
}

// pinModel takes the model in the form {model, provider} too. As the tool does, it then pins the present provider if none is named.
func (in *hermesCronCall) pinModel(place Place) {
	var pinned struct{ Model, Provider words }
	if in.Model == nil || json.Unmarshal([]byte(*in.Model), &pinned) != nil {
		return
	}
	provider := cmp.Or(pinned.Provider, words(hermesSettings(place.Dir).Text(layout.Path{"model", "provider"})), *cmp.Or(in.Provider, new(words)))
	in.Model, in.Provider = &pinned.Model, &provider
}

// settings returns those that the call gives, under the store's names. continuity is left for checkHermesJob, which knows the job.
func (in hermesCronCall) settings() (map[string]string, error) {
	settings := in.given()
	if in.Monitor != nil { // It is either an address or a script, and takes the place of the other.
		settings["monitor_script"], settings["monitor_url"] = string(*in.Monitor), ""
		if lower := strings.ToLower(string(*in.Monitor)); strings.HasPrefix(lower, "http://") || strings.HasPrefix(lower, "https://") {
			settings["monitor_script"], settings["monitor_url"] = "", string(*in.Monitor)
		}
	}
	if in.Continuity != nil {
		settings["continuity"] = strconv.FormatBool(*in.Continuity)
	}
	if in.Repeat != nil {
		written := strings.ToLower(string(*in.Repeat))
		times, err := strconv.Atoi(cmp.Or(map[string]string{"": "0", "forever": "0", "once": "1"}[written], written))
		if err != nil {
			return nil, fmt.Errorf(`repeat is %q, and must be a whole number, "once" or "forever"`, written)
		}
		settings["repeat"] = strconv.Itoa(times)
	}
	return settings, nil
}
