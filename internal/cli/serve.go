package cli

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"aerie/internal/app"
	"aerie/internal/platform/build"
	"aerie/internal/platform/logs"
)

func (p *program) serveCommand() *cobra.Command {
	var withChat bool
	cmd := command("serve", cobra.NoArgs, func(cmd *cobra.Command, _ []string) error { return p.serve(cmd.Context(), withChat) })
	cmd.Flags().BoolVar(&withChat, "chat", false, "also chat in this terminal, and stop at the end of input")
	return cmd
}

func (p *program) serve(ctx context.Context, withChat bool) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second interrupt ends it at once
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	// A reader that goes away must not kill the service and leave its Postgres behind.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	// Left alone, the collector lets a large proposal's garbage grow to twice what is in use.
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(180 << 20)
	}

	level := slog.LevelInfo
	if withChat {
		level = slog.LevelWarn
	}
	service, err := app.Start(ctx, app.Options{Home: p.Home, Environ: os.Environ(), Now: time.Now, Log: logs.New(p.Home, p.err, level)})
	if err != nil && ctx.Err() != nil {
		return nil // it was told to stop while it started
	}
	if err != nil {
		return err
	}
	defer service.Stop()

	left := make(chan error, 1)
	if withChat {
		go func() { left <- p.converse(ctx, service.Chat) }()
	} else if p.json {
		_ = p.printJSON(struct {
			URL string `json:"url"`
		}{service.URL})
	}
	for {
		select {
		case <-hangups:
			_, _ = service.Reload(ctx) // it logs the result
		case err := <-left:
			return err
		case <-ctx.Done():
			return nil
		}
	}
}

func (p *program) reloadCommand() *cobra.Command {
	return command("reload", cobra.NoArgs, func(cmd *cobra.Command, _ []string) error {
		result, err := p.reload(cmd.Context())
		return p.printResult(result, err, func() {
			p.printf("Reloaded: %d roots, %d rules.", result.Roots, result.Rules)
			if len(result.NeedRestart) > 0 {
				p.printf("A change to %s takes effect only when aerie serve is restarted.", strings.Join(result.NeedRestart, " or "))
			}
		})
	})
}

func (p *program) versionCommand() *cobra.Command {
	return command("version", cobra.NoArgs, func(*cobra.Command, []string) error {
		b := build.This()
		return p.print(b, func() { p.printf("aerie %s", b) })
	})
}
