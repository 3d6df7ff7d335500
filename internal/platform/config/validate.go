package config

import (
	"cmp"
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

var watches = []change.Watch{change.WatchOff, change.WatchNotify, change.WatchRevert, change.WatchRecord}

// complete fills in what follows from the written values, and returns the mistakes.
func (s *Settings) complete(home homedir.Home, keys keyLines) Faults {
	f := new(Faults)
	_, port, _ := net.SplitHostPort(s.Listen)
	_, err := strconv.ParseUint(port, 10, 16)
	f.Check(err == nil, "listen", "must be a host and a port, such as 127.0.0.1:7421")
	s.Location, err = time.LoadLocation(cmp.Or(s.Timezone, "Local"))
	f.Check(err == nil, "timezone", "%q is not a zone; write one such as Europe/Berlin", s.Timezone)
	if s.Share != "" {
		s.Share, err = fspath.Expand(s.Share, string(home))
		_, inHome := change.Within(string(home), s.Share)
		f.Check(err == nil && !inHome, "share", "must be a folder outside the home, such as /var/lib/aerie-share")
	}
	s.completeRoots(f, home)
	s.completePresets(f, home)
	for i, rule := range s.Rules {
		key := fmt.Sprintf("rules[%d]", i)
		s.checkRule(f, key, rule)
		// Read as unset, it would leave the path to a looser rule.
		f.Check(rule.Tier != "" || keys[key+".tier"] == 0, key+".tier", "is empty; it must be free, approval or deny")
	}
	for _, place := range [][2]string{{"schema.migrations", s.Schema.Migrations}, {"schema.page", s.Schema.Page}} {
		root, rel, _ := strings.Cut(place[1], ":")
		f.Check(place[1] == "off" || (rootName().MatchString(root) && filepath.IsLocal(rel)), place[0], "must be root:relative/path, or off")
	}
	s.completeDay(f, home)
	s.checkTasks(f)
	s.completeBackup(f, home)
	s.completeAgent(f)
	s.completeMemory(f)
	s.completeExecutor(f, home)
	s.completeGuard(f, home)
	s.completeChats(f)
	return *f
}

func (s *Settings) completeRoots(f *Faults, home homedir.Home) {
	// A worker's home needs none.
	f.Check(len(s.Roots) > 0 || len(s.Executor.Repos) > 0, "roots", "is missing; list the folders to govern, such as [{name: os, path: ~/personal-os}]")
	for i := range s.Roots {
		root, key := &s.Roots[i], fmt.Sprintf("roots[%d]", i)
		if f.Check(rootName().MatchString(root.Name), key+".name", "must be a word of unaccented letters, digits, - and _") {
			f.Check(!s.hasRoot(root.Name, i), key+".name", "%q is used twice", root.Name)
		}
		resolve(f, key+".path", &root.Path, home)
	}
}

// resolve makes a written path absolute, and follows its symlinks.
func resolve(f *Faults, key string, path *string, home homedir.Home) {
	if !f.Check(*path != "", key, `is missing; a lone ~ needs quotes, as in "~"`) {
		return
	}
	dir, err := fspath.Expand(*path, string(home))
	if err == nil {
		*path, _, err = fspath.Follow(dir)
	}
	f.usable(key, err)
}

func (s *Settings) hasRoot(name string, before int) bool {
	return slices.ContainsFunc(s.Roots[:before], func(r Root) bool { return r.Name == name })
}

func (s *Settings) checkRule(f *Faults, key string, written Rule) {
	rule := written.Rule()
	rooted := strings.Contains(written.Match, ":") && s.hasRoot(rule.Root, len(s.Roots))
	if !f.Check(rooted, key+".match", `%q must start with the name of a root, as in "%s:prompts/*.md"`, written.Match, s.firstRoot()) {
		return
	}
	f.Check(usableGlob(rule.Glob), key+".match", "%q is not a pattern inside the root, such as prompts/*.md or notes/**", rule.Glob)
	for i, glob := range rule.Except {
		root, _, named := strings.Cut(glob, ":")
		inOtherRoot := named && s.hasRoot(root, len(s.Roots))
		f.Check(usableGlob(glob) && !inOtherRoot, fmt.Sprintf("%s.except[%d]", key, i), "%q is not a pattern inside the root %s", glob, rule.Root)
	}
	f.Check(rule.Tier == "" || slices.Contains(change.Tiers, rule.Tier), key+".tier", "is %q; it must be free, approval or deny", rule.Tier)
	f.Check(rule.Watch == "" || slices.Contains(watches, rule.Watch), key+".watch", "is %q; it must be off, notify, revert or record", rule.Watch)
	f.Check(rule.Auto == nil || !*rule.Auto || !rule.Tier.Above(change.Free), key+".auto", "needs tier: free")
	f.Check(rule.Label == nil || !strings.ContainsAny(*rule.Label, "\r\n"), key+".label", "must be one line")
	f.Check(rule.HealthWithin >= 0 && rule.HealthWithin <= change.MaxHealthWithin, key+".health_within", "must be a time of up to %.0fs, such as 30s", change.MaxHealthWithin.Seconds())
	for i, path := range rule.FreeKeys {
		f.Check(keyPath().MatchString(path), fmt.Sprintf("%s.free_keys[%d]", key, i), "%q is not a path of keys, such as display.skin; a key covers all that is under it", path)
	}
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
