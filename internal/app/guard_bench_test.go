//go:build bench && linux

package app_test

import (
	"encoding/json"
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

// writeSkills makes skills of ten files each, and returns their folder.
func writeSkills(w *apptest.World, files int) string {
	for i := range files {
		name := fmt.Sprintf("references/%d.md", i)
		if i%10 == 0 {
			name = "SKILL.md"
		}
		w.Write(fmt.Sprintf("hermes/skills/s%d/%s", i/10, name), skillText(i/10))
	}
	return w.Path("hermes/skills")
}

// bubblewrap runs true in the namespaces that the guard has, with some paths read-only.
func bubblewrap(readOnly ...string) []string {
	argv := []string{"bwrap", "--unshare-user", "--unshare-pid", "--dev-bind", "/", "/", "--proc", "/proc"}
	for _, path := range readOnly {
		argv = append(argv, "--ro-bind", path, path)
	}
	return append(argv, "true")
}

// sandboxRuntime runs true in npm's @anthropic-ai/sandbox-runtime, as `make bench` installs it, with some paths read-only.
func sandboxRuntime(w *apptest.World, readOnly ...string) []string {
	tools, err := filepath.Abs("../../.tools")
	w.Must(err)
	settings, err := json.Marshal(map[string]map[string][]string{
		"filesystem": {"denyRead": {string(w.Home)}, "allowWrite": {w.Dir}, "denyWrite": readOnly},
		"network":    {"allowedDomains": {}, "deniedDomains": {}},
	})
	w.Must(err)
	w.Write("peer/settings.json", string(settings))
	return []string{"env", "HOME=" + w.Path("peer"), tools + "/agents/node/bin/node", tools + "/sandbox-runtime/node_modules/.bin/srt", "--settings", w.Path("peer/settings.json"), "true"}
}

// comparePeers prints how long others take to protect the same paths. They have no target, and need not be installed.
func comparePeers(w *apptest.World, readOnly ...string) {
	for name, argv := range map[string][]string{"bubblewrap": bubblewrap(readOnly...), "sandbox-runtime": sandboxRuntime(w, readOnly...)} {
		if said, err := w.Try("", argv...); err != nil {
			fmt.Printf("  %s does not run: %v: %.200s\n", name, err, said)
			continue
		}
		took := alternate(w, 3, "", argv, built(w, "guard", "--", "true"))
		fmt.Printf("  %s with the same paths read-only: %.0f ms, against the guard's %.0f ms\n", name, took[0].ms(50), took[1].ms(50))
	}
}

func TestBenchGuardStart(t *testing.T) {
	world := func(t *testing.T, more string) *apptest.World {
		w := apptest.New(t)
		w.Configure(more)
		return w
	}
	againstBubblewrap := func(w *apptest.World, what string, most float64, readOnly ...string) {
		if _, err := exec.LookPath("bwrap"); err != nil {
			w.T.Skip("it needs bubblewrap")
		}
		took := alternate(w, 51, "", built(w, "guard", "--", "true"), bubblewrap())
		ratio(w.T, "guard / bare bubblewrap, "+what, took[0], took[1], most)
		comparePeers(w, readOnly...)
	}
	t.Run("skills", func(t *testing.T) {
		w := world(t, hermesPreset)
		againstBubblewrap(w, "1,000 files of skills", 12, writeSkills(w, 1000))
	})
	t.Run("mounts", func(t *testing.T) {
		w := world(t, mountEach)
		againstBubblewrap(w, "1,000 mounts", 16, writeNotes(w)...)
	})
	t.Run("many", func(t *testing.T) {
		w := world(t, hermesPreset)
		skills := writeSkills(w, 20_000)
		took := alternate(w, 31, "", built(w, "guard", "--", "true"), []string{"find", skills})
		ratio(t, "guard / find, 20,000 files of skills", took[0], took[1], 2)
	})
	t.Run("links", func(t *testing.T) {
		few, many := world(t, hermesPreset), world(t, hermesPreset)
		linkSkills(few, "hermes/skills", 100)
		linkSkills(many, "hermes/skills", 1000)
		took := alternate(few, 11, "", built(many, "guard", "--", "true"), built(few, "guard", "--", "true"))
		ratio(t, "guard, 1,000 linked skills / 100", took[0], took[1], 10)
	})
}

// mountEach names each note by a pattern that leaves its folder writable, so each has a mount of its own.
const mountEach = "  - {match: 'os:notes/*/*.md', tier: free}\n"

func writeNotes(w *apptest.World) (paths []string) {
	for i := range 1000 {
		name := fmt.Sprintf("os/notes/%02d/%d.md", i%50, i)
		w.Write(name, "a note\n")
		paths = append(paths, w.Path(name))
	}
	return paths
}

func TestBenchGuard(t *testing.T) {
	w := apptest.New(t)
	w.Configure(mountEach)
	writeNotes(w)
	program, err := filepath.Abs("../../.build/aerie")
	w.Must(err)

	// The job times itself. It works beside governed files, on a disk in memory, where the file system hides the least.
	memory, err := os.MkdirTemp("/dev/shm", "aerie-bench-") //nolint:usetesting // It must be in memory.
	w.Must(err)
	t.Cleanup(func() { _ = os.RemoveAll(memory) })
	w.Run("cp", "-a", w.Path("os"), w.Path("home"), w.Path("hermes"), memory)
	job := []string{"bash", "-ec", `cd "$0"/os; began=$EPOCHREALTIME
		for i in 1 2 3 4 5 6 7 8 9 10; do cp -r notes/ work; grep -r note work >/dev/null; tar -cf work.tar work; rm -r work work.tar; done
		echo $((${EPOCHREALTIME/./} - ${began/./}))`, memory}
	var guarded, plain timings
	for range 41 {
		for prefix, into := range map[*[]string]*timings{{program, "guard", "--home", memory + "/home", "--"}: &guarded, {}: &plain} {
			microseconds, err := strconv.Atoi(strings.TrimSpace(w.Run(append(*prefix, job...)...)))
			w.Must(err)
			*into = append(*into, time.Duration(microseconds)*time.Microsecond)
		}
	}
	ratio(t, "a file-heavy job, guarded / not", guarded, plain, 1.1)

	cmd := exec.CommandContext(t.Context(), program, "guard", "--home", string(w.Home), "--", "sleep", "60")
	w.Must(cmd.Start())
	time.Sleep(2 * time.Second)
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

const unwatchedSkills = "  - {match: 'hermes:skills/**', tier: approval}\n"

func TestBenchDraft(t *testing.T) {
	w, _ := benchWorld(t, 50, unwatchedSkills)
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

// TestBenchAgentCommands runs each to its end, beside 2,000 files of skills and beside ten times as many.
func TestBenchAgentCommands(t *testing.T) {
	few, _ := benchWorld(t, 50, unwatchedSkills)
	many, _ := benchWorld(t, 50, unwatchedSkills)
	writeSkills(few, 2000)
	writeSkills(many, 20_000)
	for _, args := range [][]string{
		{"draft", "--", "sh", "-c", "date +%N >>../hermes/SOUL.md"}, {"connect", "hermes"}, {"guard", "--check"}, {"preset", "hermes"},
	} {
		var took [2]timings
		for range 3 {
			for i, w := range []*apptest.World{few, many} {
				took[i].time(func() { w.Run(built(w, args...)...) })
			}
		}
		ratio(t, "aerie "+args[0]+", 20,000 files / 2,000", took[1], took[0], 11)
	}
}
