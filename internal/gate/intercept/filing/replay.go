package filing

import (
	"context"
	"errors"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/platform/fspath"
)

// fileEdits is what a request asks of one file: the changes that were worked out before, and then the edits.
type fileEdits struct {
	path  change.Path
	whole []change.FileChange
	edits []change.Edit
}

// byFile parts a request by the files that it leads to.
func (w *Writes) byFile(req change.Request) (all []fileEdits, _ error) {
	add := func(written string, whole []change.FileChange, edits []change.Edit) error {
		path, err := w.Gate.Disk.Locate(written)
		i := slices.IndexFunc(all, func(f fileEdits) bool { return f.path.File == path.File })
		if i < 0 {
			i, all = len(all), append(all, fileEdits{path: path})
		}
		all[i].whole, all[i].edits = append(all[i].whole, whole...), append(all[i].edits, edits...)
		return err
	}
	for _, f := range req.Changes {
		if err := add(f.Path.Asked(), []change.FileChange{f}, nil); err != nil {
			return nil, err
		}
	}
	for _, e := range req.Edits {
		if err := add(e.Path, nil, []change.Edit{e}); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// find returns what is asked of a file, which may be nothing.
func find(all []fileEdits, path change.Path) fileEdits {
	if i := slices.IndexFunc(all, func(f fileEdits) bool { return f.path.File == path.File }); i >= 0 {
		return all[i]
	}
	return fileEdits{path: path}
}

// written lists it all as the edits that an agent made.
func (f fileEdits) written() (edits []change.Edit) {
	for _, whole := range f.whole {
		if whole.After.Exists {
			edits = append(edits, change.Edit{Content: &whole.After.Text, Executable: new(whole.After.Mode == change.Executable)})
		} else {
			edits = append(edits, change.Edit{Delete: true})
		}
	}
	return append(edits, f.edits...)
}

func (w *Writes) plan(ctx context.Context, whole []change.FileChange, edits []change.Edit) (change.Version, error) {
	plan, err := w.Gate.Plan(ctx, change.Request{Kind: change.KindSet, Changes: whole, Edits: edits})
	if err != nil || len(plan.Files) == 0 {
		return change.Version{}, err
	}
	return plan.Files[0].After, nil
}

// repeats reports whether edits are among the earlier ones, whose result still has what they write.
func (w *Writes) repeats(ctx context.Context, earlier fileEdits, edits []change.Edit) bool {
	if !holds(earlier.written(), edits) {
		return false
	}
	sofar, err := w.plan(ctx, earlier.whole, earlier.edits)
	return err == nil && done(sofar, edits)
}

// after returns the earlier changes and edits, and then the new edits. New ones that fit only the file
// on disk are a second thought, and take the place of the earlier ones that are in their way.
func (w *Writes) after(ctx context.Context, earlier fileEdits, edits []change.Edit) fileEdits {
	fits := func(whole []change.FileChange, edits []change.Edit) bool {
		_, err := w.plan(ctx, whole, edits)
		return err == nil || errors.Is(err, change.ErrNoChange)
	}
	next, all := fileEdits{path: earlier.path}, slices.Concat(earlier.edits, edits)
	switch isNew := len(earlier.written()) == 0; {
	case !isNew && edits[0].Delete && !fspath.Exists(earlier.path.File): // It only waited.
		return next
	case isNew || wholeOf(edits[0]) != nil || edits[0].Delete:
		return fileEdits{path: earlier.path, edits: edits}
	case fits(earlier.whole, all) || !fits(nil, edits):
		return fileEdits{earlier.path, earlier.whole, all}
	case fits(earlier.whole, edits):
		next.whole = earlier.whole
	}
	for _, e := range earlier.edits {
		if fits(next.whole, slices.Concat(next.edits, []change.Edit{e}, edits)) {
			next.edits = append(next.edits, e)
		}
	}
	next.edits = append(next.edits, edits...)
	return next
}

// wholeOf returns the content that an edit gives its file, or nil if it changes only a part.
func wholeOf(e change.Edit) *string {
	if e.Bytes != nil {
		return new(string(e.Bytes))
	}
	return e.Content
}

// holds reports whether each of edits is among earlier.
func holds(earlier, edits []change.Edit) bool {
	same := func(a, b *string) bool { return a == b || (a != nil && b != nil && *a == *b) }
	return !slices.ContainsFunc(edits, func(e change.Edit) bool {
		return !slices.ContainsFunc(earlier, func(o change.Edit) bool {
			return same(wholeOf(e), wholeOf(o)) && same(e.Old, o.Old) && same(e.New, o.New) && same(e.Append, o.Append) && e.Delete == o.Delete &&
				(e.Executable == nil || o.Executable == nil || *e.Executable == *o.Executable)
		})
	})
}

// done reports whether a file has what each of edits would put there.
func done(file change.Version, edits []change.Edit) bool {
	return !slices.ContainsFunc(edits, func(e change.Edit) bool {
		for _, written := range []*string{e.New, e.Append} {
			if written != nil {
				return !strings.Contains(text.ToLF(file.Text), strings.TrimSuffix(text.ToLF(*written), "\n"))
			}
		}
		return file.Exists == e.Delete || (wholeOf(e) != nil && file.Text != *wholeOf(e))
	})
}
