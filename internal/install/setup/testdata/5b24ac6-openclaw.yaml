# yaml-language-server: $schema=./aerie.schema.json
# Aerie's settings. Only you edit this file; `aerie reload` takes it up.
# `aerie explain PATH` says what the rules make of a path.

roots:
  - {name: openclaw, path: "~/.openclaw"}

# The strictest matching tier wins. A file that no rule names is in the approval tier.
rules:
  # Its model, approvals, plugins and MCP servers.
  - {match: "openclaw:openclaw.json", tier: approval, watch: notify}
  - {match: "openclaw:exec-approvals.json", tier: approval}
  # What it can run.
  - {match: "openclaw:{skills,hooks,extensions,agents/*/agent/workshop-skills}/**", tier: approval, watch: notify, except: ["**/{.DS_Store,__pycache__,node_modules,.venv}/**", "**/skills/.*/**"]}
  # Its secrets. The first database also has its jobs, which are proposed one by one and made through its gateway.
  - {match: "openclaw:{state/**,.env,*.key,credentials/**,identity/**,devices/**,agents/*/agent/auth*.json,agents/*/agent/*.sqlite*}", tier: deny, hidden: true}
  # Its personality and memory.
  - {match: "openclaw:workspace/{SOUL.md,AGENTS.md,USER.md,IDENTITY.md,MEMORY.md,TOOLS.md,HEARTBEAT.md,BOOT.md,BOOTSTRAP.md}", tier: free, watch: notify}
  # Its daily notes, which it writes all day.
  - {match: "openclaw:workspace/{memory/**/*.md,DREAMS.md}", tier: free, watch: record}
  # What it can run from the workspace.
  - {match: "openclaw:workspace/{skills,hooks,.agents/skills,.openclaw/extensions}/**", tier: approval, watch: notify, except: ["**/{.DS_Store,__pycache__,node_modules,.venv}/**", "**/skills/.*/**"]}
  - {match: "openclaw:workspace/.env", tier: deny, hidden: true}

agent: {soul: "openclaw:workspace/SOUL.md"}

# To answer from your phone, add a chat server with `aerie chat setup`.
# From then on only chat confirms, unless you also set `local_approvals: true`.
