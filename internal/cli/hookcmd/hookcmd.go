// Package hookcmd is the command `aerie hook`, for both programs that have it.
//
// An agent starts its hook before every use of a tool, and most of that time goes to setting up the packages
// that a program links. So this one must not import the server or the features.
package hookcmd

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"aerie/internal/agents/hook"
	"aerie/internal/agents/known"
	"aerie/internal/agents/reach"
	"aerie/internal/cli/client"
	"aerie/internal/gate/intercept"
	"aerie/internal/gate/policy"
	"aerie/internal/platform/build"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/process"
)

// Main is the program aerie-hook, and returns its exit status. It leaves the call to the aerie beside it
// unless both come from the same source, so upgrading only aerie makes the hook slower, but never outdated.
func Main() int {
	c := &client.Client{Warnings: os.Stderr}
	flags := flag.NewFlagSet("hook", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar((*string)(&c.Home), "home", "", "")
	agent := flags.String("agent", "", "")
	understood := len(os.Args) > 1 && os.Args[1] == "hook" && flags.Parse(os.Args[2:]) == nil && flags.NArg() == 0

	self, err := os.Executable()
	aerie := filepath.Join(filepath.Dir(self), "aerie")
	if err == nil && (!understood || !build.SameSource(aerie)) {
		err = syscall.Exec(aerie, append([]string{aerie}, os.Args[1:]...), os.Environ())
	}
	if err == nil || (understood && errors.Is(err, fs.ErrNotExist)) { // With no aerie, there is none to differ from.
		return Run(context.Background(), c, *agent, aerie)
	}
	err = fmt.Errorf("%s cannot be run: %w", aerie, err)
	if h := New(c, known.Named(*agent)); h.Agent != nil {
		return finish(h.Failed(err))
	}
	return finish(hook.Answer{Blocked: err.Error()})
}

// Run answers the call on standard input, and returns the exit status. program is the path of aerie.
func Run(ctx context.Context, c *client.Client, agent, program string) int {
	var err error
	c.Home, err = homedir.Find(string(c.Home))
	c.AsAgent = true
	h := New(c, known.Named(agent))
	if err != nil && h.Agent != nil {
		return finish(h.Failed(err))
	}
	h.DraftWords = func() string { return draftWords(program, c.Home) }
	return finish(h.Answer(ctx, os.Stdin))
}

func finish(answer hook.Answer) (status int) {
	_, _ = os.Stdout.Write(answer.Output) // The status is all that can be done about a failure.
	if answer.Blocked == "" {
		return 0
	}
	fmt.Fprintln(os.Stderr, answer.Blocked)
	return 2
}

// New returns the hook on the client's home.
func New(c *client.Client, agent *known.Agent) hook.Hook {
	return hook.Hook{
		Home: c.Home, Agent: agent, Environ: os.Environ(),
		Load:    func() (*policy.Policy, error) { return reach.Load(c.Home, os.Environ()) },
		File:    post[intercept.Write, intercept.Intercepted](c, "/v1/hook"),
		News:    post[intercept.Conversation, intercept.News](c, "/v1/hook/news"),
		Waiting: post[intercept.Conversation, intercept.Waiting](c, "/v1/hook/waiting"),
		Reads:   post[intercept.Conversation, struct{}](c, "/v1/hook/reads"),
		Done:    post[intercept.Conversation, struct{}](c, "/v1/hook/done"),
	}
}

func post[Body, Reply any](c *client.Client, path string) func(context.Context, Body) (Reply, error) {
	return func(ctx context.Context, body Body) (Reply, error) { return client.Post[Reply](ctx, c, path, body) }
}

// draftWords is how an agent's shell starts a draft on a home.
func draftWords(program string, home homedir.Home) string {
	words := []string{"aerie"}
	if _, err := exec.LookPath("aerie"); err != nil {
		words[0] = program
	}
	if usual, _ := homedir.Find(""); usual != home {
		words = append(words, "--home", string(home))
	}
	return process.Line(words) + " draft -- "
}
