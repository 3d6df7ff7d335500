package reply

import (
	"reflect"
	"testing"
)

func TestParse(t *testing.T) {
	for message, want := range map[string]Command{
		"go": {Verb: Confirm, SaidGo: true}, " Go #12. ": {Verb: Confirm, ID: 12, SaidGo: true}, "go\u00A012": {Verb: Confirm, ID: 12, SaidGo: true},
		"OK!": {Verb: Confirm}, "yes 3": {Verb: Confirm, ID: 3}, "👍🏿": {Verb: Confirm}, ":+1:": {Verb: Confirm}, "Ok  all": {Verb: OkAll},
		"no": {Verb: Reject}, "No 12.": {Verb: Reject, ID: 12}, "👎": {Verb: Reject},
		"no 12 too long": {Verb: Reject, ID: 12, Reason: "too long"}, "no #12: too\nlong": {Verb: Reject, ID: 12, Reason: "too\nlong"},
		"no, 12 is wrong": {Verb: Reject, Reason: "12 is wrong"}, "no: later": {Verb: Reject, Reason: "later"},
		"undo 12": {Verb: Undo, ID: 12}, "retry 12": {Verb: Retry, ID: 12}, "show 12": {Verb: Show, ID: 12}, "undo": {Verb: Undo},
		"pending": {Verb: Pending}, "Help": {Verb: Help},
		"go 9 10": {Verb: Confirm, SaidGo: true, ID: 9, Several: []int64{9, 10}}, "Go #10, #9.": {Verb: Confirm, SaidGo: true, ID: 9, Several: []int64{9, 10}},
		"undo 9–11 and 14": {Verb: Undo, ID: 9, Several: []int64{9, 10, 11, 14}}, "no 9-10, too long": {Verb: Reject, ID: 9, Several: []int64{9, 10}, Reason: "too long"},
		"no 12, 3 is enough": {Verb: Reject, ID: 12, Reason: "3 is enough"}, "no 12, 9:30 is better": {Verb: Reject, ID: 12, Reason: "9:30 is better"},
		"rewind 3h": {Verb: Rewind, When: "3h"}, "Rewind to yesterday 14:30.": {Verb: Rewind, When: "yesterday 14:30"}, "rewind": {Verb: Rewind},
		"only 12 SOUL.md": {Verb: Only, ID: 12, Files: []string{"SOUL.md"}}, "Only #12: a.md, sql and “my notes.md”.": {Verb: Only, ID: 12, Files: []string{"a.md", "sql", "my notes.md"}},
		"only 12 Makefile": {Verb: Only, ID: 12, Files: []string{"Makefile"}}, "only 12": {}, "only today": {},
		"go 12-9": {}, "go 9 10, please": {}, "rewind the tape": {},

		"": {}, "go to the shop": {}, "ok but shorter": {}, "no idea": {}, "go?": {}, "go 0": {}, "go12": {}, "go all": {},
		"go\ngo": {}, "`go`": {}, "nope": {}, "no 12th": {}, "no 1.5 is better": {}, "go 99999999999999999999": {}, "👍 but later": {}, "let's go": {},
	} {
		if got := Parse(message); !reflect.DeepEqual(got, want) {
			t.Errorf("parse(%q) = %+v, want %+v", message, got, want)
		}
	}
}

func TestParseNoAll(t *testing.T) {
	for message, want := range map[string]Command{
		"No  all.": {Verb: NoAll}, "no all, too many": {Verb: NoAll, Reason: "too many"}, "no all: stop": {Verb: NoAll, Reason: "stop"},
		"no, all of it is wrong": {Verb: Reject, Reason: "all of it is wrong"}, "no all good": {}, "no allergies": {}, "no all?": {},
	} {
		if got := Parse(message); !reflect.DeepEqual(got, want) {
			t.Errorf("parse(%q) = %+v, want %+v", message, got, want)
		}
	}
}
