{{define "head" -}}
# yaml-language-server: $schema=./aerie.schema.json
# Aerie's settings. Only you edit this file; `aerie reload` takes it up.
# `aerie explain PATH` says what the rules make of a path.

roots:
{{- range .Roots}}
  - {name: {{.Name}}, path: {{quote .Path}}}
{{- end}}
{{if .Presets}}
{{presets .Presets}}
{{end}}
# Your own rules. The strictest matching tier wins. A file that no rule names is in the approval tier.
rules:
{{- range .Rules}}
  {{.}}
{{- end}}
{{- end}}

{{define "foot" -}}
# To answer from your phone, add a chat server with `aerie chat setup`.
# From then on only chat confirms, unless you also set `local_approvals: true`.
{{- end}}
