package web

import (
	"testing"

	"aerie/internal/platform/assert"
)

func TestHintsFitThePage(t *testing.T) {
	for hint, want := range map[string]string{
		"see which there are: aerie list":                  "see which there are: [the inbox](/b/)",
		"see why with aerie doctor, then confirm it again": "see why with [Doctor](/b/doctor), then confirm it again",
		"proposal 13 is its retry: aerie show 13":          "proposal 13 is its retry: [#13](/b/proposals/13)",
		"to take it back: aerie undo 3":                    "to take it back: [press Undo on #3](/b/proposals/3#decision)",
		"to take it back: aerie rewind 3 os:a&b $1.md":     "to take it back: [rewind it in the history of os:a&b $1.md](/b/history?path=os%3Aa%26b+%241.md)",
		"see what became of it: aerie log os:a.md":         "see what became of it: [the history of os:a.md](/b/history?path=os%3Aa.md)",
		"see what happened when: aerie log":                "see what happened when: [History](/b/history)",
		"to apply it, answer: go 12":                       "to apply it, type go 12 in its field",
		"run aerie status, and see in aerie cron list why": "run aerie status, and see in [Jobs](/b/jobs) why (in a terminal on Aerie's machine)",
		"set listen in aerie.yaml":                         "set listen in aerie.yaml",
	} {
		var got string
		for _, p := range hinted("/b", hint) {
			if p.Address != "" {
				p.Text = "[" + p.Text + "](" + p.Address + ")"
			}
			got += p.Text
		}
		assert.Equal(t, got, want)
	}
}
