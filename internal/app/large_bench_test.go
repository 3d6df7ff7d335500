//go:build bench

package app_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres/pgtest"
	"aerie/internal/server/api"
)

// TestBenchLargest proposes and approves the legal proposals that are the hardest to compare, check and encode.
func TestBenchLargest(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	letter := func() string { return string(rune('a' + random.IntN(26))) }
	for _, c := range []struct {
		name, extension string
		files           int
		first, last     string
		line            func() string
	}{
		{name: "short lines", extension: "md", files: 8, line: func() string { return letter() + "\n" }},
		{name: "blank lines", extension: "md", files: 8, line: func() string { return []string{"\n", "\n", " \n"}[random.IntN(3)] }},
		{name: "200 files", extension: "md", files: 200, line: func() string { return []string{"a\n", "b\n"}[random.IntN(2)] }},
		{name: "escapes", extension: "md", files: 8, line: func() string { return letter() + "<<<<<<<<<<<<<<<<<<<<\n" }},
		{name: "YAML", extension: "yaml", files: 8, line: func() string { return "- " + letter() + "\n" }},
		{name: "YAML with a crons list", extension: "yaml", files: 8, first: "crons: []\nlist:\n", line: func() string { return "- " + letter() + "\n" }},
		{name: "JSON", extension: "json", files: 8, first: "[\n", last: "0]\n", line: func() string { return fmt.Sprint(random.IntN(10), ",\n") }},
	} {
		t.Run(c.name, func(t *testing.T) {
			w, process := benchWorld(t, 50, "")
			content := func() string {
				var b strings.Builder
				for b.WriteString(c.first); b.Len() < change.MaxDiffBytes/c.files-40; {
					b.WriteString(c.line())
				}
				return b.String() + c.last
			}
			var edits []api.Edit
			for i := range c.files {
				name := fmt.Sprintf("large/%d.%s", i, c.extension)
				w.Write("os/"+name, content())
				edits = append(edits, gatetest.Put("os:"+name, content()))
			}
			w.Git("add", ".")
			w.Git("commit", "-qm", "large")
			// The limit on a request's size is for text as it is, without the escapes that only HTML needs.
			body := strings.ReplaceAll(apptest.Encode(api.NewProposal{Title: "a change", Edits: edits}), `\u003c`, "<")
			var propose, approve timings
			propose.time(func() { assert.Equal(t, w.Call("agent", "POST", "/v1/proposals", body).Status, 201) })
			assert.Eventually(t, "its card", func() bool {
				time.Sleep(time.Second)
				return pgtest.Query(t, privateURL(w), "SELECT count(*) FROM aerie.chat_outbox WHERE card_of = 1 AND state <> 'queued'") == "1"
			})
			approve.time(func() { assert.Equal(t, w.Decide("approve", 1).State, change.Applied) })
			figure(t, "s for the largest proposal, "+c.name, max(propose.ms(50), approve.ms(50))/1000, 10, fmt.Sprintf("%.0f ms to propose, %.0f ms to approve", propose.ms(50), approve.ms(50)))
			status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Pid))
			if err != nil {
				t.Skip("the peak of memory is known only on Linux")
			}
			kilobytes, err := strconv.ParseFloat(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindStringSubmatch(string(status))[1], 64)
			w.Must(err)
			figure(t, "peak memory in MB, "+c.name, kilobytes*1024/1e6, 300, "resident")
		})
	}
}

// TestBenchFolder replaces every file of a watched folder, and takes that back.
func TestBenchFolder(t *testing.T) {
	var propose, approve, undo [2]timings
	for i, files := range []int{100, 1000} {
		w, _ := benchWorld(t, 50, "  - {match: 'os:skills/**', tier: approval, watch: notify}\n")
		var p apptest.Reply
		for round := range 3 {
			var edits []api.Edit
			for n := range files {
				edits = append(edits, gatetest.Put(fmt.Sprintf("%d/%d.md", n/20, n), strings.Repeat(fmt.Sprintln("This is a line of file", n), 80)+fmt.Sprintln("round", round)))
			}
			propose[i].time(func() { p = w.Propose(gatetest.Folder("os:skills/large", edits...)) })
			approve[i].time(func() { assert.Equal(t, w.Decide("approve", p.ID).State, change.Applied) })
		}
		undo[i].time(func() { assert.Equal(t, w.Decide("undo", p.ID).State, change.Pending) })
	}
	ratio(t, "proposing a folder, 1,000 files / 100", propose[1], propose[0], 20)
	ratio(t, "approving a folder, 1,000 files / 100", approve[1], approve[0], 20)
	ratio(t, "undoing a folder, 1,000 files / 100", undo[1], undo[0], 20)
}
