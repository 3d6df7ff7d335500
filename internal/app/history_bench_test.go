//go:build bench

package app_test

import (
	"fmt"
	"strings"
	"testing"

	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

const automatic = "  - {match: 'hermes:notes/**', tier: free, auto: true}\n"

func TestBenchRewindAndBlame(t *testing.T) {
	w, _ := benchWorld(t, 50, automatic)
	change := func(file, n int) {
		body := fmt.Sprintf(`{"title": "change %d", "edits": [{"path": "hermes:notes/%d.md", "append": "Line %[1]d says a little more about the day."}]}`, n, file)
		assert.Equal(t, w.Call("owner", "POST", "/v1/proposals", body).Status, 201)
	}
	for file := range 100 {
		w.Write(fmt.Sprintf("hermes/notes/%d.md", file), strings.Repeat(gatetest.BriefText, 50))
	}
	for n := range 1000 {
		change(n%100, n)
	}
	var rewinds, blames timings
	for range 5 {
		rewinds.time(func() { assert.Equal(t, len(w.Call("owner", "POST", "/v1/rewind", `{"when": "1"}`).TakesBack), 1000) })
	}
	for n := range 1000 {
		change(100, n)
	}
	for range 5 {
		blames.time(func() {
			assert.Contains(t, w.Call("owner", "GET", "/v1/blame?path=hermes:notes/100.md", "").Body, `"line":1000`)
		})
	}
	figure(t, "a rewind of 1,000 changes to 100 files, s", rewinds.ms(100)/1000, 2, "the slowest of 5")
	figure(t, "blame of a file with 1,000 changes, s", blames.ms(100)/1000, 1, "the slowest of 5")
}
