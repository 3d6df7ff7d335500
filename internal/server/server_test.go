package server_test

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/platform/assert"
	"aerie/internal/server"
)

func TestThePortIsHeldAndSaysSoWhileTheServiceStarts(t *testing.T) {
	s, err := server.Listen(t.Context(), "127.0.0.1:0")
	assert.Equal(t, err, nil)
	defer s.Close()

	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, s.URL+"/healthz", nil)
	assert.Equal(t, err, nil)
	response, err := http.DefaultClient.Do(request)
	assert.Equal(t, err, nil)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	assert.Equal(t, err, nil)
	assert.Equal(t, response.Status+": "+string(body), "503 Service Unavailable: starting\n")

	_, err = server.Listen(t.Context(), strings.TrimPrefix(s.URL, "http://"))
	assert.Equal(t, errors.Is(err, change.ErrConflict), true)
	assert.Contains(t, change.Hint(err), "stop what is using that port")
}
