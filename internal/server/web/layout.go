package web

import (
	"fmt"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

// layout is a proposal's diff, and the list of files that leads into it.
type layout struct {
	// Plain says that each block holds the whole diff of a file, as its Heading.
	Plain  bool
	Blocks []block
	Files  []listedFile
}

type listedFile struct {
	change.Path
	// Anchor is empty for a file that has no lines in the diff.
	Anchor string
}

func laidOut(p change.Proposal) layout {
	l := layout{Plain: long(p.Diff)}
	if l.Plain {
		l.Blocks = plainBlocks(p.Diff)
	} else {
		l.Blocks = blocks(p.Diff)
	}
	for _, path := range p.Paths {
		l.Files = append(l.Files, listedFile{Path: path})
	}
	for i, b := range l.Blocks {
		if b.label == "" {
			continue
		}
		// A header may have only the end of a path, which can fit several. They come in the order of Paths.
		n := slices.IndexFunc(l.Files, func(f listedFile) bool {
			noLines := f.Action != "" && f.Added+f.Removed == 0
			return f.Anchor == "" && !noLines && (f.Name == b.label || strings.HasSuffix(f.File, "/"+b.label))
		})
		if n < 0 && p.Kind == change.KindLand { // Its Paths has only the governed files.
			n, l.Files = len(l.Files), append(l.Files, listedFile{Path: change.Path{Name: b.label}})
		}
		if n >= 0 {
			l.Files[n].Anchor = fmt.Sprint("file-", n+1)
			l.Blocks[i].Anchor = l.Files[n].Anchor
		}
	}
	return l
}

// A file's own lines can look like the two names, but then no hunk begins straight after them.
var fileStart = text.LazyRegexp(`\n--- (.*)\n\+\+\+ (.*)\n@@ `)

// plainBlocks cuts a diff before each file, with credentials masked and invisible characters spelled out.
func plainBlocks(unified string) (all []block) {
	rest := "\n" + text.Safe(unified)
	var current block
	from := 0
	for _, at := range fileStart().FindAllStringSubmatchIndex(rest, -1) {
		if at[0] > from {
			current.Heading = rest[from+1 : at[0]]
			all = append(all, current)
		}
		current, from = fileHeader(rest[at[2]:at[3]], rest[at[4]:at[5]]), at[0]
	}
	current.Heading = rest[from+1:]
	return append(all, current)
}
