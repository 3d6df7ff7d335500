// Package reply parses what an approver types in chat. It has no I/O, and no model ever takes part.
package reply

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"aerie/internal/change/text"
)

// Verb is what a reply asks for.
type Verb string

// The verbs.
const (
	Talk    Verb = "" // anything that is no command
	Confirm Verb = "confirm"
	OkAll   Verb = "ok all"
	Reject  Verb = "no"
	NoAll   Verb = "no all"
	Undo    Verb = "undo"
	Rewind  Verb = "rewind"
	Retry   Verb = "retry"
	Only    Verb = "only"
	Show    Verb = "show"
	Pending Verb = "pending"
	Help    Verb = "help"
)

// Command is a reply as code reads it. No model ever does.
type Command struct {
	Verb Verb
	// ID is 0 if the reply has no number.
	ID int64
	// Several has the numbers, in order, of a reply that has more than one. ID is then the first.
	Several []int64
	SaidGo  bool // The word was go, and not ok or yes.
	// Implied says that ID is that of the card which it replies to, and was not typed.
	Implied bool
	Reason  string
	// When is a rewind's point in history, as it was written.
	When string
	// Files are those that `only` keeps, as they were written.
	Files []string
}

// Decides reports whether the command would change a proposal.
func (c Command) Decides() bool {
	return slices.Contains([]Verb{Confirm, OkAll, Reject, NoAll, Undo, Retry, Rewind, Only}, c.Verb)
}

// MayBeTalk reports whether an `only` has a word that need not be a file's name, as in "only 3 hours/day".
func (c Command) MayBeTalk() bool {
	return slices.ContainsFunc(c.Files, func(name string) bool { return !surelyFile().MatchString(name) })
}

// Numbers returns all the proposals that the command names.
func (c Command) Numbers() []int64 {
	if c.Several == nil && c.ID != 0 {
		return []int64{c.ID}
	}
	return c.Several
}

// MaxNumbers is how many proposals one reply may name.
const MaxNumbers = 50

const number = `(?:\s+#?|#)0*([1-9]\d{0,14})`

var (
	wordAndNumber = text.LazyRegexp(`^(?i:(go|ok|yes|no|undo|retry|show))(?:` + number + `)?\s*[.!]*$`)
	// After several numbers a reason needs its comma or colon, or "no 12, 3 is enough" would reject proposal 3.
	wordAndList   = text.LazyRegexp(`(?s)^(?i:(go|ok|yes|no|undo|retry))\s+(#?\d{1,15}(?:(?:\s*[-–,]\s*|,?\s+(?i:and)\s+|\s+)#?\d{1,15})+)(?:\s*[.!]*|\s*[,:]\s*([^\d\s#].*))$`)
	numberOrRange = text.LazyRegexp(`(\d+)(?:\s*[-–]\s*#?(\d+))?`)
	rewindTo      = text.LazyRegexp(`^(?i:rewind(?:\s+(?:to\s+)?((?:[\d#]|today|yesterday).{0,40}?))?)\s*[.!]*$`)
	onlyFiles     = text.LazyRegexp(`(?s)^(?i:only)` + number + `[:,]?\s+(.+?)[.!]*$`)
	fileName      = text.LazyRegexp("[\"“`]([^\"”`]+)[\"”`]|([^\\s,]+)")
	surelyFile    = text.LazyRegexp(`(?i)^sql$|\.\pL\w+(?:#\d+)?$|/$`)
	wordAlone     = text.LazyRegexp(`^(?i:(ok\s+all|pending|help))\s*[.!]*$`)
	noWithReason  = text.LazyRegexp(`(?s)^(?i:no)(?:` + number + `(?:\s*[,:.;]\s+|[,:]|\s+(?:[-–—]\s+)?)|\s*[,:]\s*)(.*)$`)
	noToAll       = text.LazyRegexp(`(?s)^(?i:no\s+all)(?:\s*[.!]*|\s*[,:]\s*(.*))$`)
	thumbTyped    = text.LazyRegexp(`^(?:[👍✅][\x{FE0F}\x{1F3FB}-\x{1F3FF}]*|:(?:(?:\+1|thumbs_?up|like)(?:_\w+_skin_tone)?|white_check_mark|check):)$`)
	downTyped     = text.LazyRegexp(`^(?:👎[\x{FE0F}\x{1F3FB}-\x{1F3FF}]*|:(?:-1|thumbs_?down)(?:_\w+_skin_tone)?:)$`)
)

// Parse reads a whole message. "go to the shop" and "no idea" are talk.
func Parse(message string) Command {
	message = strings.TrimSpace(strings.ReplaceAll(message, "\u00A0", " "))
	if m := wordAndNumber().FindStringSubmatch(message); m != nil {
		c := commandOf(m[1])
		c.ID, _ = strconv.ParseInt(m[2], 10, 64)
		return c
	}
	if m := wordAndList().FindStringSubmatch(message); m != nil && (m[3] == "" || strings.EqualFold(m[1], "no")) {
		c := commandOf(m[1])
		if c.Several, c.Reason = numbersOf(m[2]), strings.TrimSpace(m[3]); len(c.Several) > 0 {
			c.ID = c.Several[0]
			return c
		}
	}
	if m := rewindTo().FindStringSubmatch(message); m != nil {
		return Command{Verb: Rewind, When: m[1]}
	}
	if m := onlyFiles().FindStringSubmatch(message); m != nil {
		if files := filesOf(m[2]); len(files) > 0 {
			id, _ := strconv.ParseInt(m[1], 10, 64)
			return Command{Verb: Only, ID: id, Files: files}
		}
	}
	if m := wordAlone().FindStringSubmatch(message); m != nil {
		return Command{Verb: Verb(strings.Join(strings.Fields(strings.ToLower(m[1])), " "))}
	}
	if m := noToAll().FindStringSubmatch(message); m != nil {
		return Command{Verb: NoAll, Reason: strings.TrimSpace(m[1])}
	}
	if m := noWithReason().FindStringSubmatch(message); m != nil {
		id, _ := strconv.ParseInt(m[1], 10, 64)
		return Command{Verb: Reject, ID: id, Reason: strings.TrimSpace(m[2])}
	}
	switch {
	case thumbTyped().MatchString(message):
		return Command{Verb: Confirm}
	case downTyped().MatchString(message):
		return Command{Verb: Reject}
	}
	return Command{}
}

func commandOf(word string) Command {
	word = strings.ToLower(word)
	if word == "go" || word == "ok" || word == "yes" {
		return Command{Verb: Confirm, SaidGo: word == "go"}
	}
	return Command{Verb: Verb(word)}
}

// numbersOf reads a list such as "9, 11-13". It stops just past MaxNumbers, and gives none if a range runs backwards.
func numbersOf(list string) (ids []int64) {
	for _, m := range numberOrRange().FindAllStringSubmatch(list, -1) {
		first, _ := strconv.ParseInt(m[1], 10, 64) // The pattern lets only digits through.
		last, _ := strconv.ParseInt(cmp.Or(m[2], m[1]), 10, 64)
		if first == 0 || last < first {
			return nil
		}
		for id := first; id <= last && len(ids) <= MaxNumbers; id++ {
			if !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	slices.Sort(ids)
	return ids
}

// filesOf reads a list such as `a.md, b.md and "my notes.md"`.
func filesOf(list string) (files []string) {
	for _, m := range fileName().FindAllStringSubmatch(list, -1) {
		if !strings.EqualFold(m[2], "and") {
			files = append(files, m[1]+m[2])
		}
	}
	return files
}

// Unquote parts a message into its leading "> " lines and the rest.
func Unquote(message string) (quote, rest string) {
	rest = strings.TrimSpace(message)
	for strings.HasPrefix(rest, ">") {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		quote, rest = quote+strings.TrimLeft(line, "> ")+"\n", strings.TrimSpace(rest)
	}
	return quote, rest
}

// SaysYes reports whether a whole message would confirm a proposal.
func SaysYes(message string) bool {
	verb := Parse(message).Verb
	return verb == Confirm || verb == OkAll
}
