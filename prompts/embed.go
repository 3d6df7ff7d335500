// Package prompts holds the default prompts.
package prompts

import "embed"

// Files are the prompts, by file name.
//
//go:embed *.md
var Files embed.FS

// Worker is the file name of the instructions for the executor's workers.
const Worker = "executor-bug-fix.md"
