package files

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"aerie/internal/change"
	"aerie/internal/platform/fspath"
	"aerie/internal/target/files/edit"
)

// step is one thing that a request does to one file: an edit, a part of a patch, or a change that was worked out before.
type step struct {
	path change.Path
	change.Edit
	patch *gitdiff.File
	whole *change.FileChange
	// source is the file whose content it starts from, for a move.
	source change.Path
}

// steps resolves a request's paths, and lists the folders that it names. It reads no file.
func (t *Target) steps(req change.Request) (steps []step, err error) {
	if (req.Patch == nil) == (len(req.Edits)+len(req.Changes) == 0) {
		return nil, change.Errorf(change.ErrInvalid, "a proposal needs either edits or a patch").Hintf("see aerie propose --help")
	}
	if req.Patch != nil {
		if steps, err = t.patchSteps(*req.Patch); err != nil {
			return nil, err
		}
	}
	for i, f := range req.Changes {
		path, err := t.Locate(f.Path.Asked())
		if err != nil {
			return nil, err
		}
		steps = append(steps, step{path: path, whole: &req.Changes[i]})
	}
	for _, e := range req.Edits {
		more, err := t.editSteps(e, req.Origin)
		if err != nil {
			return nil, err
		}
		const stepsForEachFile = 5
		if steps = append(steps, more...); len(steps) > stepsForEachFile*change.MaxFiles {
			return nil, change.CheckSize(len(steps), 0)
		}
	}
	return steps, nil
}

func (t *Target) editSteps(e change.Edit, from change.Origin) ([]step, error) {
	if err := edit.CheckShape(e); err != nil {
		return nil, err
	}
	path, err := t.Locate(e.Path)
	if err != nil {
		return nil, err
	}
	named := []step{{path: path, Edit: e}}
	switch visible := !t.denies(path, from) && fspath.Exists(path.File); {
	case (e.Delete || e.MoveTo != "" || e.Files != nil) && visible && fspath.IsFolder(path.File):
		if named, err = t.inFolder(path, from, e.Files != nil); err != nil {
			return nil, err
		}
		if len(named) == 0 && e.Files == nil {
			return nil, change.Errorf(change.ErrNoChange, "the folder %s holds no file", path.Name).Hintf("Aerie keeps only files; remove it by hand")
		}
	case e.Files != nil && visible:
		return nil, change.Errorf(change.ErrInvalid, "%s is a file, so it cannot take the files of a folder", path.Name).Hintf("name a folder, or give one file's content")
	case e.Files != nil:
		named = nil
	}
	switch {
	case e.Files != nil:
		return t.folderSteps(path, e.Files, named)
	case e.MoveTo != "":
		return t.moveSteps(path, e.MoveTo, named)
	}
	return named, nil
}

func (t *Target) denies(path change.Path, from change.Origin) bool {
	return t.Judge(path.Spellings()...).For(from.Task).Tier == change.Deny
}

// inFolder returns a step that deletes each file in a folder. It never names one that is denied, which may be
// hidden: that one stays if it may, and else nothing is done.
func (t *Target) inFolder(folder change.Path, from change.Origin, deniedMayStay bool) (steps []step, _ error) {
	err := fs.WalkDir(os.DirFS(folder.File), ".", func(rel string, entry fs.DirEntry, err error) error {
		denied := t.denies(change.Path{Links: []string{filepath.Join(folder.Asked(), rel)}, File: filepath.Join(folder.File, rel)}, from)
		switch {
		case err != nil && !denied:
			return change.Errorf(change.ErrInvalid, "%s cannot be listed: %v", folder.Name, err).Hintf("see that Aerie's user may read it")
		case err == nil && entry.IsDir(), denied && deniedMayStay:
			return nil
		case denied:
			return change.Errorf(change.ErrForbidden, "%s holds a file that policy denies, so it cannot be deleted or moved whole", folder.Name).Hintf("name the other files one by one")
		case !entry.Type().IsRegular():
			return change.Errorf(change.ErrInvalid, "%s/%s is a symlink or a special file, which a proposal cannot change", folder.Name, rel).
				Hintf("remove it by hand, or name the other files one by one")
		}
		path, err := t.Locate(filepath.Join(folder.Asked(), rel))
		steps = append(steps, step{path: path, Edit: change.Edit{Delete: true}})
		return cmp.Or(err, change.CheckSize(len(steps), 0))
	})
	return steps, err
}

// folderSteps makes a folder hold the given files. Of the steps that would empty it, it keeps those of the other files.
func (t *Target) folderSteps(folder change.Path, files []change.Edit, emptying []step) (steps []step, _ error) {
	given := map[string]bool{}
	for _, e := range files {
		if !filepath.IsLocal(e.Path) || (e.Content == nil) == (e.Bytes == nil) {
			return nil, change.Errorf(change.ErrInvalid, "%q, in the files of %s, is no path inside that folder with its whole content", e.Path, folder.Name).
				Hintf("give each a relative path, and content or base64")
		}
		path, err := t.Locate(filepath.Join(folder.Asked(), e.Path))
		if err = cmp.Or(err, edit.CheckShape(e)); err != nil {
			return nil, err
		}
		steps, given[path.File] = append(steps, step{path: path, Edit: e}), true
	}
	return append(steps, slices.DeleteFunc(emptying, func(s step) bool { return given[s.path.File] })...), nil
}

// moveSteps moves each of the named files, which are from or lie inside it.
func (t *Target) moveSteps(from change.Path, to string, named []step) (steps []step, _ error) {
	target, err := t.Locate(to)
	if err != nil {
		return nil, err
	}
	if _, inside := change.Within(from.File, target.File); inside {
		return nil, change.Errorf(change.ErrInvalid, "%s cannot be moved to %s, which is itself or lies inside it", from.Name, target.Name).Hintf("name another path")
	}
	for _, old := range named {
		rel, _ := change.Within(from.File, old.path.File)
		path, err := t.Locate(filepath.Join(target.Asked(), rel))
		if err != nil {
			return nil, err
		}
		steps = append(steps, step{path: path, source: old.path, Edit: change.Edit{Executable: old.Executable}}, step{path: old.path, Edit: change.Edit{Delete: true, Base: old.Base}})
	}
	return steps, nil
}
