package recap_test

import (
	"fmt"
	"testing"
	"time"

	"aerie/internal/daily/recap"
	"aerie/internal/platform/assert"
)

func TestSinceNamesWhatBecameOfEachTask(t *testing.T) {
	monday := time.Date(2030, 3, 4, 7, 0, 0, 0, time.UTC)
	then := []recap.Task{
		{GID: "1", Name: "Invoice", Due: "2030-03-04"}, {GID: "2", Name: "Dentist", Due: "2030-03-04"}, {GID: "3", Name: "Attic"},
		{GID: "4", Name: "Paint", Blocked: true}, {GID: "5", Name: "Taxes", Due: "2030-03-04"}, {GID: "6", Name: "Garden"},
	}
	seen := recap.Seen{At: monday, Tasks: recap.Open(then, "2030-03-04", "Start with the attic. Paint has to wait.")}
	now := []recap.Task{
		{GID: "1", Name: "Invoice", Due: "2030-03-04", Completed: true}, {GID: "2", Name: "Dentist", Due: "2030-03-08"}, {GID: "3", Name: "Attic"},
		{GID: "4", Name: "Paint"}, {GID: "5", Name: "Taxes", Due: "2030-03-04", Snoozed: true}, {GID: "6", Name: "Garden"}, {GID: "7", Name: "Bank"},
	}
	const changed = "{Completed [Invoice]} {Added [Bank]} {Moved [Dentist, from Mon 4 Mar to Fri 8 Mar]} {Unblocked [Paint]}]"
	assert.Equal(t, fmt.Sprint(recap.Since(seen, now, monday.AddDate(0, 0, 1))), "[{Planned, and not done [Attic]} "+changed)
	assert.Equal(t, fmt.Sprint(recap.Since(seen, now, monday.Add(time.Hour))), "["+changed)

	t.Log("before the first brief, only what is new counts as added")
	now[6].CreatedAt = new(monday.Add(time.Hour))
	assert.Equal(t, fmt.Sprint(recap.Since(recap.Seen{At: monday}, now, monday.AddDate(0, 0, 1))), "[{Added [Bank]}]")
}
