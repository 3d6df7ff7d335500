package cli

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"aerie/internal/change/text"
	"aerie/internal/install/backup"
)

func (p *program) backupCommand() *cobra.Command {
	var force bool
	cmd := command("backup", cobra.ExactArgs(1), func(cmd *cobra.Command, args []string) error {
		result, err := p.runBackup(cmd.Context(), func(ctx context.Context, o backup.Options) (backup.Result, error) {
			return backup.Write(ctx, o, args[0], force)
		})
		return p.printResult(result, err, func() {
			p.printf("Wrote %s (%d kB). It holds secrets, and not the governed folders.", result.File, (result.Bytes+999)/1000)
		})
	})
	cmd.Flags().BoolVar(&force, "force", false, "replace FILE if it exists")
	return cmd
}

func (p *program) restoreCommand() *cobra.Command {
	return command("restore", cobra.ExactArgs(1), func(cmd *cobra.Command, args []string) error {
		result, err := p.runBackup(cmd.Context(), func(ctx context.Context, o backup.Options) (backup.Result, error) {
			return backup.Restore(ctx, o, args[0])
		})
		return p.printResult(result, err, func() {
			p.printf("Restored the backup of %s into %s.", result.Made.Format(time.RFC3339), result.Home)
			p.printf("Next: stop the old service if it still runs, then aerie serve")
		})
	})
}

// runBackup runs work so that an interrupt lets it clean up, and shows its warnings.
func (p *program) runBackup(ctx context.Context, work func(context.Context, backup.Options) (backup.Result, error)) (backup.Result, error) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// Not the service's log, which would put a file into a home that must be empty.
	log := slog.New(slog.NewTextHandler(p.err, &slog.HandlerOptions{Level: slog.LevelWarn}))
	result, err := work(ctx, backup.Options{Home: p.Home, Environ: os.Environ(), Log: log})
	if err == nil {
		for _, warning := range result.Warnings {
			fmt.Fprintln(p.err, "warning:", text.Safe(warning))
		}
	}
	return result, err
}
