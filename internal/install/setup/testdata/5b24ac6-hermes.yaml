# yaml-language-server: $schema=./aerie.schema.json
# Aerie's settings. Only you edit this file; `aerie reload` takes it up.
# `aerie explain PATH` says what the rules make of a path.

roots:
  - {name: hermes, path: "~/.hermes"}

# The strictest matching tier wins. A file that no rule names is in the approval tier.
rules:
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

agent: {soul: "hermes:SOUL.md"}

# To answer from your phone, add a chat server with `aerie chat setup`.
# From then on only chat confirms, unless you also set `local_approvals: true`.
