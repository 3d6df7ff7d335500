package mcp_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"aerie/internal/app/apptest"
	"aerie/internal/gate/gatetest"
	"aerie/internal/model"
	"aerie/internal/model/modeltest"
	"aerie/internal/platform/assert"
	"aerie/internal/server/mcp"
)

// Eagle's own client speaks the newest revision of the protocol, which has no sessions.
func TestOneAerieUsesAnothersToolsOverMCP(t *testing.T) {
	r, m := apptest.EagleRoom(t, "openai", "")
	other := apptest.New(t)
	other.Start()
	token, err := other.Home.Token("agent")
	r.Must(err)
	r.Reload(fmt.Sprintf("agent: {mcp_servers: [{name: other, url: %q, token: %q, tools: [propose_edit, wait_for_decision]}]}\n", other.URL+"/mcp", token) + m.Settings())
	m.Script(apptest.Calling("other_propose_edit", `{"path": %q, "append": "ten", "title": "t", "reason": "r"}`, gatetest.BriefPath), apptest.Calling("other_wait_for_decision", `{"id": 1, "seconds": 55}`), modeltest.Step{Text: "Told."})
	var owner sync.WaitGroup
	owner.Go(func() {
		assert.Eventually(t, "the proposal", func() bool { return len(other.All()) == 1 })
		other.Call("owner", "POST", "/v1/proposals/1/reject", `{"reason": "not ten"}`)
	})
	r.Owner.Say("", "ask the other")
	owner.Wait()
	assert.Contains(t, apptest.LastSeen(m).Last, "Proposal 1 is rejected", "not ten")
	assert.Lacks(t, fmt.Sprint(apptest.LastSeen(m).Tools), "other_read_file")
	assert.Equal(t, other.Get(1).Proposer+fmt.Sprint(len(r.All())), "aerie (agent)0")
}

func TestAnUnlistedToolIsNotOfferedButStillRuns(t *testing.T) {
	schema := []byte(`{"type": "object"}`)
	server := mcp.New("1", []model.Tool{{Name: "old", Schema: schema, Unlisted: true}, {Name: "new", Schema: schema}},
		func(_ context.Context, _ string, call model.Call) model.Result {
			return model.Result{Text: "ran " + call.Name}
		})
	ours, theirs := sdk.NewInMemoryTransports()
	if _, err := server.Connect(t.Context(), ours, nil); err != nil {
		t.Fatal(err)
	}
	client, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), theirs, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	listed, listErr := client.ListTools(t.Context(), nil)
	ran, callErr := client.CallTool(t.Context(), &sdk.CallToolParams{Name: "old"})
	if err := errors.Join(listErr, callErr); err != nil {
		t.Fatal(err)
	}
	assert.Equal(t, fmt.Sprint(len(listed.Tools), listed.Tools[0].Name), "1new")
	assert.Equal(t, ran.Content[0].(*sdk.TextContent).Text, "ran old")
}
