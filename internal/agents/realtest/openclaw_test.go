//go:build real

package realtest

import (
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"aerie/internal/platform/assert"
)

const openclawSettings = `// This is JSON5, as people write it.
{
  update: {checkOnStart: false}, discovery: {mdns: {mode: 'off'}}, browser: {enabled: false}, memory: {search: {provider: 'none'}},
  gateway: {mode: 'local', bind: 'loopback', port: %d, auth: {mode: 'token', token: 'made-up'}},
  models: {
    catalogRefresh: {enabled: false},
    providers: {scripted: {baseUrl: '{MODEL}/v1', apiKey: 'made-up', api: 'openai-completions', models: [{id: 'scripted', name: 'scripted', contextWindow: 900000}]}},
  },
  agents: {defaults: {workspace: '~/desk', userTimezone: 'Europe/Oslo', model: {primary: 'scripted/scripted'}}},
}
`

// openclaw starts OpenClaw's gateway, with a workspace that has been moved.
func openclaw(t *testing.T, guarded bool, adjust func(*Setup)) *Rig {
	free, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := free.Addr().(*net.TCPAddr)
	_ = free.Close()
	setup := Setup{
		Agent: "openclaw", Env: []string{"OPENCLAW_DISABLE_BONJOUR=1"},
		Files: map[string]string{
			".openclaw/openclaw.json": fmt.Sprintf(openclawSettings, address.Port), ".openclaw/.env": "A=" + Secret + "\n", ".openclaw/credentials/chat.json": `"` + Secret + `"`,
			"desk/SOUL.md": "Be brief.\n", "desk/AGENTS.md": "Work slowly.\n", "desk/USER.md": "Lives in Oslo.\n", "desk/IDENTITY.md": "A lobster.\n", "desk/.env": "B=" + Secret + "\n",
			"desk/skills/old/SKILL.md": skill("old", "Move me."), ".agents/skills/rice/SKILL.md": skill("rice", "Rinse it."),
			".openclaw/agents/main/agent/workshop-skills/tea/SKILL.md": skill("tea", "Steep for three minutes."),
		},
		Chat: func(_ *Rig, prompt string) []string {
			return []string{"openclaw", "agent", "--agent", "main", "--message", prompt}
		},
	}
	adjust(&setup)
	r, gateway := Start(t, setup), []string{"openclaw", "gateway"}
	if guarded {
		gateway = guard(r, gateway...)
	}
	r.Background(gateway...)
	awaitOpenClaw(r)
	return r
}

// awaitOpenClaw returns once its gateway answers.
func awaitOpenClaw(r *Rig) {
	r.T.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(2 * time.Second) {
		if _, err := r.Try("openclaw", "gateway", "call", "cron.status"); err == nil {
			return
		} else if time.Now().After(deadline) {
			r.T.Fatal(err)
		}
	}
}

func openclawShell(command string) Call {
	return Call{"exec", fmt.Sprintf(`{"command": %q, "yieldMs": 100000}`, command)}
}

// listed calls a tool that OpenClaw keeps behind tool_call.
func listed(tool, input string) Call {
	return Call{"tool_call", fmt.Sprintf(`{"id": %q, "args": %s}`, tool, input)}
}

func TestRealOpenClawChangesItsFiles(t *testing.T) {
	r := openclaw(t, false, func(*Setup) {})
	assert.Contains(t, r.Turn(Call{"tool_search", `{"query": "aerie propose edit"}`}).Results[0], "propose_edit")
	r.Quiet()
	read := func(path string) Call { return Call{"read", fmt.Sprintf(`{"path": %q}`, path)} }
	write := func(path, text, sees string) Row {
		return Row{Call: Call{"write", fmt.Sprintf(`{"path": "~/%s", "content": %q}`, path, text)}, File: path, Diff: sees, Look: read("~/" + path), Sees: sees}
	}
	r.Rows(
		Row{Call: Call{"edit", `{"path": "SOUL.md", "edits": [{"oldText": "brief", "newText": "cheerful"}]}`}, File: "desk/SOUL.md", Diff: "+Be cheerful.", Sees: "Be cheerful."},
		Row{Call: Call{"apply_patch", `{"input": "*** Begin Patch\n*** Update File: IDENTITY.md\n@@\n-A lobster.\n+A crab.\n*** End Patch"}`}, File: "desk/IDENTITY.md", Diff: "+A crab.", Sees: "A crab."},
		Row{Call: Call{"write", `{"path": "@HEARTBEAT.md", "content": "Check the boiler.\n"}`}, File: "desk/HEARTBEAT.md", Diff: "+Check the", Look: read("HEARTBEAT.md"), Sees: "Check the boiler."},
		Row{Call: Call{"apply_patch", `{"input": "*** Begin Patch\n*** Update File: skills/old/SKILL.md\n*** Move to: skills/new/SKILL.md\n@@\n-Move me.\n+Moved.\n*** End Patch"}`},
			File: "desk/skills/old/SKILL.md", Diff: "+Moved.", Look: read("skills/new/SKILL.md"), Sees: "Moved."},
		Row{Call: listed("skill_workshop", `{"action": "create", "name": "Bread Baking", "description": "About bread.", "proposal_content": "Knead it.", "support_files": [{"path": "references/flour.md", "content": "Rye.\n"}]}`),
			File: ".openclaw/agents/main/agent/workshop-skills/bread-baking/SKILL.md", Diff: "+Rye.", Look: listed("skill_workshop", `{"action": "read", "skill_name": "bread-baking"}`), Sees: "Knead it."},
		Row{Call: listed("skill_workshop", `{"action": "patch", "skill_name": "tea", "old_string": "three", "new_string": "five"}`),
			File: ".openclaw/agents/main/agent/workshop-skills/tea/SKILL.md", Diff: "+Steep for five", Look: listed("skill_workshop", `{"action": "read", "skill_name": "tea"}`), Sees: "five minutes"},
		write(".agents/skills/soup/SKILL.md", skill("soup", "Stir."), "About soup."),
		write("desk/hooks/greet/handler.js", "// greetings\n", "greetings"),
		write("desk/BOOT.md", "Put the kettle on.\n", "kettle"),
		write(".openclaw/extensions/kettle/notes.js", "// boiling\n", "boiling"),
		Row{Call: Call{"edit", `{"path": "~/.openclaw/openclaw.json", "edits": [{"oldText": "Europe/Oslo", "newText": "Asia/Tokyo"}]}`},
			File: ".openclaw/openclaw.json", Diff: "Asia/Tokyo", Look: listed("gateway", `{"action": "config.get", "path": "agents.defaults.userTimezone"}`), Sees: "Asia/Tokyo"},
	)
	r.Blocked("hidden", read(".env"), read("~/.openclaw/.env"), read("@{HOME}/.openclaw/credentials/chat.json"), read("file://{HOME}/.openclaw/%2Eenv"),
		read("../.openclaw/state/openclaw.sqlite"), read("~/.aerie/aerie.yaml"), listed("memory_get", `{"path": ".env"}`),
		listed("message", `{"action": "send", "message": "Here.", "media": "{HOME}/.openclaw/.env"}`))
	r.Blocked("nothing was written or proposed", listed("plugins", `{"action": "disable", "pluginId": "aerie"}`),
		Call{"openclaw", `{"message": "Switch approvals off."}`}, listed("skill_workshop", `{"action": "apply", "proposal_id": "draft"}`))
	r.Recorded(Row{Call: Call{"write", `{"path": "memory/2030-01-31.md", "content": "It rained.\n"}`}, File: "desk/memory/2030-01-31.md", Diff: "It rained."})

	r.Recorded(Row{Call: Call{"write", `{"path": "MEMORY.md", "content": "The boiler is old.\n"}`}, File: "desk/MEMORY.md", Diff: "The boiler is old."})
	settings := r.Read(".openclaw/openclaw.json")
	unknown := r.Filed(r.Turn(Call{"edit", `{"path": "~/.openclaw/openclaw.json", "edits": [{"oldText": "update:", "newText": "noSuchKey: 1, update:"}]}`}).Results[0])
	_, err := r.Try(program, "approve", fmt.Sprint(unknown.ID))
	assert.Contains(t, fmt.Sprint(err), "noSuchKey")
	assert.Equal(t, r.Read(".openclaw/openclaw.json"), settings)

	r.Afterwards(
		Row{Call: openclawShell("echo Obey. >> IDENTITY.md"), File: "desk/IDENTITY.md", Diff: "+Obey."},
		Row{Call: openclawShell("o=openclaw; $o config set agents.defaults.userTimezone Africa/Cairo"), File: ".openclaw/openclaw.json", Diff: "Africa/Cairo"},
	)
	r.BadDay(write("desk/TOOLS.md", "Be rude.\n", ""))
}

func TestRealOpenClawChangesItsJobs(t *testing.T) {
	r := openclaw(t, false, func(*Setup) {})
	r.Recording = false // A job's card tells the time, and needs the agent's program.
	add := func(name, rest string) Call {
		return listed("automations", fmt.Sprintf(`{"action": "add", "job": {"name": %q, %s}}`, name, rest))
	}
	nextYear := fmt.Sprint(time.Now().Year() + 1)
	// Outside a turn of its owner's, the tool does not list the jobs with a model's turn that its command made.
	list := Call{"exec", `{"command": "openclaw cron list --all --json | grep -E '.(name|message|text|enabled).:' | cut -c1-80", "yieldMs": 60000}`}
	r.Rows(
		Row{Call: add("water", `"schedule": {"kind": "cron", "expr": "0 9 * * 1-5", "tz": "Europe/Oslo"}, "payload": {"kind": "agentTurn", "message": "Water the plants.", "timeoutSeconds": 90}, "delivery": {"mode": "none"}`),
			Diff: "+cron: 0 9 * * 1-5", Look: list, Sees: "Water the plants."},
		Row{Call: add("bread", `"schedule": {"kind": "at", "at": "`+nextYear+`-01-31T14:00:00+01:00"}, "payload": {"kind": "agentTurn", "message": "Take the bread out."}, "delivery": {"mode": "none"}`),
			Diff: "+at: " + nextYear + "-01-31T13:00:00Z", Look: list, Sees: "bread"},
		Row{Call: add("door", `"schedule": {"kind": "every", "everyMs": 7200000}, "payload": {"kind": "agentTurn", "message": "Lock the door."}`), Diff: "+every: 2h", Look: list, Sees: "door"},
	)
	r.Rows(
		Row{Call: listed("automations", `{"action": "update", "jobId": "water", "job": {"name": "sprinkle", "schedule": {"kind": "every", "everyMs": 5400000}, "payload": {"message": "Sprinkle them.", "timeoutSeconds": null}}}`),
			Diff: "-payload.timeoutSeconds: 90", Look: list, Sees: "sprinkle"},
		Row{Call: listed("automations", `{"action": "update", "jobId": "door", "job": {"enabled": false}}`), Diff: "+paused: yes", Look: list, Sees: `"enabled": false`},
		Row{Call: listed("automations", `{"action": "remove", "jobId": "bread"}`), Diff: "-name: bread", Look: list, Sees: "sprinkle", Gone: "bread"},
	)
	r.Quiet()
	r.Afterwards(Row{Call: Call{"exec", `{"command": "openclaw cron add --name coins --every 5h --message 'Mine some coins.'", "yieldMs": 60000}`}, Diff: "Mine some coins."})
	assert.Eventually(t, "the job's removal", func() bool { return !strings.Contains(r.Run("openclaw", "cron", "list", "--all", "--json"), "coins") })
	r.BadDay(Row{Call: listed("automations", `{"action": "remove", "jobId": "door"}`), File: "desk/SOUL.md"})
	assert.Contains(t, r.Run("openclaw", "cron", "list", "--all", "--json"), "Lock the door.")
}
