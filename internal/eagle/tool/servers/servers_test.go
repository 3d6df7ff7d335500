package servers

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"aerie/internal/feature"
)

type place struct {
	City string `json:"city"`
}

func weather() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "weather", Version: "1"}, nil)
	for name, readOnly := range map[string]bool{"get.forecast": true, "subscribe": false, "unlisted": true} {
		mcp.AddTool(server, &mcp.Tool{Name: name, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: readOnly}},
			func(_ context.Context, _ *mcp.CallToolRequest, in place) (*mcp.CallToolResult, place, error) {
				if !readOnly {
					return nil, in, errors.New("the list is full")
				}
				return nil, in, nil
			})
	}
	return server
}

func TestMain(m *testing.M) {
	if os.Getenv("SERVE_WEATHER") != "" {
		_ = weather().Run(context.Background(), &mcp.StdioTransport{})
		return
	}
	m.Run()
}

func TestOnlyListedToolsAreGiven(t *testing.T) {
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return weather() }, nil)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer sesame" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	defer web.Close()
	for name, server := range map[string]Server{
		"http":  {MCPServer: feature.MCPServer{URL: web.URL, Headers: map[string]string{"Authorization": "Bearer sesame"}}},
		"stdio": {MCPServer: feature.MCPServer{Command: os.Args[:1], Env: []string{"SERVE_WEATHER=1"}}},
	} {
		t.Run(name, func(t *testing.T) {
			server.Name, server.Tools = "weather", []string{"get.forecast", "subscribe", "absent"}
			tools, unreachable, hangUp := Connect(t.Context(), []Server{server,
				{MCPServer: feature.MCPServer{Name: "mail", URL: web.URL}}, {MCPServer: feature.MCPServer{Name: "diary", Command: []string{t.TempDir() + "/absent"}}}})
			defer hangUp()
			if len(tools) != 2 || tools[0].Name != "weather_get_forecast" || !tools[0].ReadOnly || tools[1].ReadOnly || !strings.Contains(string(tools[0].Schema), "city") {
				t.Fatalf("got %+v and %q", tools, unreachable)
			}
			if len(unreachable) != 3 || unreachable[0] != "weather has no tool named absent" || !strings.HasPrefix(unreachable[1], "mail cannot be reached") {
				t.Errorf("unreachable: %q", unreachable)
			}
			oslo := []byte(`{"city":"Oslo"}`)
			if got, err := tools[0].Run(t.Context(), oslo); err != nil || got != string(oslo) {
				t.Errorf("got %q, %v", got, err)
			}
			if _, err := tools[1].Run(t.Context(), oslo); err == nil || err.Error() != "the list is full" {
				t.Errorf("got %v", err)
			}
		})
	}
}
