package known

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
)

// lastNumberedHermes is the last release whose source holds its own version.
const lastNumberedHermes = "0.21.5"

// hermesPackage returns the folder of the Python package hermes_cli, or "" if it is not found.
// pip puts that in site-packages. Hermes's own installer leaves it in a checkout, which is usually in Hermes's folder.
func hermesPackage(p Place) string {
	home := p.Dir
	if isHermesProfile(home) {
		home = filepath.Dir(filepath.Dir(home))
	}
	for _, dir := range append(programPaths(p, "hermes"), filepath.Join(home, "hermes-agent")) {
		for _, pattern := range []string{"hermes_cli/__init__.py", "lib/python3*/*-packages/hermes_cli/__init__.py"} {
			if found, _ := fs.Glob(os.DirFS(dir), pattern); len(found) > 0 { // Only a malformed pattern fails.
				return filepath.Join(dir, filepath.Dir(found[0]))
			}
		}
	}
	return ""
}

// hermesSource returns a file of the installed hermes_cli, by its path from there. It is empty if that cannot be read.
func hermesSource(p Place, name string) string {
	dir := hermesPackage(p)
	if dir == "" {
		return ""
	}
	file, _ := ReadFile(filepath.Join(dir, name))
	return file.Text
}

func hermesRelease(p Place) Release {
	source := hermesSource(p, "__init__.py")
	if source == "" {
		return Release{}
	}
	if m := regexp.MustCompile(`(?m)^__version__\s*=\s*["']([^"']+)`).FindStringSubmatch(source); m != nil {
		return Release{Number: m[1]}
	}
	// A later copy has its version in a stamp, which a checkout without git's tags lacks, or fills with zeros.
	var stamp struct{ BaseVersion string }
	err := json.Unmarshal([]byte(hermesSource(p, "../install-stamp.json")), &stamp)
	if stamped := (Release{Number: stamp.BaseVersion}); err == nil && stamped.After("0.20") {
		return stamped
	}
	return Release{Number: lastNumberedHermes, OrLater: true}
}
