title: Due in the next 7 days
sql: |
  WITH clock AS (SELECT current_setting('aerie.now')::timestamptz::date AS today)
  SELECT name, to_char(due_at, 'HH24:MI') AS time,
    CASE due - today WHEN 0 THEN 'today' WHEN 1 THEN 'tomorrow' ELSE to_char(due, 'Dy FMDD Mon') END AS day,
    count(*) FILTER (WHERE NOT snoozed) OVER () AS total_rows, snoozed, count(*) FILTER (WHERE snoozed) OVER () AS snoozed_rows
  FROM clock, {tasks} t
  WHERE due BETWEEN today AND today + 7 AND NOT completed
  ORDER BY snoozed, due, due_at, gid
  LIMIT 15
template: |
  {{range .Rows}}- {{.name}} · {{.day}}{{with .time}} at {{.}}{{end}}
  {{else}}{{if not .Snoozed}}Nothing is due.{{end}}{{end}}{{with .Snoozed}}- Due, but snoozed: {{.}}{{end}}
