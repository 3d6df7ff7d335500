{{template "head" .}}
{{if .Soul}}
agent: {soul: {{quote .Soul}}}
{{end}}
{{template "foot"}}
