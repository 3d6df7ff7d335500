package reshape

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"aerie/internal/change"
	"aerie/internal/platform/blobs"
)

// object is a JSON object of which only some keys change.
type object map[string]json.RawMessage

func encoded[T any](value T) []byte {
	document, _ := change.Encode(value) // All that is encoded here has just been decoded.
	return document
}

type oldProposal struct {
	ID                                  int64
	Kind, Locks, Outcome                string
	Card                                object
	Checkpoint                          []byte
	Payload, Again, Undo, Diffs, Edited []byte
	Named                               []string
}

// oldPayload has what the payload of any kind said of files and places.
type oldPayload struct {
	Files []struct {
		change.FileChange
		Mode            fs.FileMode `json:"mode"`
		NamesCredential bool        `json:"names_credential"`
	} `json:"files"`
	Repo        string                                    `json:"repo"`
	Branch      string                                    `json:"branch"`
	Observed    bool                                      `json:"observed"`
	Rollback    bool                                      `json:"rollback"`
	PullRequest []string                                  `json:"pull_request"`
	Dir         string                                    `json:"dir"`
	Differences []struct{ Path, OldMode, NewMode string } `json:"differences"`
	Parts       []oldPayload                              `json:"edits"`
	Script      json.RawMessage                           `json:"script"`
}

type oldEdit struct {
	change.Edit
	Ancestor *change.Version `json:"ancestor"`
	Mode     fs.FileMode     `json:"mode"`
}

func (e oldEdit) leaves() change.Version {
	if e.Content == nil {
		return change.Version{}
	}
	return change.Holding(*e.Content)
}

type oldRequest struct {
	change.Request
	Edits      []oldEdit `json:"edits"`
	Activation *struct {
		change.Activation
		Files    []change.FileChange `json:"files"`
		LastGood []oldEdit           `json:"last_good"`
	} `json:"activation"`
}

func (m *migration) proposals(ctx context.Context) error {
	for after := int64(0); ; {
		rows, err := query[oldProposal](ctx, m.tx, `
			SELECT p.id, p.kind, p.lock_key, p.outcome, p.card, p.checkpoint, b.payload, b.again, b.undo, b.file_diffs, b.outside_edits,
				ARRAY(SELECT f.file FROM aerie.proposal_files f WHERE f.proposal_id = p.id)
			FROM aerie.proposals p LEFT JOIN aerie.proposal_bodies b ON b.proposal_id = p.id WHERE p.id > $1 ORDER BY p.id LIMIT 10`, after)
		if err != nil || len(rows) == 0 {
			return err
		}
		for _, row := range rows {
			if err := m.proposal(ctx, row); err != nil {
				return fmt.Errorf("proposal %d: %w", row.ID, err)
			}
			after = row.ID
		}
	}
}

func (m *migration) proposal(ctx context.Context, p oldProposal) error {
	place := func(path string) string { return m.stored(m.moved(p.ID, path, false)) }
	paths, pathsErr := decode[[]change.Path](ctx, m.tx, p.Card["paths"])
	again, againErr := decode[oldRequest](ctx, m.tx, p.Again)
	undo, undoErr := decode[oldRequest](ctx, m.tx, p.Undo)
	outside, outsideErr := decode[[]change.FileChange](ctx, m.tx, p.Edited)
	if err := errors.Join(pathsErr, againErr, undoErr, outsideErr); err != nil {
		return err
	}
	files, err := m.reshapePayload(ctx, &p)
	if err != nil {
		return err
	}
	for i := range files {
		if p.Kind == "land" { // Git has given it its modes.
			continue
		}
		if err := m.addModes(ctx, p.ID, &files[i], paths, undo.Edits); err != nil {
			return err
		}
	}
	for i := range outside {
		outside[i].Permissions = files[change.IndexOf(files, outside[i].Path.File)].Permissions
		setModes(&outside[i])
	}
	if err := m.insertFiles(ctx, p, files, outside); err != nil {
		return err
	}
	if p.Undo != nil {
		p.Undo = m.request(p.ID, undo, change.Inverse(files))
	}
	if _, err := m.tx.Exec(ctx, "UPDATE aerie.proposal_bodies SET payload = $2, again = $3, undo = $4 WHERE proposal_id = $1", p.ID, p.Payload, m.request(p.ID, again, files), p.Undo); err != nil {
		return err
	}
	for i, path := range paths {
		paths[i] = path.Translated(place)
	}
	p.Card["paths"] = encoded(paths)
	locks := strings.Split(p.Locks, "\n")
	for i, lock := range locks {
		locks[i] = place(lock)
	}
	if p.Outcome = m.moved(p.ID, p.Outcome, true); m.home != "" {
		p.Outcome = strings.ReplaceAll(p.Outcome, m.home+"/", "<home>/")
	}
	long, err := m.reshapeDiff(ctx, p.Diffs)
	if err != nil {
		return err
	}
	// A landing kept only its governed files, so they do not make up its diff.
	_, err = m.tx.Exec(ctx, `UPDATE aerie.proposals SET card = $2, lock_key = $3, outcome = $4, diff_blob = $5, diff_bytes = file_diff_bytes, bytes = $6,
		checkpoint = CASE state WHEN 'applying' THEN $7::bytea END, wording = CASE kind WHEN 'land' THEN wording || '{"only_text": true}' ELSE wording END WHERE id = $1`,
		p.ID, encoded(p.Card), strings.Join(locks, "\n"), p.Outcome, long, change.SizeOf(files), p.Checkpoint)
	return err
}

// reshapePayload takes the files and the paths out of a payload, and brings its checkpoint up to date.
func (m *migration) reshapePayload(ctx context.Context, p *oldProposal) (files []change.FileChange, err error) {
	document, err := decode[json.RawMessage](ctx, m.tx, p.Payload)
	if p.Payload = append([]byte{}, document...); err != nil || len(document) == 0 {
		return nil, err
	}
	var old oldPayload
	place := func(part oldPayload) json.RawMessage {
		var naming []int
		for i, f := range part.Files {
			if f.Permissions = f.Mode; f.NamesCredential {
				naming = append(naming, i)
			}
			files = append(files, f.FileChange)
		}
		return encoded(object{
			"in_repo": encoded(part.Repo != ""), "branch": encoded(part.Branch), "observed": encoded(part.Observed),
			"rollback": encoded(part.Rollback), "names_credential": encoded(naming),
		})
	}
	keep := func(keys ...string) {
		var all object
		err = errors.Join(err, json.Unmarshal(document, &all))
		maps.DeleteFunc(all, func(key string, _ json.RawMessage) bool { return !slices.Contains(keys, key) })
		p.Payload = encoded(all)
	}
	switch p.Kind {
	case "files":
		err = json.Unmarshal(document, &old)
		var prepared struct{ Modes []fs.FileMode }
		_ = json.Unmarshal(p.Checkpoint, &prepared) // Only one that has been applied has it.
		for i, permissions := range prepared.Modes {
			old.Files[i].Mode = cmp.Or(permissions, old.Files[i].Mode)
		}
		p.Payload = place(old)
	case "set":
		err = json.Unmarshal(document, &old)
		var places []object
		for _, part := range old.Parts {
			places = append(places, object{"count": encoded(len(part.Files)), "payload": place(part)})
		}
		whole := object{"places": encoded(places), "script": old.Script}
		maps.DeleteFunc(whole, func(_ string, value json.RawMessage) bool { return value == nil })
		p.Payload = encoded(whole)
	case "land":
		err = json.Unmarshal(document, &old)
		place(old)
		for _, d := range old.Differences {
			if i := change.IndexOf(files, filepath.Join(old.Dir, d.Path)); i >= 0 {
				modes := map[string]change.Mode{"100755": change.Executable}
				files[i].Before.Mode, files[i].After.Mode = modes[d.OldMode], modes[d.NewMode]
			}
		}
		keep("differences", "branch")
		if bytes.HasPrefix(p.Checkpoint, []byte(`{"Head"`)) && len(old.PullRequest) == 0 { // Format 1 did not note the branch.
			ref := "refs/heads/" + old.Branch
			p.Checkpoint = fmt.Appendf(nil, `{"branch":%s,"checkout":%s,%s`, encoded(ref), encoded("ref: "+ref+"\n"), p.Checkpoint[1:])
		}
	case "command":
		keep("steps")
	case "job":
		keep("agent", "id", "before", "after")
	case "sql":
		if bytes.HasPrefix(p.Checkpoint, []byte("[")) { // Format 1 noted only the indexes.
			p.Checkpoint = encoded(object{"indexes": p.Checkpoint})
		}
	}
	return files, err
}

// addModes gives a file's versions the run bit, which was known only from its card, its undo, its approved version or the disk.
func (m *migration) addModes(ctx context.Context, proposal int64, f *change.FileChange, onCard []change.Path, undo []oldEdit) error {
	var approved fs.FileMode
	err := m.tx.QueryRow(ctx, "SELECT coalesce(max(permissions), 0) FROM aerie.approved_files WHERE file = $1", m.moved(proposal, f.Path.File, false)).Scan(&approved)
	for _, path := range onCard {
		if shown, _ := strconv.ParseUint(path.Mode, 8, 9); path.File == f.Path.File {
			f.Permissions = cmp.Or(f.Permissions, fs.FileMode(shown))
		}
	}
	for _, e := range undo {
		if e.Path == f.Path.Asked() {
			f.Permissions = cmp.Or(f.Permissions, e.Mode)
		}
	}
	if info, _ := os.Stat(m.moved(proposal, f.Path.File, false)); info != nil && approved == 0 {
		approved = info.Mode().Perm()
	}
	if f.Before.Exists {
		f.Permissions = cmp.Or(f.Permissions, approved)
	}
	setModes(f)
	return err
}

func setModes(f *change.FileChange) {
	for _, v := range []*change.Version{&f.Before, &f.After} {
		if v.Exists {
			v.Mode = change.ModeOf(f.Permissions)
		}
	}
}

func (m *migration) insertFiles(ctx context.Context, p oldProposal, files, outside []change.FileChange) error {
	position := -len(outside)
	insert := func(part, path string, f change.FileChange) error {
		before, err := m.blobs.KeepVersion(ctx, f.Before, blobs.Ref{})
		after, afterErr := m.blobs.KeepVersion(ctx, f.After, before)
		if err = errors.Join(err, afterErr); err == nil {
			_, err = m.tx.Exec(ctx, "INSERT INTO aerie.file_changes VALUES ($1, $2, $3, $4, '', '', $5, $6, $7, $8, $9)",
				p.ID, position, part, m.stored(path), before.Blob, before.Mode, after.Blob, after.Mode, int(f.Permissions))
		}
		position, p.Named = position+1, slices.DeleteFunc(p.Named, func(named string) bool { return named == path })
		return err
	}
	for i, f := range slices.Concat(outside, files) {
		if err := insert(map[bool]string{true: "outside", false: "governed"}[i < len(outside)], m.moved(p.ID, f.Path.File, false), f); err != nil {
			return err
		}
	}
	for len(p.Named) > 0 {
		if err := insert("other", p.Named[0], change.FileChange{}); err != nil {
			return err
		}
	}
	return nil
}

// request returns the new form of a request. An edit that had an ancestor becomes a change, or the
// position of one among own.
func (m *migration) request(proposal int64, old oldRequest, own []change.FileChange) []byte {
	stored := struct {
		change.Request
		Own []int `json:"own,omitempty"`
	}{Request: old.Request}
	for _, e := range old.Edits {
		if e.Ancestor == nil {
			stored.Edits = append(stored.Edits, e.Edit)
			continue
		}
		f := change.FileChange{Path: change.Path{File: e.Path}, Before: *e.Ancestor, After: e.leaves(), Permissions: e.Mode}
		i := slices.IndexFunc(own, func(o change.FileChange) bool {
			return o.Path.Asked() == e.Path && o.Before.Text == f.Before.Text && o.After.Text == f.After.Text && o.Action() == f.Action()
		})
		if setModes(&f); i >= 0 {
			stored.Own = append(stored.Own, i)
		} else {
			stored.Changes = append(stored.Changes, f)
		}
	}
	if a := old.Activation; a != nil {
		a.RollsBack, stored.Activation, stored.Changes = len(a.LastGood) > 0, &a.Activation, a.Files
		for i, back := range a.LastGood {
			stored.Changes[i].Before = back.leaves()
		}
	}
	stored.Request = stored.Translated(func(path string) string { return m.stored(m.moved(proposal, path, false)) })
	return encoded(stored)
}

// reshapeDiff stores anew the part of a long diff that was kept as its files. The text of the rest had the files with no lines.
func (m *migration) reshapeDiff(ctx context.Context, packed []byte) ([]byte, error) {
	var compared []change.FileDiff
	for line := range bytes.Lines(packed) {
		file, err := decode[change.FileDiff](ctx, m.tx, line)
		if err != nil {
			return nil, err
		}
		if file.Marks != "" {
			compared = append(compared, file)
		}
	}
	if compared == nil {
		return nil, nil
	}
	return m.blobs.KeepDiff(ctx, compared)
}
