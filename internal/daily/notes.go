package daily

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/daily/notes"
	"aerie/internal/feature"
	"aerie/internal/platform/config"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/globs"
)

// notesRow is the notes' row of sync_state.
const notesRow = "notes"

// syncNotes passes over what policy hides, and over folders such as .trash and .obsidian.
func (d *Daily) syncNotes(ctx context.Context, settings *config.Settings) (string, error) {
	files := map[string]string{}
	for _, pattern := range settings.Notes.Tasks {
		root, glob, _ := strings.Cut(pattern, ":")
		dir := settings.InRoot(root + ":")
		if _, err := os.ReadDir(dir); err != nil { // Its tasks are not gone, only out of sight.
			return "", fmt.Errorf("the root %s cannot be read: %w", root, err)
		}
		for path := range globs.Files(dir, glob) {
			rel, _ := filepath.Rel(dir, path) // It lies in that folder.
			if v := d.Gate.Judge(path, fspath.Real(path)); !strings.Contains("/"+rel, "/.") && !v.Hidden && v.Barred == "" {
				files[root+":"+rel] = path
			}
		}
	}
	summary, unread, err := d.notes.Sync(ctx, files)
	return withUnread(summary, unread), err
}

// tickNotes returns the edits that mark tasks in notes as done, or as open.
func (d *Daily) tickNotes(ctx context.Context, changes []taskChange) (edits []change.Edit, _ error) {
	for _, c := range changes {
		if c.Completed == nil || c.Name != nil || c.Due != nil || c.Comment != nil {
			return nil, change.Errorf(change.ErrInvalid, "%s is in a note, where a task can only be completed or reopened", c.Gid).Hintf("change its line with propose_edit")
		}
		var name, words string
		var synced, now []int
		err := d.DB.Reader.QueryRow(ctx, `SELECT file, name, ARRAY(SELECT line FROM note_tasks WHERE file = t.file AND name = t.name ORDER BY line) FROM note_tasks t WHERE gid = $1`,
			c.Gid).Scan(&name, &words, &synced)
		gone := change.Errorf(change.ErrNotFound, "no note has the task %s any more", c.Gid).Hintf("find it again with query_sql, in note_tasks")
		if errors.Is(err, pgx.ErrNoRows) {
			return nil, gone
		} else if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(edits, func(e change.Edit) bool { return e.Path == name })
		if i < 0 {
			path, err := d.Files.Locate(name)
			if err != nil {
				return nil, err
			}
			note, _, err := d.Files.Read(path.File)
			if err != nil {
				return nil, err
			}
			i, edits = len(edits), append(edits, change.Edit{Path: name, Content: &note.Text, Base: note.Digest()})
		}
		ticked, found := notes.Ticked(name, *edits[i].Content, c.Gid, *c.Completed)
		if !found {
			return nil, gone
		}
		// Tasks with the same words are told apart only by their order, so the gid may mean another of them by now.
		for _, t := range notes.Tasks(name, ticked) {
			if t.Name == words {
				now = append(now, t.Line)
			}
		}
		if max(len(synced), len(now)) > 1 && !slices.Equal(synced, now) {
			return nil, change.Errorf(change.ErrConflict, "%s has changed since the last sync, and several of its tasks have had those words", name).Hintf("read it, and change the right line with propose_edit")
		}
		edits[i].Content = &ticked
	}
	return edits, nil
}

func (s toolSet) proposeTicks(ctx context.Context, in taskArguments, ticks []taskChange) (string, error) {
	edits, err := s.tickNotes(ctx, ticks)
	if err != nil {
		return "", err
	}
	p, _, err := s.Gate.Propose(ctx, change.Request{Kind: change.KindSet, Title: in.Title, Reason: in.Reason, Origin: s.from, Edits: edits})
	if err != nil {
		return "", err
	}
	return feature.Summary(p), nil
}
