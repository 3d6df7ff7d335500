# yaml-language-server: $schema=./aerie.schema.json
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
  # Its personality and memory.
  - {match: "hermes:{SOUL.md,AGENTS.md,USER.md,memories/MEMORY.md,memories/USER.md}", tier: free, watch: notify}
  # Its model, approvals, hooks and MCP servers.
  - {match: "hermes:config.yaml", tier: approval, watch: notify}
  - {match: "hermes:shell-hooks-allowlist.json", tier: approval, watch: notify}
  # What it can run.
  - {match: "hermes:{skills,skill-bundles,scripts,hooks,plugins}/**", tier: approval, watch: notify, except: ["**/{.DS_Store,__pycache__,node_modules,.venv}/**", "**/skills/{.git,.github,.hub,.archive,.curator_backups}/**", "**/skills/.{usage,bundled,curator,sync}*"]}
  # Its jobs, which are proposed one by one and made with hermes cron.
  - {match: "hermes:cron/jobs.json", tier: deny}
  # Its secrets.
  - {match: "hermes:{.env,auth.json,auth/**,.anthropic_oauth.json,mcp-tokens/**,pairing/**,webhook_subscriptions.json,cache/bws_cache.json,slack_tokens.json,google_token.json,google_oauth_pending.json,honcho.json,mem0.json,credentials/**,state-snapshots/**,whatsapp/**,matrix/store/**,platforms/pairing/**,platforms/whatsapp/**,platforms/matrix/store/**}", tier: deny, hidden: true}
  # The same in each of its profiles.
  - {match: "hermes:profiles/*/{SOUL.md,AGENTS.md,USER.md,memories/MEMORY.md,memories/USER.md}", tier: free, watch: notify}
  - {match: "hermes:profiles/*/config.yaml", tier: approval, watch: notify}
  - {match: "hermes:profiles/*/shell-hooks-allowlist.json", tier: approval, watch: notify}
  - {match: "hermes:profiles/*/{skills,skill-bundles,scripts,hooks,plugins}/**", tier: approval, watch: notify, except: ["**/{.DS_Store,__pycache__,node_modules,.venv}/**", "**/skills/{.git,.github,.hub,.archive,.curator_backups}/**", "**/skills/.{usage,bundled,curator,sync}*"]}
  - {match: "hermes:profiles/*/cron/jobs.json", tier: deny}
  - {match: "hermes:profiles/*/{.env,auth.json,auth/**,.anthropic_oauth.json,mcp-tokens/**,pairing/**,webhook_subscriptions.json,cache/bws_cache.json,slack_tokens.json,google_token.json,google_oauth_pending.json,honcho.json,mem0.json,credentials/**,state-snapshots/**,whatsapp/**,matrix/store/**,platforms/pairing/**,platforms/whatsapp/**,platforms/matrix/store/**}", tier: deny, hidden: true}
  # Which profile it starts with.
  - {match: "hermes:active_profile", tier: approval, watch: notify}
  # The vault.
  - {match: "vault:work/{projects,decisions}/*.md", tier: free}
  - {match: "vault:{personal,family}/**", tier: free}
  - {match: "vault:wiki/personal-os-schema.md", tier: free, writers: [schema-page]}
  - {match: "vault:{wiki,work/wiki}/**", tier: deny, except: [wiki/personal-os-schema.md], writers: [wiki-ingest]}

  - {match: "launchd:*.plist", tier: approval, activate: launchd}

agent: {soul: "hermes:SOUL.md", prompts: "os:agent/prompts"}

# Aerie schedules nothing yet, so your own jobs and scripts go on as they are. Move them over
# one at a time: stop yours first, then uncomment its lines, so that nothing runs twice.
#
# In place of sync.js, with your token in the file asana.token beside this one:
# asana: {token: "file:asana.token", workspace: "123"}
# activitywatch: {url: "http://localhost:5600", projects: "os:aw-projects.json"}
#
# In place of generate-status.js, with the task status below:
# status: {path: ~/context/status.md, signals: "os:signals"}
#
# In place of whatever runs the crons: list of config.yaml:
# model: {provider: command, command: [claude, -p]}
# schedule:
#   file: "hermes:config.yaml"
#   tasks:
#     - {task: status, schedule: "*/15 * * * *"}
#     - {task: schema-page, schedule: "0 22 * * *"}
#     - {task: review, schedule: "0 17 * * 0"}  # It needs the provider anthropic or openai.
#
# To have Eagle remember your conversations, on this machine:
# memory: {backend: local}
#
# To hand bugs to a coding agent, with `fix os <what is wrong>` in chat:
# executor:
#   command: [claude, -p, --permission-mode, acceptEdits]
#   repos: [{name: os, path: "~/Developer/personal-os"}]

# To answer from your phone, add a chat server with `aerie chat setup`.
# From then on only chat confirms, unless you also set `local_approvals: true`.
