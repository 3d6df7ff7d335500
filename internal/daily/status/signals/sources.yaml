title: Sources
sql: |
  SELECT label, error, to_char(synced_at, 'Dy FMDD Mon HH24:MI') AS synced,
    coalesce(error, '') <> '' OR synced_at IS NULL
      OR synced_at < current_setting('aerie.now')::timestamptz - interval '1 hour' AS stale
  FROM (VALUES ('asana', 'Asana'), ('activitywatch', 'ActivityWatch')
    UNION SELECT name, upper(left(name, 1)) || substr(name, 2) FROM unnest(string_to_array(current_setting('aerie.sources'), E'\n')) name
    WHERE name NOT IN ('asana', 'activitywatch')) AS known (name, label)
  LEFT JOIN sync_state ON source = known.name
  WHERE source IS NOT NULL OR known.name = ANY (string_to_array(current_setting('aerie.sources'), E'\n'))
  ORDER BY known.name DESC
template: |
  {{range .Rows}}- {{.label}} · {{if .stale}}**stale**{{else}}fresh{{end}}, {{with .synced}}synced {{.}}{{else}}never synced{{end}}{{with .error}} · {{.}}{{end}}
  {{else}}None is set up.{{end}}
