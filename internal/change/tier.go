package change

import (
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Tier says what a change needs before it is applied.
type Tier string

// The tiers, from the loosest to the strictest.
const (
	Free     Tier = "free"
	Approval Tier = "approval"
	Deny     Tier = "deny"
)

// Tiers lists the tiers from the loosest to the strictest.
var Tiers = []Tier{Free, Approval, Deny}

// Above reports whether t is stricter than other. The empty tier is below all.
func (t Tier) Above(other Tier) bool {
	return slices.Index(Tiers, t) > slices.Index(Tiers, other)
}

// Root is a governed folder.
type Root struct {
	Name string `json:"name"`
	// Dir is absolute, with every symlink resolved.
	Dir string `json:"dir"`
	// NoCommit says that its files are written and never committed.
	NoCommit bool `json:"-"`
}

// RootNames lists the roots for a message.
func RootNames(roots []Root) string {
	names := make([]string, len(roots))
	for i, root := range roots {
		names[i] = root.Name
	}
	return strings.Join(names, ", ")
}

// RootOf returns the innermost root that holds path.
func RootOf(roots []Root, path string) (found Root, ok bool) {
	for _, root := range roots {
		if IsWithin(root.Dir, path) && len(root.Dir) > len(found.Dir) {
			found, ok = root, true
		}
	}
	return found, ok
}

// NameIn returns an absolute path as root:relative/path, or as it is if no root holds it.
func NameIn(roots []Root, path string) string {
	root, ok := RootOf(roots, path)
	if !ok {
		return path
	}
	rel, _ := Within(root.Dir, path)
	return root.Name + ":" + rel
}

// Within returns path relative to dir, if it is dir or lies below it.
func Within(dir, path string) (rel string, ok bool) {
	rel, err := filepath.Rel(dir, path)
	return rel, err == nil && filepath.IsLocal(rel)
}

// isClean is true only for an absolute path other than the root, in which no part is empty or ends in a dot.
func isClean(path string) bool {
	return strings.HasPrefix(path, "/") && !strings.HasSuffix(path, "/") && !strings.HasSuffix(path, ".") && !strings.Contains(path, "//") && !strings.Contains(path, "./")
}

// IsWithin reports whether a path is a folder itself, or below it.
func IsWithin(dir, path string) bool {
	// Policy asks this several times for each file, and cleaning the two paths would be most of the work.
	if isClean(dir) && isClean(path) {
		rest, isPrefix := strings.CutPrefix(path, dir)
		return isPrefix && (rest == "" || rest[0] == '/')
	}
	_, ok := Within(dir, path)
	return ok
}

// Watch is a rule's wish for changes made outside the gate.
type Watch string

// The values of a rule's `watch`.
const (
	WatchOff    Watch = "off"
	WatchNotify Watch = "notify"
	WatchRevert Watch = "revert"
	WatchRecord Watch = "record"
)

// On reports whether the watcher looks at the file.
func (w Watch) On() bool { return w.Leaves() || w == WatchRevert }

// Leaves reports whether the watcher looks at the file, and leaves a change on disk.
func (w Watch) Leaves() bool { return w == WatchNotify || w == WatchRecord }

// Rule is one entry of `rules`. A zero or nil field is one that it does not set.
// Its JSON form is for policy.json, and leaves out the commands, which may hold secrets.
type Rule struct {
	Root    string   `json:"root"`
	Glob    string   `json:"glob"`
	Except  []string `json:"except,omitempty"`
	Tier    Tier     `json:"tier,omitempty"`
	Auto    *bool    `json:"auto,omitempty"`
	Hidden  *bool    `json:"hidden,omitempty"`
	Label   *string  `json:"-"`
	Watch   Watch    `json:"watch,omitempty"`
	Verify  []string `json:"-"`
	Writers []string `json:"-"`

	Validate []string `json:"-"`
	Activate []string `json:"-"`
	FreeKeys []string `json:"-"`
	Health   []string `json:"-"`

	HealthWithin time.Duration `json:"-"`

	// Preset is the preset that the rule comes from, or empty for one of the owner's.
	Preset string `json:"-"`
}

// String returns the rule's `match`.
func (r Rule) String() string { return r.Root + ":" + r.Glob }

// Strict reports whether the rule matches in any spelling, and covers a folder that it names.
func (r Rule) Strict() bool { return r.Tier != Free || (r.Hidden != nil && *r.Hidden) }

// Pattern returns the glob of all that the rule covers.
func (r Rule) Pattern() string {
	if r.Strict() && !strings.ContainsAny(r.Glob, "*?") {
		return "{" + r.Glob + "," + r.Glob + "/**}"
	}
	return r.Glob
}

// Verdict is what policy says of one file.
type Verdict struct {
	Tier Tier `json:"tier"`
	// Rule is the `match` that gave the tier. It is empty when no rule did.
	Rule string `json:"rule,omitempty"`
	// Preset is the preset that Rule comes from, if it is not the owner's own.
	Preset string `json:"preset,omitempty"`
	// Barred says why no rule can ever open the path, such as "is under .git".
	Barred  string   `json:"barred,omitempty"`
	Matches []string `json:"matches,omitempty"`
	Auto    bool     `json:"auto"`
	Hidden  bool     `json:"hidden"`
	Label   string   `json:"label,omitempty"`
	Watch   Watch    `json:"watch,omitempty"`
	Verify  []string `json:"verify,omitempty"`
	Writers []string `json:"writers,omitempty"`

	Validate []string `json:"validate,omitempty"`
	Activate []string `json:"activate,omitempty"`
	FreeKeys []string `json:"free_keys,omitempty"`
	Health   []string `json:"health,omitempty"`
	// HealthWithin is the time that Health has, or zero for the usual.
	HealthWithin time.Duration `json:"-"`
	// ReadByAerie says that Aerie acts on the file's last approved bytes, whatever its tier.
	ReadByAerie bool `json:"obeyed,omitempty"`
}

// For returns the verdict as it holds for a built-in task: one that is named in
// `writers` writes as under `auto`. What the watcher finds has happened already, so it is
// shown even where it is denied, and always waits. A rewind may take back what
// either of those wrote, and waits too. With no task it returns v.
func (v Verdict) For(task string) Verdict {
	switch {
	case task == "" || v.Barred != "" || v.Hidden:
	case task == Watcher:
		if v.Auto = false; v.Tier == Deny && v.Watched() {
			v.Tier = Approval
		}
	case task == Rewind:
		if v.Auto = false; v.Tier == Deny && (v.Watched() || len(v.Writers) > 0) {
			v.Tier = Approval
		}
	case slices.Contains(v.Writers, task):
		v.Tier, v.Auto = Free, true
	}
	return v
}

// Tracked reports whether the gate keeps the file's last approved bytes.
func (v Verdict) Tracked() bool {
	return v.Tier == Approval || v.ReadByAerie || v.Watched()
}

// Watched reports whether the watcher guards the file.
func (v Verdict) Watched() bool { return v.Watch.On() && !v.Hidden && v.Barred == "" }

// Explanation is a path with its verdict.
type Explanation struct {
	Path  string   `json:"path"`
	File  string   `json:"file"`
	Links []string `json:"links,omitempty"`
	// Named says that a rule names the file. The hook, the guard and the watcher pass over any other.
	Named bool `json:"named"`
	// NoCommit is that of its root.
	NoCommit bool `json:"no_commit,omitempty"`
	Verdict
}

// Proposed says what happens to a proposal that changes the file.
func (e Explanation) Proposed() string {
	switch {
	case e.Tier == Deny:
		return "is refused"
	case e.Auto:
		return "is applied at once, and shown afterwards (auto)"
	case e.Tier == Free:
		return "waits for an ok or a thumbs-up"
	}
	return "waits for a typed go"
}

// Written says what happens when an agent writes the file with its own tool.
func (e Explanation) Written() string {
	switch {
	case !e.Named:
		return "an agent's own write passes unseen, since no rule names the file; a proposal " + e.Proposed()
	case e.Watch == WatchRecord:
		return "an agent's own write goes through at once and is recorded, with no card, unless a check warns of it; a proposal " + e.Proposed()
	}
	return "a change " + e.Proposed()
}

// Edited says what happens when an editor or a shell changes the file.
func (e Explanation) Edited() string {
	const yours = ", unless the guard shows that it was yours"
	switch {
	case !e.Watched():
		return "it is not noticed"
	case e.Watch == WatchRecord:
		return "it is recorded, and listed in the daily summary"
	case e.Watch == WatchRevert:
		return "it is put back and proposed" + yours
	}
	return "it stays, and gets a card" + yours
}
