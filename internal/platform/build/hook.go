package build

import (
	"debug/buildinfo"
	"path/filepath"
	"runtime/debug"
	"strings"
)

// HookBeside returns the path of aerie-hook, the small program that is installed beside aerie. It need not exist.
func HookBeside(program string) string { return filepath.Join(filepath.Dir(program), "aerie-hook") }

// Hook returns the program that an agent should call as its hook: aerie-hook if it was built with this one, and else this one.
func Hook(program string) string {
	if hook := HookBeside(program); SameSource(hook) {
		return hook
	}
	return program
}

// SameSource reports whether a program is known to be built from the same source as the running one. It does not run it.
func SameSource(program string) bool {
	own, _ := debug.ReadBuildInfo()
	other, err := buildinfo.ReadFile(program)
	return err == nil && own != nil && source(own) != "" && source(own) == source(other)
}

// source names what a program was built from, or is empty if that is not known. Edits that are not committed have
// no name, so a build with those has one only if it comes from `make build`, which always builds both programs.
func source(info *debug.BuildInfo) string {
	settings := map[string]string{}
	for _, setting := range info.Settings {
		settings[setting.Key] = setting.Value
	}
	if settings["vcs.modified"] == "false" {
		return settings["vcs.revision"]
	}
	_, release, _ := strings.Cut(settings["-ldflags"], "build.release=")
	return release
}
