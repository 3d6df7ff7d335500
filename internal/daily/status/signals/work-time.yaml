title: Work time in the last 7 days
sql: |
  WITH clock AS (SELECT current_setting('aerie.now')::timestamptz::date AS today)
  SELECT project, sum(seconds) AS week, sum(seconds) FILTER (WHERE bucket_day = today) AS today, count(*) OVER () AS total_rows
  FROM clock, activity_daily
  WHERE bucket_day BETWEEN today - 6 AND today
  GROUP BY project
  HAVING sum(seconds) > 0
  ORDER BY week DESC, project
  LIMIT 10
template: |
  {{range .Rows}}- {{.project}} · {{hours .week}}{{with .today}} ({{hours .}} today){{end}}
  {{else}}No time is recorded.{{end}}
