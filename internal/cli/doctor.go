package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"aerie/internal/agents"
	"aerie/internal/change"
	"aerie/internal/cli/client"
	"aerie/internal/doctor"
	"aerie/internal/install/backup"
	"aerie/internal/install/trial"
	"aerie/internal/install/unit"
	"aerie/internal/server/api"
)

func (p *program) doctorCommand() *cobra.Command {
	var machine bool
	cmd := command("doctor", cobra.NoArgs, func(cmd *cobra.Command, _ []string) error {
		p.SkipWarnings() // The report says the same.
		examine := p.examine
		if machine {
			examine = p.tryMachine
		}
		report, err := examine(cmd.Context())
		err = p.printResult(report, err, func() { p.printf("%s", report) })
		if err == nil && !report.OK {
			return change.Errorf(change.ErrConflict, "the doctor found a fault").Hintf("each is listed with its fix")
		}
		return err
	})
	cmd.Flags().BoolVar(&machine, "machine", false, "prove in a scratch folder that Aerie works on this machine")
	return cmd
}

// examine asks the service, and makes the checks that it can by itself if that is down.
func (p *program) examine(ctx context.Context) (report doctor.Report, _ error) {
	// A service that is stuck would never answer.
	asking, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	_, err := client.Get[api.Health](asking, p.Client, "/healthz", nil)
	if !errors.Is(err, change.ErrUnavailable) {
		report, err = client.Get[doctor.Report](ctx, p.Client, "/v1/doctor", nil)
	}
	if !errors.Is(err, change.ErrUnavailable) {
		return report, err
	}
	more := func(m doctor.Machine, environ []string) []doctor.Probe {
		return append(agents.Probes(m, environ), backup.Probe(m), unit.Lingering(p.Home))
	}
	return doctor.ExamineStopped(ctx, p.Home, os.Environ(), err, more), nil
}

// tryMachine catches an interrupt, so that the scratch service is stopped and its folder removed.
func (p *program) tryMachine(ctx context.Context) (doctor.Report, error) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	return trial.Run(ctx, p.Home)
}
