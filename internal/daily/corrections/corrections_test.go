package corrections_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"aerie/internal/change"
	"aerie/internal/daily/corrections"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestCorrectionsAreCountedByTheOwnersWeek(t *testing.T) {
	w := gatetest.Started(t, "")
	log := &corrections.Log{Pool: w.DB.SQL, Zone: func() *time.Location { return time.FixedZone("east", 2*60*60) }}
	sunday := time.Date(2027, time.January, 3, 21, 0, 0, 0, time.UTC)
	add := func(after time.Duration, tag string) string {
		t.Helper()
		row, err := log.Add(t.Context(), corrections.Correction{Correction: "did less", ReasonTag: tag}, sunday.Add(after))
		w.Must(err)
		return fmt.Sprint(row.Date, " week ", row.WeekNumber)
	}
	assert.Equal(t, add(0, "tired"), "2027-01-03 week 53")
	assert.Equal(t, add(2*time.Hour, "no_time"), "2027-01-04 week 1")
	add(48*time.Hour, "no_time")

	for text, class := range map[string]error{" ": change.ErrInvalid, "a\x00": change.ErrInvalid, strings.Repeat("a", 65<<10): change.ErrTooLarge} {
		_, err := log.Add(t.Context(), corrections.Correction{Correction: text}, sunday)
		assert.Equal(t, errors.Is(err, class), true)
	}

	weeks, err := log.Weeks(t.Context(), sunday.Add(2*time.Hour), 3)
	w.Must(err)
	var counts string
	for _, week := range weeks {
		counts += fmt.Sprintln(week.Monday.Format(time.DateOnly), week.Reasons)
	}
	assert.Equal(t, counts, "2027-01-04 map[no_time:2]\n2026-12-28 map[tired:1]\n2026-12-21 map[]\n")
}
