//go:build bench

package app_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/executor"
)

func TestBenchRun(t *testing.T) {
	w, _ := benchWorld(t, 5000, "executor: {command: [sh, -c, 'cat >>sync.txt'], repos: [{name: os, path: ../os}]}\n")
	w.Database = privateURL(w)
	var byAerie, byHand timings
	for i := range 15 {
		byAerie.time(func() {
			for id := w.StartRun("os", fmt.Sprint(i)); apptest.Decode[executor.Run](w, fmt.Sprint("/v1/runs/", id)).Busy(); {
				time.Sleep(10 * time.Millisecond)
			}
		})
		w.Reaches(int64(i+1), executor.AwaitingApproval)
		byHand.time(func() {
			w.Git("worktree", "add", "-q", "--detach", w.Path("by-hand"))
			w.Write("by-hand/sync.txt", "changed\n")
			w.GitIn("by-hand", "diff")
			w.Git("worktree", "remove", "--force", w.Path("by-hand"))
		})
	}
	figure(t, "ms from a run's request to its proposal", byAerie.ms(50), math.Round(2*byHand.ms(50)+200), fmt.Sprintf("medians of %d; by hand takes %.0f ms", len(byHand), byHand.ms(50)))
}
