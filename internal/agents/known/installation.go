package known

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/platform/fspath"
	"aerie/internal/platform/layout"
)

// Installation returns the folders that hold the agent's own code, as far as they can be found.
func (a *Agent) Installation(p Place) (folders []string) {
	for _, name := range a.Code {
		// A folder that the agent has not filled yet must stay open, or its first download would never arrive.
		if entries, _ := os.ReadDir(filepath.Join(p.Dir, name)); len(entries) > 0 {
			folders = append(folders, filepath.Join(p.Dir, name))
		}
	}
	return append(folders, a.Packages(p)...)
}

// hermesPackages returns the folder that holds its Python packages, its virtual environment, and that one's Python.
func hermesPackages(p Place) (folders []string) {
	dir := hermesPackage(p)
	if dir == "" {
		return nil
	}
	folders = append(folders, filepath.Dir(dir))
	for _, path := range slices.Compact(slices.Sorted(slices.Values(programPaths(p, "hermes")))) {
		if _, err := os.Stat(filepath.Join(path, "pyvenv.cfg")); err == nil {
			python, _, _ := fspath.Follow(filepath.Join(path, "bin", "python"))
			folders = append(folders, path, filepath.Dir(filepath.Dir(python)))
		}
	}
	return folders
}

// hermesPython returns the Python of its virtual environment, or "".
func hermesPython(p Place) string {
	for _, dir := range append(programPaths(p, "hermes"), filepath.Join(filepath.Dir(cmp.Or(hermesPackage(p), "/")), "venv")) {
		if fspath.Exists(filepath.Join(dir, "pyvenv.cfg")) {
			return filepath.Join(dir, "bin", "python")
		}
	}
	return ""
}

// npmPackages returns the node_modules that holds the package of that name, with all that the package loads.
func npmPackages(paths []string, name string) []string {
	dir, _ := findPackage(paths, name)
	if dir == "" {
		return nil
	}
	if above, _, found := strings.Cut(dir, "/node_modules/"); found {
		dir = filepath.Join(above, "node_modules")
	}
	return []string{dir}
}

func claudePackages(p Place) []string {
	paths := programPaths(p, "claude")
	if i := slices.IndexFunc(paths, func(path string) bool { return strings.HasSuffix(path, "/claude/versions") }); i >= 0 {
		return paths[i : i+1]
	}
	return npmPackages(paths, claudePackage)
}

// UsesDocker reports whether the agent's settings have it run its commands, or an MCP server, in Docker.
func (a *Agent) UsesDocker(p Place) bool {
	settings := settingsOf(a.Link.Format, p.Dir, a.Link.Settings)
	if a.Link.ProjectServers != "" && p.Project != "" {
		settings = settingsOf(a.Link.Format, p.Project, a.Link.ProjectServers)
	}
	return (a.RunsInDocker != nil && a.RunsInDocker(p)) || slices.ContainsFunc(settings.Keys(a.Link.Servers), func(server string) bool {
		return filepath.Base(settings.Text(a.Link.Servers.To(server, "command"))) == "docker"
	})
}

func hermesRunsInDocker(p Place) bool {
	variables, _ := ReadVariables(filepath.Join(p.Dir, ".env"))
	return hermesSettings(p.Dir).Text(layout.Path{"terminal", "backend"}) == "docker" || variables["TERMINAL_ENV"] == "docker"
}

func openclawRunsInDocker(p Place) bool {
	settings, entries, list := openclawSettings(p), layout.Path{"agents", "entries"}, layout.Path{"agents", "list"}
	agents := []layout.Path{{"agents", "defaults"}}
	for _, id := range settings.Keys(entries) {
		agents = append(agents, entries.To(id))
	}
	for i := range settings.Len(list) {
		agents = append(agents, list.To(layout.Index(i)))
	}
	return slices.ContainsFunc(agents, func(agent layout.Path) bool {
		mode, backend := settings.Text(agent.To("sandbox", "mode")), settings.Text(agent.To("sandbox", "backend"))
		return mode != "" && mode != "off" && (backend == "" || backend == "docker")
	})
}
