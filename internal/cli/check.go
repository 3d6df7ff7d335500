package cli

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"aerie/internal/agents/checks"
	"aerie/internal/change"
	"aerie/internal/platform/config"
)

func (p *program) checkCommand() *cobra.Command {
	return command("check", cobra.MinimumNArgs(1), func(cmd *cobra.Command, args []string) error {
		settings, err := config.Load(p.Home, os.Environ())
		if errors.Is(err, change.ErrNotFound) { // It serves someone who has no home yet, too.
			settings, err = &config.Settings{}, nil
		}
		if err != nil {
			return err
		}
		result := checks.Scan{Findings: []checks.Finding{}}
		for _, written := range args {
			if err := result.Add(cmd.Context(), p.Home, settings, written); err != nil {
				return err
			}
		}
		if err := p.print(result, func() { p.showChecked(result) }); err != nil || len(result.Findings) == 0 {
			return err
		}
		return change.Errorf(change.ErrInvalid, "the checks found something").Hintf("read those lines; docs/reference/policy.md says what each check looks for")
	})
}

func (p *program) showChecked(result checks.Scan) {
	for _, f := range result.Findings {
		p.printf("%s (%s): %s", f.Level, f.Check, f.Message)
	}
	p.printf("Files checked: %d. Findings: %d.", result.Files, len(result.Findings))
}
