# Aerie's settings. Only you edit this file; `aerie reload` takes it up.
# `aerie explain PATH` says what the rules make of a path.
#
# Aerie schedules nothing and runs none of your scripts, so your own cron jobs and
# launchd agents go on as they are, and nothing runs twice.

roots:
{{- range .}}
  - {name: {{.Name}}, path: {{quote .Path}}}
{{- end}}

# The strictest matching tier wins. A file that no rule names is in the approval tier.
rules:
  - {match: "os:agent/prompts/*.md", tier: free, label: prompt, watch: notify}
  - {match: "os:agent/prompts/executor-bug-fix.md", tier: approval}
  - {match: "os:aw-projects.json", tier: free, label: aw, watch: notify}
  - {match: "os:signals/*.yaml", tier: free, label: status, watch: notify}
  - {match: "os:{generate-status.js,sync.js}", tier: approval, watch: notify}

  - {match: "hermes:{SOUL.md,AGENTS.md,USER.md,memories/USER.md}", tier: free, watch: notify}
  - {match: "hermes:config.yaml", tier: approval, watch: notify}
  - {match: "hermes:{.env,auth.json,mcp-tokens/**}", tier: deny, hidden: true}

  - {match: "vault:work/{projects,decisions}/*.md", tier: free}
  - {match: "vault:{personal,family}/**", tier: free}
  - {match: "vault:wiki/personal-os-schema.md", tier: free, writers: [schema-page]}
  - {match: "vault:{wiki,work/wiki}/**", tier: deny, except: [wiki/personal-os-schema.md], writers: [wiki-ingest]}
{{- range .}}{{if eq .Name "launchd"}}

  - {match: "launchd:*.plist", tier: approval, activate: launchd}
{{- end}}{{end}}

# To answer from your phone, add a chat server with `aerie chat setup`.
# From then on only chat confirms, unless you also set `local_approvals: true`.
