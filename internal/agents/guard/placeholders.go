package guard

import (
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"aerie/internal/platform/fspath"
	"aerie/internal/platform/homedir"
)

// Bash reads only the first that it finds of .bash_profile, .bash_login and .profile, so the first must read the next.
const (
	placeholder    = "# aerie guard made this file, so that an agent cannot. It is yours to edit.\n"
	readsProfile   = placeholder + "if [ -r ~/.profile ]; then . ~/.profile; fi\n"
	readsBashLogin = placeholder + ". ~/.bash_login\n"
	emptyNotes     = "{}\n"
)

// makePlaceholders makes the plan's missing files and folders, in a form that changes nothing.
// One that cannot be made stays missing, which `aerie guard --check` shows.
func (p Plan) makePlaceholders() {
	for _, dir := range p.Folders {
		if !allows(p.Allow, dir) {
			p.makeFolder(dir, 0o700)
		}
	}
	for _, path := range p.Bookkeeping {
		if dir, name := filepath.Split(path); name == "" {
			p.makeFolder(dir, 0o700)
		} else {
			p.makeFile(path, emptyNotes)
		}
	}
	for _, file := range p.Files {
		switch name := filepath.Base(file); {
		case allows(p.Allow, file):
		case name == gitSettings && fspath.Exists(p.OtherGitSettings): // With this file, `git config --global` would no longer see that one.
			removePlaceholder(file)
		case name == ".bash_profile" && fspath.Exists(filepath.Join(p.UserHome, ".bash_login")):
			p.makeFile(file, readsBashLogin)
		case name == ".bash_profile":
			p.makeFile(file, readsProfile)
		default:
			p.makeFile(file, placeholder)
		}
	}
}

func (p Plan) makeFolder(dir string, mode os.FileMode) {
	_ = homedir.Home(p.Home).MakeFolder(dir, mode)
}

func (p Plan) makeFile(path, content string) {
	p.makeFolder(filepath.Dir(path), 0o700)
	if f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_, _ = f.WriteString(content)
		_ = f.Close()
		homedir.Home(p.Home).NoteMade(path)
	}
}

// isPlaceholder reports whether a file holds what the guard puts in one, or one of the other texts.
func isPlaceholder(file string, orHolding ...string) bool {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() > 1000 {
		return false
	}
	content, err := os.ReadFile(file)
	return err == nil && slices.Contains(append(orHolding, placeholder, readsProfile, readsBashLogin), string(content))
}

func removePlaceholder(file string, orHolding ...string) {
	if isPlaceholder(file, orHolding...) {
		_ = os.Remove(file)
	}
}

// RemovePlaceholders takes away each that is as it was made, and each folder that Aerie made and that is empty.
func (p Plan) RemovePlaceholders() {
	for _, file := range p.Files { // The home lists only those that were made since it had that list.
		removePlaceholder(file)
	}
	for _, path := range homedir.Home(p.Home).Made() {
		removePlaceholder(path, emptyNotes)
		_ = syscall.Rmdir(path) // One that holds anything stays.
	}
}
