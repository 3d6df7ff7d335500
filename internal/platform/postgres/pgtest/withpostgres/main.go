// Withpostgres runs a command, usually `go test ./...`, beside one Postgres that all of its
// tests share. It downloads Postgres if none is installed; the tests never reach the network.
package main

import (
	"context"
	"log"
	"log/slog"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"aerie/internal/platform/postgres/pgtest"
)

func main() {
	if err := run(os.Args[1], os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

func run(program string, args []string) error {
	// Signals are caught so that the server is stopped after an interrupted run too.
	ctx, cancel := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer cancel()
	if _, err := pgtest.Binaries().Dir(ctx, 0, slog.Default()); err != nil {
		return err
	}
	stop, err := pgtest.Start(ctx)
	if err != nil {
		return err
	}
	defer stop()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	return cmd.Run()
}
