package chattest

import (
	"testing"

	"aerie/internal/chat/rest"
)

// MattermostID asks a server whose token this is.
func MattermostID(t testing.TB, url, token string) string {
	t.Helper()
	return must[struct{ ID string }](t, &rest.Client{Base: url + "/api/v4", Authorization: "Bearer " + token, Secret: token}, rest.Get("/users/me")).ID
}
