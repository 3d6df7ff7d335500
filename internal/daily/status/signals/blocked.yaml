title: Blocked
sql: |
  SELECT t.name, min(first.name) AS waits_for, count(*) - 1 AS others, count(*) OVER () AS total_rows
  FROM task_edges e
  JOIN tasks t ON t.gid = e.task_gid AND t.completed IS NOT TRUE AND t.removed_at IS NULL
  JOIN tasks first ON first.gid = e.depends_on_gid AND first.completed IS NOT TRUE AND first.removed_at IS NULL
  WHERE NOT EXISTS (
    SELECT FROM task_annotations a
    WHERE a.task_gid = t.gid AND snoozed_until > (SELECT current_setting('aerie.now')::timestamptz::date))
  GROUP BY t.gid, t.name, t.due_on
  ORDER BY t.due_on, t.gid
  LIMIT 10
template: |
  {{range .Rows}}- {{.name}} · waits for {{.waits_for}}{{if ne .others "0"}} and {{.others}} more{{end}}
  {{else}}Nothing is blocked.{{end}}
