//go:build bench

package app_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"aerie/internal/app/apptest"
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

func TestBenchAGrowingNote(t *testing.T) {
	w := apptest.New(t)
	w.Configure("  - {match: 'hermes:notes/**', tier: free, watch: record}\n")
	w.Start()
	w.Look(time.Minute)
	const days, appends = 10, 200
	random := rand.New(rand.NewPCG(1, 2))
	for day := range days {
		note := ""
		for i := range appends {
			note += fmt.Sprintf("- %d: the owner asked about %x, decided on %x, and wants to hear of %x again before the week is out.\n", i, random.Uint64(), random.Uint64(), random.Uint64())
			w.Write(fmt.Sprintf("hermes/notes/%d.md", day), note)
			w.Look(24 * time.Hour / appends)
		}
		w.SQL("VACUUM") // The days pass too quickly for autovacuum.
	}
	assert.Equal(t, w.SQL("SELECT count(*) FROM aerie.proposals WHERE state = 'applied'"), fmt.Sprint(days*appends))
	perYear := func(tables string) float64 {
		bytes, err := strconv.ParseFloat(w.SQL("SELECT sum(pg_total_relation_size(t)) FROM unnest('{"+tables+"}'::regclass[]) t"), 64)
		w.Must(err)
		return bytes / 1e6 / days * 365
	}
	figure(t, "the versions of a note with 200 appends a day, MB a year", perYear("aerie.blobs"), 100, "")
	figure(t, "the same with their proposals and the record", perYear("aerie.blobs, aerie.proposals, aerie.proposal_bodies, aerie.file_changes, aerie.events"), 400,
		fmt.Sprintf("the record alone has %.0f", perYear("aerie.events")))
}
