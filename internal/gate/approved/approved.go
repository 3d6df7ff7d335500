// Package approved keeps the last approved version of each file that is watched, is in the approval
// tier, or is one that Aerie acts on. The watcher compares a file with it, and a no brings it back.
//
// Start reading at Entry and Files.At. seed.go takes up the files that are seen for the first time,
// and inforce.go is what the rest of Aerie reads.
package approved

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"aerie/internal/change"
	"aerie/internal/gate/places"
	"aerie/internal/gate/policy"
	"aerie/internal/gate/store"
	"aerie/internal/platform/blobs"
)

// Files is the approved versions.
type Files struct {
	db      store.DBTX
	queries *store.Queries
	places  *places.Current
	policy  *policy.Current
	locate  func(written string) (change.Path, error)
	// unseeded has the files that became tracked while a proposal was at work on them.
	unseeded *sync.Map
	// fetched, if set, has the entries that one piece of work has read, by their names.
	fetched map[string]Entry
}

// New returns those in a database. locate resolves a path as a person writes it.
func New(db store.DBTX, at *places.Current, p *policy.Current, locate func(string) (change.Path, error)) Files {
	return Files{places: at, policy: p, locate: locate, unseeded: &sync.Map{}}.In(db)
}

// In returns the same files as a transaction sees them.
func (f Files) In(db store.DBTX) Files {
	f.db, f.queries = db, store.New(db)
	return f
}

// Entry is what last stood, approved, at a name.
type Entry struct {
	Name string
	// Known is false if nothing has been kept for the name.
	Known bool
	blobs.Ref
	// Permissions are those that the file had. Zero says that they are not known.
	Permissions fs.FileMode
	// LeadsTo is the file that the name led to, if a symlink stood there or above it. LinkText is what one that stood there said.
	LeadsTo, LinkText string
	// LostLink is the symlink above the name that is no longer there, if there is one.
	LostLink *Entry
}

// Exists reports whether a file was approved, and not its absence.
func (e Entry) Exists() bool { return e.Blob != nil }

// Found describes how a name, which leads to file, stands on disk now.
func Found(name, file string) Entry {
	found := Entry{Name: name, Known: true}
	if info, err := os.Stat(file); err == nil {
		found.Permissions = info.Mode().Perm()
	}
	if name != file {
		found.LeadsTo = file
		found.LinkText, _ = os.Readlink(name) // It is empty where only a folder above it is a link.
	}
	return found
}

func (f Files) entry(row store.AerieApprovedFile) Entry {
	at := f.places.Get()
	return Entry{
		Name: at.Path(row.File), Known: true, Ref: blobs.Ref{Blob: row.Blob, Mode: row.Mode},
		Permissions: fs.FileMode(row.Permissions), LeadsTo: at.Path(row.LeadsTo), LinkText: row.LinkText, //nolint:gosec // It has nine bits.
	}
}

func (f Files) write(ctx context.Context, e Entry) error {
	at := f.places.Get()
	delete(f.fetched, e.Name)
	return f.queries.KeepApproved(ctx, store.KeepApprovedParams{
		File: at.Stored(e.Name), Blob: e.Blob, Mode: e.Mode,
		Permissions: int32(e.Permissions), LeadsTo: at.Stored(e.LeadsTo), LinkText: e.LinkText, //nolint:gosec // It has nine bits.
	})
}

func (f Files) forget(ctx context.Context, name string) error {
	delete(f.fetched, name)
	return f.queries.ForgetApproved(ctx, f.places.Get().Stored(name))
}

// Fetched returns the same files, having read at once what is kept for some of them. It is for one
// piece of work, since it misses what others approve later, and is not safe for concurrent use.
func (f Files) Fetched(ctx context.Context, files []change.FileChange) (_ Files, err error) {
	names := map[string]bool{}
	for _, file := range files {
		for _, spelling := range file.Path.Spellings() {
			for _, name := range append(foldersAbove(spelling), spelling) {
				names[name] = true
			}
		}
	}
	f.fetched = map[string]Entry{}
	_, err = f.fetch(ctx, slices.Collect(maps.Keys(names)))
	return f, err
}

// fetch returns at least the entries of the names.
func (f Files) fetch(ctx context.Context, names []string) (map[string]Entry, error) {
	entries := f.fetched
	if entries == nil {
		entries = map[string]Entry{}
	}
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { _, has := entries[name]; return has })
	if len(names) == 0 {
		return entries, nil
	}
	rows, err := f.queries.Approved(ctx, f.places.Get().AllStored(names))
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		entries[name] = Entry{}
	}
	for _, row := range rows {
		e := f.entry(row)
		entries[e.Name] = e
	}
	return entries, nil
}

// Own returns what is kept under the very name, whatever symlinks lie above it.
func (f Files) Own(ctx context.Context, name string) (Entry, error) {
	entries, err := f.fetch(ctx, []string{name})
	return entries[name], err
}

func (f Files) all(ctx context.Context) ([]Entry, error) { return f.startingWith(ctx, "") }

// startingWith returns the entries whose names, as they are stored, start so.
func (f Files) startingWith(ctx context.Context, start string) ([]Entry, error) {
	rows, err := f.queries.AllApproved(ctx, start)
	entries := make([]Entry, len(rows))
	for i, row := range rows {
		entries[i] = f.entry(row)
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, err
}

// Last returns what was last approved of a file. It also looks under the links that lead to it, so that
// replacing an approved file with a link to another approves nothing. A watched file is always
// Known, since one that has nothing kept for it was never approved.
func (f Files) Last(ctx context.Context, path change.Path) (Entry, error) {
	for _, name := range slices.Backward(path.Spellings()) {
		if was, err := f.At(ctx, name); err != nil || was.Known {
			return was, err
		}
	}
	return Entry{Known: f.policy.Get().Judge(path.Spellings()...).Watched()}, nil
}

// Version reads what an entry holds.
func (f Files) Version(ctx context.Context, e Entry) (change.Version, error) {
	versions, err := blobs.In(f.db).Versions(ctx, e.Ref)
	return versions[0], err
}

// Put keeps an entry, as holding a version.
func (f Files) Put(ctx context.Context, e Entry, v change.Version) (err error) {
	if e.Ref, err = blobs.In(f.db).KeepVersion(ctx, v, blobs.Ref{}); err != nil {
		return err
	}
	return f.write(ctx, e)
}

// Names lists the files that exist as far as the owner has approved, and if asked the symlinks too.
func (f Files) Names(ctx context.Context, links bool) (names []string, _ error) {
	entries, err := f.all(ctx)
	for _, e := range entries {
		if e.Exists() || (links && e.LinkText != "") {
			names = append(names, e.Name)
		}
	}
	return names, err
}

// Plain returns, by their names, the approved files that no symlink was on the way to, and that no unfinished proposal is about.
func (f Files) Plain(ctx context.Context) (map[string]Entry, error) {
	inPlay, err := f.queries.FilesInPlay(ctx)
	if err != nil {
		return nil, err
	}
	entries, err := f.all(ctx)
	if err != nil {
		return nil, err
	}
	plain, links := make(map[string]Entry, len(entries)), map[string]bool{}
	for _, e := range entries { // They are sorted, so a link comes before what is under it.
		if e.LinkText != "" {
			links[e.Name] = true
		} else if e.Exists() && e.LeadsTo == "" && (len(links) == 0 || !slices.ContainsFunc(foldersAbove(e.Name), func(dir string) bool { return links[dir] })) {
			plain[e.Name] = e
		}
	}
	for _, file := range f.places.Get().AllPaths(inPlay) {
		delete(plain, file)
	}
	return plain, nil
}

// OutsideEdits returns what was done to the files of a change, outside the gate, since they were last approved.
func (f Files) OutsideEdits(ctx context.Context, files []change.FileChange) (edits []change.FileChange, err error) {
	files = slices.DeleteFunc(slices.Clone(files), func(file change.FileChange) bool { return !f.policy.Judge(file.Path.Spellings()...).Tracked() })
	if f, err = f.Fetched(ctx, files); err != nil {
		return nil, err
	}
	for _, file := range files {
		last, err := f.Last(ctx, file.Path)
		if err == nil && last.Known && !last.Is(file.Before) {
			edit := change.FileChange{Path: change.Path{Name: file.Path.Name, File: file.Path.File, Links: file.Path.Links}, After: file.Before, Permissions: last.Permissions}
			edit.Before, err = f.Version(ctx, last)
			edits = append(edits, edit)
		}
		if err != nil {
			return nil, fmt.Errorf("read the approved %s: %w", file.Path.Name, err)
		}
	}
	return edits, nil
}

// Keep takes the files as an applied proposal left them.
func (f Files) Keep(ctx context.Context, files []change.FileChange) (err error) {
	if f, err = f.Fetched(ctx, files); err != nil {
		return err
	}
	for _, file := range files {
		if err := f.keep(ctx, file.Path, file.After); err != nil {
			return fmt.Errorf("keep the approved %s: %w", file.Path.Name, err)
		}
	}
	return nil
}

func (f Files) keep(ctx context.Context, path change.Path, left change.Version) error {
	was, err := f.At(ctx, path.File)
	if err == nil && was.LostLink != nil {
		err = f.ForgetLink(ctx, *was.LostLink)
	}
	switch {
	case err != nil:
		return err
	case f.policy.Judge(path.Spellings()...).Tracked():
	case was.Known:
		return f.forget(ctx, path.File)
	default:
		return nil
	}
	for _, name := range slices.Compact([]string{path.File, path.Asked()}) {
		if name == path.File || f.policy.Get().Judge(name).Watched() {
			// The proposal has stored the content.
			found := Found(name, path.File)
			if found.Ref = blobs.RefOf(left); err == nil {
				err = f.write(ctx, found)
			}
		}
	}
	for _, link := range f.policy.Get().LinksTo(path.File) { // A yes to a skill is one to the links that bring it in.
		if found := Found(link, f.policy.Get().Links[link].Target); found.LinkText != "" && err == nil {
			err = f.Put(ctx, found, change.Version{})
		}
	}
	return err
}

// readFile takes what cannot be governed, such as a folder or an unreadable file, for no file.
func readFile(file string) change.Version {
	v, _ := readWithPermissions(file)
	return v
}

func readWithPermissions(file string) (change.Version, fs.FileMode) {
	if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && info.Size() <= change.MaxFileBytes {
		if content, err := os.ReadFile(file); err == nil {
			return change.Version{Exists: true, Text: string(content), Mode: change.ModeOf(info.Mode())}, info.Mode().Perm()
		}
	}
	return change.Version{}, 0
}

// OnDisk reports whether a file holds just what the entry does.
func (e Entry) OnDisk(file string) bool { return e.Is(readFile(file)) }

// Untouched reports whether the file of the entry's name has its content and its permissions.
func (e Entry) Untouched() bool {
	v, permissions := readWithPermissions(e.Name)
	return e.Is(v) && e.Permissions == permissions
}
