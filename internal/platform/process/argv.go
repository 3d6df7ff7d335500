package process

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Fill returns a rule's command with path in place of each {}.
func Fill(argv []string, path string) []string {
	argv = slices.Clone(argv)
	for i := range argv {
		argv[i] = strings.ReplaceAll(argv[i], "{}", path)
	}
	return argv
}

var bare = regexp.MustCompile(`^[\w@%+=:,./~${}-]+$`)

// Spell writes a command on one line, so that a reader sees where each argument ends.
func Spell(argv []string) string {
	words := slices.Clone(argv)
	for i, word := range words {
		if !bare.MatchString(word) {
			words[i] = strconv.Quote(word)
		}
	}
	return strings.Join(words, " ")
}

// Quote makes one word for a shell.
func Quote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

// While is a shell's command that waits for as long as argv succeeds.
func While(argv ...string) string {
	return "while " + Spell(argv) + " >/dev/null 2>&1; do sleep 1; done"
}
