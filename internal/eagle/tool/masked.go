package tool

import (
	"context"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/target/files/edit"
)

// edit proposes what a model wrote, having seen only the masked file.
func (s Set) edit(ctx context.Context, title string, why Why, e change.Edit) (string, error) {
	reach, err := s.reach(ctx)
	if err != nil {
		return "", err
	}
	e, found, err := s.realEdit(ctx, reach, why, e)
	if err != nil {
		return "", err
	}
	path, file := found.Path, found.Before
	rel, inWorkspace := change.Within(reach.Workspace.Dir, path.File)
	if !inWorkspace || s.Gate.Policy().Holds(path.File) {
		return s.proposeFile(ctx, title, why, e)
	}
	after, err := edit.Text(path.Name, file, e)
	if err != nil {
		return "", err
	}
	req, err := s.Workspaces.Edit(ctx, reach.Workspace.Name, rel, after)
	if err != nil {
		return "", err
	}
	return s.propose(ctx, title, why, req)
}

// realEdit returns the edit as it applies to the real file, and that file's Path and Before if it can be read.
func (s Set) realEdit(ctx context.Context, reach Files, why Why, e change.Edit) (_ change.Edit, found change.FileChange, _ error) {
	path, file, unreadable := reach.load(e.Path)
	if path.File == "" {
		return e, found, unreadable
	}
	if e.Path = path.Spellings()[0]; unreadable != nil {
		return e, found, nil //nolint:nilerr // The gate refuses a file that cannot be read, and records that.
	}
	soFar, err := s.soFar(ctx, why, path, file)
	if err != nil {
		return e, found, err
	}
	if e, err = unmasked(path.Name, soFar, e); e.Base != "" {
		e.Base = file.Digest()
	}
	return e, change.FileChange{Path: path, Before: file}, err
}

func unmasked(name string, file change.Version, e change.Edit) (change.Edit, error) {
	if text.Mask(file.Text) == file.Text {
		return e, nil
	}
	if err := text.KeepsCredentials(file.Text, e.Content, e.Old, e.New); err != nil {
		return e, change.Errorf(change.ErrInvalid, "%v in %s", err, name).Hintf("use old and new on text that leaves the masked value out, or append")
	}
	if e.Old != nil && e.New != nil && e.Content == nil {
		content, err := replaceVisible(name, file.Text, *e.Old, *e.New)
		if err != nil {
			return e, err
		}
		e.Old, e.New, e.Content = nil, nil, &content
	}
	e.Base = file.Digest()
	return e, nil
}

// replaceVisible replaces old where it stands outside the credentials, so that neither a
// match nor a count tells what they hold.
func replaceVisible(name, content, old, replacement string) (string, error) {
	credentials, blanked := text.Credentials(content), []byte(content)
	for _, c := range credentials {
		clear(blanked[c.Start:c.End])
	}
	visible := string(blanked)
	if strings.Contains(visible, "\r\n") && strings.Contains(visible, text.ToCRLF(old)) {
		old, replacement = text.ToCRLF(old), text.ToCRLF(replacement)
	}
	at := strings.Index(visible, old)
	switch {
	case at < 0 || strings.Contains(old, "\x00") || !strings.Contains(text.Mask(content), old):
		return "", change.Errorf(change.ErrInvalid, "the old text does not occur in %s", name).Hintf("read the file again, and copy the text exactly, with its spaces")
	case at != strings.LastIndex(visible, old):
		return "", change.Errorf(change.ErrInvalid, "the old text occurs more than once in %s", name).Hintf("take in more of the text around it")
	}
	after := content[:at] + replacement + content[at+len(old):]
	// A value that is remembered now may not be after a restart, so it must stay known by its name too.
	still := text.ByPattern(after)
	for _, c := range text.ByPattern(content) {
		if c.Start > at {
			c.Start, c.End = c.Start+len(replacement)-len(old), c.End+len(replacement)-len(old)
		}
		if !slices.ContainsFunc(still, func(s text.Credential) bool { return s.Start <= c.Start && s.End >= c.End }) {
			return "", change.Errorf(change.ErrInvalid, "the edit would unmask a credential in %s", name).Hintf("leave the text around a masked value as it is")
		}
	}
	return after, nil
}
