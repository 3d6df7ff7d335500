package policy_test

import (
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/gate/policy"
)

func TestEveryEnvFileIsHiddenButTheExamples(t *testing.T) {
	p := policy.Policy{Home: "/home", Roots: []change.Root{{Name: "r", Dir: "/r"}}, Rules: []change.Rule{
		{Root: "r", Glob: "skills/**", Tier: change.Free, Auto: new(true)}, {Root: "r", Glob: "app/.env.test", Hidden: new(false)},
	}}
	for hidden, names := range map[bool]string{
		true: ".env|skills/tea/.env|.env.bak|.ENV|.env.production|.env~|.env-old|.env_2026|.env2|.env copy|.env (1)|.env.swp|#.env#|.op.env|prod.env|prod.env.bak|" +
			"Copy of .env|.env.example.local|other/.env.test|app.env.production|docker.env.prod|secrets.env.txt|app.env.eu-west|app.env.json|" +
			".envbak|.envlocal|prod.envold|env.bak|env.production.bak|my.environment.env",
		false: ".env.example|.env.local.sample|.env.template|.env.dist|example.env|.envrc|env.md|vite.env.d.ts|my.environment|.env/bin/activate|app/.env.test|" +
			"app.env.example|test.env.js|app.env.py|about.env.md|env|env.go|env_test.go|env.example|venv.bak|environment.txt|setup-env|.envoy.yaml",
	} {
		for name := range strings.SplitSeq(names, "|") {
			v := p.Judge("/r/" + name)
			if v.Hidden != hidden || (v.Tier == change.Deny) != hidden || (hidden && !p.Intercepts("/r/"+name)) {
				t.Errorf("%s: %+v", name, v)
			}
		}
	}
	if p.Names("/elsewhere/.env") {
		t.Error("a file outside the roots is governed")
	}
}
