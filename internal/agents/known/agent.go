// Package known describes each agent that Aerie can stand in front of: its folders, what each file
// is, its tools, its schedule, and how to connect and check it. The presets, the hook, connect and
// the doctor all read these descriptions, and know no agent by name.
//
// Start reading at Agent, and then at one description, such as hermes.go. To add an agent, write
// one more, list it in Agents, and give it an entry in safeguards.yaml.
package known

import (
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/gate/check"
	"aerie/internal/platform/config"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/globs"
	"aerie/internal/platform/layout"
)

// Agents are those that Aerie knows.
var Agents = []*Agent{Hermes, OpenClaw, ClaudeCode}

// Agent is the description of one program.
type Agent struct {
	// Name is its name on the command line, Title in a sentence, and Program on the PATH.
	Name, Title, Program string
	// Root is what a preset calls its folder. That is UsualFolder, unless FolderVariable is set.
	Root, UsualFolder, FolderVariable string
	// Profiles matches the folders inside its own that are whole homes, each with settings and a schedule.
	Profiles string

	// Installed finds its version without starting it. Newest is the latest series of versions that this description fits, such as "2.1".
	Installed func(Place) Release
	Newest    string

	// Presets have the rules that govern it. The first has the agent's name, and is for its own folder.
	Presets []Preset
	// Folders returns each further folder with files of the agent's, by the name of the preset for it. A folder may be missing.
	Folders func(Place) map[string][]string
	// Soul, if set, returns the file with its personality.
	Soul func(Place) string
	// Code has the folders inside its own that its installer fills. Packages returns those that a package manager has filled.
	Code     []string
	Packages func(Place) []string
	// Loads has the files and folders that it reads as instructions or settings, wherever it is started, as it may be
	// in its own folder or in the owner's home. OwnLoads has those of its own folder that its preset names only by a wildcard.
	Loads, OwnLoads []string
	// EnvFiles are those in its folder from which it takes its environment. The first is its .env.
	EnvFiles []string
	// Bookkeeping has its own notes among its skills. The guard makes them, since Linux can open only what exists. A folder ends in a slash.
	Bookkeeping []string
	// RunsInDocker, if set, reports whether its settings have it run its commands there.
	RunsInDocker func(Place) bool
	// Tools has each tool that names a file or changes the agent. The hook lets any other pass.
	Tools map[string]Tool
	// ReadsOutside matches the names of its tools that read the web, mail or an MCP server. A * stands for any text.
	ReadsOutside []string
	// SessionVariable tells a draft the conversation. Unless SetsSession says that its shell has that, the hook adds it to the line.
	SessionVariable string
	SetsSession     bool
	// CwdUnreliable says that its terminal can change folder without the hook being told, so a
	// relative path in a call may not start from the call's cwd.
	CwdUnreliable bool
	// Budgets says how much of its files it reads. It is nil for an agent that reads them whole.
	Budgets func(Place) []Budget
	// Imports, if set, returns the files that it loads because its instructions or settings name them.
	Imports func(Place, Reader) []Import
	// Whole, if set, returns the text of its settings with such files filled in, and those files.
	Whole func(Place, Reader) (string, []Import)
	// Loaders says what it would drop of one home's files.
	Loaders func(Place) []Loader
	// Inherits, if set, returns the keys of its settings whose value holds where a key is missing, the nearest first.
	Inherits func(key string) []string
	// ModelKeys are the keys of its settings that may name its model, and ProviderKeys those that say who serves that.
	ModelKeys, ProviderKeys []string
	// FrontMatter has its folders of Markdown files that start with front matter.
	FrontMatter []check.FrontMatterFolder

	// Start is how it is started.
	Start Start
	// Update has the arguments with which its program updates itself.
	Update []string
	// Link is how it is connected.
	Link Link
	// Schedule is nil if it keeps no jobs that its own command can change.
	Schedule *Schedule
	// ProjectStore, if set, is the file in a project in which it keeps jobs that only it can change. Those are watched as a file.
	ProjectStore string
	// HooksOff returns each setting that keeps it from calling the hook.
	HooksOff func(Place) []Problem
}

// Start has the arguments with which an agent usually runs, and the names under which it installs itself as a service.
type Start struct {
	Args                    []string
	SystemdUnit, LaunchdJob string
	// PIDFile names its gateway's process, and LockFile keeps a second gateway from starting. Both are in its folder, if they are set.
	PIDFile, LockFile string
}

// GatewayPID returns the process id that the agent's PID file has, or 0.
func (a *Agent) GatewayPID(p Place) int {
	var record struct{ PID int }
	file, _ := ReadFile(filepath.Join(p.Dir, a.Start.PIDFile)) // With no gateway there is none.
	_ = json.Unmarshal([]byte(file.Text), &record)
	return record.PID
}

// Place is one copy of an agent on this machine.
type Place struct {
	// Dir is its folder. Project is the folder that it is started in, for an agent that has projects.
	Dir, Project string
	// Environ is the environment of whoever asks. In the hook, that is the agent's own.
	Environ []string
}

// Getenv returns a variable of the place's environment.
func (p Place) Getenv(name string) string {
	for _, entry := range slices.Backward(p.Environ) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// Preset is a list of rules that the settings can name.
type Preset struct {
	Name string
	// Root is what the settings usually call its folder.
	Root  string
	Rules func() []Rule
	// Asked has what it asked about, and now records, in a home that an earlier release made.
	Asked config.Asks
}

// ProjectRoot is what the settings call a Place's Project. It has no usual place, so it is left out unless the owner gives it.
const ProjectRoot = "project"

// Rule says what some of the agent's files are, and how they are governed.
type Rule struct {
	// What is a sentence that is shown as a comment above it.
	What string
	// Match is a glob in the preset's root, or root:glob. Except has globs in the same root.
	Match  string
	Except []string
	Tier   change.Tier
	Watch  change.Watch
	Hidden bool
	// Memory marks the files in which it remembers. They are recorded, unless the preset's entry has `memory: ask`.
	Memory bool
	// Label starts the subject of a commit.
	Label string
	// Health is a command that runs the agent's own check. A preset sets it only if it finds the program.
	Health []string
	// Writers and Activate are the keys of those names.
	Writers, Activate []string
}

// litter is what programs leave beside skills and scripts, and rewrite as they run.
var litter = []string{"**/{.DS_Store,__pycache__,node_modules,.venv}/**", "**/skills/.*/**"}

// workingData is what a skill's scripts write as they run, below the folders that match under.
func workingData(under string) []string {
	return []string{under + "**/{data,state,cache}.json", under + "**/*.{log,jsonl}", under + "**/*.{db,sqlite,sqlite3}{,-wal,-shm,-journal}"}
}

// IsWorkingData reports whether a pattern, with no braces, is one by which a preset passes over what skills write as they run.
func IsWorkingData(pattern string) bool {
	return slices.ContainsFunc(workingData(""), func(data string) bool {
		return slices.ContainsFunc(globs.Alternatives(data), func(end string) bool { return strings.HasSuffix(pattern, end) })
	})
}

// skillLitter is all that is no part of a skill, for a rule that covers skills among other things.
var skillLitter = slices.Concat(litter, workingData("**/*skills/"))

// NoPartOfASkill matches that in a folder which holds only skills.
var NoPartOfASkill = slices.Concat(litter[:1], workingData(""))

// DataFolder is where a skill can keep what it cannot write beside its own files.
const DataFolder = "~/.local/share/skill-data"

// sharedSkills returns the rules for a root that is itself a folder of skills.
func sharedSkills(except ...string) func() []Rule {
	return func() []Rule {
		return []Rule{{What: "More skills that it loads.", Match: "**", Except: slices.Concat(except, workingData("")), Tier: change.Approval, Watch: change.WatchNotify}}
	}
}

// inFolder returns the same rules for a folder inside their root.
func inFolder(folder string, rules []Rule) []Rule {
	moved := slices.Clone(rules)
	for i := range moved {
		moved[i].Match = folder + "/" + moved[i].Match
	}
	return moved
}

// Link is where an agent's files take Aerie's MCP server, hook and paragraph. Its files are in the agent's folder.
type Link struct {
	Settings string
	Format   layout.Format
	// Instructions returns the file that takes the paragraph. Advice, which is whole lines, is added to that.
	Instructions func(Place) string
	Advice       string
	// Servers leads to its MCP servers. They are in ProjectServers, a project's file, if that is set.
	// AddServer and RemoveServer are then the commands that do as much for every project.
	Servers                 layout.Path
	ProjectServers          string
	AddServer, RemoveServer string

	// ToolEvent is the hook_event_name that comes before a tool, TurnEvent the one before a turn, and EndEvent the one after it.
	ToolEvent, TurnEvent, EndEvent string
	// Tell returns what the hook prints at TurnEvent, for the model to be told the news.
	Tell func(news string) []byte
	// Block, if set, returns what the hook must print besides its exit status, for a call to be blocked.
	Block func(reason string) []byte
	// Read returns a call of its reading tool, with which the doctor tries the hook.
	Read func(path string) (tool string, input map[string]string)
	// Hooks leads to its lists of command hooks, by event. Grouped is set if each entry has a list
	// of commands, and not one command.
	Hooks   layout.Path
	Grouped bool
	// Allowlist is the file that lists the hooks that the owner has accepted. The agent skips any other.
	Allowlist string
	// Plugin stands in for Hooks, in an agent that has no command hook.
	Plugin *Plugin
}

// Events lists those at which the agent calls the hook.
func (l Link) Events() []string { return []string{l.ToolEvent, l.TurnEvent, l.EndEvent} }

// Plugin is a program that the agent loads, and that passes each event to the hook.
type Plugin struct {
	// Files go to Dir, in the agent's folder.
	Files fs.FS
	Dir   string
	// Enable has the settings load it and run hook, which is a program with its arguments. Disable takes that out.
	Enable  func(settings *layout.Document, hook []string) error
	Disable func(settings *layout.Document) error
	// Hook returns what Enable was given, or nil.
	Hook func(settings *layout.Document) []string
}

// Problem is a fault in an agent's settings, and the way to mend it.
type Problem struct{ What, Fix string }

// Schedule is the store in which an agent keeps its own jobs. Aerie governs those if a rule names Store.
type Schedule struct {
	// Store is a file in the agent's folder. Its jobs are listed again when it changes, or SQLite's log beside it.
	Store string
	// Zone, if set, returns the time zone of a job that names none. Empty means the machine's own.
	Zone func(Place) string
	// List returns the jobs as a card shows them. The scheduler's bookkeeping must not change them.
	List func(context.Context, Run, Place) ([]change.Job, error)
	// Check returns the job as List would return it once it is made, or says why the agent's command cannot make it.
	// before is nil for a new job.
	Check func(place Place, before *change.Job, after change.Job) (change.Job, error)
	// OnlyPrompts reports whether a job does no more than give the agent its prompt: it has no script, for one.
	OnlyPrompts func(change.Job) bool
	// AnswersAsker reports whether a new job, as Check returned it, answers in the conversation that asks for it.
	AnswersAsker func(job change.Job, session string) bool
	// Fulfils reports whether a reminder that is in the store answers as the one that was asked for would.
	Fulfils func(asked, made change.Job) bool
	// InRun reports whether a call comes from a scheduled run.
	InRun func(Call) bool
	// Change turns before into after with the agent's own command. Either may be nil.
	Change func(ctx context.Context, run Run, place Place, before, after *change.Job) error
}

// Run runs a program with no shell, with the agent's FolderVariable set to the place's folder, and returns its standard output.
type Run func(ctx context.Context, argv ...string) (string, error)

// Names lists the agents' names.
func Names() (names []string) {
	for _, a := range Agents {
		names = append(names, a.Name)
	}
	return names
}

// Titles lists the agents' names as a sentence has them.
func Titles() (titles []string) {
	for _, a := range Agents {
		titles = append(titles, a.Title)
	}
	return titles
}

// ModelKeys returns the ModelKeys and the ProviderKeys of every agent.
func ModelKeys() (name, provider []string) {
	for _, a := range Agents {
		name, provider = append(name, a.ModelKeys...), append(provider, a.ProviderKeys...)
	}
	return name, provider
}

func init() {
	for _, a := range Agents {
		check.RegisterFrontMatter(a.FrontMatter...)
		if a.Link.Format == layout.JSON5 {
			check.RegisterJSON5(a.Link.Settings)
		}
	}
}

// Named returns the agent of that name, or nil.
func Named(name string) *Agent {
	if i := slices.Index(Names(), name); i >= 0 {
		return Agents[i]
	}
	return nil
}

// Folder is where the agent itself looks for its files. It may start with ~.
func (a *Agent) Folder(environ []string) string {
	if moved := (Place{Environ: environ}).Getenv(a.FolderVariable); moved != "" {
		if dir, err := fspath.Expand(moved, "."); err == nil {
			return dir
		}
	}
	return a.UsualFolder
}

// Homes returns the place, and then each of the agent's profiles in it.
func (a *Agent) Homes(place Place) []Place {
	homes := []Place{place}
	profiles, _ := fs.Glob(os.DirFS(place.Dir), a.Profiles) // Only a malformed pattern fails.
	for _, profile := range profiles {
		home := place
		home.Dir = filepath.Join(place.Dir, profile)
		if fspath.IsFolder(home.Dir) {
			homes = append(homes, home)
		}
	}
	return homes
}

// Find returns the agent's place. That is its own folder, unless that is no root and a root has the agent's name.
func (a *Agent) Find(roots []config.Root, environ []string) (place Place, isRoot bool) {
	place.Environ = environ
	place.Dir, _ = fspath.Expand(a.Folder(environ), ".")
	resolved, _, _ := fspath.Follow(filepath.Clean(place.Dir))
	i := slices.IndexFunc(roots, func(r config.Root) bool { return r.Path == resolved })
	if i < 0 {
		i = slices.IndexFunc(roots, func(r config.Root) bool { return r.Name == a.Root })
	}
	if i >= 0 {
		place.Dir = roots[i].Path
	}
	if j := slices.IndexFunc(roots, func(r config.Root) bool { return r.Name == ProjectRoot }); j >= 0 {
		place.Project = roots[j].Path
	}
	return place, i >= 0
}
