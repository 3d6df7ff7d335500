package assess

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"

	"aerie/internal/change"
	"aerie/internal/gate/policy"
	"aerie/internal/platform/fspath"
)

// view is the machine's files with a plan laid over them. See change.Subject.
type view struct {
	policy *policy.Current
	files  []change.FileChange
}

// over returns a file system that has the file, and its name there.
func (v view) over(op, name string) (fs.FS, string, error) {
	file, _, err := fspath.Follow("/" + name)
	if err != nil || !fs.ValidPath(name) {
		return nil, "", &fs.PathError{Op: op, Path: name, Err: fs.ErrInvalid}
	}
	for _, f := range v.files {
		if f.Path.File == file && f.After.Exists {
			return fstest.MapFS{name: {Data: []byte(f.After.Text)}}, name, nil
		} else if f.Path.File == file {
			return nil, "", &fs.PathError{Op: op, Path: name, Err: fs.ErrNotExist}
		}
	}
	verdict := v.policy.Judge("/"+name, file)
	if verdict.Barred == policy.OutsideRoots && v.isBytecodeOfPlan(file) {
		verdict.Barred = ""
	}
	if op == "open" && (verdict.Hidden || verdict.Barred != "") {
		return nil, "", &fs.PathError{Op: op, Path: name, Err: fs.ErrPermission}
	}
	return os.DirFS("/"), name, nil
}

// isBytecodeOfPlan reports whether a path is in Python's cache beside a file of the plan. No rule names such
// a cache, so a root that holds only named files lacks it, though Python would run what is in it.
func (v view) isBytecodeOfPlan(path string) bool {
	dir, _, isCache := strings.Cut(path+"/", "/__pycache__/")
	return isCache && slices.ContainsFunc(v.files, func(f change.FileChange) bool { return filepath.Dir(f.Path.File) == dir })
}

func (v view) Open(name string) (fs.File, error) {
	files, name, err := v.over("open", name)
	if err != nil {
		return nil, err
	}
	return files.Open(name)
}

func (v view) Stat(name string) (fs.FileInfo, error) {
	files, name, err := v.over("stat", name)
	if err != nil {
		return nil, err
	}
	return fs.Stat(files, name)
}
