package model

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"aerie/internal/change/text"
	"aerie/internal/platform/process"
)

const maxAnswerBytes = 1 << 20

// Command is the provider that runs a program, with the prompt on its standard input and
// the answer on its standard output.
type Command struct {
	Argv []string
	Env  []string
	// Starter, if set, starts it in a sandbox.
	Starter process.Starter
}

// limitedBuffer keeps the start of what is written to it, and fails past that.
type limitedBuffer struct {
	kept bytes.Buffer
	// lenient drops the rest instead of failing.
	lenient bool
	over    bool
}

func (b *limitedBuffer) Write(p []byte) (int, error) {
	if b.over = b.over || b.kept.Len()+len(p) > maxAnswerBytes; !b.over {
		return b.kept.Write(p)
	}
	if b.lenient {
		return len(p), nil
	}
	return 0, errors.ErrUnsupported
}

// Answer masks the prompt's credentials, and runs the program in an empty folder. When ctx
// ends, so does all that the program started.
func (c Command) Answer(ctx context.Context, prompt string) (string, error) {
	dir, err := os.MkdirTemp("", "aerie-model-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	answer, stderr := &limitedBuffer{}, &limitedBuffer{lenient: true}
	cmd := exec.CommandContext(ctx, c.Argv[0], c.Argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, c.Env, strings.NewReader(text.Mask(prompt)), answer, stderr
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setsid: true}, time.Second
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	release, err := c.Starter.Start(cmd)
	if err == nil {
		err = cmd.Wait()
		release()
	}
	said := strings.TrimSpace(strings.TrimPrefix(answer.kept.String(), "\uFEFF"))
	switch {
	case ctx.Err() != nil:
		return "", fmt.Errorf("%s was stopped: %w", c.Argv[0], context.Cause(ctx))
	case answer.over:
		return "", fmt.Errorf("%s answered with more than the limit of 1 MiB", c.Argv[0])
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return "", fmt.Errorf("%s failed: %w: %s", c.Argv[0], err, text.Line(stderr.kept.String()+" "+said, 500))
	case said == "":
		return "", fmt.Errorf("%s gave no answer", c.Argv[0])
	}
	return said, nil
}

// Complete gives the program the system prompt and the conversation as one text. It offers no
// tools, and its usage is an estimate.
func (c Command) Complete(ctx context.Context, req Request) (Response, error) {
	var parts []string
	if req.System != "" {
		parts = append(parts, req.System)
	}
	for _, m := range req.Messages {
		switch {
		case m.Text == "":
		case len(req.Messages) == 1:
			parts = append(parts, m.Text)
		default:
			parts = append(parts, fmt.Sprintf("<%s>\n%s\n</%[1]s>", m.Role, m.Text))
		}
	}
	if len(req.Messages) > 1 {
		parts = append(parts, "Write the assistant's next message, without the tags.")
	}
	prompt := strings.Join(parts, "\n\n")
	answer, err := c.Answer(ctx, prompt)
	if err != nil {
		return Response{}, err
	}
	return Response{Message: Message{Role: Assistant, Text: answer}, Usage: Usage{Input: tokens(len(prompt)), Output: tokens(len(answer))}}, nil
}
