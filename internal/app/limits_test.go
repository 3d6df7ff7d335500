package app_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/executor"
	"aerie/internal/platform/postgres/pgtest"
	"aerie/internal/server/api"
)

func TestOneProposersLimitStopsNobodyElse(t *testing.T) {
	w := started(t, watching)
	applied := w.apply(add("os:sync.js", "more()"))
	pgtest.Exec(t, w.database, pastProposals(change.MaxPending, "pending"))
	w.expect(w.offer(add(briefPath, "a")), 413, "", "500 pending")

	w.expect(w.decide("undo", applied.ID), 200, change.Pending)
	w.expect(w.call("owner", "POST", "/v1/proposals", encode(api.NewProposal{Title: "mine", Edits: []api.Edit{add(briefPath, "a")}})), 201, change.Pending)
	contains(t, w.call("agent", "POST", "/v1/hook", `{"agent": "hermes", "edits": [{"path": "os:prompts/brief.md", "append": "b"}]}`).Body, `"pending"`)
	w.write("hermes/config.yaml", "model: b\n")
	w.write("hermes/SOUL.md", "Be loud.\n")
	w.seen(change.MaxPending + 6)
	equal(t, w.read("hermes/config.yaml"), "model: a\n")
}

func TestAnAgentsRateLimit(t *testing.T) {
	w := started(t, "")
	admitted := func(by change.Actor, size int) (n int) {
		for ; n < 5000; n++ {
			if err := w.service.Gate.Admit(t.Context(), by, size); err != nil {
				equal(t, errors.Is(err, change.ErrTooFast), true)
				break
			}
		}
		return n
	}
	equal(t, admitted(api.NamedAgent(""), 0)/100, 10)
	w.expect(w.offer(put(briefPath, strings.Repeat("long\n", 200_000))), 429, "", "rate limit of 1000", "wait a minute")
	equal(t, admitted(api.NamedAgent("hermes"), 1<<20)/10, 11)
	equal(t, admitted(change.Actor{ID: "owner", Owner: true}, 0), 5000)

	t.Log("new names get no further than three agents would")
	equal(t, (admitted(api.NamedAgent("a"), 0)+admitted(api.NamedAgent("b"), 0))/100, 10)
	equal(t, w.sql("SELECT count(*) FROM aerie.events WHERE detail LIKE '%rate limit%'"), "1")
	w.pass(time.Minute)
	w.propose(add(briefPath, "a"))
}

func TestEachContentIsStoredOnce(t *testing.T) {
	w := started(t, "")
	random := rand.New(rand.NewPCG(1, 1))
	var content strings.Builder
	for content.Len() < change.MaxFileBytes-100 {
		fmt.Fprintf(&content, "%x %x %x\n", random.Uint32(), random.Uint32(), random.Uint32())
	}
	var diffs []string
	for _, name := range []string{"a", "a", "b"} {
		p := w.propose(put("os:prompts/"+name+".md", content.String()), put("os:prompts/empty.md", ""))
		w.decide("withdraw", p.ID)
		diffs = append(diffs, p.Diff)
	}
	equal(t, w.sql(`SELECT (sum(pg_total_relation_size(t)) / 1048576)::int
		FROM unnest('{aerie.proposals, aerie.proposal_bodies, aerie.contents}'::regclass[]) t`), "1")
	equal(t, w.all()[2].Diff, diffs[0])
	_, err := w.try(diffs[2], "git", "apply")
	w.must(err)
	equal(t, w.read("os/prompts/b.md")+w.read("os/prompts/empty.md"), content.String())
	w.expect(w.decide("approve", w.decide("retry", 1).ID), 200, change.Applied)
	equal(t, w.read("os/prompts/a.md"), content.String())
}

func TestWhatKeepsFailingHoldsUpNothingElse(t *testing.T) {
	w := started(t, "  - {match: 'hermes:config.yaml', activate: ['true']}\n")
	waiting := w.propose(add(briefPath, "a"))
	w.stop()
	pgtest.Exec(t, w.database, "INSERT INTO aerie.follow_ups (proposal_id, request, same_yes) VALUES (1, 'not JSON', false), (1, '{\"kind\": \"land\", \"title\": \"with nothing to land\"}', false)",
		strings.Replace(pastProposals(1, "applying"), "'files'", "'unknown'", 1))
	w.start()
	applied := w.apply(add("hermes:config.yaml", "a: b"))
	await(t, "its activation", func() bool { _ = w.service.Sweep(t.Context()); return w.all()[0].Follows == applied.ID })
	await(t, "the doctor to name all three", func() bool {
		w.pass(24 * time.Hour)
		_ = w.service.Sweep(t.Context())
		return strings.Count(fmt.Sprint(w.service.Examine(t.Context())), "is not settled") == 3 && w.state(waiting.ID) == change.Expired
	})
}

func TestUndoingALandingWhoseCommitIsGone(t *testing.T) {
	w := executorWorld(t, executing("", ""))
	landed := w.decide("approve", w.reaches(w.startRun("app", "echo fixed >a.txt"), executor.AwaitingApproval).Proposal)
	w.in("app", "reset", "-q", "--hard", "HEAD~")
	w.in("app", "update-ref", "-d", "ORIG_HEAD")
	w.in("app", "reflog", "expire", "--expire=now", "--all")
	w.in("app", "prune")
	w.expect(w.decide("undo", landed.ID), 409, change.Applied, "no longer has the commit")
}

func TestHowAProposalWasDecidedIsData(t *testing.T) {
	w := started(t, "")
	p, err := w.service.Gate.Approve(t.Context(), w.propose(add(briefPath, "a")).ID, change.Decision{By: change.Actor{ID: "zulip:7", Name: "automobile fan", Approver: true}})
	w.must(err)
	equal(t, p.DecidedVia, change.ViaPerson)
	equal(t, w.propose(put("os:auto/a.md", "a\n")).DecidedVia, change.ViaAuto)
}

func TestNoAdvisoryLockStopsTheRecord(t *testing.T) {
	w := started(t, "")
	holder, err := pgx.Connect(t.Context(), w.database)
	w.must(err)
	defer holder.Close(t.Context())
	_, err = holder.Exec(t.Context(), "SELECT pg_advisory_lock(7421, 1)")
	w.must(err)
	w.expect(w.apply(add(briefPath, "a")), 200, change.Applied)
}
