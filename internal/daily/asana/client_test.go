package asana_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"aerie/internal/platform/assert"
)

func TestAReadIsRepeatedOnlyWhereThatMayHelp(t *testing.T) {
	for name, c := range map[string]struct {
		status   int
		body     string
		header   []string
		requests int
		want     string
	}{
		"a server's fault":   {http.StatusBadGateway, "<html>", nil, 4, "Asana answered 502 (Bad Gateway)"},
		"a short rate limit": {http.StatusTooManyRequests, "", []string{"Retry-After", "0"}, 4, "Asana answered 429"},
		"a long rate limit":  {http.StatusTooManyRequests, "", []string{"Retry-After", "3000"}, 1, "the rate limit is used up"},
		"a wrong token":      {http.StatusUnauthorized, `{"errors": [{"message": "not for ` + token + `"}]}`, nil, 1, "Asana answered 401 (not for "},
		"a redirect":         {http.StatusFound, "", []string{"Location", "/elsewhere"}, 1, "Asana answered 302"},
		"a login page":       {http.StatusOK, "<html>", nil, 1, "not Asana's JSON"},
		"an answer of null":  {http.StatusOK, `{"data": null}`, nil, 1, "not Asana's JSON"},
		"pages in a circle":  {http.StatusOK, `{"data": [], "next_page": {"offset": "a"}}`, nil, 2, "round in a circle"},
		"no workspace":       {http.StatusOK, `{"data": []}`, nil, 1, "is in no workspace"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newServer(t)
			s.answer("GET /", -1, c.status, c.body, c.header...)
			_, _, err := s.client().Workspaces(t.Context())
			assert.Contains(t, fmt.Sprint(err), c.want)
			assert.Lacks(t, fmt.Sprint(err), token)
			assert.Equal(t, strings.Count(s.seen("GET"), "GET"), c.requests)
		})
	}
}

func TestWorkspacesAreReadFromEveryPageWithTheToken(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		switch {
		case r.Header.Get("Authorization") != "Bearer "+token:
			w.WriteHeader(http.StatusUnauthorized)
		case r.FormValue("offset") == "":
			fmt.Fprint(w, `{"data": [{"gid": "1", "name": "Home"}], "next_page": {"offset": "a&b"}}`)
		case r.FormValue("offset") == "a&b":
			fmt.Fprint(w, `{"data": [{"gid": "2", "name": "Work"}], "next_page": null}`)
		}
		return true
	}
	assert.Equal(t, fmt.Sprint(s.client().Workspaces(t.Context())), "[1 2] [Home Work] <nil>")
}
