//go:build bench

package app_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"aerie/internal/change"
	"aerie/internal/platform/assert"
)

func TestBenchHook(t *testing.T) {
	w, _ := benchWorld(t, 50, "")
	program, err := filepath.Abs("../../.build/aerie")
	w.Must(err)
	python, err := exec.LookPath("/usr/bin/python3") // a version manager's wrapper would flatter the hook
	if err != nil {
		python = "python3"
	}
	call := fmt.Sprintf(`{"hook_event_name": "PreToolUse", "cwd": %q, "tool_name": "Write", "tool_input": {"file_path": "notes/a.md", "content": "a"}}`, w.Path("os"))
	var hook, baseline timings
	for range 200 {
		hook.time(func() { _, err = w.Try(call, program, "hook", "--agent", "claude-code", "--home", string(w.Home)) })
		w.Must(err)
		baseline.time(func() { w.Run(python, "-c", "import json") })
	}
	ratio(t, "hook on a free file / python3 importing json", hook, baseline, 0.4)
}

func TestBenchWatcher(t *testing.T) {
	w, _ := benchWorld(t, 1002, "")
	for i := range 50_000 {
		w.Write(fmt.Sprintf("os/vault/%03d/%d.md", i%500, i), "a note\n")
	}
	w.Configure("  - {match: 'os:notes/**', tier: free, watch: notify}\n  - {match: 'os:vault/**', tier: free}\n")
	assert.Equal(t, w.Call("owner", "POST", "/v1/reload", "").Status, 200)
	time.Sleep(10 * time.Second)

	var noticed timings
	for i := range 20 {
		noticed.time(func() {
			w.Write(fmt.Sprintf("os/notes/%02d/new.md", i), "new\n")
			assert.Eventually(t, "the card", func() bool { return len(w.All()) > i })
		})
		// Without an answer the writes would count as a stream, whose cards are held back on purpose.
		w.Expect(w.Decide("reject", int64(i+1)), 200, change.Rejected)
		time.Sleep(time.Second + time.Duration(i)*40*time.Millisecond)
	}
	figure(t, "ms from a write to its proposal, at worst", noticed.ms(100), 700, fmt.Sprintf("of %d; the median is %.0f ms", len(noticed), noticed.ms(50)))
}
