package cli

import (
	"github.com/spf13/cobra"

	"aerie/internal/platform/build"
)

func (p *program) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print this program's version",
		Example: "  aerie version\n  aerie version --json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			b := build.This()
			return p.print(b, func() { p.printf("aerie %s", b) })
		},
	}
}
