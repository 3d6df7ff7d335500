//go:build bench

package app_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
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

// busy is the processor time of all of a process's threads.
func busy(t *testing.T, pid int) (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	if len(threads) == 0 {
		t.Skip("it reads Linux's /proc")
	}
	for _, thread := range threads {
		line, _ := os.ReadFile(thread)
		first, _, _ := strings.Cut(string(line), " ")
		nanoseconds, _ := strconv.ParseInt(first, 10, 64)
		total += time.Duration(nanoseconds)
	}
	return total
}

func TestBenchWatcher(t *testing.T) {
	w, process := benchWorld(t, 1002, "")
	for i := range 50_000 {
		w.Write(fmt.Sprintf("os/vault/%03d/%d.md", i%500, i), "a note\n")
	}
	share := func() float64 {
		const window = 30 * time.Second
		time.Sleep(10 * time.Second)
		before := busy(t, process.Pid)
		time.Sleep(window)
		return 100 * float64(busy(t, process.Pid)-before) / float64(window)
	}
	unwatched := share()
	w.Configure("  - {match: 'os:notes/**', tier: free, watch: notify}\n  - {match: 'os:vault/**', tier: free}\n")
	assert.Equal(t, w.Call("owner", "POST", "/v1/reload", "").Status, 200)
	figure(t, "% of a core at rest, 1,000 files watched", share(), 0.3, fmt.Sprintf("the whole service; %.2f with none watched", unwatched))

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
