package tool

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/feature"
	"aerie/internal/gate/secrets"
)

func (f Files) visible(path change.Path) error {
	switch v := f.Judge(path.Spellings()...); {
	case v.Barred != "":
		return change.Errorf(change.ErrForbidden, "that path %s, so it cannot be read", v.Barred).Hintf("use list_files to see what can; the roots are %s", change.RootNames(f.Roots))
	case v.Hidden:
		return change.Errorf(change.ErrForbidden, "that file is hidden, so it cannot be read").Hintf("go on without it, and tell the owner if it was needed")
	}
	return nil
}

// open returns the root that holds a visible path, and the path from there. The caller closes it.
func (f Files) open(path change.Path) (*os.Root, string, error) {
	if err := f.visible(path); err != nil {
		return nil, "", err
	}
	for _, r := range f.Roots {
		if rel, ok := change.Within(r.Dir, path.File); ok {
			root, err := os.OpenRoot(r.Dir)
			if err != nil {
				return nil, "", unreadable(path, err)
			}
			return root, rel, nil
		}
	}
	return nil, "", unreadable(path, errors.New("its root is gone"))
}

func unreadable(path change.Path, err error) error {
	return change.Errorf(change.ErrInvalid, "%s cannot be read: %v", path.Name, err).Hintf("check the path with list_files")
}

// load returns a file as it is, with its credentials.
func (f Files) load(written string) (change.Path, change.Version, error) {
	path, err := f.locate(written)
	if err != nil {
		return path, change.Version{}, err
	}
	content, exists, err := f.read(path)
	if err != nil || !exists {
		return path, change.Version{}, err
	}
	return path, change.Holding(content), change.CheckText(path.Name, content)
}

// read stops just past the limit for text.
func (f Files) read(path change.Path) (_ string, exists bool, _ error) {
	root, rel, err := f.open(path)
	if err != nil {
		return "", false, err
	}
	defer root.Close()
	file, err := root.OpenFile(rel, os.O_RDONLY|syscall.O_NONBLOCK, 0) // opening a pipe would wait for its writer
	if errors.Is(err, fs.ErrNotExist) {
		return "", false, nil
	} else if err != nil {
		return "", false, unreadable(path, err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", false, unreadable(path, err)
	}
	if !info.Mode().IsRegular() {
		return "", false, unreadable(path, errors.New("it is a folder, or no regular file"))
	}
	content := bytes.NewBuffer(make([]byte, 0, min(info.Size(), change.MaxTextBytes)+bytes.MinRead))
	if _, err := content.ReadFrom(io.LimitReader(file, change.MaxTextBytes+1)); err != nil {
		return "", false, unreadable(path, err)
	}
	secrets.Of(path, content.String())
	return content.String(), true, nil
}

// listed is a visible file, by the name that it was reached by.
type listed struct {
	name string
	path change.Path
	// governed says that a rule names it.
	governed bool
}

// walk visits each visible file under a place, or in every root, until visit returns false.
// It does not enter a symlink to a folder.
func (f Files) walk(ctx context.Context, under string, visit func(listed) bool) error {
	if under = cmp.Or(under, f.Workspace.Name); under != "" {
		if slices.ContainsFunc(f.Roots, func(r change.Root) bool { return r.Name == under }) {
			under += ":"
		}
		_, err := f.walkFrom(ctx, under, visit)
		return err
	}
	for _, r := range f.Roots {
		more, err := f.walkFrom(ctx, r.Name+":", visit)
		if change.Actionable(err) {
			continue // a root that cannot be read does not hide the others
		}
		if err != nil || !more {
			return err
		}
	}
	return nil
}

func (f Files) walkFrom(ctx context.Context, place string, visit func(listed) bool) (more bool, err error) {
	top, err := f.locate(place)
	if err != nil {
		return false, err
	}
	root, start, err := f.open(top)
	if err != nil {
		return false, err
	}
	defer root.Close()
	more = true
	err = fs.WalkDir(root.FS(), start, func(rel string, entry fs.DirEntry, err error) error {
		if err != nil && rel == start {
			return unreadable(top, err)
		}
		file := filepath.Join(root.Name(), rel)
		if entry.IsDir() {
			otherRoot := rel != start && slices.ContainsFunc(f.Roots, func(r change.Root) bool { return r.Dir == file })
			if otherRoot || (rel != start && entry.Name() == "node_modules") || f.Judge(file).Barred != "" {
				return fs.SkipDir
			}
			return ctx.Err()
		}
		// The file is judged by the way that was asked for too, which may be through a symlink.
		below, _ := change.Within(top.File, file)
		name := filepath.Join(top.Name, below)
		if strings.HasSuffix(top.Name, ":.") {
			name = strings.TrimSuffix(top.Name, ".") + below
		}
		path, err := f.locate(filepath.Join(top.Spellings()[0], below))
		if err != nil || (!entry.Type().IsRegular() && !isRegular(path.File)) {
			return ctx.Err()
		}
		if v := f.Judge(path.Spellings()...); v.Barred == "" && !v.Hidden {
			if more = visit(listed{name, path, len(v.Matches) > 0}); !more {
				return fs.SkipAll
			}
		}
		return ctx.Err()
	})
	return more, err
}

func isRegular(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular()
}

type listArguments struct {
	Path string `json:"path,omitempty" jsonschema:"A root or a folder, such as os:prompts. Default: the current repository, else every root"`
	feature.Paging
}

func (f Files) listFiles(ctx context.Context, in listArguments) (string, error) {
	// The files that a rule names come first, since an agent's folder is mostly logs and caches.
	var governed, others strings.Builder
	hasRoom := func(b *strings.Builder) bool { return b.Len()-feature.PageBytes <= in.Offset }
	if err := f.walk(ctx, in.Path, func(file listed) bool {
		if file.governed {
			governed.WriteString(text.Mask(file.name) + "\n")
		} else if hasRoom(&others) {
			others.WriteString(text.Mask(file.name) + "\n")
		}
		return hasRoom(&governed)
	}); err != nil {
		return "", err
	}
	return in.Page(cmp.Or(governed.String()+others.String(), "There are no files there. The roots are "+change.RootNames(f.Roots)+"."))
}

type readArguments struct {
	Path string `json:"path" jsonschema:"The file, as root:relative/path, or relative to the current repository"`
	feature.Paging
}

func (f Files) readFile(_ context.Context, in readArguments) (string, error) {
	path, file, err := f.load(in.Path)
	if err != nil {
		return "", err
	}
	if !file.Exists {
		return "", change.Errorf(change.ErrNotFound, "%s does not exist", path.Name).Hintf("find it with list_files or search_files")
	}
	return in.Page(cmp.Or(text.Mask(file.Text), "[the file is empty]"))
}

type searchArguments struct {
	Query string `json:"query" jsonschema:"Plain text within one line, not a regular expression"`
	Path  string `json:"path,omitempty" jsonschema:"A root or a folder to search in. Default: the current repository, else every root"`
	feature.Paging
}

func (f Files) searchFiles(ctx context.Context, in searchArguments) (string, error) {
	query := strings.ToLower(strings.TrimSpace(in.Query))
	if query == "" {
		return "", change.Errorf(change.ErrInvalid, "the query is empty").Hintf("give a word to look for, or use list_files")
	}
	var b strings.Builder
	if err := f.walk(ctx, in.Path, func(file listed) bool {
		content, _, err := f.read(file.path)
		if err != nil || change.CheckText(file.name, content) != nil || !strings.Contains(strings.ToLower(content), query) {
			return true
		}
		// Matching the masked text keeps a search from spelling a credential out.
		for i, line := range strings.Split(text.Mask(content), "\n") {
			if strings.Contains(strings.ToLower(line), query) {
				fmt.Fprintf(&b, "%s:%d: %s\n", text.Mask(file.name), i+1, text.Clip(strings.TrimSpace(line), 300))
			}
		}
		return b.Len()-feature.PageBytes <= in.Offset
	}); err != nil {
		return "", err
	}
	return in.Page(cmp.Or(b.String(), "No line holds that. Try a shorter query."))
}
