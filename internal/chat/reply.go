package chat

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"aerie/internal/change/text"
)

type verb string

const (
	talk    verb = "" // anything that is no command
	confirm verb = "confirm"
	okAll   verb = "ok all"
	reject  verb = "no"
	noAll   verb = "no all"
	undo    verb = "undo"
	rewind  verb = "rewind"
	retry   verb = "retry"
	show    verb = "show"
	pending verb = "pending"
	help    verb = "help"
)

// command is a reply as code reads it. No model ever does.
type command struct {
	verb verb
	// id is 0 if the reply has no number.
	id int64
	// several has the numbers, in order, of a reply that has more than one. id is then the first.
	several []int64
	typed   bool // the word was go
	// implied says that id is that of the card which it replies to, and was not typed.
	implied bool
	reason  string
	// when is a rewind's point in history, as it was written.
	when string
}

// decides reports whether the command would change a proposal.
func (c command) decides() bool {
	return c.verb == confirm || c.verb == okAll || c.verb == reject || c.verb == noAll || c.verb == undo || c.verb == retry || c.verb == rewind
}

// numbers returns all the proposals that the command names.
func (c command) numbers() []int64 {
	if c.several == nil && c.id != 0 {
		return []int64{c.id}
	}
	return c.several
}

// mostNumbers is how many proposals one reply may name.
const mostNumbers = 50

const number = `(?:\s+#?|#)0*([1-9]\d{0,14})`

var (
	wordAndNumber = text.LazyRegexp(`^(?i:(go|ok|yes|no|undo|retry|show))(?:` + number + `)?\s*[.!]*$`)
	// After several numbers a reason needs its comma or colon, or "no 12, 3 is enough" would reject proposal 3.
	wordAndList   = text.LazyRegexp(`(?s)^(?i:(go|ok|yes|no|undo))\s+(#?\d{1,15}(?:(?:\s*[-–,]\s*|,?\s+(?i:and)\s+|\s+)#?\d{1,15})+)(?:\s*[.!]*|\s*[,:]\s*([^\d\s#].*))$`)
	numberOrRange = text.LazyRegexp(`(\d+)(?:\s*[-–]\s*#?(\d+))?`)
	rewindTo      = text.LazyRegexp(`^(?i:rewind(?:\s+(?:to\s+)?((?:[\d#]|today|yesterday).{0,40}?))?)\s*[.!]*$`)
	wordAlone     = text.LazyRegexp(`^(?i:(ok\s+all|pending|help))\s*[.!]*$`)
	noWithReason  = text.LazyRegexp(`(?s)^(?i:no)(?:` + number + `(?:\s*[,:.;]\s+|[,:]|\s+(?:[-–—]\s+)?)|\s*[,:]\s*)(.*)$`)
	noToAll       = text.LazyRegexp(`(?s)^(?i:no\s+all)(?:\s*[.!]*|\s*[,:]\s*(.*))$`)
	thumbTyped    = text.LazyRegexp(`^(?:[👍✅][\x{FE0F}\x{1F3FB}-\x{1F3FF}]*|:(?:(?:\+1|thumbs_?up|like)(?:_\w+_skin_tone)?|white_check_mark|check):)$`)
	downTyped     = text.LazyRegexp(`^(?:👎[\x{FE0F}\x{1F3FB}-\x{1F3FF}]*|:(?:-1|thumbs_?down)(?:_\w+_skin_tone)?:)$`)
)

// parse reads a whole message. "go to the shop" and "no idea" are talk.
func parse(message string) command {
	message = strings.TrimSpace(strings.ReplaceAll(message, "\u00A0", " "))
	if m := wordAndNumber().FindStringSubmatch(message); m != nil {
		c := commandOf(m[1])
		c.id, _ = strconv.ParseInt(m[2], 10, 64)
		return c
	}
	if m := wordAndList().FindStringSubmatch(message); m != nil && (m[3] == "" || strings.EqualFold(m[1], "no")) {
		c := commandOf(m[1])
		if c.several, c.reason = numbersOf(m[2]), strings.TrimSpace(m[3]); len(c.several) > 0 {
			c.id = c.several[0]
			return c
		}
	}
	if m := rewindTo().FindStringSubmatch(message); m != nil {
		return command{verb: rewind, when: m[1]}
	}
	if m := wordAlone().FindStringSubmatch(message); m != nil {
		return command{verb: verb(strings.Join(strings.Fields(strings.ToLower(m[1])), " "))}
	}
	if m := noToAll().FindStringSubmatch(message); m != nil {
		return command{verb: noAll, reason: strings.TrimSpace(m[1])}
	}
	if m := noWithReason().FindStringSubmatch(message); m != nil {
		id, _ := strconv.ParseInt(m[1], 10, 64)
		return command{verb: reject, id: id, reason: strings.TrimSpace(m[2])}
	}
	switch {
	case thumbTyped().MatchString(message):
		return command{verb: confirm}
	case downTyped().MatchString(message):
		return command{verb: reject}
	}
	return command{}
}

func commandOf(word string) command {
	word = strings.ToLower(word)
	if word == "go" || word == "ok" || word == "yes" {
		return command{verb: confirm, typed: word == "go"}
	}
	return command{verb: verb(word)}
}

// numbersOf reads a list such as "9, 11-13". It stops just past mostNumbers, and gives none if a range runs backwards.
func numbersOf(list string) (ids []int64) {
	for _, m := range numberOrRange().FindAllStringSubmatch(list, -1) {
		first, _ := strconv.ParseInt(m[1], 10, 64) // The pattern lets only digits through.
		last, _ := strconv.ParseInt(cmp.Or(m[2], m[1]), 10, 64)
		if first == 0 || last < first {
			return nil
		}
		for id := first; id <= last && len(ids) <= mostNumbers; id++ {
			if !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	slices.Sort(ids)
	return ids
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
	verb := parse(message).verb
	return verb == confirm || verb == okAll
}
