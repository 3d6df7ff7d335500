{{template "head" .}}
  - {match: "os:agent/prompts/*.md", tier: free, label: prompt, watch: notify}
  - {match: "os:agent/prompts/executor-bug-fix.md", tier: approval}
  - {match: "os:aw-projects.json", tier: free, label: aw, watch: notify}
  - {match: "os:signals/*.yaml", tier: free, label: status, watch: notify}
  - {match: "os:{generate-status.js,sync.js}", tier: approval, watch: notify}

{{- template "agent" .}}
  # The vault.
  - {match: "vault:work/{projects,decisions}/*.md", tier: free}
  - {match: "vault:{personal,family}/**", tier: free}
  - {match: "vault:wiki/personal-os-schema.md", tier: free, writers: [schema-page]}
  - {match: "vault:{wiki,work/wiki}/**", tier: deny, except: [wiki/personal-os-schema.md], writers: [wiki-ingest]}
{{- range .Roots}}{{if eq .Name "launchd"}}

  - {match: "launchd:*.plist", tier: approval, activate: launchd}
{{- end}}{{end}}

agent: {soul: "hermes:SOUL.md", prompts: "os:agent/prompts"}
{{if eq (index .Roots 0).Path "sample/os"}}
schedule:
  file: "hermes:config.yaml"
  tasks: [{task: status, schedule: "*/15 * * * *"}]
status: {signals: "os:signals"}

# With no model, a brief is the status page itself. This would have one write it:
# model: {provider: command, command: [claude, -p]}
{{else}}
# Aerie schedules nothing yet, so your own jobs and scripts go on as they are. Move them over
# one at a time: stop yours first, then uncomment its lines, so that nothing runs twice.
#
# In place of sync.js, with your token in the file asana.token beside this one:
# asana: {token: "file:asana.token", workspace: "123"}
# activitywatch: {url: "http://localhost:5600", projects: "os:aw-projects.json"}
#
# In place of generate-status.js, with the task status below:
# status: {path: ~/context/status.md, signals: "os:signals"}
#
# In place of whatever runs the crons: list of config.yaml:
# model: {provider: command, command: [claude, -p]}
# schedule:
#   file: "hermes:config.yaml"
#   tasks:
#     - {task: status, schedule: "*/15 * * * *"}
#     - {task: schema-page, schedule: "0 22 * * *"}
#     - {task: review, schedule: "0 17 * * 0"}  # It needs the provider anthropic or openai.
#
# To have Eagle remember your conversations, on this machine:
# memory: {backend: local}
#
# To hand bugs to a coding agent, with `fix os <what is wrong>` in chat:
# executor:
#   command: [claude, -p, --permission-mode, acceptEdits]
#   repos: [{name: os, path: {{quote (index .Roots 0).Path}}}]
{{end}}
{{template "foot"}}
