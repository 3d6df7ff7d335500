package process

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"aerie/internal/change"
	"aerie/internal/platform/poll"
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

// Word is Quote for a word that needs it.
func Word(s string) string {
	if bare.MatchString(s) && !strings.ContainsAny(s, "$~{") {
		return s
	}
	return Quote(s)
}

// Line writes a command so that a shell reads exactly these words.
func Line(argv []string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i] = Word(word)
	}
	return strings.Join(words, " ")
}

// Quote makes one word for a shell.
func Quote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

// While is a shell's command that waits for as long as argv succeeds.
func While(argv ...string) string {
	return "while " + Spell(argv) + " >/dev/null 2>&1; do sleep 1; done"
}

// pause lies between two tries of a health command.
const pause = 500 * time.Millisecond

// Healthy asks a command before a change. It tries twice, so that one stumble does not pass for an illness.
func (r *Runner) Healthy(ctx context.Context, h change.Health) bool {
	ctx, cancel := context.WithTimeout(ctx, h.Within)
	defer cancel()
	_, err := r.run(ctx, Job{Dir: h.Dir, Argv: h.Argv})
	if err != nil && ctx.Err() == nil {
		time.Sleep(min(pause, h.Within/4))
		_, err = r.run(ctx, Job{Dir: h.Dir, Argv: h.Argv})
	}
	return err == nil
}

// AwaitHealth runs each command again and again until it passes. If one has not passed within its
// time, the error has that command's own words. One that was failing already gives only a note.
func (r *Runner) AwaitHealth(ctx context.Context, all []change.Health) (note string, _ error) {
	for _, h := range all {
		switch err := r.untilPassed(ctx, h); {
		case err != nil && !h.WasFailing:
			return "", fmt.Errorf("health (%s) did not pass within %s: %w", Spell(h.Argv), h.Within, err)
		case err != nil:
			note += fmt.Sprintf("health (%s) was failing before this change, and still is, so the change stays: %v\n", Spell(h.Argv), err)
		case h.WasFailing:
			note += fmt.Sprintf("health (%s) was failing before this change, and passes now.\n", Spell(h.Argv))
		}
	}
	return strings.TrimSpace(note), nil
}

func (r *Runner) untilPassed(ctx context.Context, h change.Health) (failure error) {
	ctx, cancel := context.WithTimeoutCause(ctx, h.Within, errors.New("it was still running"))
	defer cancel()
	for {
		_, err := r.run(ctx, Job{Dir: h.Dir, Argv: h.Argv})
		if err == nil {
			return nil
		}
		if failure == nil || ctx.Err() == nil { // A try that was cut short says less than the one before.
			failure = err
		}
		if poll.Sleep(ctx, pause) != nil {
			return failure
		}
	}
}
