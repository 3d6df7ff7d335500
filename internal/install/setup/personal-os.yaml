{{template "head" .}}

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
