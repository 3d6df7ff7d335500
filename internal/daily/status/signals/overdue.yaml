title: Overdue
sql: |
  WITH clock AS (SELECT current_setting('aerie.now')::timestamptz::date AS today)
  SELECT name, today - due AS days,
    count(*) FILTER (WHERE NOT snoozed) OVER () AS total_rows, snoozed, count(*) FILTER (WHERE snoozed) OVER () AS snoozed_rows
  FROM clock, {tasks} t
  WHERE due < today AND NOT completed
  ORDER BY snoozed, due DESC, gid
  LIMIT 10
template: |
  {{range .Rows}}- {{.name}} · {{.days}} day{{if ne .days "1"}}s{{end}} late
  {{else}}{{if not .Snoozed}}Nothing is overdue.{{end}}{{end}}{{with .Snoozed}}- Overdue, but snoozed: {{.}}{{end}}
