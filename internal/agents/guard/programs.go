package guard

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/platform/build"
	"aerie/internal/platform/fspath"
)

var (
	// loginFolders join the PATH at the next login if they exist, so they count even while they are missing.
	loginFolders = []string{".local/bin", "bin"}
	// toolFolders are on the PATH of an owner who has them, though not on the shorter one that a service gets.
	toolFolders = []string{".cargo/bin", "go/bin", ".bun/bin", ".deno/bin", ".npm-global/bin", ".volta/bin", ".pyenv/shims", ".rbenv/shims", ".asdf/shims", ".local/share/mise/shims"}
)

// addPrograms closes each folder in which the owner's shell looks for a program, and each agent's installation.
func (p *Plan) addPrograms(place known.Place, installed []string) {
	folders := filepath.SplitList(place.Getenv("PATH"))
	if filepath.IsAbs(p.UserHome) {
		folders = slices.Concat(folders, under(p.UserHome, loginFolders), slices.DeleteFunc(under(p.UserHome, toolFolders), func(dir string) bool { return !fspath.Exists(dir) }))
	}
	for _, dir := range folders {
		switch dir = filepath.Clean(dir); {
		case !p.closes(dir):
		case p.inUserHome(dir):
			p.Loaded, p.Folders, p.Protect = append(p.Loaded, dir), append(p.Folders, dir), append(p.Protect, linksIn(dir)...)
		case os.Geteuid() == 0: // Root could make any folder, and has no business making the system's.
			p.Protect = append(p.Protect, dir)
		default:
			p.Protect, p.Folders = append(p.Protect, dir), append(p.Folders, dir)
		}
	}
	for _, dir := range installed {
		if p.closes(dir) {
			p.Protect = append(p.Protect, dir)
		}
	}
}

// addOwnPrograms protects aerie and aerie-hook. If that is missing, the agent must not supply one for `aerie connect` to find.
func (p *Plan) addOwnPrograms() {
	program, err := os.Executable()
	if err != nil {
		return
	}
	p.Protect = append(p.Protect, program)
	switch hook, dir := build.HookBeside(program), filepath.Dir(program); {
	case fspath.Exists(hook):
		p.Protect = append(p.Protect, hook)
	case mayChange(dir) && !slices.Contains(slices.Concat(p.Protect, p.Loaded), dir):
		p.Loaded = append(p.Loaded, hook)
	}
}

func (p *Plan) inUserHome(path string) bool {
	return p.UserHome != "" && change.IsWithin(p.UserHome, path)
}

// closes reports whether a folder of programs needs closing, and can be closed. One that holds the
// agent's own files cannot, and is noted for `aerie guard --check`.
func (p *Plan) closes(dir string) bool {
	if !filepath.IsAbs(dir) || !mayChange(dir) {
		return false
	}
	actual := fspath.Real(dir)
	if slices.ContainsFunc(append([]string{p.UserHome, os.TempDir()}, p.AgentFolders...), func(own string) bool { return own != "" && change.IsWithin(actual, fspath.Real(own)) }) {
		p.tooWide = append(p.tooWide, dir)
		return false
	}
	return true
}

// mayChange reports whether this account could write in a folder, or make it if it is missing.
func mayChange(dir string) bool {
	var stat syscall.Stat_t
	for syscall.Stat(dir, &stat) != nil && dir != "/" {
		dir = filepath.Dir(dir)
	}
	return int(stat.Uid) == os.Geteuid() || unix.Access(dir, unix.W_OK) == nil
}

// linksIn returns the symlinks in a folder of programs, whose targets are what runs.
func linksIn(dir string) (links []string) {
	entries, _ := os.ReadDir(dir) // One that is missing has none.
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); entry.Type() == fs.ModeSymlink {
			if info, err := os.Stat(path); err != nil || !info.IsDir() {
				links = append(links, path)
			}
		}
	}
	return links
}

func under(dir string, names []string) (paths []string) {
	for _, name := range names {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}
