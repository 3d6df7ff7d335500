package config

import (
	"fmt"
	"net"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // a container may have no zone files

	"github.com/bmatcuk/doublestar/v4"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/homedir"
)

var rootName = text.LazyRegexp(`^[\pL\pN][\pL\pN_-]*$`)

var keyPath = text.LazyRegexp(`^[\pL\pN_/@$-]+(\.[\pL\pN_/@$-]+)*$`)

// complete fills in what follows from the written values, and returns the mistakes.
func (s *Settings) complete(home homedir.Home, keys keyLines) (faults []Fault) {
	_, port, _ := net.SplitHostPort(s.Listen)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		faults = append(faults, FaultAt("listen", "must be a host and a port, such as 127.0.0.1:7421"))
	}
	s.Location = time.Local
	if s.Timezone != "" {
		var err error
		if s.Location, err = time.LoadLocation(s.Timezone); err != nil {
			faults = append(faults, FaultAt("timezone", "%q is not a zone; write one such as Europe/Berlin", s.Timezone))
		}
	}
	if s.Share != "" {
		var err error
		s.Share, err = fspath.Expand(s.Share, string(home))
		if _, inHome := change.Within(string(home), s.Share); err != nil || inHome {
			faults = append(faults, FaultAt("share", "must be a folder outside the home, such as /var/lib/aerie-share"))
		}
	}
	faults = append(faults, slices.Concat(s.completeRoots(home), s.completePresets())...)
	for i, rule := range s.Rules {
		key := fmt.Sprintf("rules[%d]", i)
		faults = append(faults, s.checkRule(key, rule)...)
		// Read as unset, it would leave the path to a looser rule.
		if rule.Tier == "" && keys[key+".tier"] > 0 {
			faults = append(faults, FaultAt(key+".tier", "is empty; it must be free, approval or deny"))
		}
	}
	for _, place := range [][2]string{{"schema.migrations", s.Schema.Migrations}, {"schema.page", s.Schema.Page}} {
		if root, rel, _ := strings.Cut(place[1], ":"); place[1] != "off" && (!rootName().MatchString(root) || !filepath.IsLocal(rel)) {
			faults = append(faults, FaultAt(place[0], "must be root:relative/path, or off"))
		}
	}
	faults = append(faults, slices.Concat(s.completeDay(home), s.completeBackup(home), s.completeAgent(), s.completeMemory(), s.completeExecutor(home), s.completeGuard(home), s.completeChats())...)
	return faults
}

func (s *Settings) completeRoots(home homedir.Home) (faults []Fault) {
	if len(s.Roots) == 0 && len(s.Executor.Repos) == 0 { // a worker's home needs none
		return []Fault{FaultAt("roots", "is missing; list the folders to govern, such as [{name: os, path: ~/personal-os}]")}
	}
	for i := range s.Roots {
		root, key := &s.Roots[i], fmt.Sprintf("roots[%d]", i)
		if !rootName().MatchString(root.Name) {
			faults = append(faults, FaultAt(key+".name", "must be a word of unaccented letters, digits, - and _"))
		} else if s.hasRoot(root.Name, i) {
			faults = append(faults, FaultAt(key+".name", "%q is used twice", root.Name))
		}
		faults = append(faults, resolve(key+".path", &root.Path, home)...)
	}
	return faults
}

// resolve makes a written path absolute, and follows its symlinks.
func resolve(key string, path *string, home homedir.Home) []Fault {
	if *path == "" {
		return []Fault{FaultAt(key, `is missing; a lone ~ needs quotes, as in "~"`)}
	}
	dir, err := fspath.Expand(*path, string(home))
	if err == nil {
		*path, _, err = fspath.Follow(dir)
	}
	if err != nil {
		return []Fault{FaultAt(key, "cannot be used: %v", err)}
	}
	return nil
}

func (s *Settings) hasRoot(name string, before int) bool {
	return slices.ContainsFunc(s.Roots[:before], func(r Root) bool { return r.Name == name })
}

func (s *Settings) checkRule(key string, written Rule) (faults []Fault) {
	rule := written.Rule()
	if !strings.Contains(written.Match, ":") || !s.hasRoot(rule.Root, len(s.Roots)) {
		return []Fault{FaultAt(key+".match", `%q must start with the name of a root, as in "%s:prompts/*.md"`, written.Match, s.firstRoot())}
	}
	if !usableGlob(rule.Glob) {
		faults = append(faults, FaultAt(key+".match", "%q is not a pattern inside the root, such as prompts/*.md or notes/**", rule.Glob))
	}
	for i, glob := range rule.Except {
		if root, _, named := strings.Cut(glob, ":"); !usableGlob(glob) || (named && s.hasRoot(root, len(s.Roots))) {
			faults = append(faults, FaultAt(fmt.Sprintf("%s.except[%d]", key, i), "%q is not a pattern inside the root %s", glob, rule.Root))
		}
	}
	if rule.Tier != "" && !slices.Contains(change.Tiers, rule.Tier) {
		faults = append(faults, FaultAt(key+".tier", "is %q; it must be free, approval or deny", rule.Tier))
	}
	if !slices.Contains([]change.Watch{"", change.WatchOff, change.WatchNotify, change.WatchRevert, change.WatchRecord}, rule.Watch) {
		faults = append(faults, FaultAt(key+".watch", "is %q; it must be off, notify, revert or record", rule.Watch))
	}
	if rule.Auto != nil && *rule.Auto && rule.Tier.Above(change.Free) {
		faults = append(faults, FaultAt(key+".auto", "needs tier: free"))
	}
	if rule.Label != nil && strings.ContainsAny(*rule.Label, "\r\n") {
		faults = append(faults, FaultAt(key+".label", "must be one line"))
	}
	if rule.HealthWithin < 0 || rule.HealthWithin > change.MaxHealthWithin {
		faults = append(faults, FaultAt(key+".health_within", "must be a time of up to %.0fs, such as 30s", change.MaxHealthWithin.Seconds()))
	}
	for i, path := range rule.FreeKeys {
		if !keyPath().MatchString(path) {
			faults = append(faults, FaultAt(fmt.Sprintf("%s.free_keys[%d]", key, i), "%q is not a path of keys, such as display.skin; a key covers all that is under it", path))
		}
	}
	return faults
}

func (s *Settings) firstRoot() string {
	if len(s.Roots) == 0 {
		return "os"
	}
	return s.Roots[0].Name
}

// Rule returns the rule as policy reads it.
func (r Rule) Rule() change.Rule {
	root, glob, _ := strings.Cut(r.Match, ":")
	rule := change.Rule{
		Root: root, Glob: tidyGlob(glob), Tier: r.Tier, Auto: r.Auto, Hidden: r.Hidden,
		Label: r.Label, Watch: r.Watch, Verify: r.Verify, Writers: r.Writers,
		Validate: r.Validate, Activate: r.Activate, FreeKeys: r.FreeKeys, Health: r.Health, HealthWithin: r.HealthWithin,
		Preset: r.Preset,
	}
	for _, glob := range r.Except {
		rule.Except = append(rule.Except, tidyGlob(strings.TrimPrefix(glob, root+":")))
	}
	return rule
}

// tidyGlob reads "./notes/" as "notes/**". Taken as written it would match nothing,
// and a deny rule that matches nothing fails silently.
func tidyGlob(glob string) string {
	if glob = strings.TrimSpace(glob); strings.HasSuffix(glob, "/") {
		glob += "**"
	}
	return path.Clean(glob)
}

func usableGlob(glob string) bool {
	return doublestar.ValidatePattern(glob) && glob != "." && !path.IsAbs(glob) &&
		!strings.HasPrefix(glob, "../") && !strings.HasPrefix(glob, "~/")
}

// Required returns a Fault for each key of a section whose value is empty.
func Required(section string, namesAndValues ...string) (faults []Fault) {
	for pair := range slices.Chunk(namesAndValues, 2) {
		if pair[1] == "" {
			faults = append(faults, FaultAt(section+"."+pair[0], "is missing"))
		}
	}
	return faults
}

// ServerURL tidies a chat server's address as people write it: with no scheme, a
// last slash, or the API's own path.
func ServerURL(written string) (address string, ok bool) {
	address = strings.TrimRight(strings.TrimSpace(written), "/")
	for _, suffix := range []string{"/api/v1", "/api/v4", "/api"} {
		address = strings.TrimSuffix(address, suffix)
	}
	if !strings.Contains(address, "://") {
		scheme := "https://"
		if host, _, _ := strings.Cut(address, ":"); host == "localhost" || host == "127.0.0.1" {
			scheme = "http://"
		}
		address = scheme + address
	}
	u, err := url.Parse(address)
	return address, err == nil && u.Host != "" && u.User == nil && (u.Scheme == "http" || u.Scheme == "https")
}
