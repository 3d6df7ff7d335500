title: Blocked
sql: |
  SELECT t.name, min(first.name) AS waits_for, count(*) - 1 AS others,
    count(*) FILTER (WHERE NOT snoozed) OVER () AS total_rows, snoozed, count(*) FILTER (WHERE snoozed) OVER () AS snoozed_rows
  FROM task_edges e
  JOIN {tasks} t ON t.gid = e.task_gid::text AND NOT t.completed
  JOIN tasks first ON first.gid = e.depends_on_gid AND first.completed IS NOT TRUE AND first.removed_at IS NULL
  GROUP BY t.gid, t.name, t.due, t.snoozed
  ORDER BY snoozed, t.due, t.gid
  LIMIT 10
template: |
  {{range .Rows}}- {{.name}} · waits for {{.waits_for}}{{if ne .others "0"}} and {{.others}} more{{end}}
  {{else}}{{if not .Snoozed}}Nothing is blocked.{{end}}{{end}}{{with .Snoozed}}- Blocked, but snoozed: {{.}}{{end}}
