# Aerie's settings. Only you edit this file; `aerie reload` takes it up.
# `aerie explain PATH` says what the rules make of a path.

roots:
  - {name: hermes, path: "~/.hermes"}

# The strictest matching tier wins. A file that no rule names is in the approval tier.
rules:
  - {match: "hermes:{SOUL.md,AGENTS.md,USER.md,memories/MEMORY.md,memories/USER.md}", tier: free, watch: notify}

  # Its settings, approvals and hooks, and what it can run.
  - {match: "hermes:config.yaml", tier: approval, watch: notify}
  - {match: "hermes:shell-hooks-allowlist.json", tier: approval, watch: notify}
  - {match: "hermes:{skills,scripts}/**", tier: approval, watch: notify, except: ["**/{.DS_Store,__pycache__,node_modules,.venv}/**", "**/skills/.*/**"]}

  - {match: "hermes:{.env,auth.json,mcp-tokens/**,pairing/**}", tier: deny, hidden: true}

  # sessions/, logs/, cron/, backups/, checkpoints/ and state.db change all the time.
  # No rule names them, so the hook and the watcher leave them alone.

agent: {soul: "hermes:SOUL.md"}

# Aerie schedules nothing yet. To have it run the crons: list of config.yaml, first stop
# whatever runs that list now, so that nothing runs twice, then uncomment:
# model: {provider: command, command: [claude, -p]}
# schedule: {file: "hermes:config.yaml"}

# To answer from your phone, add a chat server with `aerie chat setup`.
# From then on only chat confirms, unless you also set `local_approvals: true`.
