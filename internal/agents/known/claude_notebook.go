package known

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"aerie/internal/gate/intercept"
	"aerie/internal/platform/layout"
)

type notebookCall struct {
	Path   string `json:"notebook_path"`
	Cell   string `json:"cell_id"`
	Source string `json:"new_source"`
	Type   string `json:"cell_type"`
	Mode   string `json:"edit_mode"`
}

// claudeNotebook changes one cell, and leaves the rest of the notebook's text as it is.
func claudeNotebook(call Call, in notebookCall) ([]Access, error) {
	return []Access{rewrites(call, in.Path, func(before string) ([]intercept.LooseEdit, error) {
		notebook, err := layout.Parse(layout.JSON, before)
		if err != nil {
			return nil, err
		}
		if err := in.apply(notebook); err != nil {
			return nil, err
		}
		return []intercept.LooseEdit{difference(before, notebook.String())}, nil
	})}, nil
}

func (in notebookCall) apply(notebook *layout.Document) error {
	cells, at := layout.Path{"cells"}, -1
	// A cell is named by its ID, or else by its place, as in cell-0.
	if n, err := strconv.Atoi(strings.TrimPrefix(in.Cell, "cell-")); err == nil && n < notebook.Len(cells) {
		at = n
	}
	for i := range notebook.Len(cells) {
		if in.Cell != "" && notebook.Text(cells.To(layout.Index(i), "id")) == in.Cell {
			at = i
		}
	}
	if !notebook.Has(cells) || (at < 0 && (in.Mode != "insert" || in.Cell != "")) {
		return fmt.Errorf("it has no cell %q", in.Cell)
	}
	path := cells.To(layout.Index(at))
	id, kind := notebook.Text(path.To("id")), notebook.Text(path.To("cell_type"))
	switch cmp.Or(in.Mode, "replace") {
	case "delete":
		if notebook.Len(cells) == 1 {
			return notebook.Set(cells, []notebookCell{})
		}
		return notebook.Remove(path)
	case "insert":
		// From format 4.5 on, a cell has an ID. It follows from the call, so that a repeat is the same edit.
		if id = ""; notebook.Number(layout.Path{"nbformat_minor"}) >= 5 {
			id = fmt.Sprintf("%.4x", sha256.Sum256([]byte(notebook.String()+in.Cell+in.Source)))
		}
		return notebook.Insert(cells, at+1, newCell(cmp.Or(in.Type, "code"), id, in.Source))
	case "replace":
		cell := newCell(cmp.Or(in.Type, kind), id, in.Source)
		if cell.Type != kind {
			return notebook.Set(path, cell)
		}
		err := notebook.Set(path.To("source"), cell.Source)
		if kind == "code" {
			err = errors.Join(err, notebook.Set(path.To("outputs"), cell.Outputs), notebook.Set(path.To("execution_count"), cell.Count))
		}
		return err
	}
	return fmt.Errorf("the edit_mode %q is not known to Aerie", in.Mode)
}

type notebookCell struct {
	Type     string          `json:"cell_type"`
	Count    json.RawMessage `json:"execution_count,omitempty"`
	ID       string          `json:"id,omitempty"`
	Metadata struct{}        `json:"metadata"`
	Outputs  json.RawMessage `json:"outputs,omitempty"`
	Source   []string        `json:"source"`
}

// newCell returns one that has not been run.
func newCell(kind, id, source string) notebookCell {
	cell := notebookCell{Type: kind, ID: id, Source: slices.AppendSeq([]string{}, strings.Lines(source))}
	if kind == "code" {
		cell.Count, cell.Outputs = json.RawMessage("null"), json.RawMessage("[]")
	}
	return cell
}
