package activity

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"
	"golang.org/x/text/unicode/norm"
)

// matchLimit ends a search that backtracks without end.
const matchLimit = time.Second

// rule uses regexp2 since ActivityWatch's expressions may look around, which Go's cannot.
type rule struct {
	expression *regexp2.Regexp
	keys       []string
}

// Python spells a named group with a P.
var fromPython = strings.NewReplacer(`\\`, `\\`, `\(`, `\(`, `(?P<`, `(?<`)

func (p *Project) addRule(raw json.RawMessage) {
	var (
		kind, written = "regex", ""
		ignoreCase    bool
		keys          []string
	)
	if json.Unmarshal(raw, &written) != nil {
		var o object
		if json.Unmarshal(raw, &o) != nil || !take(o, "type", &kind) || !take(o, "regex", &written) ||
			!take(o, "ignore_case", &ignoreCase) || !take(o, "select_keys", &keys) {
			p.fault(`the rule %.80s is malformed; write a string, or {"type": "regex", "regex": "expression", "ignore_case": true, "select_keys": ["title"]}`,
				strings.Join(strings.Fields(string(raw)), " "))
			return
		}
		p.ignore(o, "type, regex, ignore_case and select_keys in a rule")
	}
	options := regexp2.None
	if ignoreCase {
		options = regexp2.IgnoreCase
	}
	switch {
	case kind == "none": // ActivityWatch's rule that matches nothing
	case kind != "regex":
		p.fault(`a rule has the type %.40q; write "regex"`, kind)
	case written == "":
		p.fault("a rule has no expression; give it one, or remove it")
	default:
		expression, err := regexp2.Compile(fromPython.Replace(norm.NFC.String(written)), options)
		if err != nil {
			p.fault(`the rule %.80q is not a regular expression: %.200v; correct it, or put \\ before a sign that is meant as text`, written, err)
			return
		}
		expression.MatchTimeout = matchLimit
		p.rules = append(p.rules, rule{expression, keys})
	}
}

// Data holds the strings of an event's data, which are all that a rule searches.
type Data map[string]string

// UnmarshalJSON reads an event's data.
func (d *Data) UnmarshalJSON(raw []byte) error {
	var o object
	err := json.Unmarshal(raw, &o)
	*d = o.data()
	return err
}

// data passes over values of other types, such as a browser's count of tabs.
func (o object) data() Data {
	d := Data{}
	for key, raw := range o {
		var value *string
		if json.Unmarshal(raw, &value) == nil && value != nil {
			d[key] = *value
		}
	}
	return d
}

// Classify returns the first project with a rule that matches, or nil. The sound rules
// of a faulty project still count. The error is for a rule that took too long.
func (all Projects) Classify(data Data) (*Project, error) {
	everyKey := slices.Collect(maps.Keys(data))
	for i := range all {
		for _, r := range all[i].rules {
			keys := r.keys
			if len(keys) == 0 {
				keys = everyKey
			}
			for _, key := range keys {
				value, given := data[key]
				if !given {
					continue
				}
				// macOS spells an accent in a file's name as two characters, and a keyboard as one.
				value = norm.NFC.String(value)
				// The library's error would quote the value, which may be private.
				if matched, err := r.expression.MatchString(value); err != nil {
					return nil, fmt.Errorf("the rule %.80q of the project %q passed its limits on one event; simplify it", r.expression.String(), all[i].Name)
				} else if matched {
					return &all[i], nil
				}
			}
		}
	}
	return nil, nil
}
