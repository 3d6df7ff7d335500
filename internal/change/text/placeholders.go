package text

import (
	"fmt"
	"strings"
)

const maskOpening = "[masked"

// Placeholders is a text for a person to edit, in which each credential is masked in a way that can be undone.
type Placeholders struct {
	Text string
	// pairs has each placeholder, and then its credential. ownPairs has those that Mask finds in the text itself.
	pairs, ownPairs []string
}

// MaskForEditing is Mask with a placeholder of its own for each credential, such as [masked #120]. The number is the
// credential's place in s, so that it means the same if more secrets have become known by the time it is restored.
// It also masks the credentials of an earlier version, since s may have lost the name by which one is known.
func MaskForEditing(s, earlier string) (p Placeholders) {
	// The writer of s must not be able to plant a placeholder, and so have a credential copied there.
	marks := "#"
	for strings.Contains(s, maskOpening+" "+marks) {
		marks += marks
	}
	standIn := func(place int, credential string) string {
		placeholder := fmt.Sprintf("%s %s%d]", maskOpening, marks, place)
		p.pairs = append(p.pairs, placeholder, credential)
		return placeholder
	}
	p.Text = mask(s, true, func(c Credential) string { return standIn(c.Start, s[c.Start:c.End]) })
	p.ownPairs = p.pairs
	for _, c := range Credentials(earlier) {
		if credential := earlier[c.Start:c.End]; len(credential) >= longCredential && strings.Contains(p.Text, credential) {
			p.Text = strings.ReplaceAll(p.Text, credential, standIn(len(s)+c.Start, credential))
		}
	}
	return p
}

// Hide masks the text's credentials in another version of it, wherever they stand and however short they are.
func (p Placeholders) Hide(version string) string {
	var pairs []string
	for i := 1; i < len(p.pairs); i += 2 {
		pairs = append(pairs, p.pairs[i], Masked)
	}
	return strings.NewReplacer(pairs...).Replace(Mask(version))
}

// Restore puts the credentials back into an edited text. whole is false if the edit has damaged a placeholder,
// made one up, or brought one from another text.
func (p Placeholders) Restore(edited string) (restored string, whole bool) {
	opening := maskOpening
	if len(p.pairs) == 0 { // Nothing can have been damaged, so a plain [masked] is only a word.
		opening += " #"
	}
	restore := strings.NewReplacer(p.pairs...).Replace
	restored = restore(edited)
	return restored, strings.Count(restored, opening) <= strings.Count(restore(p.Text), opening)
}

// Exposes reports whether Mask would show a credential that it hid before the edit, as when a short one has lost its name.
func (p Placeholders) Exposes(edited string) bool {
	if len(p.ownPairs) == 0 {
		return false
	}
	restored := strings.NewReplacer(p.ownPairs...).Replace(edited)
	return strings.Count(Mask(restored), maskOpening) < strings.Count(Mask(edited), maskOpening)
}
