package config

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/change/cronspec"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/homedir"
)

// Schedule is what Aerie runs: the `crons:` list of File, which is root:path, and its own tasks.
type Schedule struct {
	File  string `koanf:"file"`
	Tasks []Task `koanf:"tasks"`
}

// Task is a built-in task on a schedule.
type Task struct {
	Task     string `koanf:"task"`
	Schedule string `koanf:"schedule"`
}

// Tasks lists the built-in tasks.
var Tasks = []string{"status", "sync", "schema-page", "curiosity", "review", "wiki-ingest"}

// Status says where status.md goes, and which folder, as root:path, holds the owner's
// signals. After loading, Path is absolute.
type Status struct {
	Path    string `koanf:"path"`
	Signals string `koanf:"signals"`
}

// Asana is the account whose tasks are mirrored. After loading, URL is the API's base.
type Asana struct {
	Token     Secret `koanf:"token"`
	Workspace string `koanf:"workspace"`
	Projects  Names  `koanf:"projects"`
	URL       string `koanf:"url"`
	// Write lets changes to tasks be proposed.
	Write bool `koanf:"write"`
}

// AsanaURL is the address of Asana's own API.
const AsanaURL = "https://app.asana.com/api/1.0"

// ActivityWatch is the server that knows where the time went. Projects is root:path, or empty.
type ActivityWatch struct {
	URL      string `koanf:"url"`
	Key      Secret `koanf:"key"`
	Projects string `koanf:"projects"`
}

func (s *Settings) completeDay(home homedir.Home) (faults []Fault) {
	places := [][2]string{{"schedule.file", s.Schedule.File}, {"status.signals", s.Status.Signals}, {"agent.soul", s.Agent.Soul}, {"agent.prompts", s.Agent.Prompts}}
	if s.Model != nil {
		places = append(places, [2]string{"model.follow", s.Model.Follow})
	}
	var addresses [][2]string
	if a := s.ActivityWatch; a != nil {
		a.URL = strings.TrimSuffix(strings.TrimRight(cmp.Or(a.URL, "http://localhost:5600"), "/"), "/api/0")
		places, addresses = append(places, [2]string{"activitywatch.projects", a.Projects}), append(addresses, [2]string{"activitywatch.url", a.URL})
	}
	if a := s.Asana; a != nil {
		a.URL = strings.TrimRight(cmp.Or(a.URL, AsanaURL), "/")
		faults, addresses = append(faults, Required("asana", "token", string(a.Token))...), append(addresses, [2]string{"asana.url", a.URL})
		if a.Workspace == "" && len(a.Projects) == 0 {
			faults = append(faults, FaultAt("asana", "needs a workspace, for the tasks that are yours there, or projects"))
		}
	}
	for _, place := range places {
		if root, rel, _ := strings.Cut(place[1], ":"); place[1] != "" && (!s.hasRoot(root, len(s.Roots)) || !filepath.IsLocal(rel)) {
			faults = append(faults, FaultAt(place[0], "must be root:relative/path, with the name of one of the roots"))
		}
	}
	for _, address := range addresses {
		if u, err := url.Parse(address[1]); err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
			faults = append(faults, FaultAt(address[0], "must be an address that starts with http:// or https://"))
		}
	}
	var err error
	if s.Status.Path, err = fspath.Expand(cmp.Or(s.Status.Path, "status.md"), string(home)); err != nil {
		faults = append(faults, FaultAt("status.path", "cannot be used: %v", err))
	}
	return append(faults, s.checkTasks()...)
}

func (s *Settings) checkTasks() (faults []Fault) {
	for i, task := range s.Schedule.Tasks {
		key := fmt.Sprintf("schedule.tasks[%d]", i)
		if !slices.Contains(Tasks, task.Task) {
			faults = append(faults, FaultAt(key+".task", "is %q; it must be one of %s", task.Task, strings.Join(Tasks, ", ")))
		} else if slices.ContainsFunc(s.Schedule.Tasks[:i], func(t Task) bool { return t.Task == task.Task }) {
			faults = append(faults, FaultAt(key+".task", "%q is listed twice", task.Task))
		}
		if _, err := cronspec.Parse(task.Schedule); err != nil {
			faults = append(faults, FaultAt(key+".schedule", "cannot be used: %v", err))
		}
	}
	return faults
}
