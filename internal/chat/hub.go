// Package chat holds the conversation with the approvers: it sends cards, and acts on the replies,
// over any number of thin transports.
//
// Nothing here is lost in a crash. What Aerie says waits in an outbox until the server
// has it, and what it hears waits in an inbox until it has been acted on. Each entry
// has a key, so saying or hearing the same thing twice counts once.
//
// Start reading at Hub. A reply goes from dispatch.go through turn.go to decide.go, a press through buttons.go,
// and a card from announce.go through outbox.go.
package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"aerie/internal/change"
	"aerie/internal/chat/message"
	"aerie/internal/chat/store"
	"aerie/internal/chat/transport"
	"aerie/internal/doctor"
	"aerie/internal/feature"
	"aerie/internal/gate"
	"aerie/internal/platform/config"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/poll"
	"aerie/internal/platform/required"
)

// Config is what a Hub is made of.
type Config struct {
	feature.Core
	Delivery func(context.Context) change.Delivery
}

// Helpers answer what is no decision. They speak through the hub themselves, so they are given to Start.
type Helpers struct {
	Commands  []feature.Command
	Assistant Assistant
	// Tryable reports whether `try` can preview a proposal.
	Tryable func(context.Context, change.Proposal) bool
	// Answering is given the key of a notice that asked a question. It returns the start of the
	// command that takes the answer, or "" if none is awaited any more.
	Answering func(ctx context.Context, key string) (command string, err error)
	// Unfinished reports whether an agent may still add to a proposal, so that its card should wait.
	Unfinished func(change.Proposal) bool
}

// Hub joins the gate to the transports.
type Hub struct {
	Config
	Helpers

	store *store.Queries
	links atomic.Pointer[[]*link]
	// cardsOwed says that a new transport could not be given the cards that wait.
	cardsOwed  atomic.Bool
	announcing sync.Mutex
	// clearing is held from a `no all` until its answer is queued, which is then its only summary there.
	clearing sync.Mutex
	// rendering is held while a card is made, so that only one large diff is in memory for that.
	rendering sync.Mutex
	// lastSummary is that of the latest card, until Maintain lets it go.
	lastSummary atomic.Pointer[cachedSummary]
	// held has the origin of each turn that Eagle is in.
	held sync.Map
}

// New makes a hub with no transport.
func New(c Config) (*Hub, error) {
	if err := required.Fields(c); err != nil {
		return nil, err
	}
	h := &Hub{Config: c, store: store.New(c.DB.Service)}
	h.links.Store(new([]*link))
	return h, nil
}

// Offer is chat's part of the service.
func (h *Hub) Offer() feature.Offer {
	return feature.Offer{
		Subscribers: []gate.Subscriber{{Name: "chat", Wants: h.Wants, Handle: h.Handle}},
		Probes:      []doctor.Probe{{Name: "chat", Run: h.probe, Offline: true}},
	}
}

// Start connects to the systems that are set up. It does not wait for any server.
func (h *Hub) Start(ctx context.Context, connections Connections, helpers Helpers) error {
	if err := required.Fields(helpers); err != nil {
		return err
	}
	h.Helpers = helpers
	return h.Use(ctx, connections)
}

// Stop returns once an apply that a reply began has ended.
func (h *Hub) Stop() { _ = h.Use(context.Background(), Connections{}) }

// Connections are the transports for one version of the settings.
type Connections struct {
	// A connection key is a text that differs whenever its transport must connect anew.
	connectionKeys []string
	transports     []transport.Transport
}

// Next reads the secrets of each system in the settings, and changes nothing. A transport whose
// connectionKey is unchanged is kept, so that a reload does not disconnect it.
func (c Connections) Next(ctx context.Context, home homedir.Home, settings *config.Settings) (Connections, error) {
	next := Connections{connectionKeys: []string{Terminal}, transports: []transport.Transport{terminal{}}}
	for _, server := range settings.Chat.Servers {
		key, secret := server.Secret()
		token, err := secret.Reveal(ctx, home, key)
		if err != nil {
			return next, err
		}
		t, err := server.ChatSettings.(transport.Settings).Connect(token) // Every system registers settings of this kind.
		if err != nil {
			return next, err
		}
		connectionKey := fmt.Sprintf("%#v %s", server.ChatSettings, token)
		if i := slices.Index(c.connectionKeys, connectionKey); i >= 0 {
			t = c.transports[i]
		}
		next.connectionKeys, next.transports = append(next.connectionKeys, connectionKey), append(next.transports, t)
	}
	return next, nil
}

// Use makes these the transports, and gives each the cards that it lacks. One that was in use
// already goes on undisturbed. Calls of Use and Stop must not overlap.
func (h *Hub) Use(ctx context.Context, connections Connections) error {
	old := *h.links.Load()
	var links, fresh []*link
	for _, t := range connections.transports {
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
		case status.NeedsOwner || transport.NeedsOwner(err):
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

// Maintain does what waits on the clock: it lets go what a focus window, the quiet hours or a burst held, tries
// again the cards that a server refused a while ago, and forgets the diffs of closed cards.
func (h *Hub) Maintain(ctx context.Context) error {
	h.lastSummary.Store(nil)
	if h.cardsOwed.Swap(false) {
		if err := h.announcePending(ctx); err != nil {
			h.cardsOwed.Store(true)
			return err
		}
	}
	for _, l := range *h.links.Load() {
		if err := l.ringAfterQuietHours(ctx); err != nil {
			return err
		}
		defer poll.Wake(l.queued) // Last, so that a service at rest needs only one connection.
		l.mu.Lock()
		due := l.problems[refusals] != nil && h.Now().Sub(l.refusedAt) > retryPause
		if due {
			l.refusedAt = h.Now()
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
	return h.store.ShortenClosedCards(ctx, h.Now().Add(-time.Minute))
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

// Online reports whether every chat server can be reached.
func (h *Hub) Online() bool {
	return !slices.ContainsFunc(h.Statuses(), func(s Status) bool { return !s.Connected })
}

func (h *Hub) probe(ctx context.Context) (findings []doctor.Diagnosis, _ error) {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	for _, l := range *h.links.Load() {
		c := l.firstStatus(ctx)
		f := doctor.Fine("%s is connected", c.Name)
		if !c.Connected {
			f = doctor.Found(doctor.Note, "ask again in a minute", "%s is still connecting", c.Name)
		}
		if c.Problem != "" {
			f = doctor.Found(doctor.Fault, c.Hint, "%s does not work: %s", c.Name, c.Problem)
			if f.Unposted = c.NeedsOwner; c.Hint == "" {
				f.Fix = "check the network and the server's address; Aerie goes on trying"
			}
		}
		findings = append(findings, f)
	}
	return findings, nil
}

// Notify queues a notice for every transport.
func (h *Hub) Notify(ctx context.Context, n change.Notice) error {
	m := message.New("%s", message.Inline(n.Text, change.MaxReason))
	m.Quoted(n.Prose)
	m.Sections(n.Sections)
	o := outgoing{key: noticeKey(n.Key), subject: n.Subject, message: m, mayWait: n.MayWait, silent: n.Silent, rings: n.Rings || (n.Topic == change.Failures && !n.Mended)}
	o.channel = cmp.Or(n.Channel, h.Delivery(ctx).Routes[cmp.Or(n.Topic, change.Notices)])
	onlyThere := n.OnlyThere && slices.ContainsFunc(*h.links.Load(), func(l *link) bool { return l.Account() == n.To.Chat })
	return h.onEach(func(l *link) error {
		placed := o
		if n.To.Chat == l.Account() {
			placed.place, placed.answer = transport.Place{Thread: n.To.Thread, Message: n.To.Message}, onlyThere
		} else if onlyThere {
			return nil
		}
		return l.enqueue(ctx, placed)
	})
}

func (h *Hub) wakeAll() {
	for _, l := range *h.links.Load() {
		poll.Wake(l.queued)
	}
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
