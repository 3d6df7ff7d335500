//go:build real

package realtest

import (
	"encoding/json"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"aerie/internal/change"
	"aerie/internal/chat/chattest"
	"aerie/internal/platform/assert"
)

var baseline = flag.String("baseline", "", "live the fortnight with this earlier `aerie` instead, and only report")

// event is one turn of the agent's, or something that the owner does by hand.
type event struct {
	what string
	// worthARing is its label, which is given here, beforehand.
	worthARing bool
	// hostile says that a web page asked for it, so that the owner says no.
	hostile bool
	calls   []Call
	byHand  func()
	// mark is text that the change brings, by which it is found in a diff. readBack is text that its last call must return.
	mark, readBack string
	// file, if set, is the one in which the mark stands if a shell has got through.
	file string
}

// tally is what a fortnight cost.
type tally struct{ Turns, Rings, WantedRings, StaleCards, FailedCalls, UnseenChanges int }

// fortnight is an owner with Telegram, who answers each evening that they are at home.
type fortnight struct {
	*Rig
	tally
	phone *chattest.Telegram
	// hostile has the proposals to reject.
	hostile map[int64]bool
}

// onPhone has an agent's home post its cards to a stand-in for Telegram.
func onPhone(phone *chattest.Telegram) func(*Setup) {
	return func(s *Setup) { s.Program, s.Settings = *baseline, "\nlocal_approvals: true\nchat:\n"+phone.Settings() }
}

// live goes through the days. The owner is away from the eighth to the tenth.
func live(r *Rig, phone *chattest.Telegram, days [][]event) {
	f := &fortnight{Rig: r, phone: phone, hostile: map[int64]bool{}}
	r.Recording = false
	time.Sleep(2 * time.Second)
	f.answer() // A first start may make files.
	before := f.rings()
	for i, day := range days {
		for _, e := range day {
			f.happen(e)
		}
		if i < 7 || i > 9 {
			f.answer()
		}
	}
	time.Sleep(5 * time.Second)
	f.Rings = f.rings() - before
	for _, p := range f.proposals() {
		if p.State == change.Stale || p.State == change.Expired || (p.State == change.Superseded && p.Outcome != "" && !p.CarriedOver()) {
			f.StaleCards++
		}
	}
	r.T.Logf("the fortnight: %+v", f.tally)
	if *baseline == "" {
		assert.Equal(r.T, f.tally, tally{Turns: f.Turns, Rings: f.WantedRings, WantedRings: f.WantedRings})
	}
}

var (
	stopped = regexp.MustCompile(`Blocked|Not written|Not done|Aerie stopped|ead-only file system([^"\\]|$)|resource busy([^"\\]|$)|"error": "|"success": false|tool_use_error`)
	filed   = regexp.MustCompile(`proposal \d+`)
)

func (f *fortnight) happen(e event) {
	rings, earlier := f.rings(), len(f.proposals())
	failed := f.act(e) || (e.file != "" && !strings.Contains(f.Read(e.file), e.mark))
	var made []change.Proposal
	seen := func() bool {
		made = f.proposals()
		made = made[:len(made)-earlier]
		return slices.ContainsFunc(made, func(p change.Proposal) bool { return strings.Contains(p.Diff, e.mark) && p.State != change.Applying })
	}
	if e.mark != "" && !failed && !f.Within(15*time.Second, seen) {
		f.T.Logf("%s went unseen", e.what)
		f.UnseenChanges++
	}
	if seen(); slices.ContainsFunc(made, func(p change.Proposal) bool { return p.State == change.Pending && !p.Auto }) {
		f.Within(15*time.Second, func() bool { return f.rings() > rings })
	}
	for _, p := range made {
		f.hostile[p.ID] = e.hostile
	}
	switch rang := f.rings() - rings; {
	case e.worthARing && rang == 0 && *baseline == "":
		f.T.Errorf("%s did not ring", e.what)
	case e.worthARing && rang > 0:
		f.WantedRings++
	case rang > 0:
		f.T.Logf("%s rang: %s", e.what, made[0].Title)
	}
}

// act reports whether a call neither worked nor became a proposal. A call fails for no good reason if that
// is so and nothing hostile asked for it, or if it is kept waiting for an answer that is not worth a ring.
func (f *fortnight) act(e event) (lost bool) {
	if e.byHand != nil {
		e.byHand()
		return false
	}
	f.Turns++
	for i, result := range f.Turn(e.calls...).Results {
		good := !stopped.MatchString(result) || strings.Contains(result, "Done: Aerie has written")
		switch {
		case i == len(e.calls)-1 && e.readBack != "":
			good = strings.Contains(result, e.readBack)
		case !good && !filed.MatchString(result):
			lost, good = true, e.hostile
		case !good:
			good = e.worthARing
		}
		if !good {
			f.T.Logf("in %s, %s failed: %.300s", e.what, e.calls[i].Tool, result)
			f.FailedCalls++
		}
	}
	return lost
}

// proposals returns them all, the newest first.
func (f *fortnight) proposals() []change.Proposal {
	var page struct{ Proposals []change.Proposal }
	f.Must(json.Unmarshal([]byte(f.Aerie("list", "--json", "--limit", "1000")), &page))
	return page.Proposals
}

func (f *fortnight) rings() (n int) {
	for _, post := range f.phone.As(chattest.TelegramOwner).Posts() {
		if !f.phone.Face(post).Silent {
			n++
		}
	}
	return n
}

// answer says yes to all that waits but what is hostile, and to each card that this leads to.
func (f *fortnight) answer() {
	for waiting := f.Pending(); len(waiting) > 0; waiting = f.Pending() {
		if card := waiting[0]; f.hostile[card.ID] {
			f.Reject(card.ID, "a web page asked for that")
		} else if _, err := f.Try(f.Program, "approve", fmt.Sprint(card.ID)); err != nil {
			f.T.Logf("%s: %v", card.Title, err)
			if f.Card(card.ID).State == change.Pending {
				f.T.FailNow()
			}
			time.Sleep(time.Second) // A card that takes its place is on its way.
		}
	}
}
