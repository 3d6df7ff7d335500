package cli

import "github.com/spf13/cobra"

func (p *program) sqlCommands() []*cobra.Command { return nil }
