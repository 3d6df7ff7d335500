package gatetest

import (
	"fmt"

	"aerie/internal/gate/intercept"
)

// Put is an edit that gives a file this content.
func Put(path, content string) intercept.Edit { return intercept.Edit{Path: path, Content: &content} }

// Append is an edit that adds text at a file's end.
func Append(path, text string) intercept.Edit { return intercept.Edit{Path: path, Append: &text} }

// Replace is an edit that replaces the one occurrence of old.
func Replace(path, old, to string) intercept.Edit {
	return intercept.Edit{Path: path, Old: &old, New: &to}
}

// Delete is an edit that deletes a file.
func Delete(path string) intercept.Edit { return intercept.Edit{Path: path, Delete: true} }

// Formatter is a git hook that corrects a spelling in one file, and then runs the command then.
func Formatter(file, then string) string {
	return fmt.Sprintf("grep -q thx %[1]s || exit 0; sed s/thx/the/ %[1]s >../formatted; cat ../formatted >%[1]s; %s", file, then)
}
