package fswatch

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"aerie/internal/platform/assert"
	"aerie/internal/platform/poll"
)

func touch(t *testing.T, path string) {
	t.Helper()
	assert.Equal(t, os.MkdirAll(filepath.Dir(path), 0o700), nil)
	assert.Equal(t, os.WriteFile(path, nil, 0o600), nil)
}

func interestIn(folder string) Interest {
	in := NewInterest()
	in.Add(folder, "/")
	return in
}

func TestAFolderThatIsReplacedIsWatchedAgain(t *testing.T) {
	top, wake := t.TempDir(), make(chan struct{}, 1)
	w := New(func() { poll.Wake(wake) })
	defer w.Close()
	for _, aside := range []string{"/first", "/second"} {
		touch(t, top+"/agent/prompts/a.md")
		assert.Equal(t, w.Follow(interestIn(top+"/agent/prompts")), nil)
		<-wake // A new watch asks for one more look.
		touch(t, top+"/agent/prompts/b.md")
		<-wake
		assert.Equal(t, os.Rename(top+"/agent", top+aside), nil)
	}
	assert.Equal(t, w.Follow(NewInterest()), nil)
	assert.Equal(t, len(w.system.WatchList()), 0)
}

func TestWatchesAreGivenUpWhenDescriptorsRunShort(t *testing.T) {
	top, w := t.TempDir(), New(func() {})
	defer w.Close()
	w.descriptors = 3
	touch(t, top+"/a.md")
	touch(t, top+"/b.log")
	assert.Equal(t, w.Follow(interestIn(top)), nil)
	touch(t, top+"/c.log")
	assert.Contains(t, fmt.Sprint(w.Follow(interestIn(top))), "4 file descriptors, and only 3")
	assert.Equal(t, w.system == nil, true)
}
