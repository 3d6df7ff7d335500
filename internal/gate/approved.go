package gate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/change/diff"
	"aerie/internal/gate/store"
	"aerie/internal/platform/config"
)

// seedApproved takes as approved each tracked file that a rule names and that the gate
// has not seen before. A file that no rule names is taken up at its first proposal,
// or else every note and log in every root would be copied.
func (g *Gate) seedApproved(ctx context.Context) error {
	names, err := g.store.ApprovedNames(ctx)
	if err != nil {
		return fmt.Errorf("list the approved files: %w", err)
	}
	slices.Sort(names)
	policy := g.settings.Load().Policy
	for _, rule := range policy.Rules {
		if !(change.Verdict{Tier: rule.Tier, Watch: rule.Watch}).Tracked() && rule.Tier != "" {
			continue
		}
		dir := policy.Roots[slices.IndexFunc(policy.Roots, func(r change.Root) bool { return r.Name == rule.Root })].Dir
		err := doublestar.GlobWalk(os.DirFS(dir), rule.Glob, func(rel string, _ fs.DirEntry) error {
			path := filepath.Join(dir, rel)
			file, _, err := config.Follow(path)
			if _, seen := slices.BinarySearch(names, file); err != nil || seen || !policy.Judge(path, file).Tracked() {
				return nil //nolint:nilerr // a broken link has nothing to keep
			}
			content, ok := readText(file)
			if !ok {
				return nil
			}
			return g.store.SeedApproved(ctx, store.SeedApprovedParams{File: file, Content: content})
		}, doublestar.WithNoFollow())
		if err != nil {
			return fmt.Errorf("keep the approved files of %s: %w", rule, err)
		}
	}
	return nil
}

func readText(file string) ([]byte, bool) {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > change.MaxFileBytes {
		return nil, false
	}
	content, err := os.ReadFile(file)
	return content, err == nil && change.CheckText(file, string(content)) == nil
}

// drift shows, for each approval-tier file, what was changed in it outside the gate.
// A yes to the proposal is a yes to that too.
func (g *Gate) drift(ctx context.Context, files []change.File) (sections []change.Section, err error) {
	for _, f := range files {
		if g.Judge(f.Path.Spellings()...).Tier != change.Approval {
			continue
		}
		content, err := g.store.ApprovedFile(ctx, f.Path.File)
		if errors.Is(err, pgx.ErrNoRows) {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("read the approved %s: %w", f.Path.Name, err)
		}
		approved := change.Version{Exists: content != nil, Text: string(content)}
		if d := diff.Unified(filepath.Base(f.Path.File), approved, f.Before); d.Text != "" {
			sections = append(sections, change.Section{
				Title:  f.Path.Name + " was also changed outside Aerie since it was last approved. Confirming approves that too",
				Format: "diff", Body: d.Text,
			})
		}
	}
	return sections, nil
}

// keepApproved stores the files as an applied proposal left them.
func (t *transaction) keepApproved(ctx context.Context, files []change.File) (err error) {
	for _, f := range files {
		kept := store.KeepApprovedParams{File: f.Path.File}
		if f.After.Exists {
			kept.Content = append([]byte{}, f.After.Text...)
		}
		if t.gate.Judge(f.Path.Spellings()...).Tracked() {
			err = t.KeepApproved(ctx, kept)
		} else {
			err = t.ForgetApproved(ctx, f.Path.File)
		}
		if err != nil {
			return fmt.Errorf("keep the approved %s: %w", f.Path.Name, err)
		}
	}
	return nil
}
