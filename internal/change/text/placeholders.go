package text

import (
	"fmt"
	"strings"
)

const maskOpening = "[masked"

// Placeholders is a text for a person to edit, in which each credential is masked in a way that can be undone.
type Placeholders struct {
	Text string
	// pairs has each placeholder, and then its credential.
	pairs []string
}

// MaskForEditing is Mask with a placeholder of its own for each credential, such as [masked #120]. The number is the
// credential's place in s, so that it means the same if more secrets have become known by the time it is restored.
func MaskForEditing(s string) (p Placeholders) {
	// The writer of s must not be able to plant a placeholder, and so have a credential copied there.
	marks := "#"
	for strings.Contains(s, maskOpening+" "+marks) {
		marks += marks
	}
	p.Text = mask(s, true, func(c Credential) string {
		placeholder := fmt.Sprintf("%s %s%d]", maskOpening, marks, c.Start)
		p.pairs = append(p.pairs, placeholder, s[c.Start:c.End])
		return placeholder
	})
	return p
}

// Restore puts the credentials back into an edited text. whole is false if the edit has damaged a placeholder, or made one up.
func (p Placeholders) Restore(edited string) (restored string, whole bool) {
	if len(p.pairs) == 0 {
		return edited, true
	}
	restore := strings.NewReplacer(p.pairs...).Replace
	restored = restore(edited)
	return restored, strings.Count(restored, maskOpening) <= strings.Count(restore(p.Text), maskOpening)
}
