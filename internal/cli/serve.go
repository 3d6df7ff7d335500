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
	"aerie/internal/install/setup"
	"aerie/internal/platform/logs"
	"aerie/internal/server/api"
)

func (p *program) initCommand() *cobra.Command {
	var sample bool
	var preset string
	var paths []string
	var database databaseChoice
	cmd := &cobra.Command{
		Use:   "init (--sample | --preset NAME)",
		Short: "Make Aerie's home and settings",
		Long: `Make Aerie's home and its aerie.yaml.

--sample makes a small set-up of its own under the home's sample/, with one change waiting.
--preset writes rules for the folders that you already have, and changes none of their files.
hermes, openclaw and claude-code each cover that agent's own folder; aerie connect comes next.
personal-os also looks for a local database named personal_os, as psql would, and offers to
adopt it: see aerie adopt --help. Without a yes, the home gets a private Postgres.`,
		Example: `  aerie init --sample
  aerie init --preset hermes
  aerie init --preset claude-code --root project=~/code/app
  aerie init --preset personal-os --root vault=~/Notes
  aerie init --preset personal-os --database postgres://me@localhost:5433/personal_os`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if !sample && preset == "" {
				return usage("init needs --sample, to try Aerie, or --preset with one of %s", strings.Join(setup.Presets, ", "))
			}
			moved := map[string]string{}
			for _, pair := range paths {
				name, path, _ := strings.Cut(pair, "=")
				if moved[name] = path; path == "" {
					return usage("--root takes NAME=PATH")
				}
			}
			var made setup.Result
			if sample {
				made, err = setup.Sample(cmd.Context(), p.home)
			} else {
				made, err = p.initPreset(cmd.Context(), preset, moved, database)
			}
			if err != nil {
				return err
			}
			return p.print(made, func() {
				p.printf("Wrote %s, with these roots:", made.Settings)
				for _, root := range made.Roots {
					p.printf("  %-8s %s%s", root.Name, root.Path, map[bool]string{false: " (not found: correct its path in the settings, or remove it and its rules)"}[root.Exists])
				}
				if made.Database != "" {
					p.printf("%s", made.Database)
				}
				p.printf("Next: %s", strings.Join(made.Next, "\nThen, in another terminal: "))
			})
		},
	}
	cmd.Flags().BoolVar(&sample, "sample", false, "make a sample set-up to try Aerie on")
	cmd.Flags().StringVar(&preset, "preset", "", "adopt a known layout: "+strings.Join(setup.Presets, ", "))
	cmd.Flags().StringArrayVar(&paths, "root", nil, "put one of the preset's roots elsewhere, as `NAME=PATH`")
	cmd.Flags().StringVar(&database.address, "database", "", "offer the database at this `URL`, which may be env:NAME, file:PATH or cmd:COMMAND")
	cmd.Flags().BoolVar(&database.none, "no-database", false, "look for no database, and use a private Postgres")
	cmd.Flags().BoolVar(&database.yes, "yes", false, "adopt the database without asking")
	cmd.MarkFlagsMutuallyExclusive("database", "no-database")
	cmd.MarkFlagsMutuallyExclusive("sample", "database")
	cmd.MarkFlagsMutuallyExclusive("sample", "preset")
	cmd.MarkFlagsMutuallyExclusive("sample", "root")
	_ = cmd.RegisterFlagCompletionFunc("preset", cobra.FixedCompletions(setup.Presets, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (p *program) serveCommand() *cobra.Command {
	var withChat bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the service",
		Long: `Run the service until it is interrupted. With no database.url, it starts a private
Postgres and stops it again. SIGHUP reloads aerie.yaml.`,
		Example: `  aerie serve
  printf 'go\n' | aerie serve --chat`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return p.serve(cmd.Context(), withChat) },
	}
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
	service, err := app.Start(ctx, app.Options{Home: p.home, Environ: os.Environ(), Now: time.Now, Log: logs.New(p.home, p.err, level)})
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
	return &cobra.Command{
		Use:     "reload",
		Short:   "Take up changes to aerie.yaml",
		Long:    "Take up changes to aerie.yaml. A bad file leaves the last good settings in force.",
		Example: "  aerie reload",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			result, err := post[api.Reloaded](cmd.Context(), p, "/v1/reload", nil)
			if err != nil {
				return err
			}
			return p.print(result, func() {
				p.printf("Reloaded: %d roots, %d rules.", result.Roots, result.Rules)
				if len(result.NeedRestart) > 0 {
					p.printf("A change to %s takes effect only when aerie serve is restarted.", strings.Join(result.NeedRestart, " or "))
				}
			})
		},
	}
}
