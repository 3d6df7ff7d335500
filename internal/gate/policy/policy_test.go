package policy_test

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/gate/policy"
)

const (
	free     = change.Free
	approval = change.Approval
	deny     = change.Deny
)

type rules = []change.Rule

func with(r rules) *policy.Policy {
	return &policy.Policy{
		Home: "/u/.aerie", Own: []string{"/u/os/zulip.key"}, Rules: r,
		Roots: []change.Root{
			{Name: "os", Dir: "/u/os"}, {Name: "inner", Dir: "/u/os/inner"},
			{Name: "vault", Dir: "/u/vault"}, {Name: "odd", Dir: "/u/[odd] *"},
		},
	}
}

func rule(match string, tier change.Tier, except ...string) change.Rule {
	root, glob, _ := strings.Cut(match, ":")
	return change.Rule{Root: root, Glob: glob, Tier: tier, Except: except}
}

func TestTierWhateverTheOrder(t *testing.T) {
	all := rules{
		rule("os:prompts/*.md", free, "prompts/draft.md"),
		rule("os:prompts/executor.md", approval),
		rule("os:prompts/caf\u00e9.md", approval),
		rule("os:prompts/stra\u00dfe.md", approval),
		rule("os:prompts/secret*", deny),
		rule("os:**/.env", deny),
		rule("os:inner/*.md", free),
		rule("inner:locked.md", deny),
		rule("inner:*.txt", free),
		rule("inner:**/.env", free),
		rule("vault:wiki/**", deny, "wiki/schema.md"),
		rule("vault:**/*.md", free),
		rule("odd:*.{md,txt}", free),
	}
	cases := []struct {
		why, path string
		tier      change.Tier
		rule      string
	}{
		{"one rule", "/u/os/prompts/brief.md", free, "os:prompts/*.md"},
		{"no rule", "/u/os/sync.js", approval, ""},
		{"a star stays in its folder", "/u/os/prompts/old/brief.md", approval, ""},
		{"a rule stays in its root", "/u/vault/prompts/secret.txt", approval, ""},
		{"approval over free", "/u/os/prompts/executor.md", approval, "os:prompts/executor.md"},
		{"deny over free", "/u/os/prompts/secret.md", deny, "os:prompts/secret*"},
		{"two stars match no folder too", "/u/os/.env", deny, "os:**/.env"},
		{"approval in another case", "/u/os/prompts/EXECUTOR.md", approval, "os:prompts/executor.md"},
		{"deny in another case", "/u/vault/Wiki/a.md", deny, "vault:wiki/**"},
		{"decomposed accent", "/u/os/prompts/CAFE\u0301.md", approval, "os:prompts/caf\u00e9.md"},
		{"full case folding", "/u/os/prompts/STRASSE.md", approval, "os:prompts/stra\u00dfe.md"},
		{"long s", "/u/os/prompts/\u017Fecret.md", deny, "os:prompts/secret*"},
		{"an accent is not a spelling", "/u/os/prompts/cafe.md", free, "os:prompts/*.md"},
		{"free is exact", "/u/os/Prompts/brief.md", approval, ""},
		{"except on free", "/u/os/prompts/draft.md", approval, ""},
		{"except on free, in another case", "/u/os/prompts/DRAFT.md", approval, ""},
		{"except on deny", "/u/vault/wiki/schema.md", free, "vault:**/*.md"},
		{"except on deny is exact", "/u/vault/wiki/SCHEMA.md", deny, "vault:wiki/**"},
		{"outer rule in a nested root", "/u/os/inner/a.md", free, "os:inner/*.md"},
		{"inner rule", "/u/os/inner/a.txt", free, "inner:*.txt"},
		{"inner deny over outer free", "/u/os/inner/locked.md", deny, "inner:locked.md"},
		{"outer deny over inner free", "/u/os/inner/.env", deny, "os:**/.env"},
		{"nested root in another case", "/u/os/INNER/locked.md", deny, "inner:locked.md"},
		{"a root's folder is not a pattern", "/u/[odd] */a.txt", free, "odd:*.{md,txt}"},
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		for _, c := range cases {
			if v := with(all).Judge(c.path); v.Tier != c.tier || v.Rule != c.rule || v.Barred != "" {
				t.Fatalf("%s: %s under %v is %+v, want %s by %q", c.why, c.path, all, v, c.tier, c.rule)
			}
		}
		random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	}
}

func TestBarred(t *testing.T) {
	p := with(rules{{Root: "user", Glob: "**", Tier: free, Auto: new(true), Writers: []string{"ingest"}}})
	p.Roots = append(p.Roots, change.Root{Name: "user", Dir: "/u"})
	for path, why := range map[string]string{
		"/etc/hosts":                      "is outside every root",
		"/u2/a.md":                        "is outside every root",
		"/u/os/.git":                      "is under .git",
		"/u/os/.git/hooks/pre-commit":     "is under .git",
		"/u/os/sub/.GIT/config":           "is under .git",
		"/u/.aerie/sample/os/.git/config": "is under .git",
		"/u/.aerie":                       "is in Aerie's home",
		"/u/.aerie/aerie.yaml":            "is in Aerie's home",
		"/u/.AERIE/owner.token":           "is in Aerie's home",
		"/u/.aerie/samples/a.md":          "is in Aerie's home",
		"/u/os/Zulip.key":                 "is one of Aerie's own files",
		"/u/.aerie/sample/os/a.md":        "",
		"/u/.aerie2/a.md":                 "",
		"/u/os/.gitignore":                "",
		"/u/os/..notes":                   "",
	} {
		v := p.Judge(path).For("ingest")
		if v.Barred != why || (v.Tier == deny) != (why != "") || v.Auto != (why == "") {
			t.Errorf("%s is %+v, want barred %q", path, v, why)
		}
	}
}

func TestOtherKeysComeFromTheLastRuleThatSetsThem(t *testing.T) {
	p := with(rules{
		{Root: "os", Glob: "**", Tier: free, Auto: new(true), Label: new("all"), Watch: change.WatchNotify, Verify: []string{"lint"}, Writers: []string{"ingest"}},
		{Root: "os", Glob: "label", Label: new("mine")},
		{Root: "os", Glob: "cleared", Auto: new(false), Label: new(""), Watch: change.WatchOff, Verify: []string{}, Writers: []string{}},
		{Root: "os", Glob: "strict", Tier: approval, Label: new("first")},
		{Root: "os", Glob: "strict", Tier: free, Label: new("last"), Watch: change.WatchRevert},
		{Root: "vault", Glob: "**", Auto: new(true)},
	})
	lint, ingest := []string{"lint"}, []string{"ingest"}
	for path, want := range map[string]change.Verdict{
		"/u/os/label":   {Tier: free, Rule: "os:**", Matches: []string{"os:**", "os:label"}, Auto: true, Label: "mine", Watch: change.WatchNotify, Verify: lint, Writers: ingest},
		"/u/os/cleared": {Tier: free, Rule: "os:**", Matches: []string{"os:**", "os:cleared"}, Watch: change.WatchOff, Verify: []string{}, Writers: []string{}},
		"/u/os/strict":  {Tier: approval, Rule: "os:strict", Matches: []string{"os:**", "os:strict", "os:strict"}, Label: "last", Watch: change.WatchRevert, Verify: lint, Writers: ingest},
		"/u/vault/a":    {Tier: approval, Matches: []string{"vault:**"}},
	} {
		if got := p.Judge(path); !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %+v\nwant %+v", path, got, want)
		}
	}
}

func TestHiddenIsDeniedInEverySpelling(t *testing.T) {
	for _, tier := range []change.Tier{"", free, approval, deny} {
		p := with(rules{
			{Root: "os", Glob: "*.env", Tier: tier, Hidden: new(true)},
			{Root: "os", Glob: "**", Tier: free, Auto: new(true), Writers: []string{"ingest"}},
		})
		for _, path := range []string{"/u/os/.env", "/u/os/.ENV"} {
			if v := p.Judge(path).For("ingest"); v.Tier != deny || !v.Hidden || v.Auto || v.Rule != "os:*.env" {
				t.Errorf("with tier %q, %s is %+v", tier, path, v)
			}
		}
	}
}

func TestWriters(t *testing.T) {
	p := with(rules{{Root: "vault", Glob: "wiki/**", Tier: deny, Writers: []string{"ingest"}}})
	for task, want := range map[string]change.Tier{"ingest": free, "status": deny, "": deny} {
		if v := p.Judge("/u/vault/wiki/a.md").For(task); v.Tier != want || v.Auto != (want == free) {
			t.Errorf("task %q gets %+v, want %s", task, v, want)
		}
	}
}

func TestSymlinkIsJudgedByEverySpelling(t *testing.T) {
	p := with(rules{
		{Root: "os", Glob: "auto*", Tier: free, Auto: new(true), Label: new("auto"), Verify: []string{"lint"}},
		{Root: "os", Glob: ".env", Tier: deny, Hidden: new(true)},
		{Root: "os", Glob: "wiki*", Tier: deny, Writers: []string{"ingest"}},
		rule("os:free", free), rule("os:config", approval), rule("os:denied", deny),
	})
	for _, c := range []struct {
		a, b, task, rule     string
		tier                 change.Tier
		auto, hidden, barred bool
	}{
		{a: "auto", b: "auto2", tier: free, rule: "os:auto*", auto: true},
		{a: "auto", b: "config", tier: approval, rule: "os:config"},
		{a: "auto", b: "unnamed", tier: approval},
		{a: "config", b: "unnamed", tier: approval, rule: "os:config"},
		{a: "auto", b: ".env", tier: deny, rule: "os:.env", hidden: true},
		{a: "auto", b: ".git/config", tier: deny, barred: true},
		{a: "wiki", b: "wiki2", task: "ingest", tier: free, rule: "os:wiki*", auto: true},
		{a: "wiki", b: "config", task: "ingest", tier: deny, rule: "os:wiki*"},
	} {
		for _, names := range [][2]string{{c.a, c.b}, {c.b, c.a}} {
			v := p.Judge("/u/os/"+names[0], "/u/os/"+names[1]).For(c.task)
			if v.Tier != c.tier || v.Rule != c.rule || v.Auto != c.auto || v.Hidden != c.hidden || (v.Barred != "") != c.barred {
				t.Errorf("%s -> %s is %+v, want %+v", names[0], names[1], v, c)
			}
		}
	}
	if v := p.Judge("/u/os/auto", "/etc/hosts"); v.Tier != deny || v.Barred != "is outside every root" {
		t.Errorf("a link that leaves every root is %+v", v)
	}
	v := p.Judge("/u/os/auto", "/u/os/free")
	if v.Auto || v.Label != "auto" || !slices.Equal(v.Verify, []string{"lint"}) || !slices.Equal(v.Matches, []string{"os:auto*", "os:free"}) {
		t.Errorf("a link keeps the keys that its target does not set, but for auto; got %+v", v)
	}
}

func TestFreeKeysMustHoldByEverySpelling(t *testing.T) {
	p := &policy.Policy{Home: "/home", Roots: []change.Root{{Name: "r", Dir: "/r"}}, Rules: []change.Rule{
		{Root: "r", Glob: "keys", FreeKeys: []string{"model"}, Activate: []string{"restart"}},
		{Root: "r", Glob: "free", Tier: change.Free},
	}}
	for other, want := range map[string]int{"/r/free": 1, "/r/strict": 0} {
		for _, v := range []change.Verdict{p.Judge("/r/keys", other), p.Judge(other, "/r/keys")} {
			if len(v.FreeKeys) != want || len(v.Activate) != 1 {
				t.Errorf("with %s: %+v", other, v)
			}
		}
	}
}
