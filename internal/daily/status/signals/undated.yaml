title: Open, with no date
sql: |
  SELECT name, count(*) OVER () AS total_rows
  FROM tasks t
  WHERE due_on IS NULL AND due_at IS NULL AND completed IS NOT TRUE AND removed_at IS NULL
    AND NOT EXISTS (SELECT FROM task_annotations WHERE task_gid = t.gid AND snoozed_until > current_setting('aerie.now')::timestamptz::date)
  ORDER BY modified_at DESC NULLS LAST, gid
  LIMIT 5
template: |
  {{range .Rows}}- {{.name}}
  {{else}}None.{{end}}
