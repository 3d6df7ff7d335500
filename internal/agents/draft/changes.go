package draft

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/agents/guard"
	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/gate/intercept"
	"aerie/internal/gate/policy"
)

// comparison is one look at what a command has left in the copy.
type comparison struct {
	*privateCopy
	found map[string]bool
	// governed and others have what was made, written or removed.
	governed, others []string
	// dropped has the new folders that cannot be proposed.
	dropped []string
	// left has the paths of the changes that go nowhere, by the reason.
	left map[string][]string
	// standIns has the text of each symlink by which the copy leads to a real file.
	standIns map[string]bool
}

// settle makes real what the command did to files that no rule names. If it succeeded, the rest is filed.
func (c *privateCopy) settle(succeeded bool, file func([]intercept.Edit) error) (notes []string, err error) {
	k := &comparison{privateCopy: c, found: map[string]bool{}, left: map[string][]string{}, standIns: map[string]bool{}}
	for _, e := range c.entries {
		if e.kind == linked {
			k.standIns[c.inReal(e.source)] = true
		}
	}
	for _, top := range c.tops {
		err = cmp.Or(err, k.walk(top, guard.ScopeOf(c.policy, top)))
	}
	if err == nil {
		k.addRemoved()
		k.keepOthers()
	}
	var edits []intercept.Edit
	if succeeded && err == nil {
		if edits, err = k.edits(); len(edits) > 0 {
			err = file(edits)
		}
	}
	if !succeeded || err != nil {
		k.dropped = append(k.dropped, slices.DeleteFunc(k.governed, func(path string) bool { return k.entries[path].kind != 0 && k.isHidden(path) })...)
	}
	for _, why := range slices.Sorted(maps.Keys(k.left)) {
		paths := slices.Sorted(slices.Values(k.left[why]))
		if len(paths) > 10 {
			paths = append(paths[:9], fmt.Sprint(len(paths)-9, " more"))
		}
		notes = append(notes, fmt.Sprintf("%s: %s.", why, text.List(paths, "and")))
	}
	return append(notes, k.rescue()...), err
}

func (k *comparison) isHidden(path string) bool {
	return k.policy.Judge(path, k.sourceOf(path)).Hidden || policy.IsEnvFile(path)
}

func (k *comparison) leave(path, why string) { k.left[why] = append(k.left[why], path) }

// walk takes a new symlink for what it leads to, since a symlink cannot be proposed.
func (k *comparison) walk(dir string, here guard.Scope) error {
	listed, err := os.ReadDir(k.seen + dir)
	if err != nil || len(k.found) > 2*mostEntries {
		return change.Errorf(change.ErrInvalid, "what the command left in %s cannot be read: %v", dir, cmp.Or(err, errors.New("it has too many files"))).
			Hintf("propose the files with aerie propose")
	}
	for _, found := range listed {
		path := filepath.Join(dir, found.Name())
		e := k.entries[path]
		if k.found[path] = true; e.kind == mountedFolder || (e.kind != copiedFolder && e.copied == stampOf(k.seen+path)) {
			continue
		}
		below := here.Enter(found.Name())
		info, err := os.Stat(k.seen + path)
		switch {
		case err != nil || (!info.IsDir() && !info.Mode().IsRegular()):
			k.leave(path, "Left out, as neither a file nor a folder")
		case info.IsDir() && e.kind == copiedFile:
			k.dropped = append(k.dropped, path)
			return change.Errorf(change.ErrInvalid, "one proposal cannot put a folder in place of the file %s", path).Hintf("remove the file in a draft of its own, and wait for the yes")
		case info.IsDir() && k.holdsGoverned(path, below) && (found.IsDir() || below.FollowsLinks()):
			if err := k.walk(path, below); err != nil {
				return err
			}
		case info.IsDir() && below.DeniesAll():
			k.dropped = append(k.dropped, path)
			k.leave(path, "Not applied, since no proposal may change it")
		case !info.IsDir() && (e.waits || k.isGoverned(path, below)):
			k.governed = append(k.governed, path)
		default:
			k.others = append(k.others, path)
		}
	}
	return nil
}

func (k *comparison) addRemoved() {
	for path, e := range k.entries {
		folderStays := k.found[filepath.Dir(path)] || slices.Contains(k.tops, filepath.Dir(path))
		switch {
		case k.found[path]:
		case e.wasLink:
			k.leave(path, "Not removed, since a symlink cannot be proposed")
		case e.copied == stamp{} || k.isBehindRemovedLink(path):
		case e.kind == copiedFile && (e.waits || k.policy.Names(path)):
			k.governed = append(k.governed, path)
		case !folderStays: // A skill's data stays until the skill has really gone.
		case e.kind == copiedFile:
			k.others = append(k.others, path)
		default: // Only the way to it was moved or removed, so removing it could lose it.
			k.leave(path, "Not moved or removed, which a draft cannot do to it")
		}
	}
}

func (k *comparison) isBehindRemovedLink(path string) bool {
	for dir := filepath.Dir(path); !k.found[dir] && dir != "/"; dir = filepath.Dir(dir) {
		if k.entries[dir].wasLink {
			return true
		}
	}
	return false
}

// withUsualPaths takes the copy's own folder out of a text.
func (k *comparison) withUsualPaths(content []byte) []byte {
	if bytes.IndexByte(content, 0) >= 0 {
		return content
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(content, []byte(k.stored), nil), []byte(cmp.Or(k.real, k.stored)), nil)
}

func (k *comparison) edits() (edits []intercept.Edit, _ error) {
	size := 0
	for _, path := range slices.Sorted(slices.Values(k.governed)) {
		e, source := k.entries[path], k.inReal(k.sourceOf(path))
		before, _ := read(source) // One that cannot be read differs.
		after, err := read(k.seen + path)
		after.Text = string(k.withUsualPaths([]byte(after.Text)))
		switch size += len(after.Text); {
		case after == before && !e.waits && err == nil:
		case k.isHidden(path):
			if e.kind == 0 {
				k.dropped = append(k.dropped, path)
			}
			k.leave(path, "Not applied, since only the owner changes a hidden file")
		case err != nil:
			return nil, err
		case len(edits) == change.MaxFiles || size > change.MaxProposalBytes:
			return nil, change.Errorf(change.ErrInvalid, "a proposal holds at most %d files and %d MiB, and the command changed more", change.MaxFiles, change.MaxProposalBytes>>20).
				Hintf("have it do less at a time")
		case e.original != stampOf(source):
			return nil, change.Errorf(change.ErrConflict, "%s was changed by something else while the command ran", path).Hintf("run the draft again")
		case strings.Contains(after.Text, filepath.Dir(k.stored)):
			return nil, change.Errorf(change.ErrInvalid, "%s holds the path of the draft's copy, and is no text in which that could be put right", path).
				Hintf("have the command leave that file out")
		default:
			edits = append(edits, intercept.Whole(path, after))
		}
	}
	return edits, nil
}

// read returns no version for a file that is gone, or has a folder in its place.
func read(path string) (v change.Version, _ error) {
	info, err := os.Stat(path)
	if err != nil || info.IsDir() {
		return v, nil //nolint:nilerr // The walk has listed all that is there.
	}
	if info.Size() > change.MaxFileBytes {
		return v, change.Errorf(change.ErrInvalid, "%s has more than %d MiB", filepath.Base(path), change.MaxFileBytes>>20).Hintf("keep it outside the governed folders")
	}
	content, err := os.ReadFile(path)
	if v = change.Holding(string(content)); info.Mode()&fs.FileMode(0o100) != 0 {
		v.Mode = change.Executable
	}
	return v, err
}
