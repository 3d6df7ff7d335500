package check

import (
	"context"
	"encoding/binary"
	"io/fs"
	"path"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

// Bytecode warns of a Python script beside which lies a cache that Python would run in its place, and that does
// not come from it. No rule watches those caches, since every run of a script may write one.
func Bytecode(_ context.Context, s change.Subject) change.Report {
	dir, name := path.Split(strings.TrimPrefix(s.Path.File, "/"))
	module, isPython := strings.CutSuffix(name, ".py")
	if !isPython || !s.After.Exists {
		return change.Report{}
	}
	caches, _ := fs.ReadDir(s.FS, dir+"__pycache__") // Most scripts have none.
	for _, cache := range caches {
		if !strings.HasPrefix(cache.Name(), module+".") || !strings.HasSuffix(cache.Name(), ".pyc") || strings.Contains(cache.Name(), "pytest") {
			continue
		}
		file := dir + "__pycache__/" + cache.Name()
		if info, err := fs.Stat(s.FS, file); err != nil || !info.Mode().IsRegular() || info.Size() > change.MaxFileBytes {
			continue
		}
		if compiled, _ := fs.ReadFile(s.FS, file); isForeign(compiled, s.After.Text) {
			return change.Report{Findings: one(change.LevelWarning, "payload",
				"%s has bytecode beside it, __pycache__/%s, that does not come from it and that Python may run in its place; delete that", s.Path.Name, cache.Name())}
		}
	}
	return change.Report{}
}

// internedName matches a name as Python stores it: a tag, its length, and its letters.
var internedName = text.LazyRegexp(`[Z\x{FFFD}]([\x04-\x28])([A-Za-z]\w{3,39})`)

// isForeign reads a header of four words: the version, flags, and either the source's time and size or its hash.
func isForeign(compiled []byte, source string) bool {
	const header, byHash = 16, 1
	if len(compiled) < header {
		return false
	}
	if binary.LittleEndian.Uint32(compiled[4:])&byHash != 0 { // An import never writes this kind, which can be trusted whatever the source says.
		return true
	}
	if int(binary.LittleEndian.Uint32(compiled[12:])) != len(source) { // Python compiles the source afresh.
		return false
	}
	for _, m := range internedName().FindAllSubmatch(compiled[header:], -1) {
		name := string(m[2][:min(len(m[2]), int(m[1][0]))])
		if len(name) == int(m[1][0]) && !strings.Contains(source, name) && !slices.Contains([]string{"return", "format"}, name) {
			return true
		}
	}
	return false
}
