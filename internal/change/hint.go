package change

import (
	"strings"

	"aerie/internal/change/text"
)

var (
	command = text.LazyRegexp(`\baerie (cron run|runs cancel|runs continue|runs|list|approve|reject|show|undo|retry|rewind|sync|status|doctor)\b( --?[a-z]| discard| retry| show| follow)?`)
	inChat  = map[string]string{"cron run": "run", "runs cancel": "cancel", "runs continue": "continue", "list": "pending", "approve": "go", "reject": "no"}
)

// InChat rewrites a hint's commands as they are typed in chat. One that chat lacks is left as it is.
func InChat(hint string) string {
	return command().ReplaceAllStringFunc(hint, func(whole string) string {
		m := command().FindStringSubmatch(whole)
		if m[2] != "" {
			return whole
		}
		if word, renamed := inChat[m[1]]; renamed {
			return word
		}
		return strings.TrimPrefix(whole, "aerie ")
	})
}
