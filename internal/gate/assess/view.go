package assess

import (
	"io/fs"
	"os"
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
	if verdict := v.policy.Judge("/"+name, file); op == "open" && (verdict.Hidden || verdict.Barred != "") {
		return nil, "", &fs.PathError{Op: op, Path: name, Err: fs.ErrPermission}
	}
	return os.DirFS("/"), name, nil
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
