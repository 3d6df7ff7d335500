package chat

import (
	"reflect"
	"testing"
)

func TestParse(t *testing.T) {
	for message, want := range map[string]command{
		"go": {verb: confirm, typed: true}, " Go #12. ": {verb: confirm, id: 12, typed: true}, "go\u00A012": {verb: confirm, id: 12, typed: true},
		"OK!": {verb: confirm}, "yes 3": {verb: confirm, id: 3}, "👍🏿": {verb: confirm}, ":+1:": {verb: confirm}, "Ok  all": {verb: okAll},
		"no": {verb: reject}, "No 12.": {verb: reject, id: 12}, "👎": {verb: reject},
		"no 12 too long": {verb: reject, id: 12, reason: "too long"}, "no #12: too\nlong": {verb: reject, id: 12, reason: "too\nlong"},
		"no, 12 is wrong": {verb: reject, reason: "12 is wrong"}, "no: later": {verb: reject, reason: "later"},
		"undo 12": {verb: undo, id: 12}, "retry 12": {verb: retry, id: 12}, "show 12": {verb: show, id: 12}, "undo": {verb: undo},
		"pending": {verb: pending}, "Help": {verb: help},
		"go 9 10": {verb: confirm, typed: true, id: 9, several: []int64{9, 10}}, "Go #10, #9.": {verb: confirm, typed: true, id: 9, several: []int64{9, 10}},
		"undo 9–11 and 14": {verb: undo, id: 9, several: []int64{9, 10, 11, 14}}, "no 9-10, too long": {verb: reject, id: 9, several: []int64{9, 10}, reason: "too long"},
		"no 12, 3 is enough": {verb: reject, id: 12, reason: "3 is enough"}, "no 12, 9:30 is better": {verb: reject, id: 12, reason: "9:30 is better"},
		"rewind 3h": {verb: rewind, when: "3h"}, "Rewind to yesterday 14:30.": {verb: rewind, when: "yesterday 14:30"}, "rewind": {verb: rewind},
		"go 12-9": {}, "go 9 10, please": {}, "rewind the tape": {},

		"": {}, "go to the shop": {}, "ok but shorter": {}, "no idea": {}, "go?": {}, "go 0": {}, "go12": {}, "go all": {},
		"go\ngo": {}, "`go`": {}, "nope": {}, "no 12th": {}, "no 1.5 is better": {}, "go 99999999999999999999": {}, "👍 but later": {}, "let's go": {},
	} {
		if got := parse(message); !reflect.DeepEqual(got, want) {
			t.Errorf("parse(%q) = %+v, want %+v", message, got, want)
		}
	}
}
