package known

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Release is the version of an installed agent. It is zero if that cannot be told.
//
// It is read from the program's files. Asking the program would take seconds, which the hook
// does not have, and Hermes would look for an update on the network while it answered.
type Release struct {
	Number string
	// OrLater says that the copy names no version, and is only known not to be older than Number.
	OrLater bool
}

// After reports whether the release is later than a whole series: 0.21.0 is after "0.20", and 0.20.6 is not.
func (r Release) After(series string) bool {
	own, other := versionParts(r.Number), versionParts(series)
	return slices.Compare(own[:min(len(own), len(other))], other) > 0
}

// versionParts returns a version's numbers, up to any suffix such as -beta.1.
func versionParts(version string) (parts []int) {
	for part := range strings.SplitSeq(regexp.MustCompile(`^[\d.]*`).FindString(version), ".") {
		if number, err := strconv.Atoi(part); err == nil {
			parts = append(parts, number)
		}
	}
	return parts
}

// programPaths returns where the code of a program on the place's PATH may be, the likeliest first.
// Those are the paths that it names if it is a launcher script, and then its own, each followed by the three folders above it.
func programPaths(p Place, program string) (paths []string) {
	var file string
	for _, dir := range filepath.SplitList(p.Getenv("PATH")) {
		if found, err := exec.LookPath(filepath.Join(dir, program)); err == nil && filepath.IsAbs(dir) {
			file, _ = filepath.EvalSymlinks(found)
			break
		}
	}
	if file == "" {
		return nil
	}
	starts := []string{file}
	if script, _ := ReadFile(file); strings.HasPrefix(script.Text, "#!") { // A compiled program names nothing.
		for _, m := range regexp.MustCompile(`"(/[^"\n]+)"|'(/[^'\n]+)'|\s(/\S+)`).FindAllStringSubmatch(script.Text, 20) {
			starts = append(starts, m[1]+m[2]+m[3])
		}
	}
	for _, path := range slices.Backward(starts) {
		for range 4 {
			paths, path = append(paths, path), filepath.Dir(path)
		}
	}
	return paths
}

// npmRelease returns the version of the npm package of that name, if it is at one of the paths.
func npmRelease(paths []string, name string) Release {
	_, version := findPackage(paths, name)
	return Release{Number: version}
}

func findPackage(paths []string, name string) (dir, version string) {
	for _, path := range paths {
		var manifest struct{ Name, Version string }
		file, _ := ReadFile(filepath.Join(path, "package.json")) // Most of the paths have none.
		if json.Unmarshal([]byte(file.Text), &manifest) == nil && manifest.Name == name {
			return path, manifest.Version
		}
	}
	return "", ""
}
