package checks

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/agents/reach"
	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/gate"
	"aerie/internal/gate/check"
	"aerie/internal/platform/config"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/homedir"
)

// Scan is what the checks say of files as they stand, as `aerie check` prints it. Its JSON form is public.
type Scan struct {
	Files    int       `json:"files"`
	Findings []Finding `json:"findings"`
	// GovernedOnly passes over the files that no rule names.
	GovernedOnly bool `json:"-"`
}

// Finding is what a check found in one file.
type Finding struct {
	Path string `json:"path"`
	change.Finding
}

// Add checks a file, or the files of a folder.
func (c *Scan) Add(ctx context.Context, home homedir.Home, settings *config.Settings, written string) error {
	written = settings.InRoot(written)
	top, err := fspath.Expand(written, ".")
	if err == nil {
		top, err = filepath.EvalSymlinks(top)
	}
	if err != nil {
		return change.Errorf(change.ErrNotFound, "%s cannot be checked: %v", written, err).Hintf("name a file or a folder that exists")
	}
	rules := reach.Extend(home, settings, os.Environ()).Policy
	all := slices.Concat(check.Standing, All(func() []config.Root { return settings.Roots }, os.Environ()))
	return filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		switch named := path == top; {
		case err != nil:
			return err
		case entry.IsDir() && !named && slices.Contains([]string{".git", "node_modules", ".venv", "venv", "__pycache__", "sessions", "logs", "cache"}, entry.Name()):
			return fs.SkipDir
		case entry.IsDir(), !named && !slices.Contains([]string{".md", ".json", ".json5", ".toml", ".yaml", ".yml", ".py", ".sh"}, filepath.Ext(path)), rules.Judge(path).Hidden:
			return nil
		case c.GovernedOnly && len(rules.Judge(path).Matches) == 0:
			return nil
		}
		content, why := readGoverned(path)
		if why != nil && path == top {
			return why
		}
		if why == nil {
			c.run(ctx, all, path, content)
		}
		return nil
	})
}

// readGoverned fails for what Aerie could not govern either.
func readGoverned(path string) (string, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > change.MaxTextBytes {
		return "", change.Errorf(change.ErrInvalid, "%s is not a file of at most %d MiB", path, change.MaxTextBytes>>20).Hintf("name a text file")
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	return string(content), change.CheckText(path, string(content))
}

func (c *Scan) run(ctx context.Context, all []gate.Check, path, content string) {
	c.Files++
	file := change.FileChange{Path: change.Path{Name: path, File: path}, After: change.Holding(content)}
	for _, check := range all {
		for _, f := range check(ctx, change.Subject{FileChange: file, All: []change.FileChange{file}, FS: os.DirFS("/")}).Findings {
			// With nothing to compare with, every hook and server would count as new.
			if f.Check != Reach && (f.Level != change.LevelNote || f.Check == Loading) {
				f.Message = text.Safe(strings.NewReplacer("would not be", "is not", "would be", "is", " gains ", " has ").Replace(f.Message))
				c.Findings = append(c.Findings, Finding{path, f})
			}
		}
	}
}
