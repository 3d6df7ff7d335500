package approved

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/gate/places"
	"aerie/internal/gate/policy"
	"aerie/internal/gate/store"
	"aerie/internal/platform/blobs"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/globs"
)

// Named is a file that a rule names, by its own path and by the one that it leads to.
type Named struct{ path, file string }

// Survey lists the files that are named by a rule that is strict or that watches. It gives
// the policy their symlinks, so that a rule holds for the target of a link that it names.
func Survey(p *policy.Policy) (files []Named) {
	p.Aliases = map[string][]string{}
	for _, rule := range p.Rules {
		if rule.Tier == change.Free && rule.Watch == "" && rule.Hidden == nil {
			continue
		}
		for path := range globs.Entries(p.Dir(rule), rule.Pattern()) {
			if file, _, err := fspath.Follow(path); err == nil {
				files = append(files, Named{path, file})
			}
		}
	}
	for _, f := range files {
		if f.path == f.file {
			continue
		}
		if v := p.Judge(f.path); v.Tier != change.Free && v.Rule != "" {
			p.Aliases[f.file] = append(p.Aliases[f.file], f.path)
		}
	}
	for _, path := range p.ReadByAerie {
		if file, _, err := fspath.Follow(path); err == nil {
			files, p.ReadByAerie = append(files, Named{path, file}), append(p.ReadByAerie, file)
		}
	}
	return files
}

// Seed takes as approved each tracked file that has not been seen before, under a policy and places that
// are about to come into force. moved says where a path of the earlier policy's has gone.
//
// A file that no rule names is taken up when a proposal is first applied to it, or else every note
// and log in every root would be copied. A new file where one was watched for already is left to the watcher.
func (f Files) Seed(ctx context.Context, p *policy.Policy, files []Named, at places.Places, moved func(string) string) error {
	f.places = &places.Current{}
	f.places.Set(at)
	var earlier policy.Policy
	seen, err := f.queries.PolicySeen(ctx)
	if err == nil {
		err = json.Unmarshal(seen.Policy, &earlier)
	}
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return fmt.Errorf("read the earlier policy: %w", err)
	}
	earlier = earlier.Translated(moved)
	entries, err := f.all(ctx)
	if err != nil {
		return fmt.Errorf("list the approved files: %w", err)
	}
	atWork, err := f.queries.FilesAtWork(ctx)
	if err != nil {
		return fmt.Errorf("list the files that are being written: %w", err)
	}
	var fresh seeds
	for _, file := range files {
		if file.path != file.file && p.Judge(file.path).Watched() {
			_, toSkill := p.Links[file.path] // Such a link is taken up with its files, the first time that anyone looks for it.
			if err := f.seedLinks(ctx, file, earlier.Judge(file.path).Watched() && (!toSkill || earlier.Links != nil)); err != nil {
				return fmt.Errorf("keep where %s leads: %w", file.path, err)
			}
		}
		_, known := slices.BinarySearchFunc(entries, file.file, func(e Entry, name string) int { return strings.Compare(e.Name, name) })
		if known || !p.Judge(file.path, file.file).Tracked() {
			continue
		}
		if err := f.seedNamed(ctx, &fresh, file, earlier.Judge(file.path, file.file).Watched() || p.IsNewSince(&earlier, file.file), seen.AllKinds, atWork); err != nil {
			return fmt.Errorf("keep the approved %s: %w", file.path, err)
		}
	}
	if err := f.store(ctx, &fresh); err != nil {
		return fmt.Errorf("keep the approved files: %w", err)
	}
	encoded, err := json.Marshal(p)
	if err != nil {
		return err
	}
	return f.queries.KeepPolicy(ctx, encoded)
}

// seedNamed takes up one file. Unless allKinds is set, only text has been watched for so far.
func (f Files) seedNamed(ctx context.Context, fresh *seeds, file Named, watchedBefore, allKinds bool, atWork []string) (err error) {
	var underLink Entry
	if file.path != file.file {
		if underLink, err = f.Own(ctx, file.path); err != nil {
			return err
		}
	}
	version := readFile(file.file)
	if underLink.Exists() {
		if version, err = f.Version(ctx, underLink); err != nil {
			return err
		}
	} else if watchedBefore && (allKinds || version.IsText()) {
		return nil
	}
	// A file that a proposal is at work on may hold bytes that are about to be put back.
	if slices.Contains(atWork, f.places.Get().Stored(file.file)) {
		f.unseeded.Store(file.file, true)
		return nil
	}
	const mostAtOnce = 4 << 20
	if fresh.add(f.places.Get(), file.file, version); fresh.bytes < mostAtOnce {
		return nil
	}
	return f.store(ctx, fresh)
}

// seeds are versions that are to be kept together, each for a file that has nothing kept for it yet.
type seeds struct {
	rows     store.SeedApprovedParams
	contents []string
	bytes    int
}

// add passes over a version that does not exist.
func (s *seeds) add(at places.Places, file string, v change.Version) {
	if !v.Exists {
		return
	}
	s.contents, s.bytes = append(s.contents, v.Text), s.bytes+len(v.Text)
	s.rows.Files, s.rows.Modes = append(s.rows.Files, at.Stored(file)), append(s.rows.Modes, string(v.Mode))
	s.rows.Permissions = append(s.rows.Permissions, int32(Found(file, file).Permissions)) //nolint:gosec // It has nine bits.
}

// store keeps the seeds, and empties them.
func (f Files) store(ctx context.Context, s *seeds) (err error) {
	all := *s
	if *s = (seeds{}); len(all.contents) == 0 {
		return nil
	}
	if all.rows.Blobs, err = blobs.In(f.db).KeepAll(ctx, all.contents); err != nil {
		return err
	}
	return f.queries.SeedApproved(ctx, all.rows)
}

// seed keeps a version, if it exists and nothing is kept for the file yet.
func (f Files) seed(ctx context.Context, file string, v change.Version) error {
	var one seeds
	one.add(f.places.Get(), file, v)
	return f.store(ctx, &one)
}

// seedLinks keeps the symlinks by which a watched name leads to its file. A link that has appeared
// where the gate was watching already is not approved, and is left to the watcher.
func (f Files) seedLinks(ctx context.Context, file Named, watchedBefore bool) error {
	was, err := f.Own(ctx, file.path)
	if err == nil && !was.Known && !watchedBefore {
		was = Found(file.path, file.file)
		err = f.Put(ctx, was, change.Version{})
	}
	if err != nil || was.LeadsTo != file.file {
		return err
	}
	if _, hops, _ := fspath.Follow(file.path); len(hops) > 0 && fspath.IsFolder(hops[0].Link) {
		folder, _, _ := fspath.Follow(hops[0].Link) // It is the first part of the path that was just followed.
		return f.Put(ctx, Found(hops[0].Link, folder), change.Version{})
	}
	return nil
}

// SeedPutBack takes up the files that Seed passed over, once a failure has put them back.
func (f Files) SeedPutBack(ctx context.Context, paths []change.Path) (err error) {
	for _, path := range paths {
		if _, waits := f.unseeded.Load(path.File); waits && err == nil {
			version := readFile(path.File)
			err = f.seed(ctx, path.File, version)
		}
	}
	return err
}
