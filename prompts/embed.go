// Package prompts holds the default prompts.
package prompts

import "embed"

// Files are the prompts, by file name.
//
//go:embed *.md
var Files embed.FS
