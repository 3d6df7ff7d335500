package intercept

import (
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/platform/process"
)

// Draft is the body of POST /v1/drafts: all that a command changed in its copy of the governed files.
type Draft struct {
	Conversation
	Title   string   `json:"title,omitempty"`
	Command []string `json:"command" minItems:"1"`
	Edits   []Edit   `json:"edits" minItems:"1"`
}

// Earlier is the answer to POST /v1/drafts/earlier.
type Earlier struct {
	Files []EarlierFile `json:"files"`
}

// EarlierFile is a file as a conversation has proposed it. A credential that is on disk is never sent.
type EarlierFile struct {
	Path       string     `json:"path"`
	Base64     []byte     `json:"base64,omitempty"`
	Deleted    bool       `json:"deleted,omitempty"`
	Executable bool       `json:"executable,omitempty"`
	Kept       []KeptLine `json:"kept,omitempty"`
}

// KeptLine says that a masked line is one of the file on disk. Both count from 0.
type KeptLine struct {
	Line   int `json:"line"`
	OnDisk int `json:"on_disk"`
}

// NewEarlierFile describes a proposed version without the credentials of the one that is on disk.
func NewEarlierFile(path string, now, proposed change.Version) EarlierFile {
	f := EarlierFile{Path: path, Base64: []byte(proposed.Text), Deleted: !proposed.Exists, Executable: proposed.Mode == change.Executable}
	if !now.IsText() || text.Mask(now.Text) == now.Text {
		return f
	}
	f.Base64 = []byte(text.Mask(proposed.Text))
	onDisk, masked := strings.Split(now.Text, "\n"), strings.Split(string(f.Base64), "\n")
	for i, line := range strings.Split(proposed.Text, "\n") {
		if line != masked[i] && slices.Contains(onDisk, line) {
			f.Kept = append(f.Kept, KeptLine{i, slices.Index(onDisk, line)})
		}
	}
	return f
}

// Content returns the file's bytes, with the kept lines from those on disk.
func (f EarlierFile) Content(onDisk string) []byte {
	lines, kept := strings.Split(string(f.Base64), "\n"), strings.Split(onDisk, "\n")
	for _, k := range f.Kept {
		if k.Line < len(lines) && k.OnDisk < len(kept) {
			lines[k.Line] = kept[k.OnDisk]
		}
	}
	return []byte(strings.Join(lines, "\n"))
}

// Whole is the edit that makes a file this version.
func Whole(path string, v change.Version) Edit {
	e := Edit{Path: path, Executable: new(v.Mode == change.Executable)}
	switch {
	case !v.Exists:
		return Edit{Path: path, Delete: true}
	case v.IsText():
		e.Content = &v.Text
	default:
		e.Base64 = []byte(v.Text)
	}
	return e
}

// Request is the one that proposes the draft.
func (d Draft) Request(from change.Origin) change.Request {
	req := change.Request{Kind: change.KindSet, Origin: from, Title: d.Title, Untitled: d.Title == "", Reason: "A draft of the command: " + text.Line(process.Spell(maskWords(d.Command)), 1000)}
	for _, e := range d.Edits {
		req.Edits = append(req.Edits, e.Change())
	}
	return req
}

var token = text.LazyRegexp(`[^\s'";]+`)

// maskWords hides a secret that only a word before it gives away, as in `config set api_key VALUE`, also inside a line of shell.
func maskWords(command []string) (masked []string) {
	// A flag may stand between the name and its value, or be the name.
	var last, lastPlain string
	for _, word := range command {
		masked = append(masked, token().ReplaceAllStringFunc(word, func(value string) string {
			shown := text.MaskUnder(last, value)
			if last = value; !strings.HasPrefix(value, "-") {
				shown, lastPlain = text.MaskUnder(lastPlain, shown), value
			}
			return shown
		}))
	}
	return masked
}
