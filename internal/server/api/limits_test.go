package api_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres/pgtest"
	"aerie/internal/server/api"
)

func TestOneProposersLimitStopsNobodyElse(t *testing.T) {
	w := apptest.Started(t, gatetest.Watching)
	applied := w.Apply(gatetest.Append("os:sync.js", "more()"))
	pgtest.Exec(t, w.Database, pastProposals(change.MaxPending, "pending"))
	w.Expect(w.Offer(gatetest.Append(gatetest.BriefPath, "a")), 413, "", "500 pending")

	w.Expect(w.Decide("undo", applied.ID), 200, change.Pending)
	w.Expect(w.Call("owner", "POST", "/v1/proposals", apptest.Encode(api.NewProposal{Title: "mine", Edits: []api.Edit{gatetest.Append(gatetest.BriefPath, "a")}})), 201, change.Pending)
	assert.Contains(t, w.Call("agent", "POST", "/v1/hook", `{"agent": "hermes", "edits": [{"path": "os:prompts/brief.md", "append": "b"}]}`).Body, `"pending"`)
	w.Write("hermes/config.yaml", "model: b\n")
	w.Write("hermes/SOUL.md", "Be loud.\n")
	w.Seen(change.MaxPending + 6)
	assert.Equal(t, w.Read("hermes/config.yaml"), "model: a\n")
}

func TestAnAgentsRateLimit(t *testing.T) {
	w := apptest.Started(t, "")
	admitted := func(by change.Actor, size int) (n int) {
		for ; n < 5000; n++ {
			if err := w.Service.Gate.Admit(t.Context(), by, size); err != nil {
				assert.Equal(t, errors.Is(err, change.ErrTooFast), true)
				break
			}
		}
		return n
	}
	assert.Equal(t, admitted(change.NamedAgent(""), 0)/100, 10)
	w.Expect(w.Offer(gatetest.Put(gatetest.BriefPath, strings.Repeat("long\n", 200_000))), 429, "", "rate limit of 1000", "wait a minute")
	assert.Equal(t, admitted(change.NamedAgent("hermes"), 1<<20)/10, 11)
	assert.Equal(t, admitted(change.Actor{ID: "owner", Owner: true}, 0), 5000)

	t.Log("new names get no further than three agents would")
	assert.Equal(t, (admitted(change.NamedAgent("a"), 0)+admitted(change.NamedAgent("b"), 0))/100, 10)
	assert.Equal(t, w.SQL("SELECT count(*) FROM aerie.events WHERE detail LIKE '%rate limit%'"), "1")
	w.Pass(time.Minute)
	w.Propose(gatetest.Append(gatetest.BriefPath, "a"))
}
