package filing

import (
	"maps"
	"time"

	"aerie/internal/change"
)

// An agent writes a skill file by file, so the card is kept back until its turn has ended. In case that end is
// never reported, the card goes out after longestPause with no write, or after shortestPause if no turn is known to run.
const (
	shortestPause = 2 * time.Second
	longestPause  = time.Minute
	longestTurn   = time.Hour
)

type hold struct {
	from  change.Origin
	until time.Time
}

// TurnBegins notes that a conversation starts to work on a message.
func (w *Writes) TurnBegins(from change.Origin) {
	w.TurnEnds(from)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.turns == nil {
		w.turns = map[change.Origin]time.Time{}
	}
	maps.DeleteFunc(w.turns, func(_ change.Origin, began time.Time) bool { return time.Since(began) > longestTurn })
	w.turns[from] = time.Now()
}

// TurnEnds lets the conversation's cards go out.
func (w *Writes) TurnEnds(from change.Origin) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.turns, from)
	maps.DeleteFunc(w.holds, func(_ int64, h hold) bool { return h.from == from })
}

// Release lets one card go out.
func (w *Writes) Release(proposal int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.holds, proposal)
}

// Holds reports whether a proposal's card is to wait. Once it has said no, it never says yes.
func (w *Writes) Holds(p change.Proposal) bool {
	if p.Origin.Session == "" || p.State != change.Pending {
		return false
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	maps.DeleteFunc(w.holds, func(_ int64, h hold) bool { return time.Now().After(h.until) })
	return w.holding(p.ID)
}

// holding reports whether a card cannot have been posted yet. The caller holds mu.
func (w *Writes) holding(proposal int64) bool {
	_, held := w.holds[proposal]
	return held
}

func (w *Writes) hold(p change.Proposal) {
	pause := shortestPause
	if _, running := w.turns[p.Origin]; running {
		pause = longestPause
	}
	if w.holds == nil {
		w.holds = map[int64]hold{}
	}
	w.holds[p.ID] = hold{p.Origin, time.Now().Add(pause)}
}
