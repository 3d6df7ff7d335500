// Package dialog asks the owner questions.
package dialog

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"golang.org/x/term"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

// Dialog asks the owner.
type Dialog interface {
	Say(format string, args ...any)
	Text(question, usual string) (string, error)
	Secret(question string) (string, error)
	Confirm(question string, usual bool) (bool, error)
	Choose(question string, usual int, options ...string) (int, error)
}

// ErrUnanswered is a Dialog's error when the owner has left.
var ErrUnanswered = change.Errorf(change.ErrInvalid, "stopped before the question was answered").Hintf("run the same command again to go on")

// Field is a question, and where its answer goes.
type Field struct {
	Question string
	Answer   *string
	Secret   bool
}

// Fill asks each in turn. What an answer holds already is the usual one.
func Fill(d Dialog, fields ...Field) (err error) {
	for _, f := range fields {
		if f.Secret {
			*f.Answer, err = d.Secret(f.Question)
		} else {
			*f.Answer, err = d.Text(f.Question, *f.Answer)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Terminal is the Dialog of the command line.
type Terminal struct {
	in    io.Reader
	lines *bufio.Reader
	out   io.Writer
}

// New makes a Terminal.
func New(in io.Reader, out io.Writer) Terminal { return Terminal{in, bufio.NewReader(in), out} }

// Interactive reports whether the input is a terminal, and not a pipe or a file.
func (d Terminal) Interactive() bool {
	_, ok := d.terminal()
	return ok
}

// terminal returns the descriptor of the input, if that is a terminal.
func (d Terminal) terminal() (fd int, ok bool) {
	if f, isFile := d.in.(*os.File); isFile {
		return int(f.Fd()), term.IsTerminal(int(f.Fd()))
	}
	return 0, false
}

// Say writes a line in which nothing can drive the terminal.
func (d Terminal) Say(format string, args ...any) {
	fmt.Fprintln(d.out, text.Reveal(fmt.Sprintf(format, args...)))
}

func (d Terminal) read(prompt string, unseen bool) (answer string, err error) {
	prompt = text.Reveal(prompt)
	if fd, ok := d.terminal(); ok {
		before, rawErr := term.MakeRaw(fd)
		if rawErr != nil {
			return "", rawErr
		}
		screen := term.NewTerminal(struct {
			io.Reader
			io.Writer
		}{d.in, d.out}, prompt)
		if width, height, _ := term.GetSize(fd); width > 0 {
			_ = screen.SetSize(width, height) // It only affects where a long line wraps.
		}
		if unseen {
			answer, err = screen.ReadPassword(prompt)
		} else {
			answer, err = screen.ReadLine()
		}
		err = errors.Join(err, term.Restore(fd, before))
	} else {
		fmt.Fprint(d.out, prompt)
		if answer, err = d.lines.ReadString('\n'); answer != "" {
			err = nil
		}
	}
	if errors.Is(err, io.EOF) { // So is Ctrl-C, in a terminal.
		fmt.Fprintln(d.out)
		return "", ErrUnanswered
	}
	return strings.TrimSpace(answer), err
}

// Text asks for a line. An empty one gives the usual answer.
func (d Terminal) Text(question, usual string) (string, error) {
	if usual != "" {
		question += " [" + usual + "]"
	}
	answer, err := d.read(question+": ", false)
	return cmp.Or(answer, usual), err
}

// Secret asks for a line that is not shown.
func (d Terminal) Secret(question string) (string, error) {
	return d.read(question+" (not shown): ", true)
}

// Confirm asks for a yes or a no.
func (d Terminal) Confirm(question string, usual bool) (bool, error) {
	for {
		answer, err := d.read(question+map[bool]string{true: " [Y/n] ", false: " [y/N] "}[usual], false)
		if yes, known := map[string]bool{"": usual, "y": true, "yes": true, "n": false, "no": false}[strings.ToLower(answer)]; known {
			return yes && err == nil, err
		}
		d.Say("Answer y or n.")
	}
}

// Choose asks for one of some options, by number, and returns its index.
func (d Terminal) Choose(question string, usual int, options ...string) (int, error) {
	d.Say("%s", question)
	for i, option := range options {
		d.Say("  %d. %s", i+1, option)
	}
	for {
		answer, err := d.Text("Number", strconv.Itoa(usual+1))
		if n, _ := strconv.Atoi(strings.TrimSuffix(answer, ".")); err != nil || (n >= 1 && n <= len(options)) {
			return n - 1, err
		}
		d.Say("Answer with a number from 1 to %d.", len(options))
	}
}
