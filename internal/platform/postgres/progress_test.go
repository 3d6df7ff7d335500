package postgres

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"aerie/internal/platform/assert"
)

func TestADownloadShowsItsProgress(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(strings.Repeat("x", 9<<20)))
	}))
	defer server.Close()
	var log strings.Builder
	response, err := progress{server.Client().Transport, slog.New(slog.NewTextHandler(&log, nil))}.RoundTrip(httptest.NewRequestWithContext(t.Context(), http.MethodGet, server.URL, nil))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	size, _ := io.Copy(io.Discard, response.Body)
	assert.Equal(t, size, 9<<20)
	assert.Contains(t, log.String(), "4 MiB of 9", "8 MiB of 9")
	assert.Equal(t, strings.Count(log.String(), "\n"), 2)
}
