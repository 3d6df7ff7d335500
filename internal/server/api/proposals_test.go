package api_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres/pgtest"
	"aerie/internal/server/api"
)

func TestTheRecordTellsAFilesStory(t *testing.T) {
	w := apptest.Started(t, "")
	w.Apply(gatetest.Append(gatetest.BriefPath, "a"))
	w.Decide("reject", w.Propose(gatetest.Append("hermes:SOUL.md", "b")).ID)
	w.Offer(gatetest.Append("hermes:.env", "c"))
	story := func(query string) (s string) {
		for _, e := range apptest.Decode[api.Events](w, "/v1/events"+query).Events {
			s += fmt.Sprintf("#%d %s by %s, ", e.Proposal, e.Type, e.Actor)
		}
		return s
	}
	assert.Equal(t, story("?path="+gatetest.BriefPath), "#1 applied by owner, #1 approved by owner, #1 proposed by agent, ")
	assert.Equal(t, story("?limit=2"), "#3 refused by agent, #2 rejected by owner, ")
	audit := apptest.Decode[change.Audit](w, "/v1/audit")
	assert.Equal(t, fmt.Sprint(audit.OK, audit.Events), "true 6")

	conn, err := pgx.Connect(t.Context(), w.Database)
	w.Must(err)
	defer conn.Close(t.Context())
	for _, statement := range []string{"UPDATE aerie.events SET actor = 'x'", "DELETE FROM aerie.events", "TRUNCATE aerie.events", "UPDATE aerie.proposals SET diff = ''"} {
		if _, err := conn.Exec(t.Context(), statement); err == nil {
			t.Errorf("%s was allowed", statement)
		}
	}
}

func TestProposeApproveCommit(t *testing.T) {
	w := apptest.Started(t, "")
	w.Must(os.Chmod(w.Path(gatetest.BriefFile), 0o640))
	p := w.Submit(api.NewProposal{Title: "add weather", Reason: "asked\nApproved-by: nobody", Edits: []api.Edit{gatetest.Append(gatetest.BriefPath, "weather")}})
	w.Expect(p, 201, change.Pending)
	assert.Equal(t, p.Tier, change.Free)
	assert.Equal(t, p.Proposer, "agent")
	assert.Equal(t, p.Diff, "--- a/prompts/brief.md\n+++ b/prompts/brief.md\n@@ -7,3 +7,4 @@\n seven\n eight\n nine\n+weather\n")
	assert.Equal(t, w.Read(gatetest.BriefFile), gatetest.BriefText)

	again := w.Offer(gatetest.Append(gatetest.BriefPath, "weather"))
	w.Expect(again, 200, change.Pending)
	assert.Equal(t, again.ID, p.ID)

	route := fmt.Sprintf("/v1/proposals/%d/approve", p.ID)
	w.Expect(w.Call("owner", "POST", route, `{"digest":"other"}`), 409, change.Pending, "digest")
	done := w.Call("owner", "POST", route, apptest.Encode(api.Decision{Digest: p.Digest}))
	w.Expect(done, 200, change.Applied)
	assert.Equal(t, w.Read(gatetest.BriefFile), gatetest.BriefText+"weather\n")
	assert.Equal(t, done.Commit, w.Git("rev-parse", "HEAD"))
	assert.Equal(t, w.Git("log", "-1", "--format=%s%n%an%n%(trailers)"),
		"["+done.DecidedAt.UTC().Format(time.DateOnly)+"] prompt: add weather\nTest Owner\nAerie-Proposal: 1\nApproved-by: owner")
	assert.Equal(t, w.Git("status", "--porcelain"), "")
	info, err := os.Stat(w.Path(gatetest.BriefFile))
	w.Must(err)
	assert.Equal(t, info.Mode().Perm(), 0o640)

	w.Expect(w.Decide("approve", p.ID), 200, change.Applied)
	w.Expect(w.Decide("reject", p.ID), 409, change.Applied, "aerie undo 1")
	assert.Equal(t, w.CommitsOf(p.ID), 1)
}

func TestBadInputIsNamedAndWritesNothing(t *testing.T) {
	w := apptest.Started(t, "")
	w.Write("os/prompts/picture.md", "\x89PNG\x00")
	w.Write("os/prompts/huge.md", strings.Repeat("x", change.MaxTextBytes+1))
	w.Must(syscall.Mkfifo(w.Path("os/prompts/pipe.md"), 0o600))
	var many, heavy []api.Edit
	for i := range change.MaxFiles + 1 {
		many = append(many, gatetest.Put(fmt.Sprintf("os:prompts/%d.md", i), "x"))
	}
	for i := range 5 {
		w.Write(fmt.Sprint("os/art/", i), "")
		w.Must(os.Truncate(w.Path(fmt.Sprint("os/art/", i)), change.MaxFileBytes))
		heavy = append(heavy, gatetest.Delete(fmt.Sprint("os:art/", i)))
	}
	stale, fresh := gatetest.Append(gatetest.BriefPath, "x"), gatetest.Append(gatetest.BriefPath, "x")
	stale.Base, fresh.Base = fmt.Sprintf("%x", sha256.Sum256([]byte("other"))), fmt.Sprintf("%x", sha256.Sum256([]byte(gatetest.BriefText)))
	for _, c := range []struct {
		edits  []api.Edit
		status int
		says   string
	}{
		{[]api.Edit{gatetest.Replace(gatetest.BriefPath, "ten", "x")}, 422, "does not occur"},
		{[]api.Edit{gatetest.Replace(gatetest.BriefPath, "t", "x")}, 422, "occurs 3 times"},
		{[]api.Edit{gatetest.Replace("os:prompts/none.md", "a", "b")}, 422, "does not exist"},
		{[]api.Edit{gatetest.Put(gatetest.BriefPath, gatetest.BriefText)}, 422, "changes nothing"},
		{[]api.Edit{gatetest.Put(gatetest.BriefPath, "a\x00b")}, 422, "binary"},
		{[]api.Edit{gatetest.Append("os:prompts/picture.md", "x")}, 422, "os:prompts/picture.md is binary"},
		{[]api.Edit{gatetest.Append("os:prompts/pipe.md", "x")}, 422, "not a file"},
		{[]api.Edit{gatetest.Append("os:prompts", "x")}, 422, "not a file"},
		{[]api.Edit{gatetest.Append("os:prompts/huge.md", "x")}, 413, "1 MiB"},
		{[]api.Edit{gatetest.Put(gatetest.BriefPath, strings.Repeat("x", change.MaxFileBytes+1))}, 413, "25 MiB"},
		{many, 413, "1000 files"},
		{heavy, 413, "100 MiB"},
		{[]api.Edit{{Path: gatetest.BriefPath}}, 422, "exactly one"},
		{[]api.Edit{gatetest.Append("nowhere:a.md", "x")}, 422, "os, hermes"},
		{[]api.Edit{gatetest.Append("a.md", "x")}, 422, "relative"},
		{[]api.Edit{gatetest.Append("os:a\nb.md", "x")}, 422, "control"},
		{[]api.Edit{stale}, 409, "has changed since it was read"},
		{nil, 422, "edits or a patch"},
	} {
		r := w.Offer(c.edits...)
		if w.Expect(r, c.status, "", c.says); r.Hint == "" {
			t.Errorf("%q has no next step", r.Detail)
		}
	}
	w.Expect(w.Call("agent", "POST", "/v1/proposals", `{"title":"x","edits":[{"path":"os:a.md","content":"`+"\xff"+`"}]}`), 422, "", "UTF-8")
	w.Expect(w.Call("agent", "POST", "/v1/proposals", `{"title":"x","edit":[]}`), 422, "", "body.edit")
	w.Expect(w.Submit(api.NewProposal{Edits: []api.Edit{fresh}}), 422, "", "no title")
	assert.Equal(t, w.SQL("SELECT count(*) FROM aerie.proposals"), "0")
	assert.Equal(t, w.Read(gatetest.BriefFile), gatetest.BriefText)
	w.Propose(fresh)
}

func TestPolicyRefusesWithoutReading(t *testing.T) {
	w := apptest.Started(t, "")
	w.Write("hermes/.env", "PLAIN=hidden words\n")
	w.Write("elsewhere/a.md", "hidden words\n")
	for link, target := range map[string]string{"out.md": "../../elsewhere/a.md", "outdir": "../../elsewhere", "env.md": "../../hermes/.env", "dangling.md": "../../elsewhere/new.md"} {
		w.Must(os.Symlink(target, w.Path("os/prompts/"+link)))
	}
	for _, path := range []string{
		"hermes:.env", "hermes:.ENV", "os:wiki/a.md", "os:.git/hooks/pre-commit", "os:../elsewhere/a.md", w.Path("elsewhere/a.md"), "os:" + w.Path("elsewhere/a.md"),
		w.Home.Settings(), "os:prompts/out.md", "os:prompts/outdir/a.md", "os:prompts/env.md", "os:prompts/dangling.md",
	} {
		// A wrong guess at the content must look like a right one.
		for _, edit := range []api.Edit{gatetest.Replace(path, "hidden", "x"), gatetest.Replace(path, "wrong guess", "x")} {
			r := w.Offer(edit)
			w.Expect(r, 422, change.Refused)
			assert.Equal(t, r.Tier, change.Deny)
			assert.Lacks(t, r.Body, "hidden words", "aerie.yaml and", "tier:")
			w.Expect(w.Decide("approve", r.ID), 409, change.Refused)
		}
	}
	assert.Equal(t, w.SQL("SELECT count(*) FROM aerie.events WHERE type = 'refused'"), "24")
	assert.Equal(t, w.Read("elsewhere/a.md"), "hidden words\n")
	assert.Lacks(t, w.Call("agent", "GET", "/v1/explain?path=os:wiki/a.md", "").Body, "wiki/**", "wiki-ingest")
}

func TestChecksRefuseOrRaiseTheTier(t *testing.T) {
	w := apptest.Started(t, "")
	w.Expect(w.Offer(gatetest.Put("os:prompts/a.json", "{\n  \"a\": ,\n}")), 422, change.Refused, "line 2, column 8")
	secret := "sk-ant-" + strings.Repeat("aB3", 12)
	for check, edit := range map[string]api.Edit{
		"invisible": gatetest.Append("os:auto/a.md", "a\u202Eb"), "credential": gatetest.Append(gatetest.BriefPath, "use "+secret), "shrink": gatetest.Put(gatetest.BriefPath, ""),
	} {
		p := w.Propose(edit)
		w.Expect(p, 201, change.Pending)
		assert.Equal(t, p.Tier, change.Approval)
		assert.Contains(t, apptest.Findings(p), "warning "+check)
		assert.Lacks(t, p.Body, secret)
		if check == "credential" {
			assert.Contains(t, w.Get(p.ID).Diff, secret)
		}
	}
}

func TestTheAgentCannotDecide(t *testing.T) {
	w := apptest.Started(t, "")
	applied, mine := w.Apply(gatetest.Append(gatetest.BriefPath, "a")), w.Propose(gatetest.Append(gatetest.BriefPath, "b"))
	owners := w.Call("owner", "POST", "/v1/proposals", apptest.Encode(api.NewProposal{Title: "x", Edits: []api.Edit{gatetest.Append(gatetest.BriefPath, "c")}}))
	for _, route := range []string{
		fmt.Sprint("proposals/", mine.ID, "/approve"), fmt.Sprint("proposals/", mine.ID, "/reject"), fmt.Sprint("proposals/", applied.ID, "/undo"),
		fmt.Sprint("proposals/", applied.ID, "/approve"), fmt.Sprint("proposals/", owners.ID, "/withdraw"), "reload", "chat/join",
	} {
		w.Expect(w.Call("agent", "POST", "/v1/"+route, ""), 403, "")
	}
	w.Expect(w.Call("agent", "POST", "/v1/chat/posts", `{"text":"go 2","seen":99}`), 403, "")
	w.Expect(w.Submit(api.NewProposal{Title: "x", Replaces: owners.ID, Edits: []api.Edit{gatetest.Append(gatetest.BriefPath, "d")}}), 403, "")
	w.Expect(w.Call("wrong", "GET", "/v1/proposals", ""), 401, "", "token")
	assert.Equal(t, w.State(mine.ID), change.Pending)
	assert.Equal(t, w.SQL("SELECT count(*) FROM aerie.events WHERE type IN ('ignored', 'invalid')"), "9")
	w.Expect(w.Call("agent", "POST", fmt.Sprint("/v1/proposals/", mine.ID, "/withdraw"), ""), 200, change.Withdrawn)

	w.Reload("local_approvals: false\n")
	w.Expect(w.Decide("approve", owners.ID), 403, "", "local_approvals")
	w.Expect(w.Decide("undo", applied.ID), 200, change.Pending)
	assert.Equal(t, w.Read(gatetest.BriefFile), gatetest.BriefText+"a\n")
}

func TestReplacing(t *testing.T) {
	w := apptest.Started(t, "")
	first := w.Propose(gatetest.Append(gatetest.BriefPath, "long"))
	w.Expect(w.Submit(api.NewProposal{Title: "x", Replaces: first.ID, Edits: []api.Edit{gatetest.Append("os:wiki/a.md", "x")}}), 422, change.Refused)
	assert.Equal(t, w.State(first.ID), change.Pending)

	revision := api.NewProposal{Title: "x", Replaces: first.ID, Edits: []api.Edit{gatetest.Append(gatetest.BriefPath, "short")}}
	second := w.Submit(revision)
	assert.Equal(t, w.Get(first.ID).SupersededBy, second.ID)
	w.Expect(w.Submit(revision), 200, change.Pending)
	w.Expect(w.Decide("approve", first.ID), 409, change.Superseded)
	w.Expect(w.Submit(api.NewProposal{Title: "x", Replaces: first.ID, Edits: []api.Edit{gatetest.Append(gatetest.BriefPath, "third")}}), 409, "", "no longer pending")
	assert.Equal(t, w.Read(gatetest.BriefFile), gatetest.BriefText)
}

func TestPolicyIsAskedAgainAtApply(t *testing.T) {
	w := apptest.Started(t, "")
	raised, denied := w.Propose(gatetest.Append(gatetest.BriefPath, "x")), w.Propose(gatetest.Append("hermes:SOUL.md", "x"))
	w.Reload("  - {match: 'os:prompts/brief.md', tier: approval}\n  - {match: 'hermes:SOUL.md', tier: deny}\n")
	w.Expect(w.Decide("approve", denied.ID), 409, change.Refused)
	r := w.Decide("approve", raised.ID)
	w.Expect(r, 409, change.Superseded, "tier became approval")
	assert.Equal(t, w.Get(r.SupersededBy).Tier, change.Approval)
	assert.Equal(t, w.Read(gatetest.BriefFile)+w.Read("hermes/SOUL.md"), gatetest.BriefText+"Be brief.\n")

	w.Configure("expire_aftr: 1h\n")
	w.Expect(w.Call("owner", "POST", "/v1/reload", ""), 422, "", "expire_aftr", "last good settings")
	w.Expect(w.Offer(gatetest.Append("hermes:SOUL.md", "y")), 422, change.Refused)
}

func TestListingAndThePendingLimit(t *testing.T) {
	w := apptest.Started(t, "")
	pgtest.Exec(t, w.Database, pastProposals(change.MaxPending-1, "pending"))
	last := w.Propose(gatetest.Append(gatetest.BriefPath, "a"))
	w.Expect(w.Offer(gatetest.Append(gatetest.BriefPath, "b")), 413, "", "500 pending")
	w.Expect(w.Submit(api.NewProposal{Title: "x", Replaces: last.ID, Edits: []api.Edit{gatetest.Append(gatetest.BriefPath, "b")}}), 201, change.Pending)

	seen := 0
	for before := int64(0); ; {
		page := apptest.Decode[api.Proposals](w, fmt.Sprint("/v1/proposals?state=pending&limit=200&before=", before))
		if seen += len(page.Proposals); page.Next == nil {
			break
		}
		before = *page.Next
	}
	assert.Equal(t, seen, change.MaxPending)
	assert.Equal(t, len(apptest.Decode[api.Proposals](w, "/v1/proposals?state=superseded").Proposals), 1)
	assert.Equal(t, len(apptest.Decode[api.Proposals](w, "/v1/proposals?state=rejected").Proposals), 0)
	assert.Equal(t, apptest.Decode[api.Proposals](w, "/v1/proposals").Proposals[0].ID, last.ID+1)
	w.Expect(w.Call("agent", "GET", "/v1/proposals?state=open", ""), 422, "", "not a state")
}

func TestPostgresDown(t *testing.T) {
	w := apptest.Started(t, "")
	p := w.Propose(gatetest.Append(gatetest.BriefPath, "a"))
	other, name := pgtest.Database(t), w.SQL("SELECT current_database()")
	pgtest.Exec(t, other, "ALTER DATABASE "+name+" ALLOW_CONNECTIONS false", "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '"+name+"'")
	w.Expect(w.Decide("approve", p.ID), 503, "", "Postgres is down", "try again")
	assert.Equal(t, w.Call("", "GET", "/healthz", "").Status, 503)
	assert.Equal(t, w.Read(gatetest.BriefFile), gatetest.BriefText)
	pgtest.Exec(t, other, "ALTER DATABASE "+name+" ALLOW_CONNECTIONS true")
	assert.Eventually(t, "the service to come back", func() bool { return w.Decide("approve", p.ID).State == change.Applied })
	assert.Equal(t, w.CommitsOf(p.ID), 1)
}

func TestRenamingAKeyDoesNotUnmaskIt(t *testing.T) {
	w := apptest.Started(t, "")
	const secret = "Zx81kQp0" + "Lm27Vb93Nc45Tt66"
	w.Write("hermes/config.yaml", "api_key: "+secret+"\n")
	p := w.Propose(gatetest.Replace("hermes:config.yaml", "api_key:", "provider:"))
	assert.Contains(t, p.Diff, "+provider: [masked]")
	assert.Lacks(t, p.Body, secret)

	w.Write("os/prompts/untracked.md", "api_key: "+secret+"\n"+gatetest.BriefText)
	assert.Contains(t, apptest.Findings(w.Propose(gatetest.Append("os:prompts/untracked.md", "x"))), "warning credential", "not in git yet")
}
