//go:build bench

package daily_test

import (
	"fmt"
	"testing"
)

func figure(t *testing.T, what string, got, most float64, detail string) {
	fmt.Printf("%-46s %7.2f  (at most %g)  %s\n", what, got, most, detail)
	if got > most {
		t.Errorf("%s is past its target", what)
	}
}

func TestBenchSync(t *testing.T) {
	const lists = 2
	w, asana := withAsana(t)
	synced(w)
	requests := asana.during(func() { synced(w) })
	figure(t, "requests for each task list, with nothing new", float64(requests)/lists, 1, "two lists, on a stand-in for Asana")
}
