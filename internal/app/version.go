package app

import (
	"cmp"
	"runtime"
	"runtime/debug"
)

// release is set by the linker in `make dist`.
var release string

// Build says which Aerie this is. Its JSON form is public.
type Build struct {
	Version  string `json:"version"`
	Commit   string `json:"commit,omitempty"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

// ThisBuild describes the running program.
func ThisBuild() Build {
	b := Build{Version: release, Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
	if info, ok := debug.ReadBuildInfo(); ok {
		b.Version = cmp.Or(b.Version, info.Main.Version)
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				b.Commit = setting.Value
			}
		}
	}
	b.Version = cmp.Or(b.Version, "(devel)")
	return b
}

// Version is what the build says of itself: a tag, or else the commit.
func Version() string { return ThisBuild().Version }
