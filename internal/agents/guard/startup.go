package guard

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/platform/config"
	"aerie/internal/platform/git"
	"aerie/internal/platform/sandbox"
)

// These are the places in the owner's home from which something runs later, outside the sandbox.
var (
	shellFiles = map[string][]string{
		"sh":   {".profile"},
		"bash": {".bash_profile", ".profile", ".bashrc", ".bash_aliases", ".bash_logout"},
		"zsh":  {".zshenv", ".zprofile", ".zshrc", ".zlogin", ".zlogout"},
	}
	startUpFolders = []string{".config/systemd", ".local/share/systemd", ".config/environment.d", ".config/autostart", ".config/git"}
	otherStartUp   = []string{".bash_login", ".config/fish", ".xprofile", ".xsessionrc", ".ssh/authorized_keys", ".ssh/config", ".ssh/rc", "Library/LaunchAgents"}
)

const gitSettings = ".gitconfig"

func (p *Plan) addStartUp(place known.Place) {
	if filepath.IsAbs(p.UserHome) {
		for _, name := range slices.Concat(shellFiles["bash"], shellFiles["zsh"], startUpFolders, otherStartUp, []string{gitSettings}) {
			p.Protect = append(p.Protect, filepath.Join(p.UserHome, name))
		}
		p.Protect = append(p.Protect, hookFolders(filepath.Join(p.UserHome, gitSettings), "")...)
		p.Protect = append(p.Protect, hookFolders(filepath.Join(cmp.Or(place.Getenv("XDG_CONFIG_HOME"), p.UserHome+"/.config"), "git", "config"), "")...)
	}
	for variable, names := range map[string][]string{"ZDOTDIR": shellFiles["zsh"], "XDG_CONFIG_HOME": {"systemd", "environment.d", "autostart", "git", "fish"}, "XDG_DATA_HOME": {"systemd"}} {
		for _, name := range names {
			if dir := place.Getenv(variable); filepath.IsAbs(dir) {
				p.Protect = append(p.Protect, filepath.Join(dir, name))
			}
		}
	}
	// The owner's systemd starts any program for whoever reaches either of its sockets.
	runtime := cmp.Or(place.Getenv("XDG_RUNTIME_DIR"), fmt.Sprint("/run/user/", os.Geteuid()))
	p.Protect = append(p.Protect, filepath.Join(runtime, "systemd"))
	p.Hide = append(p.Hide, filepath.Join(runtime, "systemd", "private"), filepath.Join(runtime, "bus"))
}

const placeholder = "# aerie guard made this file, so that an agent cannot. It is yours to edit.\n"

// makeStartUp makes those of the owner's start-up files that are missing, in a form that changes nothing.
// One that cannot be made stays missing, which `aerie guard --check` shows.
func (p Plan) makeStartUp() {
	if !filepath.IsAbs(p.UserHome) {
		return
	}
	for _, name := range startUpFolders {
		_ = os.MkdirAll(filepath.Join(p.UserHome, name), 0o700)
	}
	names := append([]string{gitSettings}, shellFiles[p.Shell]...)
	if p.Shell == "zsh" && os.Getenv("ZDOTDIR") != "" {
		names = names[:1]
	}
	for _, name := range names {
		content := placeholder
		if name == ".bash_profile" { // Bash reads only the first of these three that it finds.
			content += "if [ -r ~/.profile ]; then . ~/.profile; fi\n"
			if exists(filepath.Join(p.UserHome, ".bash_login")) {
				content = placeholder + ". ~/.bash_login\n"
			}
		}
		if f, err := os.OpenFile(filepath.Join(p.UserHome, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
			_, _ = f.WriteString(content)
			_ = f.Close()
		}
	}
}

// commitsIn reports whether Aerie may run git in a repository that the walk has met. Any other is only a project of the agent's.
func (s *survey) commitsIn(top string) bool {
	for path := range s.paths {
		if within(top, path) {
			return true
		}
	}
	return slices.ContainsFunc(s.Policy.Rules, func(rule change.Rule) bool {
		return (cursor{rule: &rule}).leavesOpen() && within(s.Policy.Dir(rule), top) && s.Policy.Names(example(top, filepath.Base(rule.Glob)))
	})
}

// protectRepository protects what git runs there, and leaves the agent able to commit.
func (s *survey) protectRepository(top string) {
	repo := git.Find(nil, top)
	if repo == nil {
		return
	}
	common := repo.CommonDir()
	hooks, settings := filepath.Join(common, "hooks"), filepath.Join(common, "config")
	if s.makes {
		_ = os.Mkdir(hooks, 0o700) // It is usually there.
	}
	paths := append(hookFolders(settings, repo.Top), hooks, settings)
	if link := filepath.Join(repo.Top, ".git"); repo.GitDir() != link {
		paths = append(paths, link)
	}
	for _, name := range []string{"config.worktree", "commondir"} {
		if path := filepath.Join(repo.GitDir(), name); exists(path) {
			paths = append(paths, path)
		}
	}
	s.mark(sandbox.ReadOnly, paths...)
}

// hookFolders returns what a file of git's settings gives as core.hooksPath. Asking git would take
// longer than all the rest of the guard's start. A relative path is left out if top is empty.
func hookFolders(settings, top string) (folders []string) {
	text, _ := os.ReadFile(settings) // Without the file there is no such setting.
	if !strings.Contains(strings.ToLower(string(text)), "hookspath") {
		return nil
	}
	for _, match := range regexp.MustCompile(`(?im)^\s*hooksPath\s*=\s*"?([^"#;\r\n]*[^"#;\s])`).FindAllStringSubmatch(string(text), -1) {
		path, err := config.Expand(match[1], top)
		if err == nil && (top != "" || strings.ContainsAny(match[1][:1], "/~")) && path != os.DevNull {
			folders = append(folders, path)
		}
	}
	return folders
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
