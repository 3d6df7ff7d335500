package chat

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/time/rate"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/chat/message"
	"aerie/internal/chat/transport"
	"aerie/internal/platform/logs"
	"aerie/internal/platform/poll"
)

// link is one transport at work. Three loops listen, act on what was heard, and send.
// None waits for another transport, so an outage stops nothing else.
type link struct {
	transport.Transport
	hub   *Hub
	inbox inbox

	heard, queued chan struct{}
	// strangerLimit limits how many answers of people who are no approvers are recorded.
	strangerLimit *rate.Limiter
	// sending is held while a post is on its way, and guards failedUploads and bursts.
	sending sync.Mutex
	// failedUploads counts the sends with a file that have failed in a row.
	failedUploads int
	bursts        map[topic]*burst
	// redrawing is held while the buttons of a card change.
	redrawing sync.Mutex
	// flushing guards sendTries, which is how the message in hand has fared.
	flushing  sync.Mutex
	sendTries tries
	// answered is set when the owner decides a proposal, and cleared when bursts has taken note.
	answered atomic.Bool
	cancel   context.CancelFunc
	// life ends when the link is stopped.
	life  context.Context
	loops sync.WaitGroup

	connected atomic.Bool
	// progressed is closed, and replaced, each time that a post has been sent, a reply ends or a loop reports.
	progressed atomic.Pointer[chan struct{}]

	mu sync.Mutex
	// problems has the latest error of each loop, or nil.
	problems [5]error
	reported string
	// mayHaveMissed says that the problem which was reported may have kept the bot from hearing.
	mayHaveMissed bool
	// refusedAt and refusedCard describe the latest refusal.
	refusedAt   time.Time
	refusedCard bool
	// handling has the events that are being acted on, by their rows.
	handling map[int64]*turn
}

// The loops, as indexes of problems.
const (
	listenLoop = iota
	sendLoop
	handleLoop
	// refusals is not a loop. It holds the last refusal until the refused cards are tried again.
	refusals
	// replies is not a loop either. It holds the outage that a reply waits out.
	replies
)

func newLink(ctx context.Context, h *Hub, t transport.Transport) *link {
	l := &link{Transport: t, hub: h, heard: make(chan struct{}, 1), queued: make(chan struct{}, 1)}
	l.progressed.Store(new(make(chan struct{})))
	l.inbox, l.handling, l.bursts = inbox{l}, map[int64]*turn{}, map[topic]*burst{}
	l.life, l.cancel = context.WithCancel(context.WithoutCancel(ctx))
	l.strangerLimit = rate.NewLimiter(rate.Every(10*time.Minute), 100)
	l.connected.Store(t.Name() == Terminal) // it has no server to wait for
	return l
}

func (l *link) progress() { close(*l.progressed.Swap(new(make(chan struct{})))) }

// Approver reports whether the settings list this user.
func (l *link) Approver(user string) bool { return slices.Contains(l.Approvers(), user) }

func (l *link) start() {
	ctx := l.life
	l.loops.Go(func() { l.listen(ctx) })
	l.loops.Go(func() { l.work(ctx, handleLoop, l.heard, l.drain) })
	l.loops.Go(func() { l.work(ctx, sendLoop, l.queued, l.flush) })
}

// stop returns once an apply that a reply began has ended.
func (l *link) stop() {
	l.cancel()
	l.loops.Wait()
}

func newBackoff() *backoff.ExponentialBackOff {
	return &backoff.ExponentialBackOff{InitialInterval: 50 * time.Millisecond, RandomizationFactor: 0.3, Multiplier: 2, MaxInterval: 20 * time.Second}
}

// listen reconnects for ever.
func (l *link) listen(ctx context.Context) {
	const steady = 2 * time.Second
	pause := newBackoff()
	for {
		began := time.Now()
		err := l.Listen(ctx, l.inbox)
		if ctx.Err() != nil {
			return
		}
		if l.status().Connected && time.Since(began) > steady {
			pause.Reset()
		}
		l.connected.Store(false)
		l.report(ctx, listenLoop, err)
		if poll.Sleep(ctx, pause.NextBackOff()) != nil {
			return
		}
	}
}

// work runs step whenever it is woken while connected, and again after a failure.
func (l *link) work(ctx context.Context, loop int, woken chan struct{}, step func(context.Context) error) {
	pause := newBackoff()
	for {
		select {
		case <-ctx.Done():
			return
		case <-woken:
		}
		for l.status().Connected {
			err := logs.CatchPanic(l.hub.Log, func() error { return step(ctx) })
			if ctx.Err() != nil {
				return
			}
			if l.report(ctx, loop, err); err == nil {
				pause.Reset()
				break
			}
			select {
			case <-ctx.Done():
			case <-woken:
			case <-time.After(pause.NextBackOff()):
			}
		}
	}
}

func (l *link) status() Status {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := Status{Name: l.Name(), Connected: l.connected.Load()}
	for _, err := range l.problems {
		if loud := transport.NeedsOwner(err); err != nil && (s.Problem == "" || (loud && !s.NeedsOwner)) {
			s.Problem, s.Hint, s.NeedsOwner = text.Line(err.Error(), 500), change.Hint(err), loud
		}
	}
	return s
}

// firstStatus is status, once the first try at connecting has ended or ctx has.
func (l *link) firstStatus(ctx context.Context) Status {
	for {
		progressed := *l.progressed.Load()
		if s := l.status(); s.Connected || s.Problem != "" || ctx.Err() != nil {
			return s
		}
		select {
		case <-progressed:
		case <-ctx.Done():
		}
	}
}

// report notes how a loop is doing. A problem that only the owner can mend is told once,
// in the log, on every other transport, and to each approver directly if that still works.
func (l *link) report(ctx context.Context, loop int, err error) {
	l.mu.Lock()
	before := l.problems[loop]
	l.problems[loop] = err
	l.mu.Unlock()
	l.progress()
	s := l.status()
	l.mu.Lock()
	fresh, mended := s.NeedsOwner && s.Problem != l.reported, s.Problem == "" && l.reported != ""
	if fresh || mended {
		l.reported = s.Problem
	}
	wasDeaf := l.mayHaveMissed || transport.NeedsOwner(l.problems[listenLoop])
	l.mayHaveMissed = wasDeaf && !mended
	l.mu.Unlock()

	var notice message.Message
	switch {
	case fresh:
		l.hub.Log.ErrorContext(ctx, "chat needs your attention", "chat", s.Name, "problem", s.Problem, "hint", s.Hint)
		notice = message.New("⚠️ Aerie has a problem on %s: %s\nNext: %s", s.Name, message.Inline(s.Problem, 500), message.Inline(change.InChat(s.Hint), 500))
		_ = l.alert(ctx, notice) // it cannot work if the token is the problem
	case mended:
		l.hub.Log.InfoContext(ctx, "chat works again", "chat", s.Name)
		if notice = message.New("Aerie works again on %s.", s.Name); wasDeaf { // A server may keep from the bot what was said meanwhile.
			_ = l.alert(ctx, message.New("Aerie works again here. If something that you sent meanwhile gets no answer, send it again."))
		}
	case err != nil && before == nil && !s.NeedsOwner:
		l.hub.Log.WarnContext(ctx, "chat failed; trying again", "chat", s.Name, "err", text.Line(err.Error(), 500))
		return
	default:
		return
	}
	for _, other := range *l.hub.links.Load() {
		if other != l {
			key := fmt.Sprint("problem ", s.Name, time.Now().UnixNano())
			_ = other.enqueue(ctx, outgoing{key: key, subject: "Aerie on " + s.Name, message: notice, rings: fresh, channel: l.hub.Delivery(ctx).Routes[change.Failures]}) // the log has it too
		}
	}
}
