title: Due in the next 7 days
sql: |
  WITH clock AS (SELECT current_setting('aerie.now')::timestamptz::date AS today)
  SELECT name, to_char(due_at, 'HH24:MI') AS time, count(*) OVER () AS total_rows,
    CASE due - today WHEN 0 THEN 'today' WHEN 1 THEN 'tomorrow' ELSE to_char(due, 'Dy FMDD Mon') END AS day
  FROM clock, tasks t, LATERAL (SELECT coalesce(due_at::date, due_on) AS due) d
  WHERE due BETWEEN today AND today + 7 AND completed IS NOT TRUE AND removed_at IS NULL
    AND NOT EXISTS (SELECT FROM task_annotations WHERE task_gid = t.gid AND snoozed_until > today)
  ORDER BY due, due_at, gid
  LIMIT 15
template: |
  {{range .Rows}}- {{.name}} · {{.day}}{{with .time}} at {{.}}{{end}}
  {{else}}Nothing is due.{{end}}
