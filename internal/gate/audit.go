package gate

import (
	"context"
	"fmt"
	"time"

	"aerie/internal/change"
	"aerie/internal/gate/store"
)

// Verify walks the whole record, and reports altered, removed and cut-off rows.
func (g *Gate) Verify(ctx context.Context) (change.Audit, error) {
	var head link
	var hasHead bool
	var end int64
	// The head and the table's end are read as one, while nothing is appended.
	if err := g.transact(ctx, func(t *transaction) (err error) {
		if head, hasHead = g.record.read(); head.seq < g.record.head.seq && hasHead {
			head = g.record.head
		}
		end, err = t.LastSeq(ctx)
		return err
	}); err != nil {
		return change.Audit{}, err
	}

	audit := change.Audit{Head: head.hash, Faults: []string{}}
	fault := func(format string, args ...any) {
		const mostFaults = 100
		if len(audit.Faults) < mostFaults {
			audit.Faults = append(audit.Faults, fmt.Sprintf(format, args...))
		}
	}
	var last link
	for last.seq < end {
		rows, err := g.store.EventsAfter(ctx, store.EventsAfterParams{After: last.seq, Most: 1000})
		if err != nil {
			return audit, fmt.Errorf("read the record: %w", err)
		}
		if len(rows) == 0 || rows[0].Seq > end {
			end = last.seq // its end went while it was being read
		}
		for _, row := range rows {
			if row.Seq > end {
				break
			}
			switch {
			case row.Seq != last.seq+1:
				fault("%s removed", span(last.seq+1, row.Seq-1))
			case row.PrevHash != last.hash:
				fault("event %d does not follow from event %d: one of them was altered", row.Seq, last.seq)
			}
			if hash(row) != row.Hash || (row.Seq == head.seq && row.Hash != head.hash) {
				fault("event %d was altered", row.Seq)
			}
			if change.EventType(row.Type) == change.EventHeadLost {
				audit.Notes = append(audit.Notes, fmt.Sprintf("the head file was missing on %s, so rows cut off before event %d would not show",
					row.At.Format(time.DateOnly), row.Seq))
			}
			last = link{row.Seq, row.Hash}
			audit.Events++
		}
	}
	switch {
	case !hasHead && end > 0:
		fault("the head file %s is missing or damaged", g.record.file)
	case end < head.seq:
		fault("the record was cut off: %s removed from its end", span(end+1, head.seq))
	case end > head.seq:
		fault("%s added by something else than Aerie", span(head.seq+1, end))
	}
	audit.OK = len(audit.Faults) == 0
	return audit, nil
}

func span(first, last int64) string {
	if first == last {
		return fmt.Sprintf("event %d was", first)
	}
	return fmt.Sprintf("events %d to %d were", first, last)
}
