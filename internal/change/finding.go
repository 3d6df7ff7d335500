package change

import "fmt"

// Level is how much a finding weighs.
type Level string

// An error refuses the proposal, a warning raises it to the approval tier, and
// a note only informs.
const (
	LevelError   Level = "error"
	LevelWarning Level = "warning"
	LevelNote    Level = "note"
)

// Finding is one thing that a check has to say.
type Finding struct {
	Level   Level  `json:"level"`
	Check   string `json:"check"`
	Message string `json:"message"`
}

// Found makes a finding with a formatted message.
func Found(level Level, check, format string, args ...any) Finding {
	return Finding{Level: level, Check: check, Message: fmt.Sprintf(format, args...)}
}
