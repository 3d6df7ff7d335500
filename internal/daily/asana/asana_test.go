package asana_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"aerie/internal/daily/asana"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestOnlyAWholeListingRemovesATask(t *testing.T) {
	w := gatetest.Started(t, "")
	const (
		first  = `{"gid": "1", "name": "Sow", "modified_at": "2026-01-01T00:00:00Z"}`
		second = `{"gid": "2", "name": "Reap", "modified_at": "2026-01-01T00:00:00Z"}`
	)
	// listing syncs a day later, from a server that has these pages of tasks, and no stories.
	listing := func(pages ...string) (summary string, err error) {
		server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
			switch {
			case r.URL.Path != "/tasks":
				fmt.Fprint(reply, `{"data": []}`)
			case r.FormValue("offset") == "":
				fmt.Fprint(reply, pages[0])
			default:
				fmt.Fprint(reply, pages[1])
			}
		}))
		defer server.Close()
		w.Pass(25 * time.Hour)
		mirror := asana.Mirror{Client: asana.NewClient(), Pool: w.DB.SQL, Now: w.Now, Projects: []string{"7"}}
		mirror.Client.Base, mirror.Client.Token = server.URL, "a-token"
		return mirror.Sync(t.Context())
	}
	const continued = `{"data": [` + first + `], "next_page": {"offset": "more"}}`

	summary, err := listing(continued, `{"data": [`+second+`]}`)
	w.Must(err)
	assert.Equal(t, summary, "2 changed, 0 removed, in a full listing")
	assert.Equal(t, w.SQL("SELECT gid, name FROM tasks ORDER BY gid"), "1|Sow\n2|Reap")

	_, err = listing(continued, `{"note": "a proxy's answer"}`)
	assert.Contains(t, fmt.Sprint(err), "not Asana's JSON")

	summary, err = listing(`{"data": [` + first + `]}`)
	w.Must(err)
	assert.Equal(t, summary, "0 changed, 1 removed, in a full listing")
}
