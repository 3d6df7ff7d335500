package config

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"time"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/process"
)

// Secret is a literal, env:NAME, file:PATH or cmd:COMMAND. It never prints.
type Secret string

func (Secret) String() string { return text.Masked }

// GoString keeps it out of %#v too.
func (Secret) GoString() string { return text.Masked }

// Variable returns the name in env:NAME.
func (s Secret) Variable() (name string, ok bool) { return strings.CutPrefix(string(s), "env:") }

// File returns the absolute path in file:PATH.
func (s Secret) File(home homedir.Home) (path string, ok bool) {
	path, ok = strings.CutPrefix(string(s), "file:")
	if !ok {
		return "", false
	}
	path, err := fspath.Expand(path, string(home))
	return path, err == nil
}

// Reveal returns the value of the setting key. Of a file or a command's output
// that is the first line, as `pass` prints it. From then on the value is masked wherever it turns up.
func (s Secret) Reveal(ctx context.Context, home homedir.Home, key string) (string, error) {
	value, source, err := s.read(ctx, home)
	defer func() { text.Remember(text.SecretsOf("secret", value, true)...) }()
	if source == "" {
		return value, nil
	}
	value, _, _ = strings.Cut(strings.TrimSpace(value), "\n")
	if value = strings.TrimSpace(value); err == nil && value == "" {
		err = errors.New("it is empty or not set")
	}
	if err != nil {
		return "", change.Errorf(change.ErrInvalid, "%s cannot be read from %s: %v", key, source, err).
			Hintf("provide it where `aerie serve` runs, or change %s in %s", key, home.Settings())
	}
	return value, nil
}

// Remember has the value masked before its first use, unless it would take a command to find it out.
func (s Secret) Remember(home homedir.Home) {
	if _, runs := s.Command(); !runs {
		_, _ = s.Reveal(context.Background(), home, "") // What cannot be read cannot leak.
	}
}

func (s Secret) read(ctx context.Context, home homedir.Home) (value, source string, err error) {
	if name, ok := s.Variable(); ok {
		return os.Getenv(name), "the variable " + name, nil
	}
	if path, ok := s.File(home); ok {
		value, err = ReadText(path)
		return value, "its file", err
	}
	if command, ok := strings.CutPrefix(string(s), "cmd:"); ok {
		ctx, cancel := context.WithTimeout(ctx, process.Limit)
		defer cancel()
		cmd := exec.CommandContext(ctx, "/bin/sh", "-c", command)
		cmd.Dir, cmd.WaitDelay = string(home), time.Second
		out, err := cmd.Output()
		if errors.Is(err, exec.ErrWaitDelay) { // it left an agent running
			err = nil
		}
		return string(out), "its command", err
	}
	return string(s), "", nil
}

// Command returns the command in cmd:COMMAND.
func (s Secret) Command() (string, bool) { return strings.CutPrefix(string(s), "cmd:") }
