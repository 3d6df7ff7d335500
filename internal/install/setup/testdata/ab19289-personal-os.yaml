# Aerie's settings. Only you edit this file; `aerie reload` takes it up.
# `aerie explain PATH` says what the rules make of a path.

roots:
  - {name: os, path: "~/Developer/personal-os"}
  - {name: hermes, path: "~/.hermes"}
  - {name: vault, path: "~/obsidian"}
  - {name: launchd, path: "~/Library/LaunchAgents"}

# The strictest matching tier wins. A file that no rule names is in the approval tier.
rules:
  - {match: "os:agent/prompts/*.md", tier: free, label: prompt, watch: notify}
  - {match: "os:agent/prompts/executor-bug-fix.md", tier: approval}
  - {match: "os:aw-projects.json", tier: free, label: aw, watch: notify}
  - {match: "os:signals/*.yaml", tier: free, label: status, watch: notify}
  - {match: "os:{generate-status.js,sync.js}", tier: approval, watch: notify}

  - {match: "hermes:{SOUL.md,AGENTS.md,USER.md,memories/USER.md}", tier: free, watch: notify}
  - {match: "hermes:config.yaml", tier: approval, watch: notify}
  - {match: "hermes:shell-hooks-allowlist.json", tier: approval, watch: notify}
  - {match: "hermes:{.env,auth.json,mcp-tokens/**,pairing/**}", tier: deny, hidden: true}

  - {match: "vault:work/{projects,decisions}/*.md", tier: free}
  - {match: "vault:{personal,family}/**", tier: free}
  - {match: "vault:wiki/personal-os-schema.md", tier: free, writers: [schema-page]}
  - {match: "vault:{wiki,work/wiki}/**", tier: deny, except: [wiki/personal-os-schema.md], writers: [wiki-ingest]}

  - {match: "launchd:*.plist", tier: approval, activate: launchd}

agent: {soul: "hermes:SOUL.md", prompts: "os:agent/prompts"}

# Aerie schedules nothing yet, so your own jobs and scripts go on as they are. Move them over
# one at a time: stop yours first, then uncomment its lines, so that nothing runs twice.
#
# In place of sync.js:
# asana: {token: "env:ASANA_TOKEN", workspace: "123"}
# activitywatch: {url: "http://localhost:5600", projects: "os:aw-projects.json"}
#
# In place of generate-status.js, with the task status below:
# status: {path: ~/context/status.md, signals: "os:signals"}
#
# In place of whatever runs the crons: list of config.yaml:
# model: {provider: command, command: [claude, -p]}
# schedule:
#   file: "hermes:config.yaml"
#   tasks: [{task: status, schedule: "*/15 * * * *"}, {task: schema-page, schedule: "0 22 * * *"}]

# To answer from your phone, add a chat server with `aerie chat setup`.
# From then on only chat confirms, unless you also set `local_approvals: true`.
