package config

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/change/cronspec"
	"aerie/internal/change/text"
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

// Calendar is an iCalendar feed, at an address or in a file. After loading, Path is absolute.
type Calendar struct {
	Name string `koanf:"name"`
	URL  Secret `koanf:"url"`
	Path string `koanf:"path"`
}

// Notes says which Markdown files have tasks in them, as root:glob.
type Notes struct {
	Tasks Names `koanf:"tasks"`
}

func (s *Settings) completeCalendarsAndNotes(f *Faults, home homedir.Home) {
	for i := range s.Calendars {
		c, key := &s.Calendars[i], fmt.Sprintf("calendars[%d]", i)
		taken := slices.ContainsFunc(s.Calendars[:i], func(other Calendar) bool { return other.Name == c.Name })
		f.Check(c.Name != "" && !taken && text.Line(c.Name, 60) == c.Name, key+".name", "must be a few words that name no other calendar")
		if f.Check((c.URL == "") != (c.Path == ""), key, "needs either a url or a path") && c.Path != "" {
			var err error
			c.Path, err = fspath.Expand(s.InRoot(c.Path), string(home))
			f.usable(key+".path", err)
		}
	}
	for i, pattern := range s.Notes.Tasks {
		root, glob, _ := strings.Cut(pattern, ":")
		f.Check(s.hasRoot(root, len(s.Roots)) && usableGlob(tidyGlob(glob)), fmt.Sprintf("notes.tasks[%d]", i), "must be root:pattern, such as %s:**/*.md", s.firstRoot())
		s.Notes.Tasks[i] = root + ":" + tidyGlob(glob)
	}
}

func (s *Settings) completeDay(f *Faults, home homedir.Home) {
	checkPlace := func(key, place string) {
		root, rel, _ := strings.Cut(place, ":")
		f.Check(place == "" || (s.hasRoot(root, len(s.Roots)) && filepath.IsLocal(rel)), key, "must be root:relative/path, with the name of one of the roots")
	}
	checkAddress := func(key, address string) {
		u, err := url.Parse(address)
		f.Check(err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https"), key, "must be an address that starts with http:// or https://")
	}
	// That preset has a rule for this folder, so nothing gets there unseen.
	if s.Status.Signals == "" && slices.ContainsFunc(s.PresetRules, func(r Rule) bool { return r.Match == "os:signals/*.yaml" }) {
		s.Status.Signals = "os:signals"
	}
	checkPlace("schedule.file", s.Schedule.File)
	checkPlace("status.signals", s.Status.Signals)
	checkPlace("agent.soul", s.Agent.Soul)
	checkPlace("agent.prompts", s.Agent.Prompts)
	if s.Model != nil {
		checkPlace("model.follow", s.Model.Follow)
	}
	if a := s.ActivityWatch; a != nil {
		a.URL = strings.TrimSuffix(strings.TrimRight(cmp.Or(a.URL, "http://localhost:5600"), "/"), "/api/0")
		checkPlace("activitywatch.projects", a.Projects)
		checkAddress("activitywatch.url", a.URL)
	}
	if a := s.Asana; a != nil {
		a.URL = strings.TrimRight(cmp.Or(a.URL, AsanaURL), "/")
		f.Required("asana", "token", string(a.Token))
		f.Check(a.Workspace != "" || len(a.Projects) > 0, "asana", "needs a workspace, for the tasks that are yours there, or projects")
		checkAddress("asana.url", a.URL)
	}
	s.completeCalendarsAndNotes(f, home)
	var err error
	s.Status.Path, err = fspath.Expand(cmp.Or(s.Status.Path, "status.md"), string(home))
	f.usable("status.path", err)
}

func (s *Settings) checkTasks(f *Faults) {
	for i, task := range s.Schedule.Tasks {
		key := fmt.Sprintf("schedule.tasks[%d]", i)
		if f.Check(slices.Contains(Tasks, task.Task), key+".task", "is %q; it must be one of %s", task.Task, strings.Join(Tasks, ", ")) {
			repeated := slices.ContainsFunc(s.Schedule.Tasks[:i], func(t Task) bool { return t.Task == task.Task })
			f.Check(!repeated, key+".task", "%q is listed twice", task.Task)
		}
		_, err := cronspec.Parse(task.Schedule)
		f.usable(key+".schedule", err)
	}
}
