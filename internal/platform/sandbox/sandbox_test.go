package sandbox_test

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"aerie/internal/platform/assert"
	"aerie/internal/platform/sandbox"
)

// plan claims that two files are refused, and protects only Paths and the matches of Pattern in the folder Watched.
type plan struct {
	Paths                  map[string]sandbox.Access
	Unwritable, Unreadable string
	Watched, Pattern       string
	Vacant                 []string
}

func (p plan) Layout(bool) sandbox.Layout {
	layout := sandbox.Layout{Paths: maps.Clone(p.Paths), Folders: []string{p.Watched}, Vacant: p.Vacant, Unwritable: p.Unwritable, Unreadable: p.Unreadable}
	matches, _ := filepath.Glob(p.Pattern)
	for _, path := range matches {
		layout.Paths[path] = sandbox.ReadOnly
	}
	layout.Concerns = func(path string, _ bool) bool {
		matched, _ := filepath.Match(p.Pattern, path)
		return matched
	}
	return layout
}

func init() { sandbox.Supervise[plan]() }

func TestTheCommandRunsOnlyIfTheSelfTestIsRefused(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	rules, secret := filepath.Join(dir, "rules"), filepath.Join(dir, "secret")
	if err := errors.Join(err, os.WriteFile(rules, nil, 0o600), os.WriteFile(secret, nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	for fault, paths := range map[string]map[string]sandbox.Access{
		"rules could be written": {secret: sandbox.Hidden},
		"secret could be read":   {rules: sandbox.ReadOnly},
		"":                       {rules: sandbox.ReadOnly, secret: sandbox.Hidden},
	} {
		ran := filepath.Join(t.TempDir(), "ran")
		cmd := exec.CommandContext(t.Context(), "touch", ran)
		box, err := sandbox.Start(cmd, plan{Paths: paths, Unwritable: rules, Unreadable: secret}, 0)
		if err == nil {
			err = cmd.Wait()
			box.Close()
		}
		_, missing := os.Stat(ran)
		assert.Equal(t, missing == nil, fault == "")
		if assert.Equal(t, errors.Is(err, sandbox.ErrUnavailable), fault != ""); err != nil {
			assert.Contains(t, err.Error(), fault)
		}
	}
}

func TestSeatbeltPutsEachFolderBeforeWhatItHolds(t *testing.T) {
	layout := sandbox.Layout{Paths: map[string]sandbox.Access{`/a "b"/skills/cache`: sandbox.Writable, `/a "b"/skills`: sandbox.ReadOnly}}
	assert.Contains(t, layout.Seatbelt(), `(deny file-write-unlink (literal "/a \"b\""))
(allow file-read* (subpath "/a \"b\"/skills")) (deny file-write* file-link (subpath "/a \"b\"/skills"))
(allow file-read* file-write* file-link (subpath "/a \"b\"/skills/cache"))`)
}

func TestSeatbeltHidesPrivateFoldersAsItDoesHiddenOnes(t *testing.T) {
	profile := func(access sandbox.Access) string {
		return sandbox.Layout{Paths: map[string]sandbox.Access{"/home": access}}.Seatbelt()
	}
	assert.Contains(t, profile(sandbox.Hidden), `(deny file-read* file-write* file-link (subpath "/home"))`, `(deny network-outbound (remote unix-socket (subpath "/home")))`)
	assert.Equal(t, profile(sandbox.Private), profile(sandbox.Hidden))
}

func TestSeatbeltLetsOnlyPsLeaveTheSandbox(t *testing.T) {
	profile := sandbox.Layout{Paths: map[string]sandbox.Access{"/bin": sandbox.ReadOnly}}.Seatbelt()
	assert.Contains(t, profile, "\n"+`(allow process-exec (literal "/bin/ps") (with no-sandbox))`)
	assert.Equal(t, strings.Count(profile, "no-sandbox"), 1)
}
