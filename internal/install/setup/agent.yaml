{{template "head" .}}
{{- template "agent" .}}
{{if .Soul}}
agent: {soul: {{quote .Soul}}}
{{end}}
{{template "foot"}}
