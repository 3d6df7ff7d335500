package web

import (
	"cmp"
	"slices"
	"strings"
)

// place is a root, a folder or a file. Name is the last part of Path, with the sign that ends it.
type place struct{ Name, Path string }

// steps lists each root and folder on the way to root:path, and then that itself.
func steps(name string) (all []place) {
	for from := 0; from < len(name); {
		separator, to := "/", len(name)
		if from == 0 && !strings.HasPrefix(name, "/") {
			separator = ":"
		}
		if i := strings.Index(name[from:], separator); i >= 0 {
			to = from + i + 1
		}
		all, from = append(all, place{name[from:to], name[:to]}), to
	}
	return all
}

func above(name string) []place {
	way := steps(name)
	return way[:max(len(way)-1, 0)]
}

// inside lists what a folder holds of the named files, folders first. The empty folder holds the roots.
func inside(folder string, names []string) (held []place) {
	depth := len(steps(folder))
	for _, name := range names {
		way := steps(name)
		if len(way) > depth && (depth == 0 || strings.TrimSuffix(way[depth-1].Path, "/") == strings.TrimSuffix(folder, "/")) {
			held = append(held, way[depth])
		}
	}
	slices.SortFunc(held, func(a, b place) int {
		return cmp.Or(strings.Count(b.Name, "/")-strings.Count(a.Name, "/"), cmp.Compare(a.Name, b.Name))
	})
	return slices.Compact(held)
}
