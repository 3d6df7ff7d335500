package draft

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"

	"aerie/internal/gate/skill"
	"aerie/internal/platform/fspath"
)

// keepOthers makes their changes real. But a no must leave a skill as it was, so the data of one that changes joins the proposal.
func (k *comparison) keepOthers() {
	proposed := map[string]bool{}
	for _, path := range k.governed {
		if dir := skill.Folder(k.policy.Roots, path); dir != "" {
			proposed[dir] = true
		}
		for dir := filepath.Dir(path); k.entries[dir].kind == 0 && dir != "/"; dir = filepath.Dir(dir) {
			proposed[dir] = true
		}
	}
	// What is new comes first, as it may be a file that was moved out of the way.
	slices.SortStableFunc(k.others, func(a, b string) int { return int(k.entries[a].kind - k.entries[b].kind) })
	for _, path := range k.others {
		switch isProposed := proposed[filepath.Dir(path)] || proposed[skill.Folder(k.policy.Roots, path)]; {
		case isProposed && fspath.IsFolder(k.seen+path):
			k.dropped = append(k.dropped, path)
			k.leave(path, "Left out, since it is no part of what is proposed")
		case isProposed:
			k.governed = append(k.governed, path)
		default:
			if err := k.keep(path); err != nil {
				k.dropped = append(k.dropped, path)
				k.leave(path, "Not written ("+cmp.Or(errors.Unwrap(err), err).Error()+")")
			}
		}
	}
}

func (k *comparison) keep(path string) error {
	e, target := k.entries[path], k.inReal(k.sourceOf(path))
	switch {
	case e.kind != linked && e.original != stampOf(target):
		return errors.New("something else changed it meanwhile")
	case !fspath.Exists(k.seen + path):
		return os.Remove(target)
	case e.kind == linked && (fspath.IsFolder(target) || sharedFile().MatchString(path)):
		return errors.New("a draft cannot replace it")
	}
	if to, isLink := k.ownLink(path); isLink {
		return renameio.Symlink(to, target)
	}
	return k.copyOut(path, target)
}

// ownLink returns the text of a symlink that the command made. One that stands for a real file is none, since the command took it for the file.
func (k *comparison) ownLink(path string) (to string, isOne bool) {
	to, err := os.Readlink(k.seen + path)
	return string(k.withUsualPaths([]byte(to))), err == nil && !k.standIns[to]
}

// copyOut writes a file of the copy to a real place, or a new folder with all that it holds.
// It writes in place, since a guard may allow no other way.
func (k *comparison) copyOut(path, target string) error {
	info, err := os.Stat(k.seen + path)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(target), 0o700)
	}
	if err != nil {
		return err
	}
	if !info.IsDir() {
		content, err := os.ReadFile(k.seen + path)
		if err != nil {
			return err
		}
		return cmp.Or(os.WriteFile(target, k.withUsualPaths(content), info.Mode().Perm()), os.Chmod(target, info.Mode().Perm()))
	}
	if err := os.Mkdir(target, info.Mode().Perm()|0o700); err != nil {
		return err
	}
	listed, err := os.ReadDir(k.seen + path)
	for _, found := range listed {
		from, to := filepath.Join(path, found.Name()), filepath.Join(target, found.Name())
		if link, isLink := k.ownLink(from); isLink {
			err = errors.Join(err, os.Symlink(link, to))
		} else if leadsTo, gone := os.Stat(k.seen + from); gone == nil && (leadsTo.IsDir() || leadsTo.Mode().IsRegular()) {
			err = errors.Join(err, k.copyOut(from, to))
		}
	}
	return err
}

// rescue saves what would go with the copy, since the command may have moved it there from elsewhere. It returns a note of that.
func (k *comparison) rescue() []string {
	if k.dropped = slices.DeleteFunc(k.dropped, func(path string) bool { return !fspath.Exists(k.seen + path) }); len(k.dropped) == 0 {
		return nil
	}
	dir, err := os.MkdirTemp("", "aerie-kept-")
	if err == nil {
		for _, path := range k.dropped {
			err = errors.Join(err, k.copyOut(path, dir+path))
		}
	}
	if err != nil {
		return []string{fmt.Sprintf("Not all that was left out could be kept in %s: %v", dir, err)}
	}
	return []string{"What is not proposed is kept in " + dir + ", in case the command moved it here."}
}
