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

// Picture and Program are the first bytes of a PNG and of an ELF file.
const (
	Picture = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"
	Program = "\x7fELF\x02\x01\x01\x00"
)

// PutBytes is Put for content that need not be text.
func PutBytes(path, content string) intercept.Edit {
	return intercept.Edit{Path: path, Base64: []byte(content)}
}

// Move is an edit that moves a file or a folder.
func Move(path, to string) intercept.Edit { return intercept.Edit{Path: path, MoveTo: to} }

// Folder is an edit that makes a folder hold just these files.
func Folder(path string, files ...intercept.Edit) intercept.Edit {
	return intercept.Edit{Path: path, Files: files}
}
