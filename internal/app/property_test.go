package app_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"aerie/internal/change"
	"aerie/internal/server/api"
)

func randomText(random *rand.Rand) string {
	lines := []string{"a", "b", "c", "", " ", "\t", "--- a/x", "+++ b/x", "@@ -1 +1 @@", `\ No newline at end of file`, "```", "é 日本 🦅", "trailing  "}
	var b strings.Builder
	if random.IntN(8) == 0 {
		b.WriteString("\uFEFF")
	}
	endings := [][]string{{"\n"}, {"\r\n"}, {"\n", "\r\n"}}[random.IntN(3)]
	for range random.IntN(4) * random.IntN(8) {
		b.WriteString(lines[random.IntN(len(lines))] + endings[random.IntN(len(endings))])
	}
	if random.IntN(4) == 0 {
		b.WriteString("no last newline")
	}
	return b.String()
}

func TestTheShownDiffIsWhatIsApplied(t *testing.T) {
	w := started(t, "")
	w.run("cp", "-R", w.path("os"), w.path("twin"))
	random := rand.New(rand.NewPCG(1, 2))
	names := []string{"prompts/a.md", "prompts/with space.md", "prompts/café/ü.md", "b/a.md"}
	for range 60 {
		var edits []api.Edit
		for _, i := range random.Perm(len(names))[:1+random.IntN(3)] {
			path := "os:" + names[i]
			edits = append(edits, []api.Edit{put(path, randomText(random)), put(path, randomText(random)), add(path, randomText(random)), remove(path)}[random.IntN(4)])
		}
		p := w.offer(edits...)
		if p.Status != 201 { // it deletes what is not there, or changes nothing
			continue
		}
		if out, err := w.try(p.Diff, "git", "-C", w.path("twin"), "apply"); err != nil {
			t.Fatalf("%v: %s\n%s", err, out, p.Diff)
		}
		w.expect(w.decide("approve", p.ID), 200, change.Applied)
		for _, name := range names {
			equal(t, w.read("os/"+name), w.read("twin/"+name))
		}
	}
	equal(t, w.git("status", "--porcelain"), "")
	equal(t, w.sql("SELECT count(*) > 30 FROM aerie.proposals WHERE state = 'applied'"), "t")
}

func TestNothingIsAppliedTwiceOrWithoutAYes(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := started(t, "")
			random := rand.New(rand.NewPCG(seed, 3))
			yes := map[int64]bool{} // the proposals that were given a valid yes while pending
			newest, local := int64(0), true
			for step := range 150 {
				id := max(newest-random.Int64N(4), 1)
				p := w.get(id)
				route := func(verb string) string { return fmt.Sprintf("/v1/proposals/%d/%s", id, verb) }
				path := []string{briefPath, "os:prompts/other.md", "os:sync.js"}[random.IntN(3)]
				open := local && p.State == change.Pending
				switch random.IntN(16) {
				case 0, 1, 2, 3:
					w.offer(add(path, fmt.Sprint("mark ", step)))
				case 4:
					w.submit(api.NewProposal{Title: "x", Replaces: id, Edits: []api.Edit{add(path, fmt.Sprint("mark ", step))}})
				case 5, 6:
					yes[id] = yes[id] || open
					w.decide("approve", id)
				case 7:
					w.call("agent", "POST", route([]string{"approve", "undo", "withdraw"}[random.IntN(3)]), "")
					w.call("owner", "POST", route("approve"), `{"digest":"another"}`)
				case 8:
					w.decide([]string{"reject", "retry", "retry"}[random.IntN(3)], id)
				case 9:
					if undo := w.decide("undo", id); undo.ID > newest && local && undo.Tier == change.Free {
						yes[undo.ID] = true
					}
				case 10, 11:
					word := []string{"go", "ok", "go to", "ok but"}[random.IntN(4)]
					yes[id] = yes[id] || (open && (word == "go" || (word == "ok" && p.Tier == change.Free)))
					page, err := w.service.Chat.Join(t.Context())
					w.must(err)
					_, err = w.service.Chat.Say(t.Context(), fmt.Sprint(word, " ", id), page.Next)
					w.must(err)
				case 12:
					w.write(briefFile, fmt.Sprintln("by hand", step)+w.read(briefFile))
				case 13:
					w.pass(30 * time.Hour)
					w.must(w.service.Sweep(t.Context()))
				case 14:
					local = !local || random.IntN(2) == 0
					w.reload(fmt.Sprintln("local_approvals:", local))
				case 15:
					w.stop()
					w.start()
				}
				if all := decode[api.Proposals](w, "/v1/proposals?limit=1").Proposals; len(all) > 0 {
					newest = all[0].ID
				}
			}

			applied := 0
			for _, p := range decode[api.Proposals](w, "/v1/proposals?limit=1000").Proposals {
				want := 0
				if p.State == change.Applied {
					want, applied = 1, applied+1
				}
				if got := w.commitsOf(p.ID); got != want || (want == 1 && !yes[p.ID]) {
					t.Errorf("proposal %d is %s with %d commits; it had a yes: %t", p.ID, p.State, got, yes[p.ID])
				}
			}
			if applied < 3 {
				t.Errorf("only %d proposals were applied, so this seed shows little", applied)
			}
			entries, err := os.ReadDir(w.path("os/prompts"))
			w.must(err)
			lacks(t, fmt.Sprint(entries), ".tmp")
			equal(t, decode[change.Audit](w, "/v1/audit").OK, true)
		})
	}
}
