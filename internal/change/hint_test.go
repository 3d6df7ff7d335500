package change_test

import (
	"testing"

	"aerie/internal/change"
	"aerie/internal/platform/assert"
)

func TestHintsNameChatsOwnCommands(t *testing.T) {
	for hint, want := range map[string]string{
		"see it with aerie show 12, then aerie approve 12": "see it with show 12, then go 12",
		"run `aerie sync` to try again":                    "run `sync` to try again",
		"aerie cron run morning":                           "run morning",
		"aerie cron runs morning":                          "aerie cron runs morning",
		"see which there are: aerie runs":                  "see which there are: runs",
		"aerie runs discard 3":                             "aerie runs discard 3",
		"aerie list --state stale":                         "aerie list --state stale",
		"edit aerie.yaml, then aerie reload":               "edit aerie.yaml, then aerie reload",
	} {
		assert.Equal(t, change.InChat(hint), want)
	}
}
