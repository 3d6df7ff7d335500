package app_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/chat/chattest"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

// TestSoak runs 200 proposals through the real process and both servers, while requests
// are dropped, fail and are throttled, the servers restart, and the process is killed.
func TestSoak(t *testing.T) {
	assert.Slow(t)
	t.Parallel()
	const rounds, inEach = 10, 20
	random := rand.New(rand.NewPCG(2026, 3))
	z, m := apptest.BothRooms(t)
	w, servers := z.World, []apptest.Server{z, m}
	w.Stop()
	for i, s := range servers {
		s.Network.Flaky(uint64(i), 12)
	}
	process, wait := w.Spawn(os.Args[0])
	upset := func() {
		switch random.IntN(40) {
		case 0:
			w.Must(process.Kill())
			wait()
			process, wait = w.Spawn(os.Args[0])
		case 1, 2:
			servers[random.IntN(2)].Restart()
		}
	}

	want := map[int64]change.State{}
	for round := range rounds {
		var proposals []apptest.Reply
		for i := range inEach {
			path, lines := []string{"os:prompts/", "os:prompts/", "os:risky/"}[random.IntN(3)], 1+1200*(random.IntN(20)/19)
			proposals = append(proposals, w.Propose(gatetest.Put(fmt.Sprintf("%s%d-%d.md", path, round, i), strings.Repeat("a line of text\n", lines))))
			upset()
		}
		for _, p := range proposals {
			s := servers[random.IntN(2)]
			card := s.Card(p.ID)
			last, ifFree := card[len(card)-1], change.Pending
			if p.Tier == change.Free {
				ifFree = change.Applied
			}
			want[p.ID] = change.Pending
			switch random.IntN(9) {
			case 0, 1:
				s.Owner.Say(last.Thread, "go")
				want[p.ID] = change.Applied
			case 2:
				for _, s := range servers {
					s.Card(p.ID)
					s.Owner.Direct(fmt.Sprint("go ", p.ID))
				}
				want[p.ID] = change.Applied
			case 3, 4:
				s.Owner.React(last, chattest.Thumb)
				want[p.ID] = ifFree
			case 5:
				s.Owner.Say(last.Thread, "ok")
				want[p.ID] = ifFree
			case 6:
				for _, s := range servers { // a server that had not posted the card by now would never post it
					s.Card(p.ID)
				}
				s.Owner.Say(last.Thread, "no, not this")
				want[p.ID] = change.Rejected
			case 7:
				s.Stranger.Say(last.Thread, "go")
				s.OtherBot.React(last, chattest.Thumb)
			case 8:
				s.Mirror(last.Thread, "go")
				s.Owner.Edit(s.Owner.Say(last.Thread, "hm"), "go")
			}
			upset()
		}
	}

	for _, s := range servers {
		s.Settled()
	}
	assert.Eventually(t, "all to be said", func() bool {
		return w.SQL(`SELECT (SELECT count(*) FROM aerie.chat_outbox WHERE state <> 'sent') + (SELECT count(*) FROM aerie.river_job WHERE state <> 'completed')`) == "0" &&
			w.SQL(`SELECT count(*) FROM aerie.chat_outbox WHERE state <> 'sent'`) == "0"
	})
	history := w.Git("log", "--format=%B") + "\n"
	posts := [][]chattest.Post{z.Owner.Posts(), m.Owner.Posts()}
	assert.Equal(t, len(want), rounds*inEach)
	for id, state := range want {
		p := w.Get(id)
		commits := strings.Count(history, fmt.Sprintf("Aerie-Proposal: %d\n", id))
		if p.State != state || commits != map[change.State]int{change.Applied: 1}[state] {
			t.Errorf("proposal %d is %s with %d commits, and should be %s", id, p.State, commits, state)
		}
		for _, posts := range posts {
			card, outcomes := apptest.CardAmong(posts, id), 0
			for _, post := range posts {
				if len(card) > 0 && post.Thread == card[0].Thread && strings.HasPrefix(strings.TrimPrefix(post.Text, "✅ "), fmt.Sprintf("#%d %s", id, state)) {
					outcomes++
				}
			}
			if apptest.DiffIn(card) != p.Diff || (state != change.Pending && outcomes != 1 && !strings.Contains(card[len(card)-1].Text, string(state))) {
				t.Errorf("proposal %d has %d outcomes, and this card: %.300v", id, outcomes, card)
			}
		}
	}
	assert.Equal(t, apptest.Decode[change.Audit](w, "/v1/audit").OK, true)
}
