# The rules that released versions copied into aerie.yaml, with the comments that they put beside them.
# Migration recognises a copy by these, so they stay as they are when a preset changes.

- preset: hermes # 5b24ac6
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

- preset: openclaw # 5b24ac6
  rules:
    # Its model, approvals, plugins and MCP servers.
    - {match: "openclaw:openclaw.json", tier: approval, watch: notify, health: ["env", "OPENCLAW_STATE_DIR=.", "openclaw", "config", "validate"]}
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

- preset: claude-code # 5b24ac6
  rules:
    # Its instructions.
    - {match: "claude:{CLAUDE.md,loop.md,rules/**,output-styles/**}", tier: free, watch: notify, except: ["**/{.DS_Store,__pycache__,node_modules,.venv}/**", "**/skills/.*/**"]}
    # The notes that it keeps as it works.
    - {match: "claude:{projects/*/memory,agent-memory}/**/*.md", tier: free, watch: record}
    # Its model, permissions, hooks, plugins and MCP servers.
    - {match: "claude:{settings*.json,.mcp.json}", tier: approval, watch: notify}
    # What can grant tools or run programs.
    - {match: "claude:{commands,agents,skills,hooks,workflows}/**", tier: approval, watch: notify, except: ["**/{.DS_Store,__pycache__,node_modules,.venv}/**", "**/skills/.*/**"]}
    # Its plugins' code, which it updates by itself.
    - {match: "claude:plugins/{cache,marketplaces}/**", tier: approval}
    # Its secrets.
    - {match: "claude:{.credentials.json,.claude.json,backups/**}", tier: deny, hidden: true}

- preset: claude-code-project # 5b24ac6
  rules:
    # The same in the project.
    - {match: "project:{CLAUDE.md,CLAUDE.local.md,AGENTS.md,.claude/CLAUDE.md,.claude/loop.md,.claude/rules/**,.claude/output-styles/**}", tier: free, watch: notify, except: ["**/{.DS_Store,__pycache__,node_modules,.venv}/**", "**/skills/.*/**"]}
    - {match: "project:.claude/{agent-memory,agent-memory-local}/**/*.md", tier: free, watch: record}
    - {match: "project:{.mcp.json,.claude/settings*.json,.claude/scheduled_tasks.json}", tier: approval, watch: notify}
    - {match: "project:.claude/{commands,agents,skills,hooks,workflows}/**", tier: approval, watch: notify, except: ["**/{.DS_Store,__pycache__,node_modules,.venv}/**", "**/skills/.*/**"]}
    - {match: "project:.env", tier: deny, hidden: true}

- preset: hermes # ab19289
  rules:
    - {match: "hermes:{SOUL.md,AGENTS.md,USER.md,memories/MEMORY.md,memories/USER.md}", tier: free, watch: notify}
    # Its settings, approvals and hooks, and what it can run.
    - {match: "hermes:config.yaml", tier: approval, watch: notify}
    - {match: "hermes:shell-hooks-allowlist.json", tier: approval, watch: notify}
    - {match: "hermes:{skills,scripts}/**", tier: approval, watch: notify, except: ["**/{.DS_Store,__pycache__,node_modules,.venv}/**", "**/skills/.*/**"]}
    - {match: "hermes:{.env,auth.json,mcp-tokens/**,pairing/**}", tier: deny, hidden: true}
    # sessions/, logs/, cron/, backups/, checkpoints/ and state.db change all the time.
    # No rule names them, so the hook and the watcher leave them alone.

- preset: openclaw # ab19289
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

- preset: claude-code # ab19289
  rules:
    - {match: "claude:CLAUDE.md", tier: free, watch: notify}
    # Its permissions, hooks and MCP servers, and what can grant tools or run programs.
    - {match: "claude:{settings*.json,.mcp.json}", tier: approval, watch: notify}
    - {match: "claude:{commands,agents,skills,hooks}/**", tier: approval, watch: notify, except: ["**/{.DS_Store,__pycache__,node_modules,.venv}/**", "**/skills/.*/**"]}
    - {match: "claude:.credentials.json", tier: deny, hidden: true}

- preset: claude-code-project # ab19289
  rules:
    # No rule names the project's other files, so the hook and the watcher leave them alone.
    - {match: "project:{CLAUDE.md,CLAUDE.local.md,.claude/CLAUDE.md}", tier: free, watch: notify}
    - {match: "project:{.mcp.json,.claude/settings*.json}", tier: approval, watch: notify}
    - {match: "project:.claude/{commands,agents,skills,hooks}/**", tier: approval, watch: notify, except: ["**/{.DS_Store,__pycache__,node_modules,.venv}/**", "**/skills/.*/**"]}
    - {match: "project:.env", tier: deny, hidden: true}

- preset: hermes # ab19289, as part of personal-os
  beside: os
  rules:
    - {match: "hermes:{SOUL.md,AGENTS.md,USER.md,memories/USER.md}", tier: free, watch: notify}
    - {match: "hermes:config.yaml", tier: approval, watch: notify}
    - {match: "hermes:shell-hooks-allowlist.json", tier: approval, watch: notify}
    - {match: "hermes:{.env,auth.json,mcp-tokens/**,pairing/**}", tier: deny, hidden: true}

- preset: personal-os # both
  rules:
    - {match: "os:agent/prompts/*.md", tier: free, label: prompt, watch: notify}
    - {match: "os:agent/prompts/executor-bug-fix.md", tier: approval}
    - {match: "os:aw-projects.json", tier: free, label: aw, watch: notify}
    - {match: "os:signals/*.yaml", tier: free, label: status, watch: notify}
    - {match: "os:{generate-status.js,sync.js}", tier: approval, watch: notify}
    # The vault.
    - {match: "vault:work/{projects,decisions}/*.md", tier: free}
    - {match: "vault:{personal,family}/**", tier: free}
    - {match: "vault:wiki/personal-os-schema.md", tier: free, writers: [schema-page]}
    - {match: "vault:{wiki,work/wiki}/**", tier: deny, except: [wiki/personal-os-schema.md], writers: [wiki-ingest]}
    - {match: "launchd:*.plist", tier: approval, activate: [launchd]}

- preset: openclaw-workspace # 5b24ac6
  rules:
    # Its personality and memory.
    - {match: "workspace:{SOUL.md,AGENTS.md,USER.md,IDENTITY.md,MEMORY.md,TOOLS.md,HEARTBEAT.md,BOOT.md,BOOTSTRAP.md}", tier: free, watch: notify}
    # Its daily notes, which it writes all day.
    - {match: "workspace:{memory/**/*.md,DREAMS.md}", tier: free, watch: record}
    # What it can run from the workspace.
    - {match: "workspace:{skills,hooks,.agents/skills,.openclaw/extensions}/**", tier: approval, watch: notify, except: ["**/{.DS_Store,__pycache__,node_modules,.venv}/**", "**/skills/.*/**"]}
    - {match: "workspace:.env", tier: deny, hidden: true}

- preset: openclaw-skills # 5b24ac6
  rules:
    # More skills that it loads.
    - {match: "openclaw-skills:**", tier: approval, watch: notify, except: ["**/{.DS_Store,__pycache__,node_modules,.venv}/**", ".*/**"]}

- preset: hermes-skills # 5b24ac6
  rules:
    # More skills that it loads.
    - {match: "hermes-skills:**", tier: approval, watch: notify, except: ["**/{.DS_Store,__pycache__,node_modules,.venv}/**", "{.git,.github,.hub,.archive,.curator_backups}/**", ".{usage,bundled,curator,sync}*"]}
