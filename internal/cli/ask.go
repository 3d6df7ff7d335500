package cli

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

	"aerie/internal/change/text"
	"aerie/internal/install/setup"
)

// dialog asks the person at the terminal, on standard error, so that standard output holds only results.
type dialog struct {
	in    io.Reader
	lines *bufio.Reader
	out   io.Writer
}

func (p *program) dialog() dialog { return dialog{p.in, bufio.NewReader(p.in), p.err} }

// terminal returns the descriptor of the input, if that is a terminal.
func (d dialog) terminal() (fd int, ok bool) {
	if f, isFile := d.in.(*os.File); isFile {
		return int(f.Fd()), term.IsTerminal(int(f.Fd()))
	}
	return 0, false
}

func (d dialog) Say(format string, args ...any) {
	fmt.Fprintln(d.out, text.Reveal(fmt.Sprintf(format, args...)))
}

func (d dialog) read(prompt string, unseen bool) (answer string, err error) {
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
		return "", setup.ErrUnanswered
	}
	return strings.TrimSpace(answer), err
}

// Text asks for a line. An empty one gives the usual answer.
func (d dialog) Text(question, usual string) (string, error) {
	if usual != "" {
		question += " [" + usual + "]"
	}
	answer, err := d.read(question+": ", false)
	return cmp.Or(answer, usual), err
}

// Secret asks for a line that is not shown.
func (d dialog) Secret(question string) (string, error) {
	return d.read(question+" (not shown): ", true)
}

// Confirm asks for a yes or a no.
func (d dialog) Confirm(question string, usual bool) (bool, error) {
	for {
		answer, err := d.read(question+map[bool]string{true: " [Y/n] ", false: " [y/N] "}[usual], false)
		if yes, known := map[string]bool{"": usual, "y": true, "yes": true, "n": false, "no": false}[strings.ToLower(answer)]; known {
			return yes && err == nil, err
		}
		d.Say("Answer y or n.")
	}
}

// Choose asks for one of some options, by number, and returns its index.
func (d dialog) Choose(question string, usual int, options ...string) (int, error) {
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
