// Package alias has the owner's shell start an agent guarded, by one line in that shell's start-up file.
//
// That file lies in the owner's home folder, which never becomes a root. So the line is proposed
// through a target of its own, which shows and stores that line and nothing else of the file.
// Start reading at Wanted, and then at Target.
package alias

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"aerie/internal/agents/connect"
	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/process"
)

// mark ends each line of Aerie's.
const mark = " # Written by aerie guard install."

// startUpFiles has the file that each shell reads in a new terminal.
func startUpFiles() map[string]string {
	user := os.Getenv("HOME")
	bash := ".bashrc"
	if runtime.GOOS == "darwin" { // Each terminal there is a login, at which bash reads only the first of these that exists.
		logins := []string{".bash_profile", ".bash_login", ".profile"}
		bash = logins[max(0, slices.IndexFunc(logins, func(name string) bool { return fspath.Exists(filepath.Join(user, name)) }))]
	}
	return map[string]string{
		"bash": filepath.Join(user, bash),
		"zsh":  filepath.Join(cmp.Or(os.Getenv("ZDOTDIR"), user), ".zshrc"),
		"fish": filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(user, ".config")), "fish", "config.fish"),
	}
}

// StartUpFile returns that of the owner's shell, or "" for a shell that Aerie does not know.
func StartUpFile() string { return startUpFiles()[filepath.Base(os.Getenv("SHELL"))] }

// Alias is a line of Aerie's in a start-up file.
type Alias struct {
	File, Line string
	home       homedir.Home
}

// Installed returns the aliases, in any shell, that start these agents guarded from this home.
func Installed(home homedir.Home, agents ...*known.Agent) (found []Alias) {
	for _, file := range slices.Sorted(maps.Values(startUpFiles())) {
		content, _ := os.ReadFile(file) // Without the file it has none.
		for line := range strings.SplitSeq(string(content), "\n") {
			if slices.ContainsFunc(agents, func(agent *known.Agent) bool {
				before, after := around(home, agent)
				return strings.HasPrefix(line, before) && strings.HasSuffix(line, after)
			}) {
				found = append(found, Alias{file, line, home})
			}
		}
	}
	return found
}

// Remove takes the line out, with no proposal, since the owner has asked and the service may be down.
func (a Alias) Remove() error { return Edit{File: a.File, Old: a.Line}.write(a.home) }

// around returns what an agent's line has before and after the path of aerie, which may change.
func around(home homedir.Home, agent *known.Agent) (before, after string) {
	return "alias " + agent.Program + "='", " " + inQuotes("guard", "--home", string(home), "--", agent.Program) + "'" + mark
}

// inQuotes writes a command for the inside of single quotes.
func inQuotes(argv ...string) string { return strings.ReplaceAll(process.Line(argv), "'", `'\''`) }

// Edit takes one line out of a file, and adds one at its end. Either may be empty.
type Edit struct{ File, Old, New string }

// Wanted returns the edit after which the owner's shell starts an agent in the guard of the aerie at program.
func Wanted(home homedir.Home, program string, agent *known.Agent) (Edit, error) {
	before, after := around(home, agent)
	e := Edit{File: StartUpFile(), New: before + inQuotes(program) + after}
	if e.File == "" {
		return e, change.Errorf(change.ErrInvalid, "your shell is not bash, zsh or fish").Hintf("start it with: aerie guard -- %s", agent.Program)
	}
	for _, a := range Installed(home, agent) {
		if a.File == e.File && a.Line != e.New {
			e.Old = a.Line
		}
	}
	return e, nil
}

// apply keeps the file's last newline, or its lack of one, so that taking a line out gives back the same bytes.
func (e Edit) apply(source string) string {
	body, endsLine := strings.CutSuffix(source, "\n")
	var lines []string
	if source != "" {
		lines = strings.Split(body, "\n")
	}
	if e.Old != "" {
		lines = slices.DeleteFunc(lines, func(line string) bool { return line == e.Old })
	}
	if e.New != "" && !slices.Contains(lines, e.New) {
		lines = append(lines, e.New)
	}
	if len(lines) > 0 && (endsLine || source == "") {
		lines = append(lines, "")
	}
	return strings.Join(lines, "\n")
}

// read returns the file as it is, and as the edit would leave it. A file that was made only for the line goes with it.
func (e Edit) read(home homedir.Home) (f change.FileChange, err error) {
	f.Path = change.Path{Name: e.File, File: e.File}
	if f.Before, err = known.ReadFile(e.File); err != nil {
		return f, change.Errorf(change.ErrInvalid, "%s cannot be edited: %v", e.File, err).Hintf("edit it by hand")
	}
	if edited := e.apply(f.Before.Text); edited != "" || (f.Before.Exists && !slices.Contains(home.Made(), e.File)) {
		f.After = change.Holding(edited)
	}
	return f, nil
}

// write makes the edit on what the file holds now. Doing so twice changes nothing more.
func (e Edit) write(home homedir.Home) error {
	f, err := e.read(home)
	if err != nil || f.Before == f.After {
		return err
	}
	if !f.Before.Exists {
		if err := home.MakeFolder(filepath.Dir(e.File), 0o700); err != nil {
			return err
		}
		home.NoteMade(e.File)
	}
	return connect.Write(f)
}
