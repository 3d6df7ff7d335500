//go:build bench

package app_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/platform/assert"
)

// TestBenchEditAfterStart edits one of 20,000 watched files as soon as the service answers.
func TestBenchEditAfterStart(t *testing.T) {
	w := apptest.New(t)
	w.Database = ""
	w.Configure("  - {match: 'hermes:skills/**', tier: approval, watch: notify}\n")
	for i := range 20_000 {
		w.Write(fmt.Sprintf("hermes/skills/%d/%d.md", i/10, i), strings.Repeat(fmt.Sprintln("This is a line of file", i), 80))
	}
	for i, start := range []string{"a first start", "a restart"} {
		began := time.Now()
		process, wait := w.Spawn("../../.build/aerie")
		ready := time.Now()
		w.Write("hermes/skills/999/9999.md", start)
		assert.Eventually(t, "the card", func() bool { return len(w.All()) > i })
		figure(t, "s from an edit to its card, after "+start, time.Since(ready).Seconds(), 3, fmt.Sprintf("of 20,000 files; the start took %.1f s", ready.Sub(began).Seconds()))
		w.Expect(w.Decide("reject", int64(i+1)), 200, change.Rejected)
		w.Must(process.Signal(syscall.SIGTERM))
		wait()
	}
}
