title: Overdue
sql: |
  WITH clock AS (SELECT current_setting('aerie.now')::timestamptz::date AS today)
  SELECT name, today - due AS days, count(*) OVER () AS total_rows
  FROM clock, tasks t, LATERAL (SELECT coalesce(due_at::date, due_on) AS due) d
  WHERE due < today AND completed IS NOT TRUE AND removed_at IS NULL
    AND NOT EXISTS (SELECT FROM task_annotations WHERE task_gid = t.gid AND snoozed_until > today)
  ORDER BY due DESC, gid
  LIMIT 10
template: |
  {{range .Rows}}- {{.name}} · {{.days}} day{{if ne .days "1"}}s{{end}} late
  {{else}}Nothing is overdue.{{end}}
