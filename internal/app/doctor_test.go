package app_test

import "testing"

func TestTheDoctorFindsCommandsAndSecretsAsTheServiceDoes(t *testing.T) {
	w := started(t, `  - {match: "os:sync.js", tier: approval, verify: [no-such-checker]}
model: {provider: anthropic, name: a, key: "env:NO_SUCH_KEY"}
agent:
  mcp_servers:
    - {name: a, command: [sh], token: "file:a.token", tools: [x]}
    - {name: b, command: [sh], token: "cmd:echo ran >> asked; echo second-secret", tools: [x]}
`)
	w.write("home/a.token", "first-secret")
	w.must(w.service.WatchHealth(t.Context()))
	equal(t, w.read("home/asked"), absent)

	report := w.service.Examine(t.Context()).String()
	contains(t, report, "❌ commands: rules[6].verify runs no-such-checker, which is not on PATH", "❌ secrets: model.key cannot be read from the variable NO_SUCH_KEY",
		"agent.mcp_servers[0].token", "✅ secrets: the service can read agent.mcp_servers[1].token", "✅ postgres")
	lacks(t, report, "first-secret", "second-secret")
	equal(t, w.read("home/asked"), "ran\n")
}
