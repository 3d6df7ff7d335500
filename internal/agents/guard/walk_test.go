package guard_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"aerie/internal/agents/guard"
	"aerie/internal/change"
	"aerie/internal/gate/policy"
	"aerie/internal/platform/sandbox"
)

// readOnly reads a layout as the sandbox does: the longest path decides.
func readOnly(layout sandbox.Layout, path string) bool {
	for ; path != "/"; path = filepath.Dir(path) {
		if access := layout.Paths[path]; access > sandbox.Pinned {
			return access == sandbox.ReadOnly
		}
	}
	return false
}

// The walk matches the globs part by part, so it is held to the policy's own answer.
func TestTheLayoutAgreesWithThePolicy(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	root = filepath.Join(root, "odd [name]")
	var paths []string
	for _, dir := range []string{"", "a", "b", "a/a", "a/b", "b/.c", "a/b/a"} {
		for _, name := range []string{"x.md", "y.md", "z.txt", ".h"} {
			paths = append(paths, filepath.Join(root, dir, name))
			if err := os.MkdirAll(filepath.Join(root, dir), 0o700); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(paths[len(paths)-1], nil, 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	globs := []string{"**", "*", "*.md", "**/*.md", "a", "a/**", "a/b", "a/*", "*/x.md", "**/a/**", "**/.*/**", "{a,b}/{x.md,.c/**}", "{a/{a,b},b}/**",
		"x.md", "a/**/y.md", "?/[xy].md", "**/b/*", "{x.md,a/b/**}"}
	random := rand.New(rand.NewPCG(16, 1))
	for range 1500 {
		p := &policy.Policy{Home: "/no/home", Roots: []change.Root{{Name: "r", Dir: root}}}
		for range 1 + random.IntN(4) {
			rule := []change.Rule{{}, {Tier: change.Free}, {Tier: change.Approval}, {Tier: change.Deny}, {Tier: change.Free, Auto: new(true)},
				{Auto: new(false)}, {Watch: change.WatchRecord}, {Tier: change.Free, Watch: change.WatchNotify}}[random.IntN(8)]
			if rule.Root, rule.Glob = "r", globs[random.IntN(len(globs))]; random.IntN(3) == 0 {
				rule.Except = []string{globs[random.IntN(len(globs))]}
			}
			p.Rules = append(p.Rules, rule)
		}
		layout := guard.Plan{Policy: p, Home: p.Home, Sockets: "/no/sockets"}.Layout(false)
		for _, path := range paths {
			if got, want := readOnly(layout, path), p.Intercepts(path) && !p.Judge(path).Auto; got != want {
				t.Fatalf("%s is read-only: %t, under %#v", path, got, p.Rules)
			}
		}
	}
}
