// Package secrets finds the owner's real secrets, so that they are masked by their values wherever
// they turn up. It reads the hidden files, and the governed files of settings. It keeps nothing
// but in memory, and hands no value on.
package secrets

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/gate/check"
	"aerie/internal/gate/policy"
	"aerie/internal/platform/globs"
)

// Files lists the hidden files that the rules name, those that are yet to be made too, and Aerie's own.
func Files(p *policy.Policy) (files []string) {
	for _, rule := range p.Rules {
		if rule.Hidden == nil || !*rule.Hidden {
			continue
		}
		dir := p.Dir(rule)
		if !strings.ContainsAny(rule.Glob, "*?[{") {
			files = append(files, filepath.Join(dir, rule.Glob))
		}
		files = slices.AppendSeq(files, globs.Files(dir, rule.Pattern()))
	}
	// Aerie's settings say themselves which of their values are secrets.
	return append(files, slices.DeleteFunc(slices.Clone(p.Own), func(file string) bool { return filepath.Ext(file) == ".yaml" })...)
}

// Read remembers the secrets of hidden files. It reads each again only once it has changed.
func Read(files []string) {
	const largest = 256 << 10
	for _, file := range files {
		info, fresh := changed(file)
		if !fresh || !info.Mode().IsRegular() || info.Size() > largest {
			continue
		}
		if content, err := os.ReadFile(file); err == nil && change.CheckEncoding(file, string(content)) == nil {
			text.Remember(check.SecretsIn(change.Path{File: file}, string(content), true)...)
		}
	}
}

// InRoots remembers the secrets of the .env files in each root. It passes over what holds other
// people's code, and lists again only the folders that have changed.
func InRoots(p *policy.Policy) {
	const deepest = 8
	for _, root := range p.Roots {
		readBelow(root.Dir, deepest)
	}
}

func readBelow(dir string, levels int) {
	found := list(dir)
	Read(found.envFiles)
	for _, folder := range found.folders {
		if levels > 0 {
			readBelow(folder, levels-1)
		}
	}
}

var foreign = []string{".git", "node_modules", "venv", ".venv", "site-packages", "__pycache__", ".cache"}

type listing struct{ envFiles, folders []string }

func list(dir string) (found listing) {
	if _, fresh := changed(dir); !fresh {
		kept, _ := listings.Load(dir)
		found, _ = kept.(listing)
		return found
	}
	entries, _ := os.ReadDir(dir) // A folder that cannot be read has nothing to give away.
	for _, e := range entries {
		if e.IsDir() && !slices.Contains(foreign, e.Name()) {
			found.folders = append(found.folders, filepath.Join(dir, e.Name()))
		} else if policy.IsEnvFile(e.Name()) {
			found.envFiles = append(found.envFiles, filepath.Join(dir, e.Name()))
		}
	}
	listings.Store(dir, found)
	return found
}

// Of remembers the secrets that a governed file holds as it stands, and those of the .env files beside it.
func Of(path change.Path, content string) {
	Read(list(filepath.Dir(path.File)).envFiles)
	text.Remember(check.SecretsIn(path, content, false)...)
}

// stamps has the stamp of each file and folder as it was last read, and listings the listing of each such folder.
var stamps, listings sync.Map

type stamp struct {
	size    int64
	written time.Time
}

// changed reports whether a path exists and may differ from when it was last asked about. One
// that was written a moment ago may be written again with the same time, so it always may.
func changed(path string) (os.FileInfo, bool) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, false
	}
	if time.Since(info.ModTime()).Abs() < 2*time.Second {
		return info, true
	}
	now := stamp{info.Size(), info.ModTime()}
	before, _ := stamps.Swap(path, now)
	return info, before != now
}

// Hidden is the hidden files, whose secrets are masked by value.
type Hidden struct {
	mu       sync.Mutex
	list     []string
	listedAt time.Time
}

// Refresh takes in what has changed in them. It searches the rules for new ones now and then, or if told to.
func (h *Hidden) Refresh(p *policy.Policy, now time.Time, search bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if search || now.Sub(h.listedAt).Abs() >= 10*time.Minute {
		h.list, h.listedAt = Files(p), now
		InRoots(p)
	}
	Read(h.list)
}
