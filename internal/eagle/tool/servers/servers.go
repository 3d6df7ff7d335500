// Package servers takes tools from the owner's own MCP servers.
// Start reading at Connect.
package servers

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/model"
)

const (
	connectTime = 20 * time.Second
	callTime    = time.Minute
)

// Server is reached by Command, which runs with Env, or by URL, with Token if there is one.
type Server struct {
	Name         string
	Command, Env []string
	URL, Token   string
	// Tools are the only ones that are used.
	Tools []string
}

type connection struct {
	Server
	session *mcp.ClientSession
	offered map[string]*mcp.Tool
	err     error
}

// Connect reaches all servers at once. It returns their listed tools, each named server_tool,
// a line for each server or tool that cannot be used, and the way to hang up.
func Connect(ctx context.Context, servers []Server) (tools []model.Tool, unreachable []string, hangUp func()) {
	connections := make([]connection, len(servers))
	var wg sync.WaitGroup
	for i, server := range servers {
		c := &connections[i]
		c.Server = server
		wg.Go(func() { c.err = c.open(ctx) })
	}
	wg.Wait()
	for i := range connections {
		c := &connections[i]
		if c.err != nil {
			unreachable = append(unreachable, fmt.Sprintf("%s cannot be reached: %s", c.Name, text.Line(c.hide(c.err.Error()), 200)))
			continue
		}
		for _, listed := range c.Tools {
			name := model.ToolName(c.Name + "_" + listed)
			switch offered := c.offered[listed]; {
			case offered == nil:
				unreachable = append(unreachable, fmt.Sprintf("%s has no tool named %s", c.Name, listed))
			case slices.ContainsFunc(tools, func(t model.Tool) bool { return t.Name == name }):
				unreachable = append(unreachable, fmt.Sprintf("%s's tool %s is left out: the name %s is taken", c.Name, listed, name))
			default:
				tools = append(tools, c.tool(name, offered))
			}
		}
	}
	return tools, unreachable, func() {
		for _, c := range connections {
			if c.session != nil {
				wg.Go(func() { _ = c.session.Close() })
			}
		}
		wg.Wait()
	}
}

func (c *connection) open(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, connectTime)
	defer cancel()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "aerie", Version: "1"}, nil).Connect(ctx, c.transport(), nil)
	if err != nil {
		return err
	}
	c.session, c.offered = session, map[string]*mcp.Tool{}
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return err
		}
		c.offered[tool.Name] = tool
	}
	return nil
}

func (c *connection) tool(name string, offered *mcp.Tool) model.Tool {
	schema, _ := json.Marshal(offered.InputSchema) // it was decoded from JSON
	return model.Tool{
		Name: name, Description: offered.Description, Schema: schema,
		ReadOnly: offered.Annotations != nil && offered.Annotations.ReadOnlyHint,
		Run: func(ctx context.Context, arguments json.RawMessage) (string, error) {
			return c.call(ctx, offered.Name, arguments)
		},
	}
}

func (c *connection) call(ctx context.Context, tool string, arguments json.RawMessage) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, callTime)
	defer cancel()
	result, err := c.session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return "", change.Errorf(change.ErrUnavailable, "%s gave no result for %s: %s", c.Name, tool, c.hide(err.Error())).Hintf("if your arguments were right, tell the owner that %s cannot be reached", c.Name)
	}
	said := c.hide(textOf(result))
	if result.IsError {
		return "", errors.New(said)
	}
	return said, nil
}

func (s Server) hide(said string) string {
	if s.Token == "" {
		return said
	}
	return strings.ReplaceAll(said, s.Token, text.Masked)
}

func textOf(result *mcp.CallToolResult) string {
	if len(result.Content) == 0 && result.StructuredContent != nil {
		structured, _ := json.Marshal(result.StructuredContent) // it was decoded from JSON
		return string(structured)
	}
	var parts []string
	for _, content := range result.Content {
		part := "[left out: this part is not text]"
		switch c := content.(type) {
		case *mcp.TextContent:
			part = c.Text
		case *mcp.ResourceLink:
			part = c.URI
		case *mcp.EmbeddedResource:
			if c.Resource != nil && c.Resource.Text != "" {
				part = c.Resource.Text
			}
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "\n")
}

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
