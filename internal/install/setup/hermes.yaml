{{template "head" .}}
  - {match: "hermes:{SOUL.md,AGENTS.md,USER.md,memories/MEMORY.md,memories/USER.md}", tier: free, watch: notify}

  # Its settings, approvals and hooks, and what it can run.
  - {match: "hermes:config.yaml", tier: approval, watch: notify}
  - {match: "hermes:shell-hooks-allowlist.json", tier: approval, watch: notify}
  - {match: "hermes:{skills,scripts}/**", tier: approval, watch: notify, except: {{template "litter"}}}

  - {match: "hermes:{.env,auth.json,mcp-tokens/**,pairing/**}", tier: deny, hidden: true}

  # sessions/, logs/, cron/, backups/, checkpoints/ and state.db change all the time.
  # No rule names them, so the hook and the watcher leave them alone.

agent: {soul: "hermes:SOUL.md"}

# Aerie schedules nothing yet. To have it run the crons: list of config.yaml, first stop
# whatever runs that list now, so that nothing runs twice, then uncomment:
# model: {provider: command, command: [claude, -p]}
# schedule: {file: "hermes:config.yaml"}

{{template "foot"}}
