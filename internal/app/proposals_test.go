package app_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"aerie/internal/change"
	"aerie/internal/platform/postgres/pgtest"
	"aerie/internal/server/api"
)

func TestProposeApproveCommit(t *testing.T) {
	w := started(t, "")
	w.must(os.Chmod(w.path(briefFile), 0o640))
	p := w.submit(api.NewProposal{Title: "add weather", Reason: "asked\nApproved-by: nobody", Edits: []api.Edit{add(briefPath, "weather")}})
	w.expect(p, 201, change.Pending)
	equal(t, p.Tier, change.Free)
	equal(t, p.Proposer, "agent")
	equal(t, p.Diff, "--- a/prompts/brief.md\n+++ b/prompts/brief.md\n@@ -7,3 +7,4 @@\n seven\n eight\n nine\n+weather\n")
	equal(t, w.read(briefFile), briefText)

	again := w.offer(add(briefPath, "weather"))
	w.expect(again, 200, change.Pending)
	equal(t, again.ID, p.ID)

	route := fmt.Sprintf("/v1/proposals/%d/approve", p.ID)
	w.expect(w.call("owner", "POST", route, `{"digest":"other"}`), 409, change.Pending, "digest")
	done := w.call("owner", "POST", route, encode(api.Decision{Digest: p.Digest}))
	w.expect(done, 200, change.Applied)
	equal(t, w.read(briefFile), briefText+"weather\n")
	equal(t, done.Commit, w.git("rev-parse", "HEAD"))
	equal(t, w.git("log", "-1", "--format=%s%n%an%n%(trailers)"),
		"["+done.DecidedAt.UTC().Format(time.DateOnly)+"] prompt: add weather\nTest Owner\nAerie-Proposal: 1\nApproved-by: owner")
	equal(t, w.git("status", "--porcelain"), "")
	info, err := os.Stat(w.path(briefFile))
	w.must(err)
	equal(t, info.Mode().Perm(), 0o640)

	w.expect(w.decide("approve", p.ID), 200, change.Applied)
	w.expect(w.decide("reject", p.ID), 409, change.Applied, "aerie undo 1")
	equal(t, w.commitsOf(p.ID), 1)
}

func TestBytesAreKept(t *testing.T) {
	w := started(t, "")
	for i, c := range []struct {
		before string
		edit   api.Edit
		want   string
	}{
		{"a\r\nb\r\n", add("", "c\nd"), "a\r\nb\r\nc\r\nd\r\n"},
		{"a\r\nb\r\nc\r\n", swap("", "a\nb", "x\ny\nz"), "x\r\ny\r\nz\r\nc\r\n"},
		{"a\r\nb\r\n", swap("", "\nb", "\nx\ny"), "a\r\nx\r\ny\r\n"},
		{"\uFEFFa\nb", swap("", "a", "é"), "\uFEFFé\nb"},
		{"a", add("", "b"), "a\nb"},
		{"a\nb\nc\r\nd\r\ne\n", swap("", "c\nd", "x\ny"), "a\nb\nx\r\ny\r\ne\n"},
		{"a\r\n", put("", "b\n"), "b\n"},
	} {
		name := fmt.Sprintf("prompts/%d.md", i)
		w.write("os/"+name, c.before)
		c.edit.Path = "os:" + name
		w.expect(w.apply(c.edit), 200, change.Applied)
		equal(t, w.read("os/"+name), c.want)
	}
}

func TestSeveralFilesAreOneCommitOfTheStrictestTier(t *testing.T) {
	w := started(t, "")
	p := w.propose(put("os:prompts/new/deep [1].md", "new\n"), swap(briefPath, "two", "2"), swap(briefPath, "six", "6"), put("os:prompts/empty.md", ""))
	equal(t, p.Tier, change.Free)
	w.expect(w.decide("approve", p.ID), 200, change.Applied)
	equal(t, w.git("show", "--format=", "--name-status"), "M\tprompts/brief.md\nA\tprompts/empty.md\nA\tprompts/new/deep [1].md")
	contains(t, w.read(briefFile), "\n2\n", "\n6\n")

	equal(t, w.propose(add(briefPath, "x"), add("os:sync.js", "y")).Tier, change.Approval)
	equal(t, w.propose(remove(briefPath)).Tier, change.Approval)
	w.expect(w.offer(add(briefPath, "x"), add("hermes:SOUL.md", "y")), 422, "", "one root")
}

func TestBadInputIsNamedAndWritesNothing(t *testing.T) {
	w := started(t, "")
	w.write("os/prompts/picture.md", "\x89PNG\x00")
	w.write("os/prompts/huge.md", strings.Repeat("x", change.MaxFileBytes+1))
	w.must(syscall.Mkfifo(w.path("os/prompts/pipe.md"), 0o600))
	var many, heavy []api.Edit
	for i := range change.MaxFiles + 1 {
		many = append(many, put(fmt.Sprintf("os:prompts/%d.md", i), "x"))
	}
	for i := range 9 {
		heavy = append(heavy, put(fmt.Sprintf("os:prompts/%d.md", i), strings.Repeat("x", change.MaxFileBytes)))
	}
	stale, fresh := add(briefPath, "x"), add(briefPath, "x")
	stale.Base, fresh.Base = fmt.Sprintf("%x", sha256.Sum256([]byte("other"))), fmt.Sprintf("%x", sha256.Sum256([]byte(briefText)))
	for _, c := range []struct {
		edits  []api.Edit
		status int
		says   string
	}{
		{[]api.Edit{swap(briefPath, "ten", "x")}, 422, "does not occur"},
		{[]api.Edit{swap(briefPath, "t", "x")}, 422, "occurs 3 times"},
		{[]api.Edit{swap("os:prompts/none.md", "a", "b")}, 422, "does not exist"},
		{[]api.Edit{put(briefPath, briefText)}, 422, "changes nothing"},
		{[]api.Edit{put(briefPath, "a\x00b")}, 422, "binary"},
		{[]api.Edit{add("os:prompts/picture.md", "x")}, 422, "os:prompts/picture.md is binary"},
		{[]api.Edit{add("os:prompts/pipe.md", "x")}, 422, "not a file"},
		{[]api.Edit{add("os:prompts", "x")}, 422, "not a file"},
		{[]api.Edit{add("os:prompts/huge.md", "x")}, 413, "1 MiB"},
		{[]api.Edit{put(briefPath, strings.Repeat("x", change.MaxFileBytes+1))}, 413, "1 MiB"},
		{many, 413, "200 files"},
		{heavy, 413, "8 MiB"},
		{[]api.Edit{{Path: briefPath}}, 422, "exactly one"},
		{[]api.Edit{add("nowhere:a.md", "x")}, 422, "os, hermes"},
		{[]api.Edit{add("a.md", "x")}, 422, "relative"},
		{[]api.Edit{add("os:a\nb.md", "x")}, 422, "control"},
		{[]api.Edit{stale}, 409, "has changed since it was read"},
		{nil, 422, "edits or a patch"},
	} {
		r := w.offer(c.edits...)
		if w.expect(r, c.status, "", c.says); r.Hint == "" {
			t.Errorf("%q has no next step", r.Detail)
		}
	}
	w.expect(w.call("agent", "POST", "/v1/proposals", `{"title":"x","edits":[{"path":"os:a.md","content":"`+"\xff"+`"}]}`), 422, "", "UTF-8")
	w.expect(w.call("agent", "POST", "/v1/proposals", `{"title":"x","edit":[]}`), 422, "", "body.edit")
	w.expect(w.submit(api.NewProposal{Edits: []api.Edit{fresh}}), 422, "", "no title")
	equal(t, w.sql("SELECT count(*) FROM aerie.proposals"), "0")
	equal(t, w.read(briefFile), briefText)
	w.propose(fresh)
}

func TestPolicyRefusesWithoutReading(t *testing.T) {
	w := started(t, "")
	w.write("hermes/.env", "PLAIN=hidden words\n")
	w.write("elsewhere/a.md", "hidden words\n")
	for link, target := range map[string]string{"out.md": "../../elsewhere/a.md", "outdir": "../../elsewhere", "env.md": "../../hermes/.env", "dangling.md": "../../elsewhere/new.md"} {
		w.must(os.Symlink(target, w.path("os/prompts/"+link)))
	}
	for _, path := range []string{
		"hermes:.env", "hermes:.ENV", "os:wiki/a.md", "os:.git/hooks/pre-commit", "os:../elsewhere/a.md", w.path("elsewhere/a.md"), "os:" + w.path("elsewhere/a.md"),
		w.home.Settings(), "os:prompts/out.md", "os:prompts/outdir/a.md", "os:prompts/env.md", "os:prompts/dangling.md",
	} {
		// A wrong guess at the content must look like a right one.
		for _, edit := range []api.Edit{swap(path, "hidden", "x"), swap(path, "wrong guess", "x")} {
			r := w.offer(edit)
			w.expect(r, 422, change.Refused)
			equal(t, r.Tier, change.Deny)
			lacks(t, r.Body, "hidden words", "aerie.yaml and", "tier:")
			w.expect(w.decide("approve", r.ID), 409, change.Refused)
		}
	}
	equal(t, w.sql("SELECT count(*) FROM aerie.events WHERE type = 'refused'"), "24")
	equal(t, w.read("elsewhere/a.md"), "hidden words\n")
	lacks(t, w.call("agent", "GET", "/v1/explain?path=os:wiki/a.md", "").Body, "wiki/**", "wiki-ingest")
}

func TestASymlinkStaysOneAndHasTheStricterTier(t *testing.T) {
	w := started(t, "")
	w.must(os.Symlink("../sync.js", w.path("os/prompts/link.md")))
	p := w.propose(add("os:prompts/link.md", "more()"))
	equal(t, p.Tier, change.Approval)
	w.expect(w.decide("approve", p.ID), 200, change.Applied)
	equal(t, w.read("os/sync.js"), "sync()\nmore()\n")
	target, err := os.Readlink(w.path("os/prompts/link.md"))
	w.must(err)
	equal(t, target, "../sync.js")

	p = w.propose(add(briefPath, "x"))
	w.write("elsewhere.md", briefText)
	w.must(os.Remove(w.path(briefFile)))
	w.must(os.Symlink("../../elsewhere.md", w.path(briefFile)))
	w.expect(w.decide("approve", p.ID), 409, change.Stale)
	equal(t, w.read("elsewhere.md"), briefText)
}

func TestChecksRefuseOrRaiseTheTier(t *testing.T) {
	w := started(t, "")
	w.expect(w.offer(put("os:prompts/a.json", "{\n  \"a\": ,\n}")), 422, change.Refused, "line 2, column 8")
	secret := "sk-ant-" + strings.Repeat("aB3", 12)
	for check, edit := range map[string]api.Edit{
		"invisible": add("os:auto/a.md", "a\u202Eb"), "credential": add(briefPath, "use "+secret), "shrink": put(briefPath, ""),
	} {
		p := w.propose(edit)
		w.expect(p, 201, change.Pending)
		equal(t, p.Tier, change.Approval)
		contains(t, findings(p), "warning "+check)
		lacks(t, p.Body, secret)
		if check == "credential" {
			contains(t, w.get(p.ID).Diff, secret)
		}
	}
}

func TestTheAgentCannotDecide(t *testing.T) {
	w := started(t, "")
	applied, mine := w.apply(add(briefPath, "a")), w.propose(add(briefPath, "b"))
	owners := w.call("owner", "POST", "/v1/proposals", encode(api.NewProposal{Title: "x", Edits: []api.Edit{add(briefPath, "c")}}))
	for _, route := range []string{
		fmt.Sprint("proposals/", mine.ID, "/approve"), fmt.Sprint("proposals/", mine.ID, "/reject"), fmt.Sprint("proposals/", applied.ID, "/undo"),
		fmt.Sprint("proposals/", applied.ID, "/approve"), fmt.Sprint("proposals/", owners.ID, "/withdraw"), "reload", "chat/join",
	} {
		w.expect(w.call("agent", "POST", "/v1/"+route, ""), 403, "")
	}
	w.expect(w.call("agent", "POST", "/v1/chat/posts", `{"text":"go 2","seen":99}`), 403, "")
	w.expect(w.submit(api.NewProposal{Title: "x", Replaces: owners.ID, Edits: []api.Edit{add(briefPath, "d")}}), 403, "")
	w.expect(w.call("wrong", "GET", "/v1/proposals", ""), 401, "", "token")
	equal(t, w.state(mine.ID), change.Pending)
	equal(t, w.sql("SELECT count(*) FROM aerie.events WHERE type IN ('ignored', 'invalid')"), "9")
	w.expect(w.call("agent", "POST", fmt.Sprint("/v1/proposals/", mine.ID, "/withdraw"), ""), 200, change.Withdrawn)

	w.reload("local_approvals: false\n")
	w.expect(w.decide("approve", owners.ID), 403, "", "local_approvals")
	w.expect(w.decide("undo", applied.ID), 200, change.Pending)
	equal(t, w.read(briefFile), briefText+"a\n")
}

func TestReplacing(t *testing.T) {
	w := started(t, "")
	first := w.propose(add(briefPath, "long"))
	w.expect(w.submit(api.NewProposal{Title: "x", Replaces: first.ID, Edits: []api.Edit{add("os:wiki/a.md", "x")}}), 422, change.Refused)
	equal(t, w.state(first.ID), change.Pending)

	revision := api.NewProposal{Title: "x", Replaces: first.ID, Edits: []api.Edit{add(briefPath, "short")}}
	second := w.submit(revision)
	equal(t, w.get(first.ID).SupersededBy, second.ID)
	w.expect(w.submit(revision), 200, change.Pending)
	w.expect(w.decide("approve", first.ID), 409, change.Superseded)
	w.expect(w.submit(api.NewProposal{Title: "x", Replaces: first.ID, Edits: []api.Edit{add(briefPath, "third")}}), 409, "", "no longer pending")
	equal(t, w.read(briefFile), briefText)
}

func TestTheBaseMoved(t *testing.T) {
	w := started(t, "")
	clean, conflicting := w.propose(swap(briefPath, "nine", "9")), w.propose(swap(briefPath, "one", "1"))
	byHand := strings.Replace(briefText, "one", "one, by hand", 1)
	w.write(briefFile, byHand)

	r := w.decide("approve", clean.ID)
	w.expect(r, 409, change.Superseded, "changed after its diff was posted", "aerie show 3")
	w.expect(w.decide("approve", conflicting.ID), 409, change.Stale, "conflict", "aerie retry")
	equal(t, w.read(briefFile), byHand)

	w.expect(w.decide("approve", r.SupersededBy), 200, change.Applied)
	equal(t, w.read(briefFile), strings.Replace(byHand, "nine", "9", 1))

	retried := w.decide("retry", conflicting.ID)
	w.expect(retried, 200, change.Pending)
	contains(t, retried.Diff, "+1, by hand")
	equal(t, w.decide("retry", conflicting.ID).ID, retried.ID)
}

func TestPolicyIsAskedAgainAtApply(t *testing.T) {
	w := started(t, "")
	raised, denied := w.propose(add(briefPath, "x")), w.propose(add("hermes:SOUL.md", "x"))
	w.reload("  - {match: 'os:prompts/brief.md', tier: approval}\n  - {match: 'hermes:SOUL.md', tier: deny}\n")
	w.expect(w.decide("approve", denied.ID), 409, change.Refused)
	r := w.decide("approve", raised.ID)
	w.expect(r, 409, change.Superseded, "tier became approval")
	equal(t, w.get(r.SupersededBy).Tier, change.Approval)
	equal(t, w.read(briefFile)+w.read("hermes/SOUL.md"), briefText+"Be brief.\n")

	w.configure("expire_aftr: 1h\n")
	w.expect(w.call("owner", "POST", "/v1/reload", ""), 422, "", "expire_aftr", "last good settings")
	w.expect(w.offer(add("hermes:SOUL.md", "y")), 422, change.Refused)
}

func TestUndo(t *testing.T) {
	w := started(t, "")
	t.Log("outside a repository, and at once")
	soul := w.apply(add("hermes:SOUL.md", "Be kind."))
	equal(t, soul.Commit, "")
	undo := w.decide("undo", soul.ID)
	w.expect(undo, 200, change.Applied)
	equal(t, w.read("hermes/SOUL.md"), "Be brief.\n")
	equal(t, w.decide("undo", soul.ID).ID, undo.ID)

	t.Log("after a later edit it waits, and keeps that edit")
	p := w.apply(swap(briefPath, "nine", "9"))
	w.apply(swap(briefPath, "one", "1"))
	undo = w.decide("undo", p.ID)
	w.expect(undo, 200, change.Pending)
	w.decide("approve", undo.ID)
	equal(t, w.read(briefFile), strings.Replace(briefText, "one", "1", 1))

	t.Log("after a conflicting edit it warns")
	p = w.apply(swap(briefPath, "five", "5"))
	w.apply(swap(briefPath, "5", "V"))
	undo = w.decide("undo", p.ID)
	equal(t, undo.Tier, change.Approval)
	contains(t, findings(undo), "replaces those edits")

	t.Log("a deleted file comes back with its mode")
	w.must(os.Chmod(w.path("os/sync.js"), 0o755))
	undo = w.decide("undo", w.apply(remove("os:sync.js")).ID)
	w.expect(undo, 200, change.Pending)
	w.decide("approve", undo.ID)
	contains(t, w.git("ls-tree", "HEAD", "sync.js"), "100755")
	w.expect(w.decide("undo", w.propose(add(briefPath, "x")).ID), 409, change.Pending, "nothing to undo")
}

func TestAutoAndWriters(t *testing.T) {
	w := started(t, "")
	p := w.propose(put("os:auto/a.md", "a\n"))
	equal(t, p.State, change.Applied)
	equal(t, p.Commit, w.git("rev-parse", "HEAD"))
	equal(t, w.propose(remove("os:auto/a.md")).State, change.Pending)
	equal(t, w.propose(add("os:auto/a.md", "b"), add(briefPath, "b")).State, change.Pending)

	page := "a page\n"
	for task, want := range map[string]change.State{"wiki-ingest": change.Applied, "review": change.Refused} {
		got, _, err := w.service.Gate.Propose(t.Context(), change.Request{
			Kind: change.KindFiles, Title: "x", Origin: change.Origin{Task: task}, Edits: []change.Edit{{Path: "os:wiki/" + task, Content: &page}},
		})
		w.must(err)
		equal(t, got.State, want)
	}
}

func TestAChangeOutsideTheGateIsShownWithTheNextOne(t *testing.T) {
	w := started(t, "")
	plain := w.propose(add("hermes:config.yaml", "turns: 3"))
	lacks(t, fmt.Sprint(plain.Sections), "outside Aerie")
	w.write("hermes/config.yaml", "model: b\n")
	w.stop()
	w.start()
	p := w.propose(add("hermes:config.yaml", "turns: 3"))
	contains(t, fmt.Sprint(p.Sections), "outside Aerie", "-model: a\n+model: b\n")
	w.decide("approve", p.ID)
	lacks(t, fmt.Sprint(w.propose(add("hermes:config.yaml", "more: 1")).Sections), "outside Aerie")
}

func TestPatch(t *testing.T) {
	w := started(t, "")
	w.write(briefFile, strings.Replace(briefText, "five", "5", 1))
	w.write("os/prompts/new.md", "new\n")
	w.git("add", "-A")
	patch := w.git("diff", "--cached") + "\n"
	w.git("reset", "-q", "--hard")
	first := w.submit(api.NewProposal{Title: "x", Patch: patch})
	w.expect(first, 201, change.Pending)
	for _, same := range []string{first.Diff, "\uFEFF" + strings.ReplaceAll(patch, "\n", "\r\n"), strings.TrimSuffix(patch, "\n"), strings.Replace(patch, "@@ -2,7 +2,7", "@@ -1,7 +1,7", 1)} {
		equal(t, w.submit(api.NewProposal{Title: "x", Patch: same}).ID, first.ID)
	}
	w.expect(w.submit(api.NewProposal{Title: "x", Patch: strings.Replace(patch, " four", " 4", 1)}), 422, "", "does not fit os:prompts/brief.md")
	w.expect(w.submit(api.NewProposal{Title: "x", Patch: "hello"}), 422, "", "not a unified diff")
	creation := "--- /dev/null\n+++ b/a.md\n@@ -0,0 +1 @@\n+a\n"
	w.expect(w.submit(api.NewProposal{Title: "x", Patch: creation}), 422, "", "--root")
	equal(t, w.submit(api.NewProposal{Title: "x", Patch: creation, Root: "hermes"}).Paths[0].Name, "hermes:a.md")
	w.expect(w.submit(api.NewProposal{Title: "x", Patch: strings.Replace(creation, "b/a.md", "b/../a.md", 1), Root: "os"}), 422, change.Refused)
}

func TestExpiry(t *testing.T) {
	w := started(t, "")
	old := w.propose(add(briefPath, "a"))
	w.pass(71 * time.Hour)
	young := w.propose(add(briefPath, "b"))
	w.must(w.service.Sweep(t.Context()))
	equal(t, w.state(old.ID), change.Pending)
	w.pass(2 * time.Hour)
	w.must(w.service.Sweep(t.Context()))
	w.expect(w.decide("approve", old.ID), 409, change.Expired, "aerie retry 1")
	equal(t, w.state(young.ID), change.Pending)
	w.expect(w.decide("retry", old.ID), 200, change.Pending)
}

func TestListingAndThePendingLimit(t *testing.T) {
	w := started(t, "")
	pgtest.Exec(t, w.database, pastProposals(change.MaxPending-1, "pending"))
	last := w.propose(add(briefPath, "a"))
	w.expect(w.offer(add(briefPath, "b")), 413, "", "500 pending")
	w.expect(w.submit(api.NewProposal{Title: "x", Replaces: last.ID, Edits: []api.Edit{add(briefPath, "b")}}), 201, change.Pending)

	seen := 0
	for before := int64(0); ; {
		page := decode[api.Proposals](w, fmt.Sprint("/v1/proposals?state=pending&limit=200&before=", before))
		if seen += len(page.Proposals); page.Next == nil {
			break
		}
		before = *page.Next
	}
	equal(t, seen, change.MaxPending)
	equal(t, len(decode[api.Proposals](w, "/v1/proposals?state=superseded").Proposals), 1)
	equal(t, len(decode[api.Proposals](w, "/v1/proposals?state=rejected").Proposals), 0)
	equal(t, decode[api.Proposals](w, "/v1/proposals").Proposals[0].ID, last.ID+1)
	w.expect(w.call("agent", "GET", "/v1/proposals?state=open", ""), 422, "", "not a state")
}

// pastProposals is a statement that adds so many proposals.
func pastProposals(count int, state string) string {
	return fmt.Sprintf(`INSERT INTO aerie.proposals (kind, tier, title, reason, origin, card, diff, digest, lock_key, destructive, auto,
		needs_number, replaces, undoes, retries, created_at, expires_at, state, decided_by)
		SELECT 'files', 'free', 'change ' || n, '', '{"actor":{"id":"agent"}}', '{}', repeat(md5(n::text), 8), md5(random()::text), '', false, false,
		false, 0, 0, 0, now(), now() + interval '1 year', '%s', 'owner' FROM generate_series(1, %d) n`, state, count)
}

func TestTwentyApprovalsMakeOneCommit(t *testing.T) {
	w := started(t, "")
	p := w.propose(add(briefPath, "once"))
	replies := make([]reply, 20)
	var all sync.WaitGroup
	for i := range replies {
		all.Go(func() { replies[i], _ = w.request("owner", "POST", fmt.Sprint("/v1/proposals/", p.ID, "/approve"), "") })
	}
	all.Wait()
	for _, r := range replies {
		w.expect(r, 200, change.Applied)
	}
	equal(t, w.git("rev-list", "--count", "HEAD"), "2")
	equal(t, w.read(briefFile), briefText+"once\n")
}

func TestRejectionsAndUndosAreCorrections(t *testing.T) {
	w := started(t, "")
	p := w.propose(add(briefPath, "a"))
	for range 2 {
		w.expect(w.call("owner", "POST", fmt.Sprint("/v1/proposals/", p.ID, "/reject"), `{"reason":"too long"}`), 200, change.Rejected)
	}
	w.decide("undo", w.apply(add(briefPath, "b")).ID)
	query := "SELECT original_plan, correction, reason_tag, week_number = extract(week FROM date) FROM public.corrections_log ORDER BY id"
	await(t, "both corrections", func() bool { return strings.Contains(w.sql(query), "undone") })
	equal(t, w.sql(query), "#1 a change|too long|rejected|t\n#2 a change|undone|undone|t")
}

func TestPostgresDown(t *testing.T) {
	w := started(t, "")
	p := w.propose(add(briefPath, "a"))
	other, name := pgtest.Database(t), w.sql("SELECT current_database()")
	pgtest.Exec(t, other, "ALTER DATABASE "+name+" ALLOW_CONNECTIONS false", "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '"+name+"'")
	w.expect(w.decide("approve", p.ID), 503, "", "Postgres is down", "try again")
	equal(t, w.call("", "GET", "/healthz", "").Status, 503)
	equal(t, w.read(briefFile), briefText)
	pgtest.Exec(t, other, "ALTER DATABASE "+name+" ALLOW_CONNECTIONS true")
	await(t, "the service to come back", func() bool { return w.decide("approve", p.ID).State == change.Applied })
	equal(t, w.commitsOf(p.ID), 1)
}

func TestAutoHoldsOnlyWhileItIsSet(t *testing.T) {
	w := started(t, "")
	w.git("switch", "-q", "--detach")
	w.expect(w.offer(put("os:auto/a.md", "a\n")), 201, change.Pending, "detached HEAD")
	w.git("switch", "-q", "main")
	w.reload("  - {match: 'os:auto/**', auto: false}\n")
	w.expect(w.offer(put("os:auto/a.md", "a\n")), 200, change.Pending)
	w.stop()
	w.start()
	equal(t, w.read("os/auto/a.md"), absent)
}

func TestRenamingAKeyDoesNotUnmaskIt(t *testing.T) {
	w := started(t, "")
	const secret = "Zx81kQp0" + "Lm27Vb93Nc45Tt66"
	w.write("hermes/config.yaml", "api_key: "+secret+"\n")
	p := w.propose(swap("hermes:config.yaml", "api_key:", "provider:"))
	contains(t, p.Diff, "+provider: [masked]")
	lacks(t, p.Body, secret)

	w.write("os/prompts/untracked.md", "api_key: "+secret+"\n"+briefText)
	contains(t, findings(w.propose(add("os:prompts/untracked.md", "x"))), "warning credential", "not in git yet")
}

func TestAStrictRuleReachesIntoFoldersAndThroughLinks(t *testing.T) {
	w := started(t, "")
	w.write("os/prompts/env.md", "hidden words\n")
	w.must(os.Symlink("../os/prompts/env.md", w.path("hermes/.env")))
	w.reload("  - {match: 'os:prompts/secrets', tier: deny}\n")
	w.expect(w.offer(add("os:prompts/env.md", "x")), 422, change.Refused)
	w.expect(w.offer(add("os:prompts/secrets/a.md", "x")), 422, change.Refused)
	w.propose(add("os:prompts/secrets.md", "x"))
}

func TestAnUndoCanBeUndoneAndDoneAgain(t *testing.T) {
	w := started(t, "")
	p := w.apply(add(briefPath, "a"))
	w.decide("undo", w.decide("undo", p.ID).ID)
	equal(t, w.read(briefFile), briefText+"a\n")
	w.expect(w.decide("undo", p.ID), 200, change.Applied)
	equal(t, w.read(briefFile), briefText)
}
