package policy_test

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/gate/policy"
)

func TestAnIndexChangesNoVerdict(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(parts ...string) string {
		picked := make([]string, 1+random.IntN(3))
		for i := range picked {
			picked[i] = parts[random.IntN(len(parts))]
		}
		return strings.Join(picked, "/")
	}
	names, matched := []string{"a", "A", "ab", "é", "E\u0301", "a*"}, 0
	for range 200 {
		p := &policy.Policy{Home: "/home", Roots: []change.Root{{Name: "top", Dir: "/r"}, {Name: "inner", Dir: "/r/A"}}}
		for range 8 {
			glob := pick(append(names, "*", "**", "{a,ab}", `a\*`, "[aé]")...)
			p.Rules = append(p.Rules, change.Rule{Root: p.Roots[random.IntN(2)].Name, Glob: glob, Tier: []change.Tier{change.Free, change.Approval}[random.IntN(2)]})
		}
		indexed := p.Indexed()
		for range 30 {
			path := "/r/" + pick(append(names, "..")...)
			got, want := indexed.Judge(path), p.Judge(path)
			if matched += len(want.Matches); !reflect.DeepEqual(got, want) {
				t.Fatalf("%s under %v: got %v, want %v", path, p.Rules, got, want)
			}
		}
	}
	if matched < 1000 {
		t.Errorf("only %d rules matched", matched)
	}
}
