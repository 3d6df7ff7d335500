# Aerie's settings. Only you edit this file; `aerie reload` takes it up.
# `aerie explain PATH` says what the rules make of a path.

roots:
  - {name: openclaw, path: "~/.openclaw"}

# The strictest matching tier wins. A file that no rule names is in the approval tier.
rules:
  - {match: "openclaw:workspace/{SOUL.md,AGENTS.md,USER.md,IDENTITY.md,MEMORY.md}", tier: free, watch: notify}
  # Its daily notes change all the time, so they are not watched.
  - {match: "openclaw:workspace/memory/*.md", tier: free}

  # Its settings and approvals, and what it can run. With openclaw on the service's PATH, add
  # verify: [openclaw, config, validate] to the first, since one unknown key stops it from starting.
  - {match: "openclaw:openclaw.json", tier: approval, watch: notify}
  - {match: "openclaw:exec-approvals.json", tier: approval}
  - {match: "openclaw:{skills,workspace/skills}/**", tier: approval, watch: notify, except: ["**/{.DS_Store,__pycache__,node_modules,.venv}/**", "**/skills/.*/**"]}

  - {match: "openclaw:{.env,workspace/.env,credentials/**,identity/**,agents/*/agent/auth*.json}", tier: deny, hidden: true}

agent: {soul: "openclaw:workspace/SOUL.md"}

# To answer from your phone, add a chat server with `aerie chat setup`.
# From then on only chat confirms, unless you also set `local_approvals: true`.
