package change_test

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"aerie/internal/change"
)

func TestCheckText(t *testing.T) {
	full := strings.Repeat("a", change.MaxTextBytes)
	for content, want := range map[string]error{
		"": nil, "\uFEFFé\r\n": nil, full: nil, full + "a": change.ErrTooLarge,
		"a\x00": change.ErrInvalid, "caf\xe9": change.ErrInvalid,
	} {
		err := change.CheckText("os:a.md", content)
		if !errors.Is(err, want) || (err != nil && (!strings.Contains(err.Error(), "os:a.md") || change.Hint(err) == "")) {
			t.Errorf("%.10q gives %v, want %v with the file's name and a hint", content, err, want)
		}
	}
}

func TestUnmetNamesTheNextStep(t *testing.T) {
	for state, want := range map[change.State]string{
		change.Applied: "", change.Superseded: "aerie show 13", change.Stale: "aerie retry 12", change.Refused: "aerie show 12",
	} {
		err := change.Proposal{ID: 12, State: state, SupersededBy: 13}.Unmet(change.Applied)
		if hint := change.Hint(fmt.Errorf("wrapped: %w", err)); !strings.HasSuffix(hint, want) || errors.Is(err, change.ErrConflict) != (want != "") {
			t.Errorf("%s gives %v with the hint %q, want %q", state, err, hint, want)
		}
	}
}

func TestErrorfWraps(t *testing.T) {
	err := change.Errorf(change.ErrConflict, "the root cannot be opened: %w", fs.ErrPermission).Hintf("mend it")
	if !errors.Is(err, fs.ErrPermission) || !errors.Is(err, change.ErrConflict) || err.Error() != "the root cannot be opened: permission denied" {
		t.Errorf("%v is not both its class and its cause", err)
	}
}

func TestIsWithinAgreesWithWithin(t *testing.T) {
	paths := []string{"", ".", "/", "a", "a/b", "/a", "/a/", "/ab", "/a/b", "/a//b", "/a/./b", "/a/..", "/a/../b", "/a/..b", "/a/b.", "/a/b/../..", "/b/../a/c"}
	for _, dir := range paths {
		for _, path := range paths {
			if _, want := change.Within(dir, path); change.IsWithin(dir, path) != want {
				t.Errorf("%q in %q: want %v", path, dir, want)
			}
		}
	}
}
