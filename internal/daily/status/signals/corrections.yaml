title: Corrections in the last 14 days
sql: |
  SELECT to_char(date, 'Dy FMDD Mon') AS day, original_plan, correction, reason_tag, count(*) OVER () AS total_rows
  FROM corrections_log
  WHERE date > current_setting('aerie.now')::timestamptz::date - 14
  -- Corrections of the plan come before the rows that rejections and undos leave.
  ORDER BY source IS NOT DISTINCT FROM 'proposal', date DESC, ctid DESC -- the owner's own table may have no key
  LIMIT 5
template: |
  {{range .Rows}}- {{.day}} · {{with .original_plan}}{{.}} → {{end}}{{.correction}}{{if and .reason_tag (ne .reason_tag .correction)}} ({{.reason_tag}}){{end}}
  {{else}}None.{{end}}
