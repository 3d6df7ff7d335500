package globs_test

import (
	"fmt"
	"io/fs"
	"slices"
	"testing"
	"testing/fstest"

	"aerie/internal/platform/assert"
	"aerie/internal/platform/globs"
)

func TestAlternatives(t *testing.T) {
	for pattern, want := range map[string]string{
		"a/*.md": "[a/*.md]", "{a,b}/{c,d}": "[a/c a/d b/c b/d]", "{a,{b,a},}x": "[ax bx x]", `\{a,b}`: `[\{a,b}]`, `{a\,b,c}`: `[a\,b c]`, "{a,b": "[{a,b]",
	} {
		assert.Equal(t, fmt.Sprint(globs.Alternatives(pattern)), want)
	}
}

func TestFilesLeavesOutFoldersAndStopsWhenAsked(t *testing.T) {
	view := fstest.MapFS{"a{1}/one.md": {}, "a{1}/two.md": {}, "a{1}/folder.md": {Mode: fs.ModeDir}, "a1/other.md": {}}
	files := globs.FilesIn(view, "/root", globs.Escape("a{1}")+"/*.md")
	assert.Equal(t, fmt.Sprint(slices.Collect(files)), "[/root/a{1}/one.md /root/a{1}/two.md]")
	for range globs.FilesIn(view, "/root", "{a1,a*}/**") {
		break // A walk that went on would panic.
	}
}
