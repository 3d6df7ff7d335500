package hook

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"aerie/internal/gate/intercept"
)

// payload is what both agents send.
type payload struct {
	Event   string          `json:"hook_event_name"`
	Tool    string          `json:"tool_name"`
	Input   json.RawMessage `json:"tool_input"`
	Session string          `json:"session_id"`
	Dir     string          `json:"cwd"`
}

// agents gives each agent's name by that of its event.
var agents = map[string]string{"PreToolUse": "claude-code", "pre_tool_call": "hermes"}

type replacement struct {
	Old *string `json:"old_string"`
	New *string `json:"new_string"`
	All bool    `json:"replace_all"`
}

// input has the arguments of every tool that the hook knows.
type input struct {
	FilePath     string        `json:"file_path"`
	Path         string        `json:"path"`
	NotebookPath string        `json:"notebook_path"`
	Content      *string       `json:"content"`
	Edits        []replacement `json:"edits"`
	Mode         string        `json:"mode"`
	Patch        string        `json:"patch"`
	replacement
}

// access is what a call would do to one file.
type access struct {
	path  string
	reads bool
	edits []intercept.LooseEdit
	// unfit says why the write cannot be told as edits.
	unfit string
}

// accesses returns none for a tool that names no file, such as a shell.
func (p payload) accesses() ([]access, error) {
	interpret, known := map[string]func(input, access) ([]access, error){
		"Read": read, "Grep": read, "read_file": read, "search_files": read,
		"Write": write, "write_file": write,
		"Edit": edit, "MultiEdit": edit, "patch": patch, "NotebookEdit": notebook,
	}[p.Tool]
	if !known {
		return nil, nil
	}
	var in input
	if err := json.Unmarshal(p.Input, &in); err != nil {
		return nil, fmt.Errorf("the input of %s is malformed: %w", p.Tool, err)
	}
	return interpret(in, access{path: cmp.Or(in.FilePath, in.NotebookPath, in.Path)})
}

func read(_ input, a access) ([]access, error) {
	a.reads = true
	return []access{a}, nil
}

func write(in input, a access) ([]access, error) {
	a.edits = []intercept.LooseEdit{{Edit: intercept.Edit{Content: in.Content}}}
	return []access{a}, nil
}

func edit(in input, a access) ([]access, error) {
	if len(in.Edits) == 0 {
		in.Edits = []replacement{in.replacement}
	}
	for _, r := range in.Edits {
		e := intercept.LooseEdit{Edit: intercept.Edit{Old: r.Old, New: r.New}, All: r.All}
		if r.Old != nil && *r.Old == "" { // that is how Claude Code's Edit makes a file
			e = intercept.LooseEdit{Edit: intercept.Edit{Content: r.New}}
		}
		a.edits = append(a.edits, e)
	}
	return []access{a}, nil
}

func patch(in input, a access) ([]access, error) {
	if in.Mode != "patch" && (in.Patch == "" || a.path != "") {
		a.edits = []intercept.LooseEdit{{Edit: intercept.Edit{Old: in.Old, New: in.New}, All: in.All, Loose: true}}
		return []access{a}, nil
	}
	if all := parsePatch(in.Patch); len(all) > 0 {
		return all, nil
	}
	return nil, errors.New("the patch names no file")
}

func notebook(_ input, a access) ([]access, error) {
	a.unfit = "a notebook's cell cannot be proposed; write the whole file instead"
	return []access{a}, nil
}
