//go:build bench

package app_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"aerie/internal/executor"
)

func TestBenchRun(t *testing.T) {
	w, _ := benchWorld(t, 5000, "executor: {command: [sh, -c, 'cat >>sync.js'], repos: [{name: os, path: ../os}]}\n")
	w.database = w.privateURL()
	var byAerie, byHand timings
	for i := range 15 {
		byAerie.time(func() {
			for id := w.startRun("os", fmt.Sprint(i)); decode[executor.Run](w, fmt.Sprint("/v1/runs/", id)).Busy(); {
				time.Sleep(10 * time.Millisecond)
			}
		})
		w.reaches(int64(i+1), executor.AwaitingApproval)
		byHand.time(func() {
			w.git("worktree", "add", "-q", "--detach", w.path("by-hand"))
			w.write("by-hand/sync.js", "changed\n")
			w.in("by-hand", "diff")
			w.git("worktree", "remove", "--force", w.path("by-hand"))
		})
	}
	figure(t, "ms from a run's request to its proposal", byAerie.ms(50), math.Round(2*byHand.ms(50)+200), fmt.Sprintf("medians of %d; by hand takes %.0f ms", len(byHand), byHand.ms(50)))
}
