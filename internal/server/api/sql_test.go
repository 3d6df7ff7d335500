package api_test

import (
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/platform/assert"
	"aerie/internal/server/api"
)

func TestQueriesOverHTTP(t *testing.T) {
	w := apptest.Started(t, "")
	const key, password = "ghp_0123456789abcdefghijABCDEFGHIJ", "tr0ub4dor-3"
	w.SQL("INSERT INTO tasks (gid, name, notes) VALUES ('1', '" + password + "', 'use " + key + "')")
	query := apptest.Encode(api.Query{Query: "SELECT gid, name AS password, notes, due_on FROM tasks"})

	assert.Contains(t, w.Call("owner", "POST", "/v1/sql", query).Body, `"rows":[["1","`+password+`","use `+key+`",null]]`)
	assert.Contains(t, w.Call("agent", "POST", "/v1/sql", query).Body, `"rows":[["1","[masked]","use [masked]",null]]`)

	failed := w.Call("agent", "POST", "/v1/sql", apptest.Encode(api.Query{Query: "SELECT notes::int FROM tasks"}))
	assert.Equal(t, failed.Status, 422)
	assert.Contains(t, failed.Detail, `invalid input syntax for type integer: "use [masked]"`)
	assert.Equal(t, w.Call("nobody", "POST", "/v1/sql", query).Status, 401)

	refused := w.Call("agent", "POST", "/v1/psql", "")
	assert.Equal(t, refused.Status, 403)
	assert.Lacks(t, refused.Body, "PGPASSWORD")
}
