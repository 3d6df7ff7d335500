package layout

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// The values here are in a decoder's own form, since another program's settings may hold anything.

// Index is the step to a list's item.
func Index(i int) string { return "#" + strconv.Itoa(i) }

func index(step string) (int, bool) {
	number, marked := strings.CutPrefix(step, "#")
	i, err := strconv.Atoi(number)
	return i, marked && err == nil && i >= 0
}

// firstItems is where path leads in what nested returns.
func firstItems(path Path) Path {
	path = slices.Clone(path)
	for i, step := range path {
		if _, isIndex := index(step); isIndex {
			path[i] = Index(0)
		}
	}
	return path
}

// nested wraps value in the mappings and lists that path passes through.
func nested(path Path, value any) any {
	for _, step := range slices.Backward(path) {
		if _, isIndex := index(step); isIndex {
			value = []any{value}
		} else {
			value = map[string]any{step: value}
		}
	}
	return value
}

func at(tree any, path Path) any {
	for _, step := range path {
		fields, _ := tree.(map[string]any)
		items, _ := tree.([]any)
		if i, isIndex := index(step); isIndex && i < len(items) {
			tree = items[i]
		} else {
			tree = fields[step]
		}
	}
	return tree
}

// pruned returns tree without the empty levels on the way to path, and with drop, without
// the value there. What is left of an empty tree is nil.
func pruned(tree any, path Path, drop bool) any {
	if len(path) == 0 && drop {
		return nil
	}
	var child any
	if len(path) > 0 {
		child = pruned(at(tree, path[:1]), path[1:], drop)
	}
	switch level := tree.(type) {
	case map[string]any:
		if level = maps.Clone(level); child != nil {
			level[path[0]] = child
		} else if len(path) > 0 {
			delete(level, path[0])
		}
		if tree = level; len(level) == 0 {
			return nil
		}
	case []any:
		if level = slices.Clone(level); len(path) > 0 {
			if i, isIndex := index(path[0]); child != nil {
				level[i] = child
			} else if isIndex && i < len(level) {
				level = slices.Delete(level, i, i+1)
			}
		}
		if tree = level; len(level) == 0 {
			return nil
		}
	}
	return tree
}
