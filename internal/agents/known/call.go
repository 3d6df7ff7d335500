package known

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"aerie/internal/change"
	"aerie/internal/gate/intercept"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/globs"
	"aerie/internal/platform/layout"
)

// Call is what an agent sends to the hook. A plugin sends the same.
type Call struct {
	Event   string          `json:"hook_event_name"`
	Tool    string          `json:"tool_name"`
	Input   json.RawMessage `json:"tool_input"`
	Session string          `json:"session_id"`
	Dir     string          `json:"cwd"`
	// Profile says which of the agent's homes or personas made the call, where it has several.
	Profile string `json:"profile,omitempty"`

	// Instance tells apart the conversations of an agent that uses one Session for many.
	Instance string `json:"instance_id,omitempty"`
	// Trigger says what started the turn, for an agent that tells.
	Trigger string `json:"trigger,omitempty"`
	// Place is filled in by the hook, from the agent's environment.
	Place Place `json:"-"`
	// Waiting, if set, asks the service for the files of the skills that this conversation has proposed.
	Waiting func() []intercept.WaitingFile `json:"-"`
}

// WaitingSkills returns what Waiting does, or nothing.
func (c Call) WaitingSkills() []intercept.WaitingFile {
	if c.Waiting == nil {
		return nil
	}
	return c.Waiting()
}

// read returns a file as this conversation has left it: as it waits if it is part of a skill, and else as it is on disk.
func (c Call) read(written string) (change.Version, error) {
	path, err := fspath.Expand(written, c.Dir)
	if err != nil {
		return change.Version{}, err
	}
	if strings.Contains(path, "skills/") {
		for _, f := range c.WaitingSkills() {
			if f.Path == path || f.File == path {
				return change.Version{Exists: !f.Deleted, Text: f.Text}, nil
			}
		}
	}
	return ReadFile(path)
}

// Tool says what a call would do. An error blocks the call, and is shown to the agent.
// It may read files, but must not start a program: every call pays for it.
type Tool func(Call) ([]Access, error)

// Access is what a call would do to one file, or to one job.
type Access struct {
	// Path may be relative to the call's folder, or start with ~.
	Path string
	// Reads says that the file's content reaches the model.
	Reads bool
	// Searches, if set, reports whether the content of a file below Path could. An empty Path is then the call's folder.
	Searches func(file string) bool
	// Edits returns the change, whose paths the hook fills in. It is called only for a governed file.
	// Its error says why the change cannot be proposed, and what to do instead.
	Edits func() ([]intercept.LooseEdit, error)
	// Together puts its edits in one proposal with those of the access before it, as for a move.
	Together bool
	// Job returns a change to the agent's schedule. Path is then the store, and it is called only if that is governed.
	Job func() (change.JobEdit, error)
	// Starts, if set, is the place in a line of shell of a command that changes Path, and so must be a draft.
	Starts *Position
	// Updates says that the agent would update its own program, which no draft can do. Path then means nothing.
	Updates bool
	// Refusal blocks a change that Aerie could neither file nor see afterwards. It says what to do instead.
	Refusal string
}

// tool makes a Tool of a function that takes the call's input, decoded.
func tool[Input any](interpret func(Call, Input) ([]Access, error)) Tool {
	return func(call Call) ([]Access, error) {
		var input exact[Input]
		if err := input.UnmarshalJSON(call.Input); err != nil {
			return nil, fmt.Errorf("the input of %s is malformed: %w", call.Tool, err)
		}
		return interpret(call, input.value)
	}
}

// exact decodes a struct from only the keys that are spelled as its fields' tags are.
// Go would take "Path" for "path", which the agent's tool does not.
type exact[Struct any] struct{ value Struct }

func (e *exact[Struct]) UnmarshalJSON(data []byte) error {
	var keys map[string]json.RawMessage
	if err := json.Unmarshal(data, &keys); err != nil {
		return err
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Struct]()) {
		if key := field.Tag.Get("json"); key != "" && keys[key] != nil {
			if err := json.Unmarshal(keys[key], reflect.ValueOf(&e.value).Elem().FieldByIndex(field.Index).Addr().Interface()); err != nil {
				return fmt.Errorf("%s: %w", key, err)
			}
		}
	}
	return nil
}

// writes is the access of a change that is known without reading the file.
func writes(path string, edits ...intercept.LooseEdit) Access {
	return Access{Path: path, Edits: func() ([]intercept.LooseEdit, error) { return edits, nil }}
}

// content is the edit that gives a file this whole text.
func content(text *string) intercept.LooseEdit {
	return intercept.LooseEdit{Edit: intercept.Edit{Content: text}}
}

// cannotFile is the access of a change that is blocked if the file is governed. advice says what to do instead.
func cannotFile(path, advice string) Access {
	return Access{Path: path, Edits: func() ([]intercept.LooseEdit, error) { return nil, errors.New(advice) }}
}

// rewrites is the access of a change that depends on the file's text, which is empty if there is none.
func rewrites(call Call, path string, edit func(text string) ([]intercept.LooseEdit, error)) Access {
	return Access{Path: path, Edits: func() ([]intercept.LooseEdit, error) {
		file, err := call.read(path)
		if err != nil {
			return nil, err
		}
		return edit(file.Text)
	}}
}

// difference is the edit that turns one text into another. It names as few lines as will do, so
// that it can be combined with a conversation's other edits to the file.
func difference(before, after string) intercept.LooseEdit {
	old, new := strings.SplitAfter(before, "\n"), strings.SplitAfter(after, "\n")
	head, tail := 0, 0
	for head < min(len(old), len(new)) && old[head] == new[head] {
		head++
	}
	for head+tail < min(len(old), len(new)) && old[len(old)-1-tail] == new[len(new)-1-tail] {
		tail++
	}
	for more := 1; head > 0 || tail > 0; more *= 2 {
		from, to := strings.Join(old[head:len(old)-tail], ""), strings.Join(new[head:len(new)-tail], "")
		if from != "" && strings.Index(before, from) == strings.LastIndex(before, from) {
			return intercept.LooseEdit{Edit: intercept.Edit{Old: &from, New: &to}}
		}
		head, tail = max(head-more, 0), max(tail-more, 0)
	}
	if before == "" {
		return content(&after)
	}
	return intercept.LooseEdit{Edit: intercept.Edit{Old: &before, New: &after}}
}

// searches is the access of a search through a folder's files, or only those whose names match one of the globs.
func searches(path string, patterns ...string) Access {
	var plain []string
	for _, glob := range patterns {
		if strings.Count(glob, "{") > 4 { // There could be too many to write out.
			glob = "*"
		}
		plain = append(plain, globs.Alternatives(glob)...)
	}
	return Access{Path: path, Reads: true, Searches: func(file string) bool {
		return len(plain) == 0 || slices.ContainsFunc(plain, func(glob string) bool {
			// Only a glob's last part is judged, so this errs on the side of a match.
			matches, err := doublestar.Match(filepath.Base(glob), filepath.Base(file))
			return matches || err != nil || strings.HasPrefix(glob, "!")
		})
	}}
}

// deletion is the edit that removes a file.
var deletion = intercept.LooseEdit{Edit: intercept.Edit{Delete: true}}

// moves returns the accesses of a move, after which the file has the edits.
func moves(call Call, from, to string, edits ...intercept.LooseEdit) []Access {
	source, target := writes(from, deletion), Access{Path: to, Together: true}
	source.Reads = true // or a hidden file could be moved to where it can be read
	for _, written := range []string{from, to} {
		if path, err := fspath.Expand(written, call.Dir); err == nil && fspath.IsFolder(path) {
			source.Refusal = "Aerie cannot judge a move that names a folder. Name each file, and its new path."
		}
	}
	target.Edits = func() ([]intercept.LooseEdit, error) {
		moved, err := call.read(from)
		if err != nil {
			return nil, fmt.Errorf("%s cannot be moved: %w", from, err)
		}
		if !moved.Exists {
			return nil, fmt.Errorf("%s does not exist", from)
		}
		return append([]intercept.LooseEdit{content(&moved.Text)}, edits...), nil
	}
	return []Access{source, target}
}

// ReadFile reads a text file of an agent's, which need not exist.
func ReadFile(path string) (change.Version, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return change.Version{}, nil
	case err != nil:
		return change.Version{}, err
	case !info.Mode().IsRegular() || info.Size() > change.MaxTextBytes:
		return change.Version{}, errors.New("it is no ordinary file of at most 1 MiB")
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return change.Version{}, err
	}
	return change.Holding(string(content)), change.CheckEncoding("it", string(content))
}

// ReadSettings parses a file of settings. One that does not exist is empty.
func ReadSettings(format layout.Format, path string) (*layout.Document, error) {
	file, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	return layout.Parse(format, file.Text)
}

// settingsOf returns a file of settings, which is empty if it cannot be read. The doctor reports that by itself.
func settingsOf(format layout.Format, path ...string) *layout.Document {
	return parsedOrEmpty(format, OnDisk(filepath.Join(path...)))
}

func parsedOrEmpty(format layout.Format, source string) *layout.Document {
	d, err := layout.Parse(format, source)
	if err != nil {
		d, _ = layout.Parse(format, "")
	}
	return d
}

// replacement is the arguments with which Hermes and Claude Code replace some text.
type replacement struct {
	Old *string `json:"old_string"`
	New *string `json:"new_string"`
	All bool    `json:"replace_all"`
}

// encode returns the JSON of a value that always has one.
func encode[T any](value T) []byte {
	encoded, _ := change.Encode(value)
	return encoded
}
