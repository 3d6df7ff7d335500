package draft

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"aerie/internal/agents/guard"
	"aerie/internal/change"
	"aerie/internal/gate/intercept"
	"aerie/internal/gate/policy"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/sandbox"
)

const (
	mostEntries = 200_000
	mostBytes   = 2 << 30
	// A file that no rule names is copied too, unless it is larger than this, or other programs may have it open.
	largestUnnamed = 1 << 20
)

var sharedFile = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\.(lock|pid|log|jsonl|(db|sqlite3?)(-wal|-shm|-journal)?)$`)
})

// privateCopy has each folder in which a rule can name a file. All else in those folders is a way to the real thing.
// Its paths are the usual ones, which stored, seen and real turn into others by going in front.
type privateCopy struct {
	policy *policy.Policy
	tops   []string
	// stored is where it is made, seen where the command finds it, and real where the real tops are meanwhile.
	stored, seen, real string

	mu      sync.Mutex
	entries map[string]entry
	bytes   int64
	// readOnly has the folders that no proposal could change, which are not copied.
	readOnly []string
}

// entry is one name in the copy, as it was when the command started.
type entry struct {
	kind kind
	// source is the real one, with every symlink resolved.
	source string
	// original and copied tell whether the real file or its copy has been written since.
	original, copied stamp
	// waits says that the copy has what was proposed earlier.
	waits bool
	// wasLink says that a copied folder is really a symlink to its source.
	wasLink bool
}

type kind int

const (
	copiedFolder kind = iota + 1
	copiedFile
	linked
	mountedFolder
)

type stamp struct {
	inode   uint64
	changed unix.Timespec
}

// stampOf is zero for a file that is not there.
func stampOf(path string) stamp {
	var stat unix.Stat_t
	_ = unix.Lstat(path, &stat)
	return stamp{stat.Ino, stat.Ctim}
}

func newCopy(p *policy.Policy, scratch string, mounted bool) *privateCopy {
	c := &privateCopy{policy: p, stored: scratch + "/copy", entries: map[string]entry{}}
	var folders []string
	for _, root := range p.Roots {
		folders = append(folders, root.Dir)
	}
	if mounted {
		c.real = scratch + "/real"
	} else if c.seen = c.stored; filepath.IsAbs(os.Getenv("HOME")) {
		folders = append(folders, fspath.Real(os.Getenv("HOME")))
	}
	for _, dir := range slices.Sorted(slices.Values(folders)) {
		if fspath.IsFolder(dir) && !c.covers(dir) {
			c.tops = append(c.tops, dir)
		}
	}
	return c
}

func (c *privateCopy) covers(path string) bool {
	return slices.ContainsFunc(c.tops, func(top string) bool { return change.IsWithin(top, path) })
}

// inCopy is where the command finds a resolved path.
func (c *privateCopy) inCopy(path string) string {
	if c.covers(path) {
		return c.seen + path
	}
	return path
}

// inReal is where the real file of a resolved path is while the command runs.
func (c *privateCopy) inReal(path string) string {
	if c.covers(path) {
		return c.real + path
	}
	return path
}

// nameOf returns the path by which the copy has a resolved folder, which may be by way of a symlink.
func (c *privateCopy) nameOf(dir string) string {
	for path, e := range c.entries {
		if e.wasLink && !c.covers(dir) && change.IsWithin(e.source, dir) {
			return path + dir[len(e.source):]
		}
	}
	return dir
}

func (c *privateCopy) isGoverned(path string, s guard.Scope) bool {
	return s.IsNamed() || (policy.IsEnvFile(path) && c.policy.Holds(path))
}

// holdsGoverned reports whether a folder gets a copy.
func (c *privateCopy) holdsGoverned(path string, s guard.Scope) bool {
	return s.NamesBelow() && !s.DeniesAll() && filepath.Base(path) != ".git" && !c.policy.InHome(path+"/file")
}

// make copies the files, gives them the earlier edits, and puts the copy where the command will look.
func (c *privateCopy) make(earlier []intercept.EarlierFile) error {
	var folders errgroup.Group
	folders.SetLimit(4)
	for _, top := range c.tops {
		folders.Go(func() error { return c.fill(&folders, top, top, false, guard.ScopeOf(c.policy, top)) })
	}
	err := folders.Wait()
	for _, e := range earlier {
		err = cmp.Or(err, c.lay(e))
	}
	if err != nil {
		return fmt.Errorf("copying the governed files: %w", err)
	}
	time.Sleep(10 * time.Millisecond) // The system stamps files by a coarse clock, which must have moved on.
	if c.real == "" {
		return nil
	}
	return c.mount()
}

// fill copies a folder. It hands those below to the group while that has room.
func (c *privateCopy) fill(group *errgroup.Group, dir, source string, wasLink bool, here guard.Scope) error {
	if err := errors.Join(os.MkdirAll(c.stored+dir, 0o700), c.add(dir, entry{kind: copiedFolder, source: source, wasLink: wasLink}, 0)); err != nil {
		return err
	}
	listed, _ := os.ReadDir(source) // The command could not list it either.
	for _, found := range listed {
		path, from, below := filepath.Join(dir, found.Name()), filepath.Join(source, found.Name()), here.Enter(found.Name())
		isLink, isFolder := found.Type() == fs.ModeSymlink, found.IsDir()
		if isLink {
			from = fspath.Real(from)
			isFolder = fspath.IsFolder(from)
		}
		var err error
		switch {
		case isFolder && c.holdsGoverned(path, below) && (!isLink || (below.FollowsLinks() && !change.IsWithin(from, source))):
			if fill := func() error { return c.fill(group, path, from, isLink, below) }; !group.TryGo(fill) {
				err = fill()
			}
		case isLink && (isFolder || !c.isGoverned(path, below)):
			err = c.link(path, from, c.inCopy(from))
		case isFolder:
			err = c.reachFolder(path, from, here, below)
		default:
			err = c.copyFile(path, from, c.isGoverned(path, below))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *privateCopy) add(path string, e entry, size int64) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries[path], c.bytes = e, c.bytes+size; len(c.entries) > mostEntries || c.bytes > mostBytes {
		return change.Errorf(change.ErrInvalid, "there are more than %d of them, or more than %d GiB", mostEntries, mostBytes>>30).
			Hintf("propose the files with aerie propose, or have the owner narrow the rules")
	}
	return nil
}

func (c *privateCopy) link(path, source, target string) error {
	err := os.Symlink(target, c.stored+path)
	return cmp.Or(err, c.add(path, entry{kind: linked, source: source, copied: stampOf(c.stored + path)}, 0))
}

// reachFolder makes the way to a real folder. A mount keeps its usual path and its parent. But inside a
// skill it is a symlink, so that removing the skill does not empty the real folder before the yes.
func (c *privateCopy) reachFolder(path, source string, above, here guard.Scope) error {
	// A branch must not move in a draft: after a no, git would think that its files had been changed.
	isRepository := filepath.Base(path) == ".git"
	if isRepository && c.real == "" { // Without mounts it cannot be read-only, so the copy does without it.
		return nil
	}
	if here.DeniesAll() || isRepository {
		c.mu.Lock()
		c.readOnly = append(c.readOnly, source)
		c.mu.Unlock()
	}
	if c.real == "" || above.CoversAll() {
		return c.link(path, source, c.inReal(source))
	}
	return errors.Join(os.Mkdir(c.stored+path, 0o700), c.add(path, entry{kind: mountedFolder, source: source}, 0))
}

func (c *privateCopy) copyFile(path, source string, governed bool) error {
	var stat unix.Stat_t
	copies := unix.Lstat(source, &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFREG &&
		(governed || (stat.Size <= largestUnnamed && !sharedFile().MatchString(filepath.Base(path))))
	if !copies {
		return c.link(path, source, c.inReal(source))
	}
	// The package os would offer each file to its poller, which takes a third of the time.
	in, err := unix.Open(source, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return c.link(path, source, c.inReal(source))
	}
	from := os.NewFile(uintptr(in), source)
	defer from.Close()
	e := entry{kind: copiedFile, source: source, original: stamp{stat.Ino, stat.Ctim}}
	if err := c.add(path, e, stat.Size); err != nil {
		return err
	}
	out, err := unix.Open(c.stored+path, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, uint32(stat.Mode&0o777)) //nolint:unconvert // On macOS it has 16 bits.
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	to := os.NewFile(uintptr(out), path)
	_, err = io.CopyBuffer(struct{ io.Writer }{to}, io.LimitReader(from, stat.Size), make([]byte, min(stat.Size+1, 1<<20)))
	err = errors.Join(err, unix.UtimesNano(c.stored+path, []unix.Timespec{stat.Atim, stat.Mtim}), unix.Fstat(out, &stat), to.Close())
	e.copied = stamp{stat.Ino, stat.Ctim}
	return cmp.Or(err, c.add(path, e, 0))
}

// lay gives the copy a file as it was proposed earlier.
func (c *privateCopy) lay(earlier intercept.EarlierFile) error {
	path := filepath.Clean(earlier.Path)
	e, above := c.entries[path], c.entries[c.nearestFolder(path)]
	if above.kind != copiedFolder || (e.kind != 0 && e.kind != copiedFile) { // The copy has no place for it.
		return nil
	}
	if e.kind == 0 {
		e = entry{kind: copiedFile, source: c.sourceOf(path)}
	}
	err := os.RemoveAll(c.stored + path)
	if earlier.Deleted {
		for dir := filepath.Dir(path); !slices.Contains(c.tops, dir) && os.Remove(c.stored+dir) == nil; {
			dir = filepath.Dir(dir)
		}
	} else {
		mode := map[bool]fs.FileMode{false: 0o644, true: 0o755}[earlier.Executable]
		onDisk, _ := read(e.source) // What cannot be read stays masked.
		err = errors.Join(err, os.MkdirAll(filepath.Dir(c.stored+path), 0o700), os.WriteFile(c.stored+path, earlier.Content(onDisk.Text), mode))
	}
	e.copied, e.waits = stampOf(c.stored+path), true
	c.entries[path] = e
	return err
}

// nearestFolder returns the last folder above a path that was there at the start.
func (c *privateCopy) nearestFolder(path string) string {
	dir := filepath.Dir(path)
	for c.entries[dir].kind == 0 && dir != "/" {
		dir = filepath.Dir(dir)
	}
	return dir
}

// sourceOf is the resolved path of the real file, which need not exist.
func (c *privateCopy) sourceOf(path string) string {
	if e := c.entries[path]; e.kind == copiedFile {
		return e.source
	}
	dir := c.nearestFolder(path)
	return c.entries[dir].source + path[len(dir):]
}

func (c *privateCopy) mount() (err error) {
	for _, top := range c.tops {
		err = errors.Join(err, os.MkdirAll(c.real+top, 0o700), sandbox.MountFolder(top, c.real+top, false))
	}
	for _, dir := range c.readOnly {
		err = errors.Join(err, sandbox.MountFolder(dir, c.inReal(dir), true))
	}
	for path, e := range c.entries {
		if e.kind == mountedFolder && fspath.Exists(c.stored+path) {
			err = errors.Join(err, sandbox.MountFolder(c.inReal(e.source), c.stored+path, false))
		}
	}
	for _, top := range c.tops {
		err = errors.Join(err, sandbox.MountFolder(c.stored+top, top, false))
	}
	return err
}
