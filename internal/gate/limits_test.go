package gate_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

func TestEachContentIsStoredOnce(t *testing.T) {
	w := gatetest.Started(t, "")
	random := rand.New(rand.NewPCG(1, 1))
	var content strings.Builder
	for content.Len() < change.MaxTextBytes-100 {
		fmt.Fprintf(&content, "%x %x %x\n", random.Uint32(), random.Uint32(), random.Uint32())
	}
	var diffs []string
	for _, name := range []string{"a", "a", "b"} {
		p := w.Propose(gatetest.Put("os:prompts/"+name+".md", content.String()), gatetest.Put("os:prompts/empty.md", ""))
		w.Decide("withdraw", p.ID)
		diffs = append(diffs, p.Diff)
	}
	assert.Equal(t, w.SQL(`SELECT (sum(pg_total_relation_size(t)) / 1048576)::int
		FROM unnest('{aerie.proposals, aerie.proposal_bodies, aerie.file_changes, aerie.blobs}'::regclass[]) t`), "1")
	assert.Equal(t, w.All()[2].Diff, diffs[0])
	_, err := w.Try(diffs[2], "git", "apply")
	w.Must(err)
	assert.Equal(t, w.Read("os/prompts/b.md")+w.Read("os/prompts/empty.md"), content.String())
	w.Expect(w.Decide("approve", w.Decide("retry", 1).ID), nil, change.Applied)
	assert.Equal(t, w.Read("os/prompts/a.md"), content.String())
}

func TestHowAProposalWasDecidedIsData(t *testing.T) {
	w := gatetest.Started(t, "")
	p, err := w.Gate.Approve(t.Context(), w.Propose(gatetest.Append(gatetest.BriefPath, "a")).ID, change.Decision{By: change.Actor{ID: "zulip:7", Name: "automobile fan", Approver: true}})
	w.Must(err)
	assert.Equal(t, p.DecidedVia, change.ViaPerson)
	assert.Equal(t, w.Propose(gatetest.Put("os:auto/a.md", "a\n")).DecidedVia, change.ViaAuto)
}

func TestNoAdvisoryLockStopsTheRecord(t *testing.T) {
	w := gatetest.Started(t, "")
	holder, err := pgx.Connect(t.Context(), w.Database)
	w.Must(err)
	defer holder.Close(t.Context())
	_, err = holder.Exec(t.Context(), "SELECT pg_advisory_lock(7421, 1)")
	w.Must(err)
	w.Expect(w.Apply(gatetest.Append(gatetest.BriefPath, "a")), nil, change.Applied)
}
