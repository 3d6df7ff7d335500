//go:build bench

package app_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/chat/chattest"
	"aerie/internal/gate/gatetest"
)

// TestBenchRest watches a service that has 1,000 skills and a chat, and has done some work.
func TestBenchRest(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it reads Linux's /proc")
	}
	w := apptest.New(t)
	w.Database = ""
	w.Configure("presets: [hermes]\nlocal_approvals: true\nchat:\n" + chattest.NewTelegram(t).Settings())
	for i := range 1000 {
		w.Write(fmt.Sprintf("hermes/skills/group-%d/skill-%d/SKILL.md", i%20, i), fmt.Sprintf("---\nname: skill-%d\ndescription: Does one thing.\n---\nDo it.\n", i))
	}
	service, _ := w.Spawn("../../.build/aerie")
	for i := range 100 {
		w.Expect(w.Apply(gatetest.Append(gatetest.BriefPath, fmt.Sprint("line ", i))), 200, change.Applied)
	}
	// By then the first backup and the first health check are over.
	time.Sleep(2 * time.Minute)
	const window = 5 * time.Minute // It holds one of each thing that is done at rest.
	ownBefore, allBefore := useOf(service.Pid), useOf(family(service.Pid)...)
	time.Sleep(window)
	own, all := useOf(service.Pid), useOf(family(service.Pid)...)

	share := func(busy time.Duration) float64 { return 100 * float64(busy) / float64(window) }
	rate := func(count int64) float64 { return float64(count) / window.Seconds() }
	figure(t, "% of a core at rest, with Postgres", share(all.busy-allBefore.busy), 0.2, fmt.Sprintf("Aerie and the commands that it ran: %.3f", share(own.busy-ownBefore.busy)))
	figure(t, "wake-ups a second at rest, in Aerie", rate(own.wakeUps-ownBefore.wakeUps), 5, "voluntary switches of all its threads")
	// How much of a program's file is mapped depends on the kernel, and on how the file came into its cache.
	figure(t, "MB at rest, as PSS, with Postgres", all.megabytes, 85, fmt.Sprintf("%.1f in Aerie, and the rest in %d processes", own.megabytes, len(family(service.Pid))-1))
	figure(t, "the same without the programs' files", all.megabytes-all.fileMegabytes, 40, "what the system cannot drop and read again")
}

// use is what some processes have cost, with their children that have ended.
type use struct {
	busy    time.Duration
	wakeUps int64
	// megabytes is the PSS, and fileMegabytes the part of it that is mapped from files.
	megabytes, fileMegabytes float64
}

func useOf(pids ...int) (u use) {
	for _, pid := range pids {
		u.busy += time.Duration(sumIn(pid, "task/*/schedstat", `^(\d+)`))
		u.busy += time.Duration(sumIn(pid, "stat", `\) (?:\S+ ){13}(\d+)`)+sumIn(pid, "stat", `\) (?:\S+ ){14}(\d+)`)) * 10 * time.Millisecond
		u.wakeUps += sumIn(pid, "task/*/status", `\nvoluntary_ctxt_switches:\s+(\d+)`)
		u.megabytes += float64(sumIn(pid, "smaps_rollup", `\nPss:\s+(\d+)`)) * 1024 / 1e6
		u.fileMegabytes += float64(sumIn(pid, "smaps_rollup", `\nPss_File:\s+(\d+)`)) * 1024 / 1e6
	}
	return u
}

// readProc returns the texts of a process's files in /proc.
func readProc(pid int, glob string) (texts []string) {
	files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/%s", pid, glob))
	for _, file := range files {
		text, _ := os.ReadFile(file) // A thread may have ended.
		texts = append(texts, string(text))
	}
	return texts
}

// sumIn adds up the number that the pattern finds in each file.
func sumIn(pid int, glob, pattern string) (sum int64) {
	for _, text := range readProc(pid, glob) {
		if m := regexp.MustCompile(pattern).FindStringSubmatch(text); m != nil {
			number, _ := strconv.ParseInt(m[1], 10, 64)
			sum += number
		}
	}
	return sum
}

// family returns a process and all below it.
func family(pid int) []int {
	all := []int{pid}
	children, _ := exec.CommandContext(context.Background(), "pgrep", "-P", strconv.Itoa(pid)).Output() // It fails if there is none.
	for child := range strings.FieldsSeq(string(children)) {
		number, _ := strconv.Atoi(child)
		all = append(all, family(number)...)
	}
	return all
}
