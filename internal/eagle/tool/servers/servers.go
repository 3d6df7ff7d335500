// Package servers takes tools from the owner's own MCP servers.
// Start reading at Connect.
package servers

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/feature"
	"aerie/internal/model"
	"aerie/internal/platform/process"
)

const (
	connectTime = 20 * time.Second
	callTime    = time.Minute
)

// Server is one to take tools from. Its Env is all that its command gets.
type Server struct {
	feature.MCPServer
	// Start starts its command.
	Start process.Starter
	// Tools are the only ones that are used, but for those that say they only read, if AllReading is set.
	Tools      []string
	AllReading bool
}

type connection struct {
	Server
	session *mcp.ClientSession
	offered map[string]*mcp.Tool
	err     error
	// stop ends its command, if it has one.
	stop func()
}

// Connect reaches all servers at once. It returns their listed tools, each named server_tool,
// a line for each server or tool that cannot be used, and the way to hang up.
func Connect(ctx context.Context, servers []Server) (tools []model.Tool, unreachable []string, hangUp func()) {
	connections := make([]connection, len(servers))
	var wg sync.WaitGroup
	for i, server := range servers {
		c := &connections[i]
		c.Server, c.stop = server, func() {}
		wg.Go(func() { c.err = c.open(ctx) })
	}
	wg.Wait()
	for i := range connections {
		c := &connections[i]
		if c.err != nil {
			unreachable = append(unreachable, fmt.Sprintf("%s cannot be reached: %s", c.Name, text.Line(c.hide(c.err.Error()), 200)))
			continue
		}
		names := slices.Sorted(maps.Keys(c.offered))
		for _, name := range names {
			if c.AllReading && onlyReads(c.offered[name]) && !slices.Contains(c.Tools, name) {
				c.Tools = append(slices.Clip(c.Tools), name)
			}
		}
		if len(c.Tools) == 0 {
			unreachable = append(unreachable, fmt.Sprintf("%s has no tool that says it only reads, so the job must name some of: %s", c.Name, text.Line(strings.Join(names, ", "), 500)))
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
			wg.Go(func() {
				if c.session != nil {
					_ = c.session.Close()
				}
				c.stop()
			})
		}
		wg.Wait()
	}
}

func (c *connection) open(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, connectTime)
	defer cancel()
	transport, err := c.transport()
	if err != nil {
		return err
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "aerie", Version: "1"}, nil).Connect(ctx, transport, nil)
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
		ReadOnly: onlyReads(offered),
		Run: func(ctx context.Context, arguments json.RawMessage) (string, error) {
			return c.call(ctx, offered.Name, arguments)
		},
	}
}

func onlyReads(t *mcp.Tool) bool { return t.Annotations != nil && t.Annotations.ReadOnlyHint }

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
	const shortestSecret = 6
	for _, secret := range s.Secrets {
		if len(secret) >= shortestSecret {
			said = strings.ReplaceAll(said, secret, text.Masked)
		}
	}
	return said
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

func (c *connection) transport() (mcp.Transport, error) {
	if len(c.Command) == 0 {
		client := &http.Client{Transport: headers(c.Headers), Timeout: callTime, CheckRedirect: sameOrigin}
		return &mcp.StreamableClientTransport{Endpoint: c.URL, HTTPClient: client, DisableStandaloneSSE: true}, nil
	}
	cmd := exec.Command(c.Command[0], c.Command[1:]...) //nolint:noctx // Hanging up ends the process.
	// A nil Env would hand over the service's own.
	cmd.Dir, cmd.Env, cmd.SysProcAttr = c.Dir, append([]string{}, c.Env...), &syscall.SysProcAttr{Setsid: true}
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	release, err := c.Start.Start(cmd)
	if err != nil {
		return nil, err
	}
	c.stop = func() {
		defer release()
		defer time.AfterFunc(2*time.Second, func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }).Stop()
		_, _ = in.Close(), cmd.Wait() // A server ends when its input does.
	}
	return &mcp.IOTransport{Reader: out, Writer: in}, nil
}

// sameOrigin keeps the token from any other server, and still lets /mcp lead to /mcp/.
func sameOrigin(next *http.Request, via []*http.Request) error {
	if first := via[0].URL; len(via) > 3 || next.URL.Host != first.Host || next.URL.Scheme != first.Scheme {
		return http.ErrUseLastResponse
	}
	return nil
}

type headers map[string]string

func (h headers) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	for name, value := range h {
		r.Header.Set(name, value)
	}
	return http.DefaultTransport.RoundTrip(r)
}
