package gate

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/jackc/pgx/v5"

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

// asItStood completes an edit that is to be put back with the mode that its file had, or the symlink
// that stood in its place. shown is the file that was found there.
func (g *Gate) asItStood(ctx context.Context, e change.Edit, shown change.Path) (change.Edit, error) {
	stood, err := g.store.Standing(ctx, e.Path)
	if errors.Is(err, pgx.ErrNoRows) {
		err = nil
	}
	if stood.Mode != 0 {
		e.Mode = fs.FileMode(stood.Mode) //nolint:gosec // It has nine bits.
	}
	if stood.LinkText != "" && stood.LeadsTo != shown.File {
		e.LinkText = stood.LinkText
	} else {
		e.Path, _ = g.wayTo(shown) // Restore leaves a path alone that holds something else.
	}
	return e, err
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
