// Package amend works out the request that takes a proposal's place when the owner edits it, or leaves
// some of it out. It does no I/O. Start reading at Parts, and go on to Apply in apply.go.
package amend

import (
	"slices"
	"strconv"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/diff"
	"aerie/internal/change/text"
)

// The names of the parts that are scripts.
const (
	Script     = "sql"
	DownScript = "down"
)

// Part is a file or a script of a proposal. A move is one part. Its JSON form is public.
type Part struct {
	Name   string        `json:"name" doc:"A file as root:path, or sql or down for a script"`
	File   string        `json:"file,omitempty" doc:"A file's absolute path"`
	Action change.Action `json:"action,omitempty"`
	Text   *string       `json:"text,omitempty" doc:"What it would hold, with plain line ends and a placeholder for each credential. Missing if it is deleted, or is not text"`
	Hunks  []string      `json:"hunks,omitempty" doc:"The hunks of its diff, if it has several"`

	// file is the change, in which a script stands as a file that is made. movedFrom is the other end of a move.
	file      change.FileChange
	movedFrom []change.FileChange
	compared  diff.File
	mask      text.Placeholders
}

// Check says why a proposal cannot be edited, if it cannot.
func Check(p change.Proposal) error {
	refuse := func(what string) *change.Error {
		return change.Errorf(change.ErrConflict, "proposal %d cannot be edited, since it %s", p.ID, what)
	}
	switch {
	case p.State != change.Pending && p.SupersededBy != 0:
		return refuse("is "+p.Standing()).Hintf("see what took its place: aerie show %d", p.SupersededBy)
	case p.State.Retryable():
		return refuse("is "+p.Standing()).Hintf("propose it again, and edit that: aerie retry %d", p.ID)
	case p.State != change.Pending:
		return refuse("is "+p.Standing()).Hintf("see how it ended: aerie show %d", p.ID)
	case p.Observed:
		return refuse("shows what is on disk already").Hintf("edit the file itself, and a new card follows")
	case p.Reverses():
		return refuse("takes back earlier changes").Hintf("reject it, and rewind only the files that you want")
	case p.Quiet || !slices.Contains([]change.Kind{change.KindFiles, change.KindSet, change.KindSQL}, p.Kind):
		return refuse("is no edit of files or SQL").Hintf("reject it, and give what you want as the reason")
	}
	return nil
}

// Parts lists those of a proposal that has its Body.
func Parts(p change.Proposal) (parts []Part) {
	files := slices.Clone(p.Files)
	compared, _ := diff.Describe(files, diff.ByName)
	byIndex := map[int]diff.File{}
	for _, c := range compared {
		byIndex[c.Index] = diff.File(c)
	}
	for i, f := range files {
		if f.Path.MovedTo != "" {
			continue
		}
		part := Part{Name: f.Path.Name, File: f.Path.File, Action: f.Action(), file: f}
		if f.Path.MovedFrom != "" {
			part.movedFrom = []change.FileChange{files[change.IndexOf(files, f.Path.MovedFrom)]}
		}
		if c, isText := byIndex[i]; isText && f.After.Exists && f.After.Mode != change.Symlink {
			part.compared = c
			part.showText()
		}
		parts = append(parts, part)
	}
	for _, script := range [][2]string{{Script, p.Again.SQL}, {DownScript, p.Again.Down}} {
		if script[1] != "" {
			part := Part{Name: script[0], file: change.FileChange{After: change.Holding(script[1])}}
			part.showText()
			parts = append(parts, part)
		}
	}
	return parts
}

func (p *Part) showText() {
	p.mask = text.MaskForEditing(p.file.After.Text, p.compared.Before.Text)
	p.Text = new(plain(p.mask.Text))
	if len(slices.Collect(p.compared.Hunks())) < 2 { // There is nothing to choose from.
		return
	}
	safe := p.compared
	safe.Before.Text, safe.After.Text = text.Reveal(p.mask.Hide(safe.Before.Text)), text.Reveal(p.mask.Hide(safe.After.Text))
	for hunk := range safe.Hunks() {
		p.Hunks = append(p.Hunks, hunk.String())
	}
}

// plain is a text as a browser or an editor gives it back: without a byte order mark, and with one kind of line end.
func plain(s string) string {
	return strings.ReplaceAll(text.ToLF(strings.TrimPrefix(s, "\uFEFF")), "\r", "\n")
}

var lineEnd = text.LazyRegexp(`\r\n?|\n`)

// savedLike gives a plain text the byte order mark and the line ends of the one that it was edited from.
// A line that was kept has its own end, and a new one has that of the line which it replaces or follows.
func savedLike(original, edited string) string {
	var b strings.Builder
	if strings.HasPrefix(original, "\uFEFF") && edited != "" {
		b.WriteString("\uFEFF")
	}
	ends, end := lineEnd().FindAllString(original, -1), "\n"
	if len(ends) > 0 {
		end = ends[0]
	}
	for _, mark := range diff.NewDiffer().Compare("", change.Holding(plain(original)), change.Holding(edited)).Marks {
		if mark != '+' && len(ends) > 0 {
			end, ends = ends[0], ends[1:]
		}
		if mark != '-' {
			line, rest, ended := strings.Cut(edited, "\n")
			b.WriteString(line)
			if edited = rest; ended {
				b.WriteString(end)
			}
		}
	}
	return b.String()
}

// Find returns the places of the parts that a name stands for. The name is that of a part, the end of a file's path,
// or the end of a folder's, in any letter case. It must fit only one file or folder.
func Find(parts []Part, name string) ([]int, error) {
	if i := slices.IndexFunc(parts, func(p Part) bool { return p.Name == name }); i >= 0 {
		return []int{i}, nil
	}
	ending := "/" + strings.Trim(strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(name), "./"), "~/"), "/") + "/"
	var found []int
	var meant, all []string
	for i, p := range parts {
		all = append(all, p.Name)
		root, inRoot, _ := strings.Cut(p.Name, ":")
		for _, path := range []string{strings.TrimSuffix(root+"/"+inRoot, "/"), p.File} {
			path = "/" + strings.TrimPrefix(strings.ToLower(path), "/") + "/"
			if at := strings.LastIndex(path, strings.Replace(ending, ":", "/", 1)); at >= 0 {
				found, meant = append(found, i), append(meant, path[:at])
				break
			}
		}
	}
	if len(found) == 0 {
		return nil, change.Errorf(change.ErrInvalid, "the proposal has no file %s", name).Hintf("it has %s", few(all))
	}
	if len(slices.Compact(meant)) > 1 {
		var fitting []string
		for _, i := range found {
			fitting = append(fitting, all[i])
		}
		return nil, change.Errorf(change.ErrInvalid, "%s fits %s", name, few(fitting)).Hintf("give more of its path")
	}
	return found, nil
}

func few(names []string) string {
	const most = 10
	if len(names) > most {
		names = append(names[:most:most], strconv.Itoa(len(names)-most)+" more")
	}
	return text.List(names, "and")
}
