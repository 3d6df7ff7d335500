package tool

import (
	"context"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

// edit proposes what a model wrote, having seen only the masked file.
func (s Set) edit(ctx context.Context, title string, why Why, e change.Edit) (string, error) {
	// A file that cannot be read is left to the gate, which refuses it and records that.
	path, file, err := s.load(e.Path)
	if err != nil || text.Mask(file.Text) == file.Text {
		return s.proposeFile(ctx, title, why, e)
	}
	if err := text.KeepsCredentials(file.Text, e.Content, e.Old, e.New); err != nil {
		return "", change.Errorf(change.ErrInvalid, "%v in %s", err, path.Name).Hintf("use old and new on text that leaves the masked value out, or append")
	}
	if e.Old != nil && e.New != nil && e.Content == nil {
		content, err := replaceVisible(path.Name, file.Text, *e.Old, *e.New)
		if err != nil {
			return "", err
		}
		e.Old, e.New, e.Content = nil, nil, &content
	}
	e.Base = file.Digest()
	return s.proposeFile(ctx, title, why, e)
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
	still := text.Credentials(after)
	for _, c := range credentials {
		if c.Start > at {
			c.Start, c.End = c.Start+len(replacement)-len(old), c.End+len(replacement)-len(old)
		}
		if !slices.ContainsFunc(still, func(s text.Credential) bool { return s.Start <= c.Start && s.End >= c.End }) {
			return "", change.Errorf(change.ErrInvalid, "the edit would unmask a credential in %s", name).Hintf("leave the text around a masked value as it is")
		}
	}
	return after, nil
}
