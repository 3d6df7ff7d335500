package doctor

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"aerie/internal/change"
	"aerie/internal/doctor/store"
)

// watch is what Watch remembers from one look to the next.
type watch struct {
	mu sync.Mutex
	// bad has the checks that were bad at the last look. A fault is posted when it is seen
	// twice running, since much is stale for a moment after a laptop wakes.
	bad      map[string]bool
	thorough time.Time
}

// Watch posts once when a check goes bad, and again only after it has been good. The service calls it each minute.
func (d *Doctor) Watch(ctx context.Context) error {
	probes, now, w := d.probes(ctx), d.Now(), &d.watch
	w.mu.Lock()
	defer w.mu.Unlock()
	probes = slices.DeleteFunc(probes, func(p Probe) bool { return p.OnRequest })
	if now.Sub(w.thorough).Abs() < time.Hour {
		probes = slices.DeleteFunc(probes, func(p Probe) bool { return p.Costly && !w.bad[p.Name] })
	} else {
		w.thorough = now
	}
	report, bad, q := Examine(ctx, probes), map[string]bool{}, store.New(d.DB.Service)
	defer func() { w.bad = bad }()
	for _, probe := range probes {
		faults := slices.DeleteFunc(slices.Clone(report.Findings), func(f Diagnosis) bool { return f.Check != probe.Name || f.Level != Fault })
		if len(faults) == 0 {
			if err := q.MarkGood(ctx, probe.Name); err != nil {
				return err
			}
			continue
		}
		i := slices.IndexFunc(faults, func(f Diagnosis) bool { return !f.Unposted })
		if bad[probe.Name] = true; i < 0 || !w.bad[probe.Name] {
			continue
		}
		since, err := q.MarkBad(ctx, store.MarkBadParams{Name: probe.Name, Now: now})
		if err == nil {
			err = d.Notify(ctx, change.Notice{
				Key: fmt.Sprint("doctor ", probe.Name, " ", since.UnixMicro()), Topic: change.Failures, Subject: "Aerie's health",
				Text: "⚠️ The doctor found a fault.", Prose: Report{Findings: faults}.InChat(),
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
