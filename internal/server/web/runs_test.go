package web

import (
	"testing"

	"aerie/internal/change/text"
	"aerie/internal/platform/assert"
)

func TestOutputLosesItsColourCodesAndNothingElse(t *testing.T) {
	for printed, want := range map[string]string{
		"\x1b[1;38;5;9mFAIL\x1b(B\x1b[m a[0m\x1b[K": "FAIL a[0m",
		"10%\r100%\r\n":                          "10%\n100%\r\n",
		"\x1b]0;title\a\u202e":                   "<U+001B>]0;title<U+0007><U+202E>",
		"pass\x1b[1mword\x1b[0m: hunter2hunter2": "password: [masked]",
		"password: \x1b[1mhunter2hunter2\x1b[0m": "password: [masked]",
	} {
		assert.Equal(t, output(printed), want)
		assert.Equal(t, output(text.Safe(printed)), want)
	}
}
