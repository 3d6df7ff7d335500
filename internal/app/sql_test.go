package app_test

import (
	"testing"

	"aerie/internal/server/api"
)

func TestQueriesOverHTTP(t *testing.T) {
	w := started(t, "")
	const key, password = "ghp_0123456789abcdefghijABCDEFGHIJ", "tr0ub4dor-3"
	w.sql("INSERT INTO tasks (gid, name, notes) VALUES ('1', '" + password + "', 'use " + key + "')")
	query := encode(api.Query{Query: "SELECT gid, name AS password, notes, due_on FROM tasks"})

	contains(t, w.call("owner", "POST", "/v1/sql", query).Body, `"rows":[["1","`+password+`","use `+key+`",null]]`)
	contains(t, w.call("agent", "POST", "/v1/sql", query).Body, `"rows":[["1","[masked]","use [masked]",null]]`)

	failed := w.call("agent", "POST", "/v1/sql", encode(api.Query{Query: "SELECT notes::int FROM tasks"}))
	equal(t, failed.Status, 422)
	contains(t, failed.Detail, `invalid input syntax for type integer: "use [masked]"`)
	equal(t, w.call("nobody", "POST", "/v1/sql", query).Status, 401)

	refused := w.call("agent", "POST", "/v1/psql", "")
	equal(t, refused.Status, 403)
	lacks(t, refused.Body, "PGPASSWORD")
}
