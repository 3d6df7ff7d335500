package gate

import (
	"context"
	"fmt"
	"path"
	"strings"

	"aerie/internal/change"
	"aerie/prompts"
)

// ApprovedAt is Approved for a file that is named as root:relative/path, or by its whole path.
func (g *Gate) ApprovedAt(ctx context.Context, place string) (change.Version, error) {
	path, err := g.Disk.Locate(place)
	if err != nil {
		return change.Version{}, err
	}
	return g.Approved(ctx, path)
}

// Instructions returns a prompt by its file name: the owner's in folder, else the default.
func (g *Gate) Instructions(ctx context.Context, folder, name string) (string, error) {
	if folder != "" {
		if file, err := g.ApprovedAt(ctx, path.Join(folder, name)); err != nil || file.Exists {
			return strings.TrimPrefix(file.Text, "\uFEFF"), err
		}
	}
	b, err := prompts.Files.ReadFile(name)
	return string(b), err
}

// Personality is SOUL.md and the named files beside it, each under its name, and as the proposed files would leave it.
func (g *Gate) Personality(ctx context.Context, proposed []change.File, soul string, beside ...string) (string, error) {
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
		file, err := g.ApprovedAt(ctx, place)
		if err != nil && !change.Actionable(err) { // a hidden one is left out
			return "", err
		}
		if located, err := g.Disk.Locate(place); err == nil {
			file = change.LaidOver(proposed, located, file)
		}
		if file.Exists {
			fmt.Fprintf(&b, "# %s\n\n%s\n", place, strings.TrimPrefix(file.Text, "\uFEFF"))
		}
	}
	return b.String(), nil
}
