package gate

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/gate/store"
)

// A proposal stores whole paths, and never changes. When a root turns up in another folder, as after
// a restore under another account, the gate notes the move and translates paths as it reads them.

// move maps the folders as they were to the folders as they became.
type move struct {
	// lastProposal is the newest one that has the old paths.
	lastProposal int64
	dirs         map[string]string
}

type moves []move

func (g *Gate) movesOf(proposal int64) moves {
	all := g.settings.Load().moves
	i := slices.IndexFunc(all, func(m move) bool { return m.lastProposal >= proposal })
	if i < 0 {
		return nil
	}
	return all[i:]
}

// oldDirs lists the innermost folders first, since those decide.
func (m move) oldDirs() []string {
	return slices.SortedFunc(maps.Keys(m.dirs), func(a, b string) int { return len(b) - len(a) })
}

func (ms moves) path(path string) string {
	for _, m := range ms {
		for _, old := range m.oldDirs() {
			if rel, ok := change.Within(old, path); ok {
				path = filepath.Join(m.dirs[old], rel)
				break
			}
		}
	}
	return path
}

// text translates the paths in words that are shown, such as a statement that loads saved data.
func (ms moves) text(words string) string {
	for _, m := range ms {
		var pairs []string
		for _, old := range m.oldDirs() {
			pairs = append(pairs, old+"/", m.dirs[old]+"/")
		}
		words = strings.NewReplacer(pairs...).Replace(words)
	}
	return words
}

// pathKeys are the JSON keys under which a target must store its paths.
var pathKeys = []string{`"dir"`, `"file"`, `"home"`, `"links"`, `"path"`, `"repo"`}

// document translates the paths in a JSON document.
func (ms moves) document(document []byte) []byte {
	if len(ms) == 0 || document == nil {
		return document
	}
	var translated, key []byte
	done := 0
	for start, end := range jsonStrings(document) {
		var path string
		if bytes.HasPrefix(document[end:], []byte(":")) {
			key = document[start:end]
		} else if slices.Contains(pathKeys, string(key)) && json.Unmarshal(document[start:end], &path) == nil {
			quoted, _ := json.Marshal(ms.path(path)) // Any string can be encoded.
			translated, done = append(append(translated, document[done:start]...), quoted...), end
		}
	}
	return append(translated, document[done:]...)
}

func (s Settings) folders() map[string]string {
	folders := map[string]string{"home": s.Policy.Home}
	for _, root := range s.Policy.Roots {
		folders["root "+root.Name] = root.Dir
	}
	for _, repo := range s.Repositories {
		folders["repository "+repo.Name] = repo.Dir
	}
	return folders
}

// followFolders notes where each named folder is, and returns all the moves so far. A name that
// leads to another folder has moved if the old folder is gone or the home has moved too. Otherwise
// the owner has given the name to a different folder, whose files have no history.
func (t *transaction) followFolders(ctx context.Context, now map[string]string) (all moves, err error) {
	seen, err := t.Folders(ctx)
	if err != nil {
		return nil, err
	}
	homeMoved := slices.ContainsFunc(seen, func(f store.AerieFolder) bool { return f.Name == "home" && f.Dir != now["home"] })
	m, moved := move{dirs: map[string]string{}}, false
	for _, f := range seen {
		dir, named := now[f.Name]
		if _, err := os.Stat(f.Dir); named && dir != f.Dir && (homeMoved || errors.Is(err, fs.ErrNotExist)) {
			m.dirs[f.Dir], moved = dir, true
		} else if _, listed := m.dirs[f.Dir]; dir == f.Dir && !listed {
			m.dirs[f.Dir] = dir // It stays, even if it is inside one that moves.
		}
	}
	if moved {
		if err := t.move(ctx, m); err != nil {
			return nil, fmt.Errorf("following the folders that moved: %w", err)
		}
	}
	for name, dir := range now {
		if slices.Contains(seen, store.AerieFolder{Name: name, Dir: dir}) {
			continue
		}
		if err := t.KeepFolder(ctx, store.KeepFolderParams{Name: name, Dir: dir}); err != nil {
			return nil, err
		}
	}
	rows, err := t.Moves(ctx)
	all = make(moves, len(rows))
	for i, row := range rows {
		all[i].lastProposal = row.LastProposal
		err = errors.Join(err, json.Unmarshal(row.Dirs, &all[i].dirs))
	}
	return all, err
}

// move rewrites the tables that are searched by path. Each new path is marked until all are
// there, so that two folders can trade places.
func (t *transaction) move(ctx context.Context, m move) error {
	for _, old := range m.oldDirs() {
		if err := t.MarkMoved(ctx, store.MarkMovedParams{Old: old + "/", New: m.dirs[old] + "/"}); err != nil {
			return err
		}
	}
	if err := t.DropOvertaken(ctx); err != nil {
		return err
	}
	if err := t.UnmarkMoved(ctx); err != nil {
		return err
	}
	policy, err := t.PolicySeen(ctx)
	if err != nil {
		return err
	}
	if err := t.KeepPolicy(ctx, moves{m}.document(policy)); err != nil {
		return err
	}
	dirs, err := json.Marshal(m.dirs)
	if err != nil {
		return err
	}
	return t.AddMove(ctx, dirs)
}
