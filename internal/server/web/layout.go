package web

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"

	"aerie/internal/change"
	"aerie/internal/change/diff"
	"aerie/internal/change/text"
)

// layout is a proposal's diff, and the list of files that leads into it.
type layout struct {
	// Plain says that each block holds the whole diff of a file, as its Heading.
	Plain bool
	// Blocks is empty for a diff that exists only as text.
	Blocks []block
	Files  []listedFile
}

type listedFile struct {
	change.Path
	// From names the file that it moves from.
	From string
	// Anchor is empty for a file that has no lines in the diff.
	Anchor string
	// Pictures are those of "before" and "after" that a browser can show.
	Pictures []string
}

// laidOut takes a proposal with its diff and its Body.
func laidOut(p change.Proposal) layout {
	l, files := layout{Plain: long(p.Diff)}, slices.Concat(p.Files, p.OtherFiles)
	if p.Wording.OnlyText || len(files) == 0 || p.Again.Activation != nil {
		for _, path := range p.Paths {
			l.Files = append(l.Files, listedFile{Path: path})
		}
		return l
	}
	compared, _ := diff.Describe(files, diff.ByName)
	anchors, markUntil := map[int]string{}, time.Now().Add(time.Second)
	for _, one := range compared {
		f := diff.File(one)
		if strings.Trim(f.Marks, " ") == "" {
			continue
		}
		anchors[f.Index] = fmt.Sprint("file-", f.Index+1)
		if l.Plain {
			l.Blocks = append(l.Blocks, block{Anchor: anchors[f.Index], Heading: text.Safe(f.String())})
			continue
		}
		remark := map[change.Action]string{change.Create: " (new)", change.Delete: " (deleted)"}[change.FileChange{Before: f.Before, After: f.After}.Action()]
		l.Blocks = append(append(l.Blocks, block{File: text.Safe(f.Label) + remark, Anchor: anchors[f.Index]}), blocks(f, markUntil)...)
	}
	for i := range files {
		if f, from := diff.Joined(files, i); f.Path.File != "" && f.Path.MovedTo == "" {
			l.Files = append(l.Files, listedFile{Path: f.Path, From: from.Name, Anchor: anchors[i], Pictures: pictures(files[i])})
		}
	}
	return l
}

func pictures(f change.FileChange) (sides []string) {
	if f.Path.Content.Type != "" && change.ContentOf(f.Before).IsPicture() {
		sides = append(sides, "before")
	}
	if f.After.Exists && f.Path.Content.IsPicture() {
		sides = append(sides, "after")
	}
	return sides
}

// picture serves one side of a proposal's file, if that is a picture. Nothing else is served, since a
// browser might run it.
func (s *Site) picture(w http.ResponseWriter, r *http.Request) {
	var version change.Version
	file := r.URL.Query().Get("file")
	err := change.CheckEncoding("the file's name", file)
	if err == nil {
		version, err = s.Gate.Side(r.Context(), number(r, "id"), file, chi.URLParam(r, "side") == "after")
	}
	content := change.ContentOf(version)
	if err == nil && !content.IsPicture() {
		err = change.Errorf(change.ErrNotFound, "the proposal has no such picture")
	}
	if err != nil {
		s.fail(w, r, err)
		return
	}
	w.Header().Set("Content-Type", content.Type)
	_, _ = io.WriteString(w, version.Text) // A browser that has left needs no answer.
}
