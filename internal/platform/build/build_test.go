package build

import (
	"runtime"
	"testing"

	"aerie/internal/platform/assert"
)

func TestTheLinkersReleaseNamesTheBuild(t *testing.T) {
	assert.Equal(t, Version(), "(devel)")
	release = "v0.2.0"
	t.Cleanup(func() { release = "" })
	assert.Equal(t, This(), Info{Version: "v0.2.0", Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH})
}
