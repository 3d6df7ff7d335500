package gate

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"slices"

	"aerie/internal/change"
	"aerie/internal/gate/store"
)

// standing describes the entry at name, which leads to file, with the content that it holds.
// It is kept for as long as that content is the approved one, so that a no can give it back.
func standing(name, file string, content []byte) store.KeepStandingParams {
	found := store.KeepStandingParams{File: name, Content: content}
	if info, err := os.Stat(file); err == nil {
		found.Mode = int32(info.Mode().Perm()) //nolint:gosec // It has nine bits.
	}
	if name != file {
		found.LeadsTo = file
		found.LinkText, _ = os.Readlink(name) // It is empty where only a folder above it is a link.
	}
	return found
}

// asItStood completes the edits that put a proposal's files back, each with the mode that its file had
// or the symlink that stood in its place. Where a symlink stood above a file, that comes back instead.
func (g *Gate) asItStood(ctx context.Context, p change.Proposal, edits []change.Edit) ([]change.Edit, error) {
	lost := map[string]string{}
	for i := range edits {
		e := &edits[i]
		shown, found := p.PathAsked(e.Path)
		if !found {
			continue
		}
		was, err := stoodAt(ctx, g.store, e.Path)
		if err != nil {
			return nil, err
		}
		if was.Mode != 0 {
			e.Mode = fs.FileMode(was.Mode) //nolint:gosec // It has nine bits.
		}
		switch {
		case was.lostLink.File != "":
			e.Ancestor, lost[was.lostLink.File] = &change.Version{}, was.lostLink.LinkText
		case was.LinkText != "" && was.LeadsTo != shown.File:
			e.LinkText = was.LinkText
		default:
			e.Path, _ = g.wayTo(shown) // Restore leaves a path alone that holds something else.
		}
	}
	for _, link := range slices.Sorted(maps.Keys(lost)) {
		edits = append(edits, change.Edit{Path: link, Ancestor: &change.Version{}, LinkText: lost[link]})
	}
	return edits, nil
}

// wayTo returns the path by which to change a file again: the one that was used before, if that still
// leads there, and else the file's own. It fails if even that leads to another file by now.
func (g *Gate) wayTo(was change.Path) (string, error) {
	var now change.Path
	var err error
	for _, way := range slices.Compact([]string{was.Spellings()[0], was.File}) {
		if now, err = g.Disk.Locate(way); err == nil && now.File == was.File {
			return way, nil
		}
	}
	if err == nil {
		err = change.Errorf(change.ErrConflict, "%s is no longer the file that was changed: a symlink there now leads to %s", was.Name, now.Name).
			Hintf("put the file back in its place, or propose the change that you want")
	}
	return was.File, err
}

// reroute has edits that take something back go to the very files of a proposal.
func (g *Gate) reroute(edits []change.Edit, p change.Proposal) (err error) {
	for i, e := range edits {
		if was, found := p.PathAsked(e.Path); found {
			if edits[i].Path, err = g.wayTo(was); err != nil {
				return err
			}
		}
	}
	return nil
}
