package build

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"testing"

	"aerie/internal/platform/assert"
)

func TestASourceIsNamedOnlyIfItIsKnown(t *testing.T) {
	const byMake = "build\t-ldflags=\"-w -X aerie/internal/platform/build.release=ab19289-dirty\"\n"
	for settings, want := range map[string]string{
		"build\tvcs.revision=ab19289\nbuild\tvcs.modified=false\n":         "ab19289",
		"build\tvcs.revision=ab19289\nbuild\tvcs.modified=true\n":          "",
		byMake + "build\tvcs.revision=ab19289\nbuild\tvcs.modified=true\n": "ab19289-dirty",
		"build\t-ldflags=-w\n": "",
	} {
		info, err := debug.ParseBuildInfo(settings)
		assert.Equal(t, err, nil)
		assert.Equal(t, source(info), want)
	}
}

func TestAHookOfUnknownSourceIsNotChosen(t *testing.T) {
	program := filepath.Join(t.TempDir(), "aerie")
	assert.Equal(t, Hook(program), program)
	self, err := os.Executable()
	assert.Equal(t, err, nil)
	assert.Equal(t, os.Symlink(self, HookBeside(program)), nil)
	assert.Equal(t, Hook(program), program)
}
