//go:build bench

package app_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"aerie/internal/agents/connect"
	"aerie/internal/agents/known"
	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/platform/assert"
)

// hermesPreset is the end of the settings of a world whose root hermes is Hermes's own folder.
const hermesPreset = "presets: [hermes]\n"

// built returns the words that run the built aerie on a world.
func built(w *apptest.World, args ...string) []string {
	program, err := filepath.Abs("../../.build/aerie")
	w.Must(err)
	return append([]string{program, "--home", string(w.Home)}, args...)
}

// alternate times each command in turn, for some rounds. Each gets the same input, and must succeed.
func alternate(w *apptest.World, rounds int, stdin string, commands ...[]string) []timings {
	all := make([]timings, len(commands))
	for range rounds {
		for i, argv := range commands {
			all[i].time(func() {
				if said, err := w.Try(stdin, argv...); err != nil {
					w.T.Fatalf("%.200s: %v\n%s", strings.Join(argv, " "), err, said)
				}
			})
		}
	}
	return all
}

func skillText(i int) string {
	return fmt.Sprintf("---\nname: s%d\ndescription: Does thing %[1]d.\n---\nDo it well.\n", i)
}

// linkSkills makes skills in a folder of their own, and links each into another, as installers do.
func linkSkills(w *apptest.World, into string, count int) {
	w.Must(os.MkdirAll(w.Path(into), 0o700))
	for i := range count {
		w.Write(fmt.Sprintf("library/s%d/SKILL.md", i), skillText(i))
		w.Must(os.Symlink(w.Path(fmt.Sprint("library/s", i)), w.Path(fmt.Sprint(into, "/s", i))))
	}
}

// installedHook connects Hermes, and returns the command that it would then run.
func installedHook(w *apptest.World) []string {
	w.Run(built(w, "connect", "hermes")...)
	for _, p := range w.All() {
		w.Expect(w.Decide("approve", p.ID), 200, change.Applied)
	}
	installed, err := connect.Inspect(known.Hermes, known.Place{Dir: w.Path("hermes")})
	w.Must(err)
	return installed.Command
}

func TestBenchHook(t *testing.T) {
	w, _ := benchWorld(t, 50, hermesPreset)
	python := []string{"/usr/bin/python3", "-c", "import json"} // A version manager's wrapper would flatter the hook.
	if _, err := exec.LookPath(python[0]); err != nil {
		python[0] = "python3"
	}
	hook := installedHook(w)
	call := func(tool, input string) string {
		return fmt.Sprintf(`{"hook_event_name": "pre_tool_call", "cwd": %q, "tool_name": %q, "tool_input": %s}`, w.Path("os"), tool, input)
	}
	write := func(size int) string {
		return call("write_file", fmt.Sprintf(`{"path": %q, "content": %q}`, w.Path("os/notes/a.md"), strings.Repeat("A line of 20 bytes.\n", size/20)))
	}
	measure := func(what string, rounds int, call string, most float64) {
		said, _ := w.Try(call, hook...) // Hermes is told of a block in words.
		assert.Equal(t, said, "")
		took := alternate(w, rounds, call, hook, python)
		ratio(t, what+" / python3 importing json", took[0], took[1], most)
	}
	measure("hook on a free file", 200, write(20), 0.25)
	measure("hook on a line of shell", 100, call("terminal", `{"command": "git log | head -5"}`), 0.25)
	measure("hook on a write of 100 KB", 50, write(100_000), 0.5)
	measure("hook on a write of 1 MB", 50, write(1_000_000), 2)

	linkSkills(w, "hermes/skills", 1000)
	assert.Equal(t, w.Call("owner", "POST", "/v1/reload", "").Status, 200)
	assert.Eventually(t, "the skills' card", func() bool { return len(w.All()) > 1 })
	time.Sleep(5 * time.Second)
	measure("hook with 1,000 linked skills", 50, write(20), 0.75)
}

// TestBenchLinkedSkills moves a folder of links into place at once, so that one look finds them all.
func TestBenchLinkedSkills(t *testing.T) {
	var spent []time.Duration
	for _, count := range []int{100, 1000} {
		w, process := benchWorld(t, 50, hermesPreset)
		linkSkills(w, "staged", count)
		time.Sleep(2 * time.Second)
		before := useOf(process.Pid).busy
		w.Must(os.Rename(w.Path("staged"), w.Path("hermes/skills")))
		assert.Eventually(t, "the card", func() bool { time.Sleep(200 * time.Millisecond); return len(w.All()) > 0 })
		spent = append(spent, useOf(process.Pid).busy-before)
	}
	figure(t, "processor time to a card, 1,000 linked skills / 100", float64(spent[1])/float64(spent[0]), 12, fmt.Sprintf("%.2f s against %.2f s", spent[1].Seconds(), spent[0].Seconds()))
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
