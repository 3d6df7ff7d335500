package text

import (
	"fmt"
	"strings"
)

// List writes words as in "a, b and c". conjunction goes before the last.
func List(words []string, conjunction string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " " + conjunction + " " + words[len(words)-1]
}

// Count writes a number with its noun, as in "1 row" or "2 rows".
func Count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Every writes a period in the largest unit that fits it, as in "every hour" or "every 90 seconds".
func Every(seconds int) string {
	n, unit := seconds, "second"
	if seconds%3600 == 0 {
		n, unit = seconds/3600, "hour"
	} else if seconds%60 == 0 {
		n, unit = seconds/60, "minute"
	}
	return "every " + strings.TrimPrefix(Count(n, unit), "1 ")
}
