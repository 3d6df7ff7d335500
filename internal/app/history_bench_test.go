//go:build bench

package app_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres/pgtest"
	"aerie/internal/server/api"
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
	w, _ := benchWorld(t, 50, automatic)
	const days, appends = 5, 200
	perYear := func(tables string) float64 {
		pgtest.Exec(t, privateURL(w), "VACUUM")
		bytes, err := strconv.ParseFloat(pgtest.Query(t, privateURL(w), "SELECT sum(pg_total_relation_size(t)) FROM unnest('{"+tables+"}'::regclass[]) t"), 64)
		w.Must(err)
		return bytes / 1e6 / days * 365
	}
	random := rand.New(rand.NewPCG(1, 2))
	for day := range days {
		note := ""
		for i := range appends {
			note += fmt.Sprintf("- %d: the owner asked about %x, decided on %x, and wants to hear of %x again before the week is out.\n", i, random.Uint64(), random.Uint64(), random.Uint64())
			body := apptest.Encode(api.NewProposal{Title: "note", Edits: []api.Edit{gatetest.Put(fmt.Sprintf("hermes:notes/%d.md", day), note)}})
			assert.Equal(t, w.Call("owner", "POST", "/v1/proposals", body).State, change.Applied)
		}
	}
	rest := perYear("aerie.proposals, aerie.proposal_bodies, aerie.file_changes, aerie.events")
	figure(t, "the versions of a note with 200 appends a day, MB a year", perYear("aerie.blobs"), 100, fmt.Sprintf("its proposals and their record add %.0f", rest))
}
