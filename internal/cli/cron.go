package cli

import "github.com/spf13/cobra"

func (p *program) cronCommands() []*cobra.Command { return nil }
