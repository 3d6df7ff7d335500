package gate

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/gate/proposals"
	"aerie/internal/gate/store"
)

// record is the end of the hash chain. A new event links to this head, never to the
// table's last row, so that later events cannot cover up a table that was tampered with.
type record struct {
	file string

	mu   sync.Mutex
	head link
	// written is the head that the file has.
	written link
	// unsure is set when a commit's result is unknown, so the table may be ahead.
	unsure bool
}

type link struct {
	seq  int64
	hash string
}

// The head file has one line of fixed length, so one small write replaces it whole.
const headFormat = "%019d %64s\n"

// write brings the file up to the head, if it is behind.
func (r *record) write() error {
	if r.written == r.head {
		return nil
	}
	f, err := os.OpenFile(r.file, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(f, headFormat, r.head.seq, r.head.hash)
	if err = errors.Join(err, f.Close()); err == nil {
		r.written = r.head
	}
	return err
}

func (r *record) read() (head link, ok bool) {
	b, _ := os.ReadFile(r.file)
	_, err := fmt.Sscanf(string(b), "%d %s", &head.seq, &head.hash)
	return head, err == nil
}

// catchUp moves the head over rows that were committed but never reached the file.
func (r *record) catchUp(ctx context.Context, q *store.Queries) error {
	for {
		rows, err := q.EventsAfter(ctx, store.EventsAfterParams{After: r.head.seq, Most: 1000})
		if err != nil {
			return err
		}
		if len(rows) == 0 {
			return nil
		}
		for _, row := range rows {
			if row.PrevHash != r.head.hash {
				return nil
			}
			r.head = link{row.Seq, row.Hash}
		}
	}
}

func hash(e store.AerieEvent) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %d %d %x %x %x %x %x",
		e.Seq, e.At.UnixMicro(), e.ProposalID, e.Type, e.Actor, e.Detail, e.Digest, e.PrevHash))
	return hex.EncodeToString(sum[:])
}

func (g *Gate) openRecord(ctx context.Context) error {
	head, found := g.record.read()
	g.record.head, g.record.written = head, head
	if err := g.record.catchUp(ctx, g.store); err != nil {
		return fmt.Errorf("read the record: %w", err)
	}
	g.record.unsure = true              // A commit of a service that was killed may still be on its way.
	if found || g.record.head == head { // The next transaction writes the file if it is behind.
		return nil
	}
	return g.Note(ctx, change.Event{Type: change.EventHeadLost, Actor: system.name, Detail: "the head file was missing, so the record was taken up as it stood"})
}

// transaction is the one way to change a proposal or the record.
type transaction struct {
	*store.Queries
	gate *Gate
	tx   pgx.Tx
	now  time.Time
	head link
	// unpublished puts events on record without telling the subscribers.
	unpublished bool
	// committed runs after the commit, before any other transaction begins.
	committed func()
}

// transact runs work under the record's lock, and moves the head if it commits.
func (g *Gate) transact(ctx context.Context, work func(*transaction) error) error {
	r := g.record
	r.mu.Lock()
	defer r.mu.Unlock()
	tx, err := g.Pool.Begin(ctx)
	if err != nil {
		return err
	}
	defer tx.Rollback(ctx) //nolint:errcheck // it does nothing after a commit
	t := &transaction{Queries: g.store.WithTx(tx), gate: g, tx: tx, now: g.Now().Truncate(time.Microsecond), committed: func() {}}
	if err := t.LockRecord(ctx); err != nil {
		return err
	}
	if r.unsure {
		if err := r.catchUp(ctx, t.Queries); err != nil {
			return err
		}
	}
	last, err := t.LastSeq(ctx)
	if err != nil {
		return err
	}
	t.head = link{max(last, r.head.seq), r.head.hash}
	if err := work(t); err != nil {
		return err
	}
	err = tx.Commit(context.WithoutCancel(ctx))
	if r.unsure = err != nil; r.unsure {
		return err
	}
	t.committed()
	if t.head.hash != r.head.hash {
		r.head = t.head
	}
	if err := r.write(); err != nil {
		g.Log.ErrorContext(ctx, "the record's head could not be written", "err", err)
	}
	return nil
}

// append adds e to the record, and queues it for the subscribers.
func (t *transaction) append(ctx context.Context, e change.Event) error {
	const longestDetail = 8000
	row := store.AerieEvent{
		Seq: t.head.seq + 1, At: t.now, Type: string(e.Type), ProposalID: e.Proposal, Actor: text.Line(e.Actor, 200),
		Detail: text.Clip(text.Safe(e.Detail), longestDetail), Digest: e.Digest, PrevHash: t.head.hash,
	}
	row.Hash = hash(row)
	if err := t.AppendEvent(ctx, store.AppendEventParams(row)); err != nil {
		return fmt.Errorf("append to the record: %w", err)
	}
	t.head = link{row.Seq, row.Hash}
	if t.unpublished {
		return nil
	}
	return t.gate.publish(ctx, t.tx, proposals.Event(row))
}

// Note records something that changes no proposal, such as an answer that did not count.
func (g *Gate) Note(ctx context.Context, e change.Event) error {
	return g.transact(ctx, func(t *transaction) error { return t.append(ctx, e) })
}
