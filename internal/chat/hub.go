// Package chat shows proposals as cards and acts on the replies, with one conversation
// logic over any number of thin transports.
//
// Nothing here is lost in a crash. What Aerie says waits in an outbox until the server
// has it, and what it hears waits in an inbox until it has been acted on. Each entry
// has a key, so saying or hearing the same thing twice counts once.
package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"aerie/internal/change"
	"aerie/internal/chat/store"
	"aerie/internal/gate"
)

// Manners are SOUL.md's rules for messages, as they stand now.
type Manners struct {
	// Focused holds back the messages that may wait.
	Focused bool
	Routes  map[change.Topic]string
}

// Command is a reply that does the same work as on the command line, and returns Markdown.
// An error of the class change.ErrNotFound makes the reply ordinary talk.
type Command struct {
	// TakesName says that one word follows it, and TakesText that more follows that.
	TakesName, TakesText bool
	// Quick has the next reply wait for it.
	Quick bool
	Run   func(context.Context, Asked) (string, error)
}

// Asked is one use of a command. Key is the same if a crash has it run again.
type Asked struct {
	From            change.Origin
	Key, Name, Text string
}

// Hub joins the gate to the transports. Its exported fields are set once, before Use.
type Hub struct {
	Manners   func(context.Context) Manners
	Commands  map[string]Command
	Assistant Assistant
	// More is given a request, as Text, in the thread of a landing's card. An error of the class
	// change.ErrNotFound makes it ordinary talk.
	More func(ctx context.Context, proposal int64, asked Asked) (string, error)

	pool  *pgxpool.Pool
	store *store.Queries
	gate  *gate.Gate
	now   func() time.Time
	log   *slog.Logger
	// localApprovals says whether the terminal may confirm.
	localApprovals func() bool

	links atomic.Pointer[[]*link]
	// cardsOwed says that a new transport could not be given the cards that wait.
	cardsOwed  atomic.Bool
	announcing sync.Mutex
	// clearing is held from a `no all` until its answer is queued, which is then its only summary there.
	clearing sync.Mutex
	// rendering is held while a card is made, so that only one large diff is in memory for that.
	rendering sync.Mutex
	// lastSummary is that of the latest card, until Tend lets it go.
	lastSummary atomic.Pointer[summarised]
	// held has the origin of each turn that Eagle is in.
	held sync.Map
}

// New makes a hub with no transport.
func New(pool *pgxpool.Pool, g *gate.Gate, localApprovals func() bool, now func() time.Time, log *slog.Logger) *Hub {
	h := &Hub{pool: pool, store: store.New(pool), gate: g, localApprovals: localApprovals, now: now, log: log}
	h.links.Store(new([]*link))
	return h
}

// Use makes these the transports, and gives each the cards that it lacks. One that was
// in use already goes on undisturbed. Use does not wait for any server, and with no
// transport it stops the hub. Calls must not overlap.
func (h *Hub) Use(ctx context.Context, transports ...Transport) error {
	old := *h.links.Load()
	var links, fresh []*link
	for _, t := range transports {
		if i := slices.IndexFunc(old, func(l *link) bool { return l.Transport == t }); i >= 0 {
			links = append(links, old[i])
			continue
		}
		l := newLink(ctx, h, t)
		links, fresh = append(links, l), append(fresh, l)
	}
	h.links.Store(&links)
	for _, l := range old {
		if !slices.Contains(links, l) {
			l.stop()
		}
	}
	var errs []error
	for _, l := range fresh {
		_, err := h.store.ForgetRefusedCards(ctx, l.Account())
		errs = append(errs, err)
		l.start()
	}
	if len(fresh) > 0 {
		errs = append(errs, h.announcePending(ctx))
	}
	err := errors.Join(errs...)
	if err != nil {
		h.cardsOwed.Store(true)
	}
	return err
}

// CatchUp returns once every reply that was sent before the call has been acted on. It
// passes over a server that is down until the owner mends it, if another server works.
func (h *Hub) CatchUp(ctx context.Context) error {
	var broken error
	works := false
	for _, l := range *h.links.Load() {
		var err error
		status := l.status()
		if !status.Connected {
			err = errors.New("it is not connected")
		} else if err = l.CatchUp(ctx, l.inbox); err == nil {
			err = l.await(ctx, "")
		}
		switch {
		case err == nil:
			works = works || l.Name() != Terminal
		case status.NeedsOwner || NeedsOwner(err):
			broken = fmt.Errorf("%s: %w", l.Name(), err)
		default:
			return fmt.Errorf("%s: %w", l.Name(), err)
		}
	}
	if works {
		return nil
	}
	return broken
}

// Tend does what waits on the clock: it lets go what a focus window or a burst held, tries
// again the cards that a server refused a while ago, and forgets the diffs of closed cards.
func (h *Hub) Tend(ctx context.Context) error {
	h.lastSummary.Store(nil)
	if h.cardsOwed.Swap(false) {
		if err := h.announcePending(ctx); err != nil {
			h.cardsOwed.Store(true)
			return err
		}
	}
	for _, l := range *h.links.Load() {
		wake(l.queued)
		l.mu.Lock()
		due := l.problems[refusals] != nil && h.now().Sub(l.refusedAt) > retryPause
		if due {
			l.refusedAt = h.now()
		}
		l.mu.Unlock()
		if !due {
			continue
		}
		cards, err := h.store.ForgetRefusedCards(ctx, l.Account())
		if err == nil && cards == 0 {
			l.report(ctx, refusals, nil)
		} else if err == nil {
			err = h.announcePending(ctx)
		}
		if err != nil {
			return err
		}
	}
	return h.store.ShortenClosedCards(ctx, h.now().Add(-time.Minute))
}

// Status is how one transport is doing. Its JSON form is public.
type Status struct {
	Name      string `json:"name"`
	Connected bool   `json:"connected"`
	Problem   string `json:"problem,omitempty"`
	Hint      string `json:"hint,omitempty"`
	// NeedsOwner says that the problem will not pass by itself.
	NeedsOwner bool `json:"needs_owner"`
}

// Statuses reports on each transport.
func (h *Hub) Statuses() []Status {
	statuses := []Status{}
	for _, l := range *h.links.Load() {
		statuses = append(statuses, l.status())
	}
	return statuses
}

// Notify queues a notice for every transport.
func (h *Hub) Notify(ctx context.Context, n change.Notice) error {
	m := say("%s", inline(n.Text, change.MaxReason))
	m.quoted(n.Prose)
	m.sections(n.Sections)
	o := outgoing{key: "notice " + n.Key, subject: n.Subject, message: m, mayWait: n.MayWait}
	o.channel = cmp.Or(n.Channel, h.Manners(ctx).Routes[cmp.Or(n.Topic, change.Notices)])
	return h.onEach(func(l *link) error {
		placed := o
		if n.To.Chat == l.Account() {
			placed.place = Place{Thread: n.To.Thread, Message: n.To.Message}
		}
		return l.enqueue(ctx, placed)
	})
}

func (h *Hub) onEach(do func(*link) error) error {
	h.announcing.Lock()
	defer h.announcing.Unlock()
	for _, l := range *h.links.Load() {
		if err := do(l); err != nil {
			return fmt.Errorf("queue a message for %s: %w", l.Name(), err)
		}
	}
	return nil
}
