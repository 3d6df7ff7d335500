package change

import (
	"errors"
	"fmt"
	"strings"
)

// The classes of Error. The API turns each into a status code.
var (
	ErrInvalid     = errors.New("invalid")
	ErrTooLarge    = errors.New("past a limit")
	ErrTooFast     = errors.New("past the rate limit")
	ErrNotFound    = errors.New("not found")
	ErrForbidden   = errors.New("forbidden")
	ErrConflict    = errors.New("conflict")
	ErrUnavailable = errors.New("unavailable")
)

// ErrNoChange is the kind of ErrInvalid of a request that changes nothing.
var ErrNoChange = fmt.Errorf("no change: %w", ErrInvalid)

// ErrUnsettled is a target's error when it cannot tell yet whether a change was applied.
// The proposal stays applying, and is recovered later.
var ErrUnsettled = errors.New("its outcome is not known yet")

// Error is a failure that a person can act on: its message names the thing and
// the cause, and its hint the next step.
type Error struct {
	Class   error
	Message string
	Hint    string
	// cause is what Errorf was given for a %w.
	cause error
}

// Errorf makes an Error of a class. As with fmt.Errorf, a %w wraps its argument.
func Errorf(class error, format string, args ...any) *Error {
	cause := fmt.Errorf(format, args...)
	return &Error{Class: class, Message: cause.Error(), cause: cause}
}

// Hintf sets the next step, and returns e.
func (e *Error) Hintf(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string { return e.Message }

// Unwrap gives the class, and then the cause if there is one.
func (e *Error) Unwrap() []error {
	if e.cause == nil {
		return []error{e.Class}
	}
	return []error{e.Class, e.cause}
}

// Hint returns the next step that err carries, if any.
func Hint(err error) string {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Hint
	}
	return ""
}

// WithHint puts err and its next step, if it has one, on one line.
func WithHint(err error) string { return strings.TrimSuffix(err.Error()+"; "+Hint(err), "; ") }

// Actionable reports whether err is about the request itself, so that trying the
// same again would not help.
func Actionable(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && !errors.Is(e.Class, ErrUnavailable)
}
