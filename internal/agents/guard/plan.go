package guard

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"aerie/internal/agents/known"
	"aerie/internal/agents/reach"
	"aerie/internal/change"
	"aerie/internal/gate/policy"
	"aerie/internal/platform/config"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/postgres"
	"aerie/internal/platform/sandbox"
)

// Plan is what a sandbox protects. Its paths are absolute, and may lead through symlinks.
type Plan struct {
	Policy *policy.Policy
	// Home is Aerie's, as it was written, and UserHome the owner's.
	Home, UserHome string
	// Protect is read-only and Hide unreadable. Pin can only not be replaced.
	Protect, Hide, Pin []string
	// Loaded is read-only too. An agent or a login would load it, so what appears there is moved aside.
	Loaded []string
	// Private has the folders of sockets, of which the agent gets empty ones of its own.
	Private []string
	// Open stays writable in a protected folder. Allow is the owner's list, below which nothing is protected or hidden.
	Open, Allow []string
	// Repositories are the executor's. Those of the roots are found by the walk.
	Repositories []string
	// AgentFolders are where a hidden file is the agent's own. Stores are its schedules, which it must keep
	// up to date itself, and whose jobs the service watches.
	AgentFolders, Stores []string
	// Sockets is the start of the path of the private Postgres's folder, which has a new name at each start.
	Sockets string
	// Placeholders has the files and folders made that must exist in order to be protected. Folders and
	// Files are those that no rule names, and that change nothing while they are empty.
	Placeholders   bool
	Folders, Files []string
	// Bookkeeping has the agents' own notes in closed folders, which are made too, so that they can be writable.
	Bookkeeping []string
	// OtherGitSettings is the file that git reads besides ~/.gitconfig.
	OtherGitSettings string

	digest string
	// tooWide has the folders of programs that cannot be closed.
	tooWide []string
}

// NewPlan says what a sandbox protects under the settings.
func NewPlan(home homedir.Home, settings *config.Settings, environ []string) Plan {
	rules := reach.Extend(home, settings, environ).Policy
	p := Plan{
		Policy: rules, Home: string(home), Sockets: postgres.SocketPrefix(home.Path("postgres")),
		Protect: slices.Clone(settings.Guard.Protect), Hide: slices.Concat(settings.Guard.Hide, rules.Own), Allow: settings.Guard.Allow,
	}
	for _, repo := range settings.Executor.Repos {
		p.Repositories = append(p.Repositories, repo.Path)
	}
	if settings.Backup.Dir != home.Path("backups") { // A backup has the owner's token.
		p.Hide = append(p.Hide, settings.Backup.Dir)
	}
	// What follows depends on who starts the guard, so the digest leaves it out.
	encoded, _ := json.Marshal(p) // It holds only texts and lists.
	p.digest = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(encoded, "%q", namedCommands(settings, settings.Rules))))

	place := known.Place{Environ: environ}
	p.UserHome = place.Getenv("HOME")
	for _, c := range namedCommands(settings, settings.AllRules()) {
		p.Protect = append(p.Protect, c.files()...)
	}
	if settings.Share != "" {
		p.Protect, p.Open = append(p.Protect, settings.Share), hookCalls(homedir.Home(settings.Share))
	}
	if _, runs := settings.Database.URL.Command(); !runs { // A command may be slow, or ask for a password.
		url, _ := settings.Database.URL.Reveal(context.Background(), home, "database.url") // Only the service may have it.
		if url != "" && postgres.SocketOf(url) != "" {
			p.Hide = append(p.Hide, postgres.SocketOf(url))
		}
	}
	p.addStartUp(place)
	p.addSockets(place)
	var installed []string
	for _, agent := range known.Agents {
		installed = append(installed, p.addAgent(agent, settings, environ)...)
	}
	p.addPrograms(place, installed)
	p.addOwnPrograms()
	return p
}

// addAgent returns the folders in which the agent is installed.
func (p *Plan) addAgent(agent *known.Agent, settings *config.Settings, environ []string) []string {
	place, isRoot := agent.Find(settings.Roots, environ)
	if filepath.IsAbs(p.UserHome) {
		p.addLoaded(under(p.UserHome, agent.Loads))
	}
	if !isRoot {
		p.Protect = append(p.Protect, slices.DeleteFunc(under(place.Dir, agent.EnvFiles), func(file string) bool { return !fspath.Exists(file) })...)
		return agent.Installation(place)
	}
	p.AgentFolders = append(p.AgentFolders, place.Dir)
	if written, err := fspath.Expand(agent.Folder(environ), "."); err == nil { // It may be a symlink to the root.
		p.Pin = append(p.Pin, written)
	}
	if agent.ProjectStore != "" && place.Project != "" {
		p.Stores = append(p.Stores, filepath.Join(place.Project, agent.ProjectStore))
	}
	for _, home := range agent.Homes(place) {
		if agent.Schedule != nil {
			p.Stores = append(p.Stores, filepath.Join(home.Dir, agent.Schedule.Store))
		}
		if agent.Start.LockFile != "" { // In another guard the agent cannot see the gateway's process, and would remove its lock as stale.
			p.Pin = append(p.Pin, filepath.Join(home.Dir, agent.Start.LockFile))
		}
		p.addLoaded(under(home.Dir, slices.Concat(agent.Loads, agent.OwnLoads, agent.EnvFiles)))
		for _, name := range agent.Bookkeeping {
			p.Bookkeeping = append(p.Bookkeeping, home.Dir+"/"+name)
		}
		if len(agent.EnvFiles) > 0 && fspath.IsFolder(home.Dir) {
			p.Files = append(p.Files, filepath.Join(home.Dir, agent.EnvFiles[0]))
		}
	}
	return agent.Installation(place)
}

// addLoaded leaves out what a rule lets the agent write.
func (p *Plan) addLoaded(paths []string) {
	for _, path := range paths {
		if v := p.Policy.Judge(path); !v.Auto && v.Watch != change.WatchRecord {
			p.Loaded = append(p.Loaded, path)
		}
	}
}

func hookCalls(home homedir.Home) (paths []string) {
	for _, agent := range known.Names() {
		paths = append(paths, home.HookCall(agent))
	}
	return paths
}

// command is one that Aerie runs outside any sandbox, and the folder in which it does.
type command struct {
	dir  string
	argv []string
}

func namedCommands(settings *config.Settings, rules []config.Rule) []command {
	all := []command{{argv: []string{"git"}}}
	for _, root := range settings.Roots {
		for _, rule := range rules {
			if rule.Rule().Root == root.Name {
				all = append(all, command{root.Path, rule.Verify}, command{root.Path, rule.Validate}, command{root.Path, rule.Activate}, command{root.Path, rule.Health})
			}
		}
	}
	for _, server := range settings.Agent.MCPServers {
		all = append(all, command{argv: server.Command})
	}
	for _, repo := range settings.Executor.Repos {
		all = append(all, command{argv: repo.PullRequest})
	}
	return slices.DeleteFunc(all, func(c command) bool { return len(c.argv) == 0 })
}

// files returns the command's program, and each argument that is a file, such as a script.
func (c command) files() (files []string) {
	for i, word := range c.argv {
		if i == 0 && !strings.Contains(word, "/") {
			word, _ = exec.LookPath(word) // What cannot be found cannot be protected.
		} else if !filepath.IsAbs(word) {
			word = filepath.Join(c.dir, word)
		}
		if info, err := os.Stat(word); filepath.IsAbs(word) && ((err == nil && info.Mode().IsRegular()) || (err != nil && i == 0)) {
			files = append(files, word)
		}
	}
	return files
}

// Layout finds the files that the plan is about. Each step may override those before it.
func (p Plan) Layout(first bool) sandbox.Layout {
	s := p.survey(first)
	layout := s.layout()
	if first {
		layout.Vacant = s.vacant()
	}
	return layout
}

// vacant returns the missing files that would be loaded if they appeared: those of Loaded, and those that a rule
// spells out in an agent's own folder. In any other root the owner makes new files all day, so the watcher sees to those.
func (s *survey) vacant() (paths []string) {
	if sandbox.SurvivesRenames {
		return nil
	}
	loaded := map[string]bool{}
	for _, path := range s.Loaded {
		loaded[fspath.Real(path)] = true
	}
	for path, access := range s.paths {
		isAgents := slices.ContainsFunc(s.AgentFolders, func(dir string) bool { return path != dir && change.IsWithin(dir, path) })
		if access == sandbox.ReadOnly && (loaded[path] || isAgents) && !fspath.Exists(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

func (p Plan) survey(first bool) *survey {
	s := &survey{Plan: p, paths: map[string]sandbox.Access{}, folders: map[string]*level{}, makes: first && p.Placeholders && !sandbox.SurvivesRenames}
	if s.makes {
		p.makePlaceholders()
	}
	s.walkers.SetLimit(min(runtime.GOMAXPROCS(0), 4))
	s.walk("/", "/", cursors(p.Policy), false)
	_ = s.walkers.Wait() // None fails.
	s.repositories = slices.DeleteFunc(s.repositories, func(top string) bool { return !s.commitsIn(top) })
	s.forget(p.Protect, sandbox.Writable)
	s.mark(sandbox.ReadOnly, slices.Concat(p.Protect, p.Loaded)...)
	s.mark(sandbox.Writable, p.Open...)
	for _, top := range slices.Concat(s.repositories, p.Repositories) {
		s.protectRepository(top)
	}
	s.mark(sandbox.Pinned, p.Pin...)
	sockets, _ := filepath.Glob(p.Sockets + "*") // The pattern is well formed.
	s.forget(p.Hide, sandbox.Writable, sandbox.ReadOnly)
	s.mark(sandbox.Hidden, slices.Concat(p.Hide, sockets)...)
	s.mark(sandbox.Private, p.Private...)
	s.forget(p.Allow, sandbox.ReadOnly, sandbox.Private, sandbox.Hidden)
	s.mark(sandbox.Writable, p.Allow...)
	s.hideHome()
	return s
}

// hideHome leaves in sight the sample's files, and the folder from which the agent's own commands learn the policy.
func (s *survey) hideHome() {
	home := homedir.Home(s.Policy.Home)
	maps.DeleteFunc(s.paths, func(path string, _ sandbox.Access) bool {
		return change.IsWithin(s.Policy.Home, path) && s.Policy.InHome(path)
	})
	s.mark(sandbox.Hidden, s.Home)
	s.mark(sandbox.ReadOnly, string(home.Inside()))
	s.mark(sandbox.Writable, slices.Concat(hookCalls(home.Inside()), s.Open, []string{home.Path("sample")})...)
}

func (s *survey) layout() sandbox.Layout {
	home := homedir.Home(s.Policy.Home)
	sockets := fspath.Real(filepath.Dir(s.Sockets))
	return sandbox.Layout{
		Paths: s.paths, Folders: append(slices.Collect(maps.Keys(s.folders)), sockets),
		Concerns: func(path string, isFolder bool) bool {
			return strings.HasPrefix(path, filepath.Join(sockets, filepath.Base(s.Sockets))) || s.concerns(path, isFolder)
		},
		Unwritable: home.Inside().Policy(), Unreadable: home.Settings(),
	}
}
