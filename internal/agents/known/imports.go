package known

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/change/text"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/layout"
)

// Import is a file that an agent loads because another names it. Both paths are absolute.
type Import struct{ File, From string }

// Reader returns the text of the file at an absolute path, or nothing.
type Reader func(path string) string

// OnDisk reads a file as it is now. An agent imports nothing from one that cannot be read.
func OnDisk(path string) string {
	file, _ := ReadFile(path)
	return file.Text
}

var (
	claudeImport = text.LazyRegexp(`(?:^|\s)@((?:[^\s\\]|\\ )+)`)
	markdownCode = text.LazyRegexp("(?s)```.*?(?:```|$)|`[^`\n]*`|<!--.*?-->")
)

// claudeImports follows each @path in its instructions, five deep as Claude Code does.
func claudeImports(p Place, read Reader) (all []Import) {
	tops := []string{filepath.Join(p.Dir, "CLAUDE.md")}
	rules, _ := filepath.Glob(filepath.Join(p.Dir, "rules", "*.md")) // A folder with an odd name only has none.
	if tops = append(tops, rules...); p.Project != "" {
		tops = append(tops, filepath.Join(p.Project, "CLAUDE.md"), filepath.Join(p.Project, "CLAUDE.local.md"), filepath.Join(p.Project, ".claude", "CLAUDE.md"))
	}
	seen, files := slices.Clone(tops), tops
	for range 5 {
		var next []string
		for _, from := range files {
			source := read(from)
			if !strings.Contains(source, "@") {
				continue
			}
			for _, m := range claudeImport().FindAllStringSubmatch(markdownCode().ReplaceAllString(source, " "), mostImports) {
				written, _, _ := strings.Cut(strings.ReplaceAll(m[1], `\ `, " "), "#")
				file, err := fspath.Expand(written, filepath.Dir(from))
				// Most other words that start with @ are people and packages.
				isFile := fspath.Exists(file) && !fspath.IsFolder(file)
				if err == nil && (isFile || filepath.Ext(file) == ".md") && !slices.Contains(seen, file) && len(all) < mostImports {
					all, seen, next = append(all, Import{file, from}), append(seen, file), append(next, file)
				}
			}
		}
		files = next
	}
	return all
}

// mostImports bounds the work that an agent's files can cause.
const mostImports = 200

// includer puts OpenClaw's settings together. They have no fixed shape, so it works on plain JSON values.
type includer struct {
	read     Reader
	imported []Import
}

// file returns what a file stands for, or nil if it is missing or does not parse. An include of such a file stays as it is.
func (in *includer) file(path string, depth int) any {
	const deepest = 10
	source := in.read(path)
	d, err := layout.Parse(layout.JSON5, source)
	if err != nil || source == "" || depth > deepest {
		return nil
	}
	return in.resolve(d.Values(), path, depth)
}

func (in *includer) resolve(value any, from string, depth int) any {
	switch value := value.(type) {
	case []any:
		for i := range value {
			value[i] = in.resolve(value[i], from, depth)
		}
	case map[string]any:
		named, includes := value["$include"]
		delete(value, "$include")
		for _, key := range slices.Sorted(maps.Keys(value)) {
			value[key] = in.resolve(value[key], from, depth)
		}
		if !includes {
			break
		}
		names, isList := named.([]any)
		if !isList {
			names = []any{named}
		}
		var whole any
		for _, name := range names {
			if written, isText := name.(string); isText && len(in.imported) < mostImports {
				file, _ := fspath.Expand(written, filepath.Dir(from)) // Without a home, it names no file.
				in.imported = append(in.imported, Import{file, from})
				included := in.file(file, depth+1)
				if whole = merged(whole, included); included == nil {
					value["$include"] = written
				}
			}
		}
		return merged(whole, value)
	}
	return value
}

// merged lays later values over earlier ones. Lists are joined.
func merged(earlier, later any) any {
	a, isMap := earlier.(map[string]any)
	b, isMapToo := later.(map[string]any)
	first, isList := earlier.([]any)
	second, isListToo := later.([]any)
	switch {
	case isMap && isMapToo:
		for key, value := range b {
			a[key] = merged(a[key], value)
		}
		return a
	case isList && isListToo:
		return append(first, second...)
	case earlier != nil && (later == nil || (isMapToo && len(b) == 0)):
		return earlier
	}
	return later
}

// openclawWhole returns its settings with each include filled in, and the files that those name.
func openclawWhole(p Place, read Reader) (string, []Import) {
	top := filepath.Join(p.Dir, openclawFile)
	if source := read(top); !strings.Contains(source, "$include") {
		return source, nil
	}
	in := includer{read: read}
	if whole := in.file(top, 0); whole != nil {
		return string(encode(whole)), in.imported
	}
	return read(top), nil
}

func openclawImports(p Place, read Reader) []Import {
	_, imported := openclawWhole(p, read)
	return imported
}
