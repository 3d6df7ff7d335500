// Aerie-hook is `aerie hook` in a small program, which starts in half the time. It takes the same arguments.
package main

import (
	"os"

	"aerie/internal/cli/hookcmd"
)

func main() { os.Exit(hookcmd.Main()) }
