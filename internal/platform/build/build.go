// Package build says which Aerie this is, from what the linker and the Go toolchain recorded.
package build

import (
	"cmp"
	"runtime"
	"runtime/debug"
	"strings"
)

// release is set by the linker in `make build` and `make dist`. A plain `go build` or
// `go install` leaves it empty, and Go records the commit, unless -buildvcs=false is set.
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

// String names the commit too, unless the version does.
func (b Info) String() string {
	details := b.Go + ", " + b.Platform
	if short := b.Commit[:min(len(b.Commit), 7)]; !strings.Contains(b.Version, short) {
		details = b.Go + ", commit " + short + ", " + b.Platform
	}
	return b.Version + " (" + details + ")"
}

// Version is what the build says of itself: a tag, or else the commit.
func Version() string { return This().Version }
