{{template "head" .}}
  - {match: "claude:CLAUDE.md", tier: free, watch: notify}

  # Its permissions, hooks and MCP servers, and what can grant tools or run programs.
  - {match: "claude:{settings*.json,.mcp.json}", tier: approval, watch: notify}
  - {match: "claude:{commands,agents,skills,hooks}/**", tier: approval, watch: notify, except: {{template "litter"}}}

  - {match: "claude:.credentials.json", tier: deny, hidden: true}
{{- range .}}{{if eq .Name "project"}}

  # No rule names the project's other files, so the hook and the watcher leave them alone.
  - {match: "project:{CLAUDE.md,CLAUDE.local.md,.claude/CLAUDE.md}", tier: free, watch: notify}
  - {match: "project:{.mcp.json,.claude/settings*.json}", tier: approval, watch: notify}
  - {match: "project:.claude/{commands,agents,skills,hooks}/**", tier: approval, watch: notify, except: {{template "litter"}}}
  - {match: "project:.env", tier: deny, hidden: true}
{{- end}}{{end}}

{{template "foot"}}
