package postgres

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
)

// progress says how far each large download has come.
type progress struct {
	http.RoundTripper
	log *slog.Logger
}

func (p progress) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := p.RoundTripper.RoundTrip(request)
	if err == nil {
		response.Body = &counted{ReadCloser: response.Body, total: response.ContentLength, log: p.log}
	}
	return response, err
}

type counted struct {
	io.ReadCloser
	read, total int64
	log         *slog.Logger
}

// Read logs a warning for each step, since a terminal in which someone waits shows only those.
func (c *counted) Read(p []byte) (int, error) {
	const step = 4 << 20
	n, err := c.ReadCloser.Read(p)
	before := c.read / step
	if c.read += int64(n); c.read/step > before {
		done := fmt.Sprintf("%d MiB", c.read>>20)
		if c.total > 0 {
			done += fmt.Sprint(" of ", c.total>>20)
		}
		c.log.WarnContext(context.Background(), "downloading Postgres, once", "done", done)
	}
	return n, err
}
