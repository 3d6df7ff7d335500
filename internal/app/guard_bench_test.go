//go:build bench && linux

package app_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/platform/assert"
)

// TestBenchGuard names each file by a pattern that leaves its folder writable, so each has a mount of its own.
func TestBenchGuard(t *testing.T) {
	w := apptest.New(t)
	w.Configure("  - {match: 'os:notes/*/*.md', tier: free}\n")
	for i := range 1000 {
		w.Write(fmt.Sprintf("os/notes/%02d/%d.md", i%50, i), "a note\n")
	}
	program, err := filepath.Abs("../../.build/aerie")
	w.Must(err)
	guard := []string{program, "guard", "--home", string(w.Home), "--"}

	// A start ends when the command says so, which leaves out the clearing up after it.
	start := func(argv ...string) (*exec.Cmd, time.Duration) {
		cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
		out, err := cmd.StdoutPipe()
		w.Must(err)
		time.Sleep(100 * time.Millisecond)
		began := time.Now()
		w.Must(cmd.Start())
		_, err = out.Read(make([]byte, 1))
		w.Must(err)
		return cmd, time.Since(began)
	}
	var guarded, plain timings
	for range 50 {
		for prefix, into := range map[*[]string]*timings{&guard: &guarded, {}: &plain} {
			cmd, took := start(append(*prefix, "echo")...)
			*into = append(*into, took)
			w.Must(cmd.Wait())
		}
	}
	figure(t, "ms that the guard adds to a start, 1,000 files", guarded.ms(50)-plain.ms(50), 50, fmt.Sprintf("medians of %d; %.1f ms without", len(plain), plain.ms(50)))

	// The job times itself. It works beside governed files, on a disk in memory, where the file system hides the least.
	memory, err := os.MkdirTemp("/dev/shm", "aerie-bench-") //nolint:usetesting // It must be in memory.
	w.Must(err)
	t.Cleanup(func() { _ = os.RemoveAll(memory) })
	w.Run("cp", "-a", w.Path("os"), w.Path("home"), w.Path("hermes"), memory)
	job := []string{"bash", "-ec", `cd "$0"/os; began=$EPOCHREALTIME
		for i in 1 2 3 4 5 6 7 8 9 10; do cp -r notes/ work; grep -r note work >/dev/null; tar -cf work.tar work; rm -r work work.tar; done
		echo $((${EPOCHREALTIME/./} - ${began/./}))`, memory}
	guarded, plain = nil, nil
	for range 41 {
		for prefix, into := range map[*[]string]*timings{{program, "guard", "--home", memory + "/home", "--"}: &guarded, {}: &plain} {
			microseconds, err := strconv.Atoi(strings.TrimSpace(w.Run(append(*prefix, job...)...)))
			w.Must(err)
			*into = append(*into, time.Duration(microseconds)*time.Microsecond)
		}
	}
	ratio(t, "a file-heavy job, guarded / not", guarded, plain, 1.03)

	cmd, _ := start(append(guard, "sh", "-c", "echo; exec sleep 60")...)
	time.Sleep(time.Second)
	supervisor := strings.TrimSpace(w.Run("sh", "-c", fmt.Sprintf("cat /proc/%d/task/*/children", cmd.Process.Pid)))
	megabytes := func(field string) (total float64) {
		for _, pid := range []string{strconv.Itoa(cmd.Process.Pid), supervisor} {
			kilobytes, err := strconv.ParseFloat(regexp.MustCompile(field + `:\s*(\d+)`).FindStringSubmatch(w.Run("cat", "/proc/"+pid+"/status"))[1], 64)
			w.Must(err)
			total += kilobytes * 1024 / 1e6
		}
		return total
	}
	figure(t, "MB that the guard's two processes add", megabytes("RssAnon"), 15, fmt.Sprintf("%.1f MB resident with the program's code, which they share with the service", megabytes("VmRSS")))

	var gaps timings
	for i := range 50 {
		file := fmt.Sprintf("os/notes/%02d/%d.md", i, i)
		w.Write("saved", "by an editor\n")
		gaps.time(func() {
			w.Must(os.Rename(w.Path("saved"), w.Path(file)))
			for syscall.Access("/proc/"+supervisor+"/root"+w.Path(file), 2) == nil {
				time.Sleep(time.Millisecond)
			}
		})
		assert.Equal(t, syscall.Access("/proc/"+supervisor+"/root"+w.Path(file), 2), error(syscall.EROFS))
	}
	figure(t, "ms until a replaced file is protected, at worst", gaps.ms(100), 100, fmt.Sprintf("of %d; the median is %.1f ms", len(gaps), gaps.ms(50)))
	w.Must(cmd.Process.Signal(syscall.SIGTERM))
	_ = cmd.Wait()
}

func TestBenchDraft(t *testing.T) {
	w, _ := benchWorld(t, 50, "  - {match: 'hermes:skills/**', tier: approval}\n")
	for i := range 20_000 {
		w.Write(fmt.Sprintf("hermes/skills/s%d/references/%d.md", i/10, i), strings.Repeat("A line of a skill.\n", 10+i%500))
	}
	program, err := filepath.Abs("../../.build/aerie")
	w.Must(err)
	var starts timings
	for range 7 {
		began := time.Now()
		said, _, _ := strings.Cut(w.Run(program, "--home", string(w.Home), "draft", "--", "date", "+%s%N"), "\n")
		nanoseconds, err := strconv.ParseInt(said, 10, 64)
		w.Must(err)
		starts = append(starts, time.Unix(0, nanoseconds).Sub(began))
	}
	figure(t, "ms until a draft's command starts, 20,000 files", starts.ms(50), 1000, fmt.Sprint("the median of ", len(starts)))
}
