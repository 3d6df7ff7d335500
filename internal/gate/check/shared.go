package check

import (
	"context"
	"sync"

	"aerie/internal/change"
)

type treesKey struct{}

type source struct{ format, text string }

// Sharing returns a context in which the checks of some files parse each only once between them.
// Too many settings to be listed by key are also too many to be held.
func Sharing(ctx context.Context, files []change.FileChange) context.Context {
	if ctx.Value(treesKey{}) != nil {
		return ctx
	}
	trees := map[source]func() (tree, error){}
	for _, f := range files {
		if format := settingsFormat(f.Path); format != "" {
			for _, text := range []string{f.Before.Text, f.After.Text} {
				trees[source{format, text}] = sync.OnceValues(func() (tree, error) { return readTree(format, text) })
			}
		}
	}
	if !Listable(files) {
		return ctx
	}
	return context.WithValue(ctx, treesKey{}, trees)
}

// shared returns the way to a tree that the checks share, or nil.
func shared(ctx context.Context, format, text string) func() (tree, error) {
	trees, _ := ctx.Value(treesKey{}).(map[source]func() (tree, error))
	return trees[source{format, text}]
}

// treeOf is readTree, for a tree that nobody changes.
func treeOf(ctx context.Context, format, text string) (tree, error) {
	if read := shared(ctx, format, text); read != nil {
		return read()
	}
	return readTree(format, text)
}
