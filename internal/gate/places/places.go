// Package places turns absolute paths into the form in which the gate stores them, and back.
//
// A place is a folder that is or was the home, a root or one of the executor's repositories. A path
// inside one is stored by the place's number, and resolved when it is used. So when a root turns up in
// another folder, as after a restore under another account, only its place changes. A name that the
// owner gives to a different folder gets a new place, which nothing that was stored before can reach.
package places

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"aerie/internal/change"
	"aerie/internal/gate/store"
)

// Home is the name of Aerie's own folder among those given to Follow.
const Home = "home"

// Places is all of them at one time. The zero value has none.
type Places struct {
	// all has the innermost folders first, since those decide.
	all  []store.AeriePlace
	home string
}

// Current holds the places that are in force.
type Current struct{ places atomic.Pointer[Places] }

// Get returns them.
func (c *Current) Get() Places { return *cmp.Or(c.places.Load(), &Places{}) }

// Set replaces them.
func (c *Current) Set(p Places) { c.places.Store(&p) }

// Stored returns the form in which a path is stored. What lies in no place stays as it is.
func (p Places) Stored(path string) string {
	for _, place := range p.all {
		if rest, ok := strings.CutPrefix(path, place.Dir); ok && (rest == "" || rest[0] == '/') {
			return fmt.Sprint("@", place.ID, rest)
		}
	}
	return path
}

// StoredStart returns what the stored forms of all the paths in a folder start with.
func (p Places) StoredStart(dir string) string {
	for _, place := range p.all {
		if strings.HasPrefix(place.Dir, dir+"/") {
			return ""
		}
	}
	return p.Stored(dir) + "/"
}

// Path is the inverse of Stored.
func (p Places) Path(stored string) string {
	number, _, _ := strings.Cut(stored, "/")
	for _, place := range p.all {
		if strings.HasPrefix(number, "@") && number[1:] == strconv.Itoa(int(place.ID)) {
			return place.Dir + stored[len(number):]
		}
	}
	return stored
}

// AllStored is Stored for each of some paths.
func (p Places) AllStored(paths []string) []string { return each(paths, p.Stored) }

// AllPaths is Path for each of some stored paths.
func (p Places) AllPaths(stored []string) []string { return each(stored, p.Path) }

func each(paths []string, translate func(string) string) []string {
	translated := make([]string, len(paths))
	for i, path := range paths {
		translated[i] = translate(path)
	}
	return translated
}

// homeInWords stands for the home in stored sentences, such as one that says where data was saved.
const homeInWords = "<home>/"

// StoredWords is Stored for the paths inside the home that a sentence names.
func (p Places) StoredWords(words string) string {
	return strings.ReplaceAll(words, p.home+"/", homeInWords)
}

// Words is the inverse of StoredWords.
func (p Places) Words(stored string) string {
	return strings.ReplaceAll(stored, homeInWords, p.home+"/")
}

// Follow notes where each named folder is now. It returns the places, and a function that says where a
// path from before the call has gone. A name that leads to another folder has moved if the old folder
// is gone or the home has moved too. Otherwise it has been given to a different folder.
func Follow(ctx context.Context, q *store.Queries, folders map[string]string) (_ Places, moved func(string) string, _ error) {
	seen, err := q.Folders(ctx)
	if err != nil {
		return Places{}, nil, err
	}
	moved = movesBetween(seen, folders)
	p, changed, err := load(ctx, q, folders, moved)
	if err != nil {
		return p, nil, err
	}
	for name, dir := range folders {
		if !slices.Contains(seen, store.AerieFolder{Name: name, Dir: dir}) {
			err = errors.Join(err, q.KeepFolder(ctx, store.KeepFolderParams{Name: name, Dir: dir}))
		}
	}
	if err == nil && changed {
		err = p.rekey(ctx, q)
	}
	return p, moved, err
}

func movesBetween(seen []store.AerieFolder, now map[string]string) func(string) string {
	homeMoved := slices.ContainsFunc(seen, func(f store.AerieFolder) bool { return f.Name == Home && f.Dir != now[Home] })
	to := map[string]string{}
	for _, f := range seen {
		dir, named := now[f.Name]
		if _, err := os.Stat(f.Dir); named && dir != f.Dir && (homeMoved || errors.Is(err, fs.ErrNotExist)) {
			to[f.Dir] = dir
		} else if _, listed := to[f.Dir]; dir == f.Dir && !listed {
			to[f.Dir] = dir // It stays, even if it is inside one that moves.
		}
	}
	innermostFirst := slices.SortedFunc(maps.Keys(to), func(a, b string) int { return len(b) - len(a) })
	return func(path string) string {
		for _, old := range innermostFirst {
			if rel, ok := change.Within(old, path); ok {
				return filepath.Join(to[old], rel)
			}
		}
		return path
	}
}

// load moves the stored places, and adds one for each folder that has none.
func load(ctx context.Context, q *store.Queries, folders map[string]string, moved func(string) string) (p Places, changed bool, err error) {
	p.home = folders[Home]
	if p.all, err = q.Places(ctx); err != nil {
		return p, false, err
	}
	for i, place := range p.all {
		if p.all[i].Dir = moved(place.Dir); p.all[i].Dir != place.Dir {
			changed, err = true, errors.Join(err, q.MovePlace(ctx, store.MovePlaceParams(p.all[i])))
		}
	}
	for _, dir := range slices.Sorted(maps.Values(folders)) {
		if err == nil && !slices.ContainsFunc(p.all, func(place store.AeriePlace) bool { return place.Dir == dir }) {
			var added store.AeriePlace
			added, err = q.AddPlace(ctx, dir)
			p.all, changed = append(p.all, added), true
		}
	}
	slices.SortStableFunc(p.all, func(a, b store.AeriePlace) int { return len(b.Dir) - len(a.Dir) })
	return p, changed, err
}

// rekey keeps each file under one key in the tables that are searched by path. That changes when a
// folder becomes a place inside another, or comes to lie where another was.
func (p Places) rekey(ctx context.Context, q *store.Queries) error {
	keys, err := q.StoredPaths(ctx)
	var renamed store.RekeyParams
	for _, key := range keys {
		if now := p.Stored(p.Path(key)); now != key {
			renamed.Old, renamed.New = append(renamed.Old, key), append(renamed.New, now)
		}
	}
	if err != nil || len(renamed.Old) == 0 {
		return err
	}
	if err := q.DropOvertaken(ctx, store.DropOvertakenParams(renamed)); err != nil {
		return err
	}
	return q.Rekey(ctx, renamed)
}
