package cli

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/spf13/cobra"

	"aerie/internal/agents"
	"aerie/internal/change"
	"aerie/internal/cli/client"
	"aerie/internal/doctor"
	"aerie/internal/install/backup"
	"aerie/internal/server/api"
)

func (p *program) doctorCommand() *cobra.Command {
	return command("doctor", cobra.NoArgs, func(cmd *cobra.Command, _ []string) error {
		p.SkipWarnings() // the report says the same
		// A service that is stuck would never answer.
		asking, cancel := context.WithTimeout(cmd.Context(), 10*time.Second)
		defer cancel()
		var report doctor.Report
		_, err := client.Get[api.Health](asking, p.Client, "/healthz", nil)
		if !errors.Is(err, change.ErrUnavailable) {
			report, err = client.Get[doctor.Report](cmd.Context(), p.Client, "/v1/doctor", nil)
		}
		if errors.Is(err, change.ErrUnavailable) {
			more := func(m doctor.Machine, environ []string) []doctor.Probe {
				return append(agents.Probes(m, environ), backup.Probe(m))
			}
			report, err = doctor.ExamineStopped(cmd.Context(), p.Home, os.Environ(), err, more), nil
		}
		err = p.printResult(report, err, func() { p.printf("%s", report) })
		if err == nil && !report.OK {
			return change.Errorf(change.ErrConflict, "the doctor found a fault").Hintf("each is listed with its fix")
		}
		return err
	})
}
