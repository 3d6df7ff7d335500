package chat

import (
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
	retry   verb = "retry"
	show    verb = "show"
	pending verb = "pending"
	help    verb = "help"
)

// command is a reply as code reads it. No model ever does.
type command struct {
	verb verb
	// id is 0 if the reply has no number.
	id     int64
	typed  bool // the word was go
	reason string
}

// decides reports whether the command would change a proposal.
func (c command) decides() bool {
	return c.verb == confirm || c.verb == okAll || c.verb == reject || c.verb == noAll || c.verb == undo || c.verb == retry
}

const number = `(?:\s+#?|#)0*([1-9]\d{0,14})`

var (
	wordAndNumber = text.LazyRegexp(`^(?i:(go|ok|yes|no|undo|retry|show))(?:` + number + `)?\s*[.!]*$`)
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
		word := strings.ToLower(m[1])
		c := command{verb: verb(word), typed: word == "go"}
		if c.id, _ = strconv.ParseInt(m[2], 10, 64); c.typed || word == "ok" || word == "yes" {
			c.verb = confirm
		}
		return c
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
