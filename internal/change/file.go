package change

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"
)

// FileChange is one file before and after a change. Edits, outside changes, landings, undo and history
// all speak of it. A move is two of them: one deletes the old path, and one makes the new.
type FileChange struct {
	Path   Path    `json:"path"`
	Before Version `json:"before"`
	After  Version `json:"after"`
	// Permissions are given to the file if it has to be made, by the change or by its undo. Zero is the usual ones.
	Permissions fs.FileMode `json:"permissions,omitempty"`
}

// Version is what stands at a path at one time. The zero value is no file.
type Version struct {
	Exists bool
	// Text is the file's bytes, whether or not they are text, or what a symlink says.
	Text string
	Mode Mode
}

// Mode is what a version is besides its bytes.
type Mode string

// The modes.
const (
	Plain      Mode = ""
	Executable Mode = "executable"
	Symlink    Mode = "symlink"
)

// ModeOf returns the mode of a regular file with the given permissions.
func ModeOf(permissions fs.FileMode) Mode {
	if permissions&0o100 != 0 {
		return Executable
	}
	return Plain
}

// Holding returns the version of a plain file that holds text.
func Holding(text string) Version { return Version{Exists: true, Text: text} }

// Digest is the SHA-256 of the bytes in hex, as an edit's Base gives it.
func (v Version) Digest() string { return fmt.Sprintf("%x", sha256.Sum256([]byte(v.Text))) }

// IsText reports whether a diff can show the version, and the checks can read it.
func (v Version) IsText() bool { return len(v.Text) <= MaxTextBytes && isUTF8(v.Text) }

func isUTF8(content string) bool {
	return !strings.ContainsRune(content, 0) && utf8.ValidString(content)
}

// versionJSON has either Text or Bytes, since a JSON string cannot hold what is not UTF-8.
type versionJSON struct {
	Exists bool   `json:"exists"`
	Text   string `json:"text,omitempty"`
	Bytes  []byte `json:"bytes,omitempty"`
	Mode   Mode   `json:"mode,omitempty"`
}

// MarshalJSON keeps every byte.
func (v Version) MarshalJSON() ([]byte, error) {
	if isUTF8(v.Text) {
		return Encode(versionJSON{Exists: v.Exists, Text: v.Text, Mode: v.Mode})
	}
	return Encode(versionJSON{Exists: v.Exists, Bytes: []byte(v.Text), Mode: v.Mode})
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (v *Version) UnmarshalJSON(encoded []byte) error {
	var read versionJSON
	err := json.Unmarshal(encoded, &read)
	*v = Version{Exists: read.Exists, Text: read.Text + string(read.Bytes), Mode: read.Mode}
	return err
}

// Size is the number of bytes by which the change counts against a limit.
func (f FileChange) Size() int { return max(len(f.Before.Text), len(f.After.Text)) }

// SizeOf is the Size of all the files together.
func SizeOf(files []FileChange) (size int) {
	for _, f := range files {
		size += f.Size()
	}
	return size
}

// AsText returns the change as a diff and the checks read it, and false if its result is no text.
// What was no text before counts as empty.
func (f FileChange) AsText() (FileChange, bool) {
	if !f.Before.IsText() {
		if f.Before.Text = ""; !f.After.Exists {
			return f, false
		}
	}
	return f, f.After.IsText()
}

// Inverse returns the changes that take the given ones back.
func Inverse(files []FileChange) []FileChange {
	back := slices.Clone(files)
	for i, f := range files {
		back[i].Before, back[i].After = f.After, f.Before
		back[i].Path.MovedFrom, back[i].Path.MovedTo = f.Path.MovedTo, f.Path.MovedFrom
	}
	return back
}

// IndexOf returns where the change to the file at an absolute path stands among files, or -1.
func IndexOf(files []FileChange, path string) int {
	return slices.IndexFunc(files, func(f FileChange) bool { return f.Path.File == path })
}

// LaidOver returns what the proposed files leave of one that holds now.
func LaidOver(proposed []FileChange, path Path, now Version) Version {
	if i := IndexOf(proposed, path.File); i >= 0 {
		return proposed[i].After
	}
	return now
}

// Path is a file that a proposal touches.
type Path struct {
	// Name is the file that is written, as root:relative/path.
	Name string `json:"name"`
	// File is its absolute path, with every symlink resolved.
	File string `json:"file"`
	// Links are the other absolute paths by which the request reached it.
	Links      []string `json:"links,omitempty"`
	Action     Action   `json:"action,omitempty"`
	MovedFrom  string   `json:"moved_from,omitempty" doc:"For a file that is made by a move, the file that it was"`
	MovedTo    string   `json:"moved_to,omitempty" doc:"For a file that is deleted by a move, the file that it becomes"`
	ShownWhole bool     `json:"shown_whole,omitempty" doc:"It is an end of a move to another rule's files, so the diff has all its lines"`
	Added      int      `json:"added"`
	Removed    int      `json:"removed"`
	Content    Content  `json:"content,omitzero" doc:"Set for a file that the diff leaves out, since it is not text or is too large"`
	Mode       string   `json:"mode,omitempty" doc:"Its permissions in octal, if it is or was executable, or is made with others than the usual"`
	Branch     string   `json:"branch,omitempty" doc:"The branch that it would be committed on"`
	// Keys are those that change, for a file whose rule has free_keys and where they can all be told.
	Keys []string `json:"keys,omitempty"`
}

// Spellings returns every absolute path by which policy must judge the file.
func (p Path) Spellings() []string { return append(slices.Clone(p.Links), p.File) }

// Asked returns the path by which the request named the file.
func (p Path) Asked() string { return p.Spellings()[0] }

// Extent says how much of the file changes: its added and removed lines, or what it holds if no diff shows that.
func (p Path) Extent() string {
	if p.Content.Type != "" {
		return p.Content.String()
	}
	return fmt.Sprintf("+%d −%d", p.Added, p.Removed)
}

// Translated returns p with each of its absolute paths put through translate.
func (p Path) Translated(translate func(string) string) Path {
	p.File, p.MovedFrom, p.MovedTo, p.Links = translate(p.File), translate(p.MovedFrom), translate(p.MovedTo), slices.Clone(p.Links)
	for i, link := range p.Links {
		p.Links[i] = translate(link)
	}
	return p
}

// Action is what a proposal does to one file.
type Action string

// The actions.
const (
	Create Action = "create"
	Modify Action = "modify"
	Delete Action = "delete"
)

// Action says whether the change makes, modifies or deletes the file.
func (f FileChange) Action() Action {
	switch {
	case !f.Before.Exists:
		return Create
	case !f.After.Exists:
		return Delete
	}
	return Modify
}
