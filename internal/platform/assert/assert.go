// Package assert has the four checks that the tests share: Equal, Contains, Lacks and Eventually.
// Each ends the test at once when it fails. Slow marks a test that `make test` leaves out.
package assert

import (
	"strings"
	"testing"
	"time"
)

// Equal fails unless got is want.
func Equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got  %#v\nwant %#v", got, want)
	}
}

// Contains fails unless the text has each of the words.
func Contains(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Fatalf("%q is missing from:\n%s", word, text)
		}
	}
}

// Lacks fails if the text has any of the words.
func Lacks(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if strings.Contains(text, word) {
			t.Fatalf("%q must not be in:\n%s", word, text)
		}
	}
}

// Eventually polls for something that background work brings about. Its deadline only turns
// a hang into a failure.
func Eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	deadline := time.Now().Add(60 * time.Second)
	for pause := time.Millisecond; !done(); pause = min(2*pause, 100*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
		time.Sleep(pause)
	}
}

// Slow leaves a test to `make test-long` and CI. It is for one that takes several seconds,
// or that repeats another on a further server or in a further way.
func Slow(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("it is slow, so `make test-long` runs it")
	}
}
