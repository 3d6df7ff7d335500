package gate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/change/diff"
	"aerie/internal/gate/policy"
	"aerie/internal/gate/store"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/globs"
)

// named is a file that a rule names, by its own path and by the one that it leads to.
type named struct{ path, file string }

// survey lists the files that are named by a rule that is strict or that watches. It gives
// the policy their symlinks, so that a rule holds for the target of a link that it names.
func survey(p *policy.Policy) (files []named) {
	p.Aliases = map[string][]string{}
	for _, rule := range p.Rules {
		if rule.Tier == change.Free && rule.Watch == "" && rule.Hidden == nil {
			continue
		}
		for path := range globs.Entries(p.Dir(rule), rule.Pattern()) {
			if file, _, err := fspath.Follow(path); err == nil {
				files = append(files, named{path, file})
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
	for _, path := range p.Obeyed {
		if file, _, err := fspath.Follow(path); err == nil {
			files, p.Obeyed = append(files, named{path, file}), append(p.Obeyed, file)
		}
	}
	return files
}

// Approved returns what Aerie may act on of a governed file: its last approved bytes if
// those are kept, and else what it holds now. A hidden file is never read.
func (g *Gate) Approved(ctx context.Context, path change.Path) (change.Version, error) {
	v := g.Judge(path.Spellings()...)
	if v.Hidden || v.Barred != "" {
		return change.Version{}, change.Errorf(change.ErrForbidden, "%s is hidden, or is no governed file", path.Name).Hintf("name a file in one of the roots")
	}
	kept := v.Tier == change.Approval || v.Obeyed
	if kept {
		content, err := g.lastApproved(ctx, path.Spellings()...)
		if !errors.Is(err, pgx.ErrNoRows) {
			return stored(content), err
		}
	}
	content, ok := readText(path.File)
	if !ok {
		return change.Version{}, nil
	}
	var err error
	if kept { // the gate has not seen it before
		err = g.store.SeedApproved(ctx, store.SeedApprovedParams{File: path.File, Content: content})
	}
	return change.Holding(string(content)), err
}

// seedApproved takes as approved each tracked file that the gate has not seen before.
// A file that no rule names is taken up when a proposal is first applied to it, or else
// every note and log in every root would be copied. A new file where one was watched for
// already is left to the watcher.
func (t *transaction) seedApproved(ctx context.Context, p *policy.Policy, files []named) error {
	var earlier policy.Policy
	seen, err := t.PolicySeen(ctx)
	if err == nil {
		err = json.Unmarshal(seen, &earlier)
	}
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return fmt.Errorf("read the earlier policy: %w", err)
	}
	names, err := t.ApprovedNames(ctx)
	if err != nil {
		return fmt.Errorf("list the approved files: %w", err)
	}
	slices.Sort(names)
	for _, f := range files {
		if f.path != f.file && p.Judge(f.path).Watched() {
			if err := t.seedLinks(ctx, f, earlier.Judge(f.path).Watched()); err != nil {
				return fmt.Errorf("keep where %s leads: %w", f.path, err)
			}
		}
		if _, seen := slices.BinarySearch(names, f.file); seen || !p.Judge(f.path, f.file).Tracked() {
			continue
		}
		content, ok := readText(f.file)
		kept, err := t.ApprovedFile(ctx, f.path)
		if err != nil && !errors.Is(err, pgx.ErrNoRows) {
			return err
		}
		if kept != nil {
			content, ok = kept, true
		} else if earlier.Judge(f.path, f.file).Watched() {
			continue
		}
		// A file that a proposal is at work on may hold bytes that are about to be put back.
		atWork, err := t.AtWorkOn(ctx, store.AtWorkOnParams{Files: []string{f.file}})
		if err != nil {
			return err
		}
		if atWork != 0 {
			t.gate.unseeded.Store(f.file, true)
		} else if ok {
			if err := t.SeedApproved(ctx, store.SeedApprovedParams{File: f.file, Content: content}); err != nil {
				return fmt.Errorf("keep the approved %s: %w", f.path, err)
			}
		}
	}
	if seen, err = json.Marshal(p); err == nil {
		err = t.KeepPolicy(ctx, seen)
	}
	if err != nil {
		return fmt.Errorf("keep the policy: %w", err)
	}
	return nil
}

// seedPutBack takes up the files that seedApproved passed over, once a failure has put them back.
func (t *transaction) seedPutBack(ctx context.Context, paths []change.Path) error {
	for _, file := range filesOf(paths) {
		if _, waits := t.gate.unseeded.Load(file); !waits {
			continue
		}
		if content, ok := readText(file); ok {
			if err := t.SeedApproved(ctx, store.SeedApprovedParams{File: file, Content: content}); err != nil {
				return err
			}
		}
	}
	return nil
}

// stored is the version in a row of approved bytes.
func stored(content []byte) change.Version {
	return change.Version{Exists: content != nil, Text: string(content)}
}

// Drifted reports whether a file differs from what Aerie may act on.
func (g *Gate) Drifted(ctx context.Context, path change.Path) bool {
	approved, err := g.Approved(ctx, path)
	content, exists := readText(path.File)
	return err == nil && (exists != approved.Exists || (exists && string(content) != approved.Text))
}

// lastApproved also looks under the links that lead to a file, so that replacing an approved
// file with a link to another approves nothing. A watched file that has no row was never approved.
func (g *Gate) lastApproved(ctx context.Context, spellings ...string) ([]byte, error) {
	return g.lastApprovedIn(ctx, g.store, spellings)
}

func (g *Gate) lastApprovedIn(ctx context.Context, q *store.Queries, spellings []string) ([]byte, error) {
	for _, path := range slices.Backward(spellings) {
		if was, err := stoodAt(ctx, q, path); err != nil || was.known {
			return was.Content, err
		}
	}
	if g.Policy().Judge(spellings...).Watched() {
		return nil, nil
	}
	return nil, pgx.ErrNoRows
}

func readText(file string) ([]byte, bool) {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > change.MaxFileBytes {
		return nil, false
	}
	content, err := os.ReadFile(file)
	return content, err == nil && change.CheckText(file, string(content)) == nil
}

// drift shows, for each file whose approved bytes are kept, what was changed in it outside the gate.
// A yes to the proposal is a yes to that too.
func (g *Gate) drift(ctx context.Context, files []change.File) (sections []change.Section, err error) {
	differ := diff.NewDiffer()
	for _, f := range files {
		if !g.Judge(f.Path.Spellings()...).Tracked() {
			continue
		}
		content, err := g.lastApproved(ctx, f.Path.Spellings()...)
		if errors.Is(err, pgx.ErrNoRows) {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("read the approved %s: %w", f.Path.Name, err)
		}
		if d := diff.Render(differ.Compare(filepath.Base(f.Path.File), stored(content), f.Before)); d.Text != "" {
			sections = append(sections, change.Section{
				Title:  f.Path.Name + " was also changed outside Aerie since it was last approved. Confirming approves that too",
				Format: "diff", Body: d.Text,
			})
		}
	}
	return sections, nil
}

// keepApproved stores the files as an applied proposal left them.
func (t *transaction) keepApproved(ctx context.Context, files []change.File) error {
	for _, f := range files {
		was, err := stoodAt(ctx, t.Queries, f.Path.File)
		if link := was.lostLink; err == nil && link.File != "" {
			err = t.gate.forgetLink(ctx, t.Queries, link.File, link.LeadsTo)
		}
		if err != nil {
			return fmt.Errorf("look for a symlink that stood above %s: %w", f.Path.Name, err)
		}
		kept := store.KeepApprovedParams{File: f.Path.File}
		if f.After.Exists {
			kept.Content = append([]byte{}, f.After.Text...)
		}
		if t.gate.Judge(f.Path.Spellings()...).Tracked() {
			err = t.KeepApproved(ctx, kept)
		} else {
			err = t.ForgetApproved(ctx, f.Path.File)
		}
		if name := f.Path.Spellings()[0]; err == nil && t.gate.Policy().Judge(name).Watched() {
			err = t.KeepStanding(ctx, standing(name, f.Path.File, kept.Content))
		}
		if err != nil {
			return fmt.Errorf("keep the approved %s: %w", f.Path.Name, err)
		}
	}
	return nil
}
