title: Waiting proposals
template: |
  {{range .Proposals.Shown}}- Proposal {{.ID}}: {{.Title}} · {{.Tier}}
  {{else}}None is waiting.{{end}}
  {{with .Proposals.More}}…and {{.}} more.{{end}}
