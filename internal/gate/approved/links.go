package approved

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/change"
)

// A symlink to a folder has no content of its own to approve. What is approved under its name is what
// is approved in the folder that it leads to. So once the link is gone, whatever stands under its name
// is compared with those files: a no brings the link back, and a yes forgets it.

// At returns what last stood, approved, at a name.
func (f Files) At(ctx context.Context, name string) (Entry, error) {
	folders := foldersAbove(name)
	entries, err := f.fetch(ctx, append(folders, name))
	e := entries[name]
	var link Entry
	for _, folder := range folders { // The outermost link counts.
		if entries[folder].LinkText != "" {
			link = entries[folder]
		}
	}
	if !link.Known {
		return e, err
	}
	if _, err := os.Readlink(link.Name); err != nil {
		e.LostLink = &link
	} else if e.Known {
		return e, nil
	}
	e.LeadsTo = link.LeadsTo + strings.TrimPrefix(name, link.Name)
	behind, err := f.Own(ctx, e.LeadsTo)
	if behind.Known {
		e.Ref, e.Permissions, e.Known = behind.Ref, behind.Permissions, true
	}
	return e, err
}

func foldersAbove(name string) (folders []string) {
	for dir := name; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		folders = append(folders, filepath.Dir(dir))
	}
	return folders
}

// Behind returns the watched files that are approved in the folder which a link led to, by their names under the link.
func (f Files) Behind(ctx context.Context, link Entry) (behind []Entry, _ error) {
	entries, err := f.startingWith(ctx, f.places.Get().StoredStart(link.LeadsTo))
	for _, e := range entries {
		if rel, ok := strings.CutPrefix(e.Name, link.LeadsTo+"/"); ok && e.Exists() && f.policy.Get().Judge(link.Name+"/"+rel).Watched() {
			behind = append(behind, Entry{Name: link.Name + "/" + rel, Known: true, Ref: e.Ref, Permissions: e.Permissions})
		}
	}
	return behind, err
}

// ForgetLink accepts that a link is gone. The files that were approved behind it stay so, as plain ones.
func (f Files) ForgetLink(ctx context.Context, link Entry) error {
	behind, err := f.Behind(ctx, link)
	for _, e := range behind {
		if err == nil {
			err = f.write(ctx, e)
		}
	}
	if err != nil {
		return err
	}
	return f.forget(ctx, link.Name)
}

// Link returns the version that is the symlink itself, where one stood at the name.
func (e Entry) Link() change.Version {
	return change.Version{Exists: true, Text: e.LinkText, Mode: change.Symlink}
}

// WayBack returns the changes that take outside edits back. Each file gets the permissions that it had,
// or gives way to the symlink that stood in its place or above it.
func (f Files) WayBack(ctx context.Context, edits []change.FileChange) ([]change.FileChange, error) {
	f, err := f.Fetched(ctx, edits)
	if err != nil {
		return nil, err
	}
	back, lost := change.Inverse(edits), map[string]change.Version{}
	for i, edit := range edits {
		was, err := f.At(ctx, edit.Path.Asked())
		if err != nil {
			return nil, err
		}
		way := edit.Path.Asked()
		switch {
		case was.LostLink != nil:
			back[i].After, lost[was.LostLink.Name] = change.Version{}, was.LostLink.Link()
		case was.LinkText != "" && was.LeadsTo != edit.Path.File:
			back[i].After = was.Link()
		default:
			way, _ = f.WayTo(edit.Path) // A path that holds something else is left alone.
		}
		back[i].Path, back[i].Permissions = change.Path{File: way}, cmp.Or(was.Permissions, edit.Permissions)
	}
	for _, name := range slices.Sorted(maps.Keys(lost)) {
		back = append(back, change.FileChange{Path: change.Path{File: name}, After: lost[name]})
	}
	return back, nil
}

// WayTo returns the path by which to change a file again: the one that was used before, if that still
// leads there, and else the file's own. It fails if even that leads to another file by now.
func (f Files) WayTo(was change.Path) (string, error) {
	var now change.Path
	var err error
	for _, way := range slices.Compact([]string{was.Asked(), was.File}) {
		if now, err = f.locate(way); err == nil && now.File == was.File {
			return way, nil
		}
	}
	if err == nil {
		err = change.Errorf(change.ErrConflict, "%s is no longer the file that was changed: a symlink there now leads to %s", was.Name, now.Name).
			Hintf("put the file back in its place, or propose the change that you want")
	}
	return was.File, err
}
