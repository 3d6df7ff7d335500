# Aerie's settings. Only you edit this file; `aerie reload` takes it up.
# `aerie explain PATH` says what the rules make of a path.

roots:
  - {name: claude, path: "~/.claude"}
  - {name: project, path: "~/app"}

# The strictest matching tier wins. A file that no rule names is in the approval tier.
rules:
  - {match: "claude:CLAUDE.md", tier: free, watch: notify}

  # Its permissions, hooks and MCP servers, and what can grant tools or run programs.
  - {match: "claude:{settings*.json,.mcp.json}", tier: approval, watch: notify}
  - {match: "claude:{commands,agents,skills,hooks}/**", tier: approval, watch: notify, except: ["**/{.DS_Store,__pycache__,node_modules,.venv}/**", "**/skills/.*/**"]}

  - {match: "claude:.credentials.json", tier: deny, hidden: true}

  # No rule names the project's other files, so the hook and the watcher leave them alone.
  - {match: "project:{CLAUDE.md,CLAUDE.local.md,.claude/CLAUDE.md}", tier: free, watch: notify}
  - {match: "project:{.mcp.json,.claude/settings*.json}", tier: approval, watch: notify}
  - {match: "project:.claude/{commands,agents,skills,hooks}/**", tier: approval, watch: notify, except: ["**/{.DS_Store,__pycache__,node_modules,.venv}/**", "**/skills/.*/**"]}
  - {match: "project:.env", tier: deny, hidden: true}

# To answer from your phone, add a chat server with `aerie chat setup`.
# From then on only chat confirms, unless you also set `local_approvals: true`.
