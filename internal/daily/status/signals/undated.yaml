title: Open, with no date
sql: |
  SELECT name,
    count(*) FILTER (WHERE NOT snoozed) OVER () AS total_rows, snoozed, count(*) FILTER (WHERE snoozed) OVER () AS snoozed_rows
  FROM {tasks} t
  WHERE due IS NULL AND NOT completed
  ORDER BY snoozed, modified_at DESC NULLS LAST, gid
  LIMIT 5
template: |
  {{range .Rows}}- {{.name}}
  {{else}}{{if not .Snoozed}}None.{{end}}{{end}}{{with .Snoozed}}- Snoozed, or to start later: {{.}}{{end}}
