package gate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"aerie/internal/gate/store"
	"aerie/internal/platform/fspath"
)

// A symlink to a folder has no content of its own to approve. What is approved under its name is what
// is approved in the folder that it leads to. So once the link is gone, whatever stands under its name
// is compared with those files: a no brings the link back, and a yes forgets it.

// stood is what last stood, approved, at a name.
type stood struct {
	store.StandingRow
	// known is false if the gate has kept nothing for the name.
	known bool
	// lostLink is the symlink above the name that is no longer there. Its File is empty if there is none.
	lostLink store.LinkAboveRow
}

func stoodAt(ctx context.Context, q *store.Queries, name string) (s stood, err error) {
	s.StandingRow, err = q.Standing(ctx, name)
	if s.known = err == nil; !s.known && !errors.Is(err, pgx.ErrNoRows) {
		return s, err
	}
	var folders []string
	for dir := name; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		folders = append(folders, filepath.Dir(dir))
	}
	link, err := q.LinkAbove(ctx, folders)
	if errors.Is(err, pgx.ErrNoRows) {
		return s, nil
	}
	if err != nil {
		return s, err
	}
	if _, err := os.Readlink(link.File); err != nil {
		s.lostLink = link
	} else if s.known {
		return s, nil
	}
	s.LeadsTo = link.LeadsTo + strings.TrimPrefix(name, link.File)
	behind, err := q.Standing(ctx, s.LeadsTo)
	if errors.Is(err, pgx.ErrNoRows) {
		return s, nil
	}
	s.Content, s.Mode, s.known = behind.Content, behind.Mode, true
	return s, err
}

// seedLinks keeps the symlinks by which a watched name leads to its file. A link that has appeared
// where the gate was watching already is not approved, and is left to the watcher.
func (t *transaction) seedLinks(ctx context.Context, f named, watchedBefore bool) error {
	was, err := t.Standing(ctx, f.path)
	if errors.Is(err, pgx.ErrNoRows) {
		if watchedBefore {
			return nil
		}
		was.LeadsTo, err = f.file, t.KeepStanding(ctx, standing(f.path, f.file, nil))
	}
	if err != nil || was.LeadsTo != f.file {
		return err
	}
	if _, hops, _ := fspath.Follow(f.path); len(hops) > 0 && fspath.IsFolder(hops[0].Link) {
		folder, _, _ := fspath.Follow(hops[0].Link) // It is the first part of the path that was just followed.
		return t.KeepStanding(ctx, standing(hops[0].Link, folder, nil))
	}
	return nil
}

// filesBehind returns the approved files in the folder that a link led to, by their names under the link.
func (g *Gate) filesBehind(ctx context.Context, q *store.Queries, link, folder string) (files []store.KeepStandingParams, _ error) {
	rows, err := q.ApprovedUnder(ctx, folder)
	for _, row := range rows {
		if name := link + strings.TrimPrefix(row.File, folder); g.Policy().Judge(name).Watched() {
			files = append(files, store.KeepStandingParams{File: name, Content: row.Content, Mode: row.Mode})
		}
	}
	return files, err
}

// forgetLink accepts that a link is gone. The files that were approved behind it stay so, as plain ones.
func (g *Gate) forgetLink(ctx context.Context, q *store.Queries, link, folder string) error {
	files, err := g.filesBehind(ctx, q, link, folder)
	if err != nil {
		return err
	}
	for _, f := range files {
		if err := q.KeepStanding(ctx, f); err != nil {
			return err
		}
	}
	return q.ForgetApproved(ctx, link)
}

// inspectLostLink completes the sighting of a name at which a link to a folder stood.
func (g *Gate) inspectLostLink(ctx context.Context, s Sighting, link, folder string) (Sighting, error) {
	files, err := g.filesBehind(ctx, g.store, link, folder)
	if err != nil {
		return s, err
	}
	s.LostLink = link
	if len(files) == 0 {
		s.Unfit, s.Displaces = fmt.Sprintf("the symlink to %s that stood here is gone", folder), true
		return s, nil
	}
	differs := func(f store.KeepStandingParams) bool {
		content, ok := readText(f.File)
		return !ok || !slices.Equal(content, f.Content)
	}
	if !slices.ContainsFunc(files, differs) { // An exact copy changes nothing that an agent reads.
		return s, g.forgetLink(ctx, g.store, link, folder)
	}
	for _, f := range files {
		s.Behind = append(s.Behind, f.File)
	}
	return s, nil
}
