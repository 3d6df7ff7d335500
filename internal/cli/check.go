package cli

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"aerie/internal/agents/checks"
	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/gate"
	"aerie/internal/platform/config"
)

// checked is the result of `aerie check`. Its JSON form is public.
type checked struct {
	Files    int              `json:"files"`
	Findings []checkedFinding `json:"findings"`
	// governedOnly passes over the files that no rule names.
	governedOnly bool
}

type checkedFinding struct {
	Path string `json:"path"`
	change.Finding
}

func (p *program) checkCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "check PATH...",
		Short: "Run the checks on files as they stand",
		Long: `Run the checks on files as they stand, with no proposal and no service. In a folder it reads each
Markdown file and file of settings, but for hidden ones and installed packages. It exits 1 if it finds anything.`,
		Example: "  aerie check ~/.hermes",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			settings, err := config.Load(p.home, os.Environ())
			if errors.Is(err, change.ErrNotFound) { // It serves someone who has no home yet, too.
				settings, err = &config.Settings{}, nil
			}
			if err != nil {
				return err
			}
			result := checked{Findings: []checkedFinding{}}
			for _, written := range args {
				if err := result.add(cmd.Context(), p.home, settings, written); err != nil {
					return err
				}
			}
			if err := p.print(result, func() { p.showChecked(result) }); err != nil || len(result.Findings) == 0 {
				return err
			}
			return change.Errorf(change.ErrInvalid, "the checks found something").Hintf("read those lines; docs/reference/policy.md says what each check looks for")
		},
	}
}

func (p *program) showChecked(result checked) {
	for _, f := range result.Findings {
		p.printf("%s (%s): %s", f.Level, f.Check, f.Message)
	}
	p.printf("Files checked: %d. Findings: %d.", result.Files, len(result.Findings))
}

// add checks a file, or the files of a folder.
func (c *checked) add(ctx context.Context, home config.Home, settings *config.Settings, written string) error {
	if name, rel, _ := strings.Cut(written, ":"); name != written {
		if i := slices.IndexFunc(settings.Roots, func(r config.Root) bool { return r.Name == name }); i >= 0 {
			written = filepath.Join(settings.Roots[i].Path, rel)
		}
	}
	top, err := config.Expand(written, ".")
	if err == nil {
		top, err = filepath.EvalSymlinks(top)
	}
	if err != nil {
		return change.Errorf(change.ErrNotFound, "%s cannot be checked: %v", written, err).Hintf("name a file or a folder that exists")
	}
	rules := gate.SettingsFrom(home, settings).Policy
	all := slices.Concat(gate.Standing, checks.All(func() []config.Root { return settings.Roots }, os.Environ()))
	return filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		switch named := path == top; {
		case err != nil:
			return err
		case entry.IsDir() && !named && slices.Contains([]string{".git", "node_modules", ".venv", "venv", "__pycache__", "sessions", "logs", "cache"}, entry.Name()):
			return fs.SkipDir
		case entry.IsDir(), !named && !slices.Contains([]string{".md", ".json", ".json5", ".toml", ".yaml", ".yml"}, filepath.Ext(path)), rules.Judge(path).Hidden:
			return nil
		case c.governedOnly && len(rules.Judge(path).Matches) == 0:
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
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > change.MaxFileBytes {
		return "", change.Errorf(change.ErrInvalid, "%s is not a file of at most %d MiB", path, change.MaxFileBytes>>20).Hintf("name a text file")
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	return string(content), change.CheckText(path, string(content))
}

func (c *checked) run(ctx context.Context, all []gate.Check, path, content string) {
	c.Files++
	file := change.File{Path: change.Path{Name: path, File: path}, After: change.Holding(content)}
	for _, check := range all {
		for _, f := range check(ctx, change.Subject{File: file, All: []change.File{file}, FS: os.DirFS("/")}).Findings {
			// With nothing to compare with, every hook and server would count as new.
			if f.Check != checks.Reach && f.Level != change.LevelNote {
				f.Message = text.Safe(strings.NewReplacer("would not be", "is not", "would be", "is", " gains ", " has ").Replace(f.Message))
				c.Findings = append(c.Findings, checkedFinding{path, f})
			}
		}
	}
}
