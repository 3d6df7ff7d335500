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
	return &cobra.Command{
		Use:     "doctor",
		Short:   "Say what is wrong, and how to fix it",
		Long:    "Say what is wrong, and how to fix it. It works when the service is down, and exits 1 on a fault.",
		Example: "  aerie doctor",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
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
			if err == nil {
				err = p.print(report, func() { p.printf("%s", report) })
			}
			if err == nil && !report.OK {
				return change.Errorf(change.ErrConflict, "the doctor found a fault").Hintf("each is listed with its fix")
			}
			return err
		},
	}
}
