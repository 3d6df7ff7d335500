// Aerie stands between a personal AI agent and the files that make it what it is.
package main

import (
	"os"

	"aerie/internal/cli"
)

func main() { os.Exit(cli.Main()) }
