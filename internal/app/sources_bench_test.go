//go:build bench

package app_test

import "testing"

func TestBenchSync(t *testing.T) {
	const lists = 2
	w, asana := withAsana(t)
	w.synced()
	requests := asana.during(func() { w.synced() })
	figure(t, "requests for each task list, with nothing new", float64(requests)/lists, 1, "two lists, on a stand-in for Asana")
}
