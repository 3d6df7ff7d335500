package app_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
	"aerie/internal/server/api"
)

func TestNothingIsAppliedTwiceOrWithoutAYes(t *testing.T) {
	assert.Slow(t)
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := apptest.Started(t, "")
			random := rand.New(rand.NewPCG(seed, 3))
			yes := map[int64]bool{} // the proposals that were given a valid yes while pending
			newest, local := int64(0), true
			for step := range 150 {
				id := max(newest-random.Int64N(4), 1)
				p := w.Get(id)
				route := func(verb string) string { return fmt.Sprintf("/v1/proposals/%d/%s", id, verb) }
				path := []string{gatetest.BriefPath, "os:prompts/other.md", "os:sync.js"}[random.IntN(3)]
				open := local && p.State == change.Pending
				switch random.IntN(16) {
				case 0, 1, 2, 3:
					w.Offer(gatetest.Append(path, fmt.Sprint("// mark ", step)))
				case 4:
					w.Submit(api.NewProposal{Title: "x", Replaces: id, Edits: []api.Edit{gatetest.Append(path, fmt.Sprint("// mark ", step))}})
				case 5, 6:
					yes[id] = yes[id] || open
					w.Decide("approve", id)
				case 7:
					w.Call("agent", "POST", route([]string{"approve", "undo", "withdraw"}[random.IntN(3)]), "")
					w.Call("owner", "POST", route("approve"), `{"digest":"another"}`)
				case 8:
					w.Decide([]string{"reject", "retry", "retry"}[random.IntN(3)], id)
				case 9:
					if undo := w.Decide("undo", id); undo.ID > newest && local && undo.Tier == change.Free {
						yes[undo.ID] = true
					}
				case 10, 11:
					word := []string{"go", "ok", "go to", "ok but"}[random.IntN(4)]
					yes[id] = yes[id] || (open && (word == "go" || (word == "ok" && p.Tier == change.Free)))
					page, err := w.Service.Chat.Join(t.Context())
					w.Must(err)
					_, err = w.Service.Chat.Say(t.Context(), fmt.Sprint(word, " ", id), page.Next)
					w.Must(err)
				case 12:
					w.Write(gatetest.BriefFile, fmt.Sprintln("by hand", step)+w.Read(gatetest.BriefFile))
				case 13:
					w.Pass(30 * time.Hour)
					w.Must(w.Service.Sweep(t.Context()))
				case 14:
					local = !local || random.IntN(2) == 0
					w.Reload(fmt.Sprintln("local_approvals:", local))
				case 15:
					w.Stop()
					w.Start()
				}
				if all := apptest.Decode[api.Proposals](w, "/v1/proposals?limit=1").Proposals; len(all) > 0 {
					newest = all[0].ID
				}
			}

			applied := 0
			for _, p := range apptest.Decode[api.Proposals](w, "/v1/proposals?limit=1000").Proposals {
				want := 0
				if p.State == change.Applied {
					want, applied = 1, applied+1
				}
				if got := w.CommitsOf(p.ID); got != want || (want == 1 && !yes[cmp.Or(p.YesFrom, p.ID)]) {
					t.Errorf("proposal %d is %s with %d commits; it had a yes: %t", p.ID, p.State, got, yes[p.ID])
				}
			}
			if applied < 3 {
				t.Errorf("only %d proposals were applied, so this seed shows little", applied)
			}
			entries, err := os.ReadDir(w.Path("os/prompts"))
			w.Must(err)
			assert.Lacks(t, fmt.Sprint(entries), ".tmp")
			assert.Equal(t, apptest.Decode[change.Audit](w, "/v1/audit").OK, true)
		})
	}
}
