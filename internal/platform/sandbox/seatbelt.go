package sandbox

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// ordered returns the layout's paths with the folders above them pinned, each folder before what it holds.
func (l Layout) ordered() (paths []string, access map[string]Access) {
	access = maps.Clone(l.Paths)
	for path := range l.Paths {
		for dir := filepath.Dir(path); dir != "/" && access[dir] == 0; dir = filepath.Dir(dir) {
			access[dir] = Pinned
		}
	}
	return slices.Sorted(maps.Keys(access)), access
}

var seatbeltEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// Seatbelt returns the layout as a profile for macOS's sandbox-exec, in which the last rule that matches decides.
func (l Layout) Seatbelt() string {
	var b strings.Builder
	b.WriteString(`(version 1)
(allow default)
(deny signal)
(allow signal (target same-sandbox))
(deny file-ioctl (ioctl-command 2147578994)) ; TIOCSTI, whose name macOS 13 and 14 do not know
(allow process-exec (literal "/bin/ps") (with no-sandbox)) ; It is set-user-id, and no such program can start inside
`)
	paths, access := l.ordered()
	for _, path := range paths {
		rules := map[Access]string{
			Pinned:   `(deny file-write-unlink (literal "%[1]s"))`,
			Writable: `(allow file-read* file-write* file-link (subpath "%[1]s")) (deny file-write-unlink (literal "%[1]s"))`,
			ReadOnly: `(allow file-read* (subpath "%[1]s")) (deny file-write* file-link (subpath "%[1]s"))`,
			Hidden: `(deny file-read* file-write* file-link (subpath "%[1]s")) (allow file-read-metadata (literal "%[1]s"))` +
				` (deny network-outbound (remote unix-socket (subpath "%[1]s")))`,
		}
		rules[Private] = rules[Hidden]
		fmt.Fprintf(&b, rules[access[path]]+"\n", seatbeltEscapes.Replace(path))
	}
	// Aerie writes a file beside the real one, and then renames it.
	return b.String() + `(deny file-write* file-link (regex #"/\.aerie-[^/]*$"))` + "\n"
}
