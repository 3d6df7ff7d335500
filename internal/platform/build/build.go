// Package build says which Aerie this is, from what the linker and the Go toolchain recorded.
package build

import (
	"cmp"
	"runtime"
	"runtime/debug"
)

// release is set by the linker in `make dist`.
var release string

// Info says which Aerie this is. Its JSON form is public.
type Info struct {
	Version  string `json:"version"`
	Commit   string `json:"commit,omitempty"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

// This describes the running program.
func This() Info {
	b := Info{Version: release, Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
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
func Version() string { return This().Version }
