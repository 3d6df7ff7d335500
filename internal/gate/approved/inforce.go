package approved

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strings"

	"aerie/internal/change"
	"aerie/prompts"
)

// InForce returns what Aerie may act on of a governed text file, which is named as root:relative/path or in
// full. That is its last approved version if one is kept, and else what it holds now. A hidden file is never read.
func (f Files) InForce(ctx context.Context, written string) (change.Version, error) {
	path, err := f.locate(written)
	if err != nil {
		return change.Version{}, err
	}
	v := f.policy.Judge(path.Spellings()...)
	if v.Hidden || v.Barred != "" {
		return change.Version{}, change.Errorf(change.ErrForbidden, "%s is hidden, or is no governed file", path.Name).Hintf("name a file in one of the roots")
	}
	kept := v.Tier == change.Approval || v.ReadByAerie
	var last Entry
	if kept {
		if last, err = f.Last(ctx, path); err != nil {
			return change.Version{}, err
		}
	}
	var version change.Version
	if last.Known {
		version, err = f.Version(ctx, last)
	} else if version = readFile(path.File); kept {
		err = f.seed(ctx, path.File, version)
	}
	if err = cmp.Or(err, change.CheckText(path.Name, version.Text)); err != nil {
		return change.Version{}, err
	}
	return version, nil
}

// Drifted reports whether a file differs from what Aerie may act on.
func (f Files) Drifted(ctx context.Context, path change.Path) bool {
	inForce, err := f.InForce(ctx, path.Asked())
	now := readFile(path.File)
	return err == nil && now != inForce
}

// Instructions returns a prompt by its file name: the owner's in folder, else the default.
func (f Files) Instructions(ctx context.Context, folder, name string) (string, error) {
	if folder != "" {
		if file, err := f.InForce(ctx, path.Join(folder, name)); err != nil || file.Exists {
			return strings.TrimPrefix(file.Text, "\uFEFF"), err
		}
	}
	b, err := prompts.Files.ReadFile(name)
	return string(b), err
}

// Personality is SOUL.md and the named files beside it, each under its name, and as the proposed files would leave it.
func (f Files) Personality(ctx context.Context, proposed []change.FileChange, soul string, beside ...string) (string, error) {
	if soul == "" {
		return "", nil
	}
	root, rel, _ := strings.Cut(soul, ":")
	places := []string{soul}
	for _, name := range beside {
		places = append(places, root+":"+path.Join(path.Dir(rel), name))
	}
	var b strings.Builder
	for _, place := range places {
		file, err := f.InForce(ctx, place)
		if err != nil && !change.Actionable(err) { // a hidden one is left out
			return "", err
		}
		if located, err := f.locate(place); err == nil {
			file = change.LaidOver(proposed, located, file)
		}
		if file.Exists {
			fmt.Fprintf(&b, "# %s\n\n%s\n", place, strings.TrimPrefix(file.Text, "\uFEFF"))
		}
	}
	return b.String(), nil
}
