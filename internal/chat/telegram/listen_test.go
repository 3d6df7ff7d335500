package telegram_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/chat/chattest"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

func TestOldMessagesAndNewIDs(t *testing.T) {
	t.Parallel()
	r, g := apptest.TerminalRoom(t), chattest.NewTelegram(t)
	id := r.Propose(gatetest.Append(gatetest.BriefPath, "a")).ID
	r.Owner = g.As(chattest.TelegramOwner)
	r.Owner.Say("", "no 1")
	r.Reload("chat:\n" + g.Settings())
	r.Card(id)
	r.Stays(id)

	assert.Eventually(t, "all to be confirmed", func() bool { return g.Unconfirmed() == 0 })
	g.LowerIDs()
	r.Owner.Say("", "ok")
	r.Becomes(id, change.Applied)
}

func TestATokenThatIsTakenOrRevokedIsReportedAndNeverShown(t *testing.T) {
	p := newPhone(t)
	terminal := &apptest.Room{World: p.World, Owner: p.Terminal()}
	p.Revoke(true)
	terminal.Hears("Aerie has a problem on telegram", "refuses the bot's token")
	p.Revoke(false)
	terminal.Hears("works again")
	p.Down(true)
	id := p.Propose(gatetest.Append(gatetest.BriefPath, "a")).ID
	assert.Eventually(t, "the failure to be logged", func() bool { return strings.Contains(p.Log.String(), "sendMessage") })
	p.Down(false)
	p.Card(id)
	p.Take(true)
	p.Hears("Aerie has a problem", "make a second bot")
	assert.Lacks(t, fmt.Sprint(p.Log.String(), terminal.Owner.Posts(), p.Owner.Posts(), p.Examine()), "Telegram-secret")
}

// TestNoAnswerIsLostRepeatedOrForged runs the real process while requests are dropped, and kills it at each
// point of an update's way: handed over and not stored, stored and not confirmed, and while it is acted on.
func TestNoAnswerIsLostRepeatedOrForged(t *testing.T) {
	assert.Slow(t)
	p := newPhone(t)
	p.Stop()
	random := rand.New(rand.NewPCG(2026, 20))
	var killAt atomic.Pointer[string]
	reached := make(chan struct{}, 1)
	network := rand.New(rand.NewPCG(2026, 21))
	p.Faults(func(r *http.Request) chattest.Fault {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		if mark := killAt.Load(); mark != nil && strings.Contains(r.URL.Path+string(body), *mark) {
			select {
			case reached <- struct{}{}:
			default:
			}
			return chattest.DropBefore
		}
		if network.IntN(10) == 0 {
			return chattest.Fault(1 + network.IntN(int(chattest.Throttle)))
		}
		return chattest.None
	})
	process, wait := p.Spawn(os.Args[0])
	// killed gives the answers, and kills Aerie at the round's point.
	killed := func(round int, answer func()) {
		switch round % 3 {
		case 0: // The updates are handed over, and the inbox cannot take them.
			lock, err := pgx.Connect(t.Context(), p.Database)
			p.Must(err)
			_, err = lock.Exec(t.Context(), "BEGIN; LOCK aerie.chat_inbox IN SHARE MODE")
			p.Must(err)
			answer()
			const storing = "FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock' AND query LIKE '%INSERT INTO aerie.chat_inbox%'"
			assert.Eventually(t, "an update to wait for the inbox", func() bool { return p.SQL("SELECT count(*) "+storing) != "0" })
			p.Must(process.Kill())
			p.SQL("SELECT count(pg_terminate_backend(pid, 5000)) " + storing)
			p.Must(lock.Close(t.Context()))
		default:
			killAt.Store(new([]string{`"offset"`, "answerCallbackQuery"}[round%3-1]))
			answer()
			<-reached
			p.Must(process.Kill())
		}
		wait()
		killAt.Store(nil)
		select {
		case <-reached:
		default:
		}
		process, wait = p.Spawn(os.Args[0])
	}

	want := map[int64]change.State{}
	for round := range 6 {
		var ids []int64
		for i := range 8 {
			ids = append(ids, p.Propose(gatetest.Put(fmt.Sprintf("os:%s/%d-%d.md", []string{"prompts", "prompts", "risky"}[random.IntN(3)], round, i), "a line\n")).ID)
		}
		assert.Eventually(t, "the cards to be posted, and all else to be done", func() bool {
			return p.Unconfirmed() == 0 && p.SQL(fmt.Sprintf(`SELECT count(*) + (SELECT count(*) FROM aerie.chat_inbox WHERE event IS NOT NULL) * 100
				FROM aerie.chat_outbox WHERE transport LIKE 'telegram%%' AND state = 'sent' AND card_of >= %d`, ids[0])) == "8"
		})
		killed(round, func() {
			for i, id := range ids {
				card := p.Card(id)
				last, ifFree := card[len(card)-1], map[change.Tier]change.State{change.Free: change.Applied, change.Approval: change.Pending}[p.Get(id).Tier]
				buttons, choice := p.Face(last).Data, random.IntN(7)*min(i, 1)
				switch want[id] = change.Pending; choice {
				case 0, 1:
					p.owner.Press(last, buttons["Apply"])
					p.owner.Press(last, buttons["Apply"])
					want[id] = ifFree
				case 2:
					p.Owner.Say("", p.Owner.Quote(last)+"go")
					p.Owner.Say("", fmt.Sprint("go ", id))
					want[id] = change.Applied
				case 3:
					p.owner.Press(last, buttons["Reject"])
					p.owner.Press(last, buttons["Apply"])
					want[id] = change.Rejected
				case 4:
					p.As(chattest.TelegramStranger).Press(last, buttons["Apply"])
					p.Stranger.Say("", fmt.Sprint("go ", id))
				case 5:
					p.owner.SayWith("", fmt.Sprint("go ", id), map[string]string{"forward_origin": "user"})
					p.Owner.Edit(p.Owner.Say("", "hm"), fmt.Sprint("go ", id))
				case 6:
					p.owner.Press(p.Card(ids[0])[0], buttons["Apply"])
				}
			}
		})
	}
	assert.Eventually(t, "every answer to be acted on", func() bool {
		return p.Unconfirmed() == 0 && p.SQL("SELECT count(*) FROM aerie.chat_inbox WHERE event IS NOT NULL") == "0"
	})
	for id, state := range want {
		if got, commits := p.State(id), p.CommitsOf(id); got != state || commits != map[change.State]int{change.Applied: 1}[state] {
			t.Errorf("proposal %d is %s with %d commits, and should be %s", id, got, commits, state)
		}
	}
	assert.Equal(t, len(p.All()), len(want))
}

func TestAStrangerCannotFillTheRecordAndAVoiceNoteIsAnswered(t *testing.T) {
	p := newPhone(t)
	for range 130 {
		p.Stranger.Say("", "go")
	}
	p.owner.SayWith("", "", map[string]string{"voice": "note"})
	p.Hears("Aerie reads only text")
	assert.Equal(t, p.SQL("SELECT count(*) FROM aerie.events"), "100")
}
