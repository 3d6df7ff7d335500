package wiki

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

const pieceBytes = 8 << 10

// piece is a note, or part of a long one, with its credentials masked.
type piece struct {
	note, text, digest string
	part, parts        int
	modified           time.Time
}

func inWiki(rel string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(strings.ToLower(rel), folder) })
}

// changed returns the pieces that are not known, oldest first, and the digests of those that are.
// A note that cannot be read now is in neither, so it is taken up once it can be.
func (in *Ingest) changed(ctx context.Context, dir string, known map[string]bool) (waiting []piece, done []string, err error) {
	vault := os.DirFS(dir)
	err = fs.WalkDir(vault, ".", func(rel string, entry fs.DirEntry, err error) error {
		switch {
		case ctx.Err() != nil || rel == ".":
			return errors.Join(err, context.Cause(ctx))
		case entry.IsDir() && (err != nil || strings.HasPrefix(entry.Name(), ".") || inWiki(rel+"/")):
			return fs.SkipDir
		case !entry.Type().IsRegular() || strings.HasPrefix(entry.Name(), ".") || !strings.EqualFold(path.Ext(rel), ".md"):
			return nil
		}
		if v := in.Gate.Judge(filepath.Join(dir, rel)); v.Hidden || v.Barred != "" {
			return nil
		}
		for _, p := range pieces(vault, rel) {
			if known[p.digest] {
				done = append(done, p.digest)
			} else {
				waiting = append(waiting, p)
			}
		}
		return nil
	})
	if err != nil {
		return nil, nil, fmt.Errorf("look for notes in %s: %w", dir, err)
	}
	slices.SortStableFunc(waiting, func(a, b piece) int { return a.modified.Compare(b.modified) })
	return waiting, done, nil
}

// pieces cuts a note at line ends, so that adding to a long one leaves its earlier pieces known.
func pieces(vault fs.FS, rel string) (all []piece) {
	info, err := fs.Stat(vault, rel)
	if err != nil || info.Size() > change.MaxTextBytes {
		return nil
	}
	content, err := fs.ReadFile(vault, rel)
	if err != nil || change.CheckText(rel, string(content)) != nil {
		return nil
	}
	for rest := text.Safe(strings.TrimPrefix(string(content), "\uFEFF")); strings.TrimSpace(rest) != ""; {
		end := len(rest)
		if end > pieceBytes {
			if end = strings.LastIndexByte(rest[:pieceBytes], '\n') + 1; end == 0 {
				end = pieceBytes
			}
			for !utf8.RuneStart(rest[end]) {
				end--
			}
		}
		digest := fmt.Sprintf("%x", sha256.Sum256([]byte(rel+"\x00"+rest[:end])))
		all, rest = append(all, piece{note: Root + ":" + rel, text: rest[:end], digest: digest, part: len(all) + 1, modified: info.ModTime()}), rest[end:]
	}
	for i := range all {
		all[i].parts = len(all)
	}
	return all
}

func readLedger(file string) (map[string]bool, error) {
	content, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read which notes are in the wiki: %w", err)
	}
	known := map[string]bool{}
	for digest := range strings.FieldsSeq(string(content)) {
		known[digest] = true
	}
	return known, nil
}
