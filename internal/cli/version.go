package cli

import (
	"github.com/spf13/cobra"

	"aerie/internal/platform/build"
)

func (p *program) versionCommand() *cobra.Command {
	return command("version", cobra.NoArgs, func(*cobra.Command, []string) error {
		b := build.This()
		return p.print(b, func() { p.printf("aerie %s", b) })
	})
}
