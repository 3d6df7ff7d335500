package cli

import "github.com/spf13/cobra"

// agentCommands are those that another agent's settings name.
func (p *program) agentCommands() []*cobra.Command { return nil }
