package servers

import (
	"net/http"
	"os/exec"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func (s Server) transport() mcp.Transport {
	if len(s.Command) > 0 {
		cmd := exec.Command(s.Command[0], s.Command[1:]...) //nolint:noctx // Closing the connection ends the process.
		// A nil Env would hand over the service's own.
		cmd.Env = append([]string{}, s.Env...)
		return &mcp.CommandTransport{Command: cmd, TerminateDuration: 2 * time.Second}
	}
	client := &http.Client{Transport: bearer(s.Token), Timeout: callTime, CheckRedirect: sameOrigin}
	return &mcp.StreamableClientTransport{Endpoint: s.URL, HTTPClient: client, DisableStandaloneSSE: true}
}

// sameOrigin keeps the token from any other server, and still lets /mcp lead to /mcp/.
func sameOrigin(next *http.Request, via []*http.Request) error {
	if first := via[0].URL; len(via) > 3 || next.URL.Host != first.Host || next.URL.Scheme != first.Scheme {
		return http.ErrUseLastResponse
	}
	return nil
}

type bearer string

func (token bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	if token != "" {
		r = r.Clone(r.Context())
		r.Header.Set("Authorization", "Bearer "+string(token))
	}
	return http.DefaultTransport.RoundTrip(r)
}
