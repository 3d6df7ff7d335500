// Package setup makes a home, or adds to one: a sample to try Aerie on, or settings for the folders,
// chat and model that the owner already has. It never overwrites a file of theirs.
// Start reading at setup.go, and for plain `aerie init` at find.go and ask.go.
package setup

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"text/template"

	"aerie/internal/agents/known"
	"aerie/internal/agents/preset"
	"aerie/internal/change"
	"aerie/internal/platform/config"
	"aerie/internal/platform/config/amend"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/git"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/process"
	"aerie/prompts"
)

//go:embed *.yaml all:sample
var embedded embed.FS

// Result says what was made. Its JSON form is public.
type Result struct {
	Settings string `json:"settings"`
	Roots    []Root `json:"roots"`
	// Database says in words which database the home uses, and why.
	Database string `json:"database,omitempty"`
	Adopted  bool   `json:"adopted"`
	// Next lists the commands to run next, in order.
	Next []string `json:"next"`
}

// Root is a folder of the new settings.
type Root struct {
	Name   string `json:"name"`
	Path   string `json:"path"`
	Exists bool   `json:"exists"`
}

// Sample makes a small set-up under the home's sample/, with one change waiting.
func Sample(ctx context.Context, home homedir.Home) (Result, error) {
	if err := begin(home); err != nil {
		return Result{}, err
	}
	files, err := fs.Sub(embedded, "sample")
	if err != nil {
		return Result{}, err
	}
	old, replacement := "Start with what is due today.\n", "Start with what is blocked and who can unblock it, then what is due today.\n"
	waiting, err := json.Marshal(change.Request{
		Kind: change.KindFiles, Title: "put blocked tasks first in the morning brief",
		Reason: "This is a sample change. A blocked task needs someone else, so it is best seen early.",
		Edits:  []change.Edit{{Path: "os:agent/prompts/morning-brief.md", Old: &old, New: &replacement}},
	})
	err = errors.Join(err,
		copyMissing(home.Path("sample"), files),
		copyMissing(home.Path("sample", "os", "agent", "prompts"), prompts.Files),
		create(home.Path("sample", "hermes", ".env"), []byte("# Aerie never reads, lists or shows this file.\n")),
		// The home may lie inside a repository, which must not take the sample for its own.
		create(home.Path("sample", ".gitignore"), []byte("*\n")),
		create(home.Waiting(), waiting),
	)
	for _, name := range []string{"os", "vault"} {
		if err == nil {
			err = commitAll(ctx, home, home.Path("sample", name))
		}
	}
	if err != nil {
		return Result{}, change.Errorf(change.ErrUnavailable, "the sample could not be made: %v", err).
			Hintf("see that git is installed and that %s can be written, then run aerie init --sample again", home)
	}
	return finish(home, PersonalOS, firstSettings{Amendment: amend.Amendment{
		Roots:   []config.Root{{Name: "os", Path: "sample/os"}, {Name: "hermes", Path: "sample/hermes"}, {Name: "vault", Path: "sample/vault"}},
		Presets: []config.Preset{{Name: PersonalOS}, {Name: known.Hermes.Name}},
	}})
}

// firstSettings is what a template makes a new aerie.yaml of.
type firstSettings struct {
	amend.Amendment
	// Soul is the file with the agent's personality, as root:path.
	Soul string
}

// settingsFor returns those that govern one agent, whose folder may start with ~.
func settingsFor(agent *known.Agent, place known.Place) firstSettings {
	first := firstSettings{Amendment: preset.Missing(agent, place, &config.Settings{})}
	if agent.Soul != nil {
		var roots []change.Root
		for _, root := range first.Roots {
			dir, _ := fspath.Expand(root.Path, ".") // One that cannot be found is reported when it is written.
			roots = append(roots, change.Root{Name: root.Name, Dir: dir})
		}
		place.Dir = roots[0].Dir
		first.Soul = change.NameIn(roots, agent.Soul(place))
	}
	return first
}

func begin(home homedir.Home) error {
	if _, err := os.Lstat(home.Settings()); err == nil {
		return change.Errorf(change.ErrConflict, "%s already exists", home.Settings()).
			Hintf("run aerie init with no flags to add to it, or set AERIE_HOME to another folder to start afresh")
	}
	return home.Make()
}

// finish writes the settings last, so that an interrupted init can simply be run again.
func finish(home homedir.Home, name string, first firstSettings) (Result, error) {
	t, err := template.New(name+".yaml").Funcs(template.FuncMap{"quote": strconv.Quote, "presets": amend.PresetsSetting}).ParseFS(embedded, "*.yaml")
	var settings bytes.Buffer
	if err == nil {
		err = t.Execute(&settings, first)
	}
	roots := make([]Root, len(first.Roots))
	for i, root := range first.Roots {
		if err == nil {
			roots[i].Name = root.Name
			roots[i].Path, err = fspath.Expand(root.Path, string(home))
			roots[i].Exists = fspath.IsFolder(roots[i].Path)
		}
	}
	for _, holder := range []string{"owner", "agent"} {
		if err == nil {
			_, err = home.MakeToken(holder)
		}
	}
	if err == nil {
		err = errors.Join(config.PublishSchema(home), home.Publish(home.Settings(), strings.TrimSuffix(settings.String(), "\n"), 0o600))
	}
	return Result{Settings: home.Settings(), Roots: roots, Next: []string{"aerie serve --chat"}}, err
}

func copyMissing(dir string, files fs.FS) error {
	return fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			return nil
		}
		content, err := fs.ReadFile(files, path)
		if err != nil {
			return err
		}
		return create(filepath.Join(dir, path), content)
	})
}

func create(path string, content []byte) error {
	if _, err := os.Lstat(path); err == nil {
		return nil
	}
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, 0o644)) //nolint:gosec // ordinary files, in a closed home
}

func commitAll(ctx context.Context, home homedir.Home, dir string) error {
	runner := &process.Runner{Dir: string(home), Env: func() []string { return process.Environ(nil) }}
	if repo := git.Find(runner, dir); repo != nil && repo.Top == dir {
		return nil
	}
	var paths []string
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil {
		return err
	}
	repo, err := git.Init(ctx, runner, dir)
	if err == nil {
		err = repo.Add(ctx, paths)
	}
	if err == nil {
		err = repo.Commit(ctx, "Start the sample", paths)
	}
	if err != nil {
		return errors.Join(err, os.RemoveAll(filepath.Join(dir, ".git")))
	}
	return nil
}
