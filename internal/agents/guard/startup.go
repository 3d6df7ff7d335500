package guard

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/platform/fspath"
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
	// startUpFolders and startUpFiles change nothing while they are empty, so they are made if they are missing.
	startUpFolders = []string{".config/systemd", ".local/share/systemd", ".config/environment.d", ".config/autostart", ".config/git", ".config/fish", ".config/tmux"}
	startUpFiles   = []string{gitSettings, ".ssh/authorized_keys", ".ssh/config"}
	otherStartUp   = []string{
		".bash_login", ".bashrc.d", ".bash_completion", ".inputrc", ".kshrc", ".cshrc", ".tcshrc", ".login", ".pam_environment", ".tmux.conf", ".screenrc",
		".xprofile", ".xsession", ".xsessionrc", ".xinitrc", ".config/plasma-workspace/env", "Library/LaunchAgents",
		".ssh/authorized_keys2", ".ssh/rc", ".ssh/environment", ".k5login",
		// These say where an agent's update comes from.
		".npmrc", ".config/pnpm/rc", ".bunfig.toml", ".pip", ".config/pip", ".config/uv/uv.toml", "Library/Application Support/pip",
	}
)

const gitSettings = ".gitconfig"

func (p *Plan) addStartUp(place known.Place) {
	if filepath.IsAbs(p.UserHome) {
		p.Loaded = append(p.Loaded, under(p.UserHome, slices.Concat(shellFiles["bash"], shellFiles["zsh"], startUpFolders, startUpFiles, otherStartUp))...)
		p.Folders, p.Files = append(p.Folders, under(p.UserHome, startUpFolders)...), append(p.Files, under(p.UserHome, startUpFiles)...)
		if shell := filepath.Base(place.Getenv("SHELL")); shell != "zsh" || place.Getenv("ZDOTDIR") == "" {
			p.Files = append(p.Files, under(p.UserHome, shellFiles[shell])...)
		}
		p.Protect = append(p.Protect, hookFolders(filepath.Join(p.UserHome, gitSettings), "")...)
		p.OtherGitSettings = filepath.Join(cmp.Or(place.Getenv("XDG_CONFIG_HOME"), p.UserHome+"/.config"), "git", "config")
		p.Protect = append(p.Protect, hookFolders(p.OtherGitSettings, "")...)
	}
	for variable, names := range map[string][]string{"ZDOTDIR": shellFiles["zsh"], "XDG_CONFIG_HOME": {"systemd", "environment.d", "autostart", "git", "fish", "tmux"}, "XDG_DATA_HOME": {"systemd"}} {
		if dir := place.Getenv(variable); filepath.IsAbs(dir) {
			p.Loaded = append(p.Loaded, under(dir, names)...)
		}
	}
}

// commitsIn reports whether Aerie may run git in a repository that the walk has met. Any other is only a project of the agent's.
func (s *survey) commitsIn(top string) bool {
	for path := range s.paths {
		if change.IsWithin(top, path) {
			return true
		}
	}
	return slices.ContainsFunc(s.Policy.Rules, func(rule change.Rule) bool {
		return (cursor{rule: &rule}).leavesOpen() && change.IsWithin(s.Policy.Dir(rule), top) && s.Policy.Names(example(top, filepath.Base(rule.Glob)))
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
		s.makeFolder(hooks, 0o700)
	}
	paths := append(hookFolders(settings, repo.Top), hooks, settings)
	if link := filepath.Join(repo.Top, ".git"); repo.GitDir() != link {
		paths = append(paths, link)
	}
	if path := filepath.Join(repo.GitDir(), "config.worktree"); fspath.Exists(path) {
		paths = append(paths, path)
	}
	// With this file, git would take its hooks and settings from another folder.
	elsewhere := filepath.Join(repo.GitDir(), "commondir")
	s.Loaded = append(slices.Clip(s.Loaded), elsewhere)
	s.mark(sandbox.ReadOnly, append(paths, elsewhere)...)
}

// hookFolders returns what a file of git's settings gives as core.hooksPath. Asking git would take
// longer than all the rest of the guard's start. A relative path is left out if top is empty.
func hookFolders(settings, top string) (folders []string) {
	text, _ := os.ReadFile(settings) // Without the file there is no such setting.
	if !strings.Contains(strings.ToLower(string(text)), "hookspath") {
		return nil
	}
	for _, match := range regexp.MustCompile(`(?im)^\s*hooksPath\s*=\s*"?([^"#;\r\n]*[^"#;\s])`).FindAllStringSubmatch(string(text), -1) {
		path, err := fspath.Expand(match[1], top)
		if err == nil && (top != "" || strings.ContainsAny(match[1][:1], "/~")) && path != os.DevNull {
			folders = append(folders, path)
		}
	}
	return folders
}
