package preset

import (
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"aerie/internal/change"
	"aerie/internal/gate/policy"
	"aerie/internal/platform/config"
	"aerie/internal/platform/globs"
)

// orderMatters reports whether a file that both rules match is governed otherwise when they change places.
func orderMatters(a, b change.Rule) bool {
	a.Root, a.Glob, a.Except = "root", "file", nil
	b.Root, b.Glob, b.Except = a.Root, a.Glob, nil
	judge := func(rules ...change.Rule) change.Verdict {
		p := policy.Policy{Home: "/dev/null", Roots: []change.Root{{Name: a.Root, Dir: "/root"}}, Rules: rules}
		return p.Judge("/root/file")
	}
	return !reflect.DeepEqual(judge(a, b), judge(b, a))
}

// mayOverlap reports whether some file could match both rules. Where it cannot tell, it says that one could.
func mayOverlap(roots []config.Root, a, b change.Rule) bool {
	patterns := func(rule change.Rule) (all [][]string) {
		for _, root := range roots {
			if root.Name != rule.Root {
				continue
			}
			for _, glob := range globs.Alternatives(rule.Pattern()) {
				all = append(all, strings.Split(strings.ToLower(filepath.Join(globs.Escape(root.Path), glob)), "/"))
			}
		}
		return all
	}
	others := patterns(b)
	return slices.ContainsFunc(patterns(a), func(one []string) bool {
		return slices.ContainsFunc(others, func(other []string) bool { return pathsMeet(one, other) })
	})
}

// pathsMeet takes two patterns, each split at its slashes.
func pathsMeet(a, b []string) bool {
	switch {
	case len(a) > 0 && a[0] == "**":
		return pathsMeet(a[1:], b) || (len(b) > 0 && pathsMeet(a, b[1:]))
	case len(b) > 0 && b[0] == "**":
		return pathsMeet(b, a)
	case len(a) == 0 || len(b) == 0:
		return len(a) == len(b)
	}
	return namesMeet(a[0], b[0]) && pathsMeet(a[1:], b[1:])
}

// namesMeet takes the patterns of two names. If both have wildcards, it goes by how they begin and end.
func namesMeet(a, b string) bool {
	const special = `*?[]\`
	if !strings.ContainsAny(a, special) {
		return doublestar.MatchUnvalidated(b, a)
	}
	if !strings.ContainsAny(b, special) {
		return doublestar.MatchUnvalidated(a, b)
	}
	startA, startB := a[:strings.IndexAny(a, special)], b[:strings.IndexAny(b, special)]
	endA, endB := a[strings.LastIndexAny(a, special)+1:], b[strings.LastIndexAny(b, special)+1:]
	return (strings.HasPrefix(startA, startB) || strings.HasPrefix(startB, startA)) && (strings.HasSuffix(endA, endB) || strings.HasSuffix(endB, endA))
}
