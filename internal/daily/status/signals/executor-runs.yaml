title: Executor runs
sql: |
  WITH clock AS (SELECT current_setting('aerie.now')::timestamptz AS now)
  SELECT r.id, state, extract(epoch FROM now - updated_at) AS age, count(*) OVER () AS total_rows,
    to_jsonb(r) ->> 'task' AS task, -- the owner's own table may have no such column
    NOT ended AND state::text <> 'awaiting_approval' AND updated_at < now - interval '1 hour' AS stuck
  FROM clock, executor_runs r, LATERAL (SELECT state::text IN ('complete', 'abandoned') AS ended) e
  WHERE NOT ended OR updated_at > now - interval '1 day'
  ORDER BY ended, updated_at, r.id
  LIMIT 10
template: |
  {{range .Rows}}- Run {{.id}}{{with .task}}, {{.}}{{end}} · {{.state}}{{if .stuck}} · **stuck** for {{hours .age}}{{end}}
  {{else}}None is open.{{end}}
