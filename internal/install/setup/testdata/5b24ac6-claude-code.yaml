# yaml-language-server: $schema=./aerie.schema.json
# Aerie's settings. Only you edit this file; `aerie reload` takes it up.
# `aerie explain PATH` says what the rules make of a path.

roots:
  - {name: claude, path: "~/.claude"}
  - {name: project, path: "~/app"}

# The strictest matching tier wins. A file that no rule names is in the approval tier.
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
  # The same in the project.
  - {match: "project:{CLAUDE.md,CLAUDE.local.md,AGENTS.md,.claude/CLAUDE.md,.claude/loop.md,.claude/rules/**,.claude/output-styles/**}", tier: free, watch: notify, except: ["**/{.DS_Store,__pycache__,node_modules,.venv}/**", "**/skills/.*/**"]}
  - {match: "project:.claude/{agent-memory,agent-memory-local}/**/*.md", tier: free, watch: record}
  - {match: "project:{.mcp.json,.claude/settings*.json,.claude/scheduled_tasks.json}", tier: approval, watch: notify}
  - {match: "project:.claude/{commands,agents,skills,hooks,workflows}/**", tier: approval, watch: notify, except: ["**/{.DS_Store,__pycache__,node_modules,.venv}/**", "**/skills/.*/**"]}
  - {match: "project:.env", tier: deny, hidden: true}

# To answer from your phone, add a chat server with `aerie chat setup`.
# From then on only chat confirms, unless you also set `local_approvals: true`.
