package config

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

// Set gives a setting a value that is written on one line. key is a top-level one, or one level
// down, as in chat.zulip. It edits the file as text, so every comment and all else stays as it
// was. Where it cannot be sure of that, it changes nothing, and its error has the line to add.
func Set(home Home, key, value string) error {
	if _, err := Load(home, nil); err != nil {
		return err
	}
	return rewrite(home, func(source string) (string, error) {
		edited := withSetting(source, key, value)
		before, _ := without(source, key)
		if after, has := without(edited, key); !has || !reflect.DeepEqual(before, after) {
			return "", change.Errorf(change.ErrConflict, "%s is laid out in a way that cannot be edited safely", home.Settings()).
				Hintf("add this by hand:\n%s: %s", strings.Replace(key, ".", ":\n  ", 1), value)
		}
		_, err := Parse(home, edited, nil)
		return edited, err
	})
}

// without returns all that the settings hold besides one key, and whether they have that.
func without(source, key string) (rest map[string]any, has bool) {
	if yaml.Unmarshal([]byte(source), &rest) != nil {
		return nil, false
	}
	section, name, nested := strings.Cut(key, ".")
	inner, _ := rest[section].(map[string]any)
	if _, has = rest[section]; nested {
		_, has = inner[name]
		delete(inner, name)
	}
	if !nested || len(inner) == 0 {
		delete(rest, section)
	}
	return rest, has
}

var byteOrderMarks = map[string]encoding.Encoding{
	"\uFEFF":   unicode.UTF8BOM,
	"\xFF\xFE": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	"\xFE\xFF": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
}

// rewrite gives edit the settings as plain text, and saves its result with the file's own
// encoding, line ends and permissions.
func rewrite(home Home, edit func(source string) (string, error)) error {
	path, _, err := Follow(home.Settings())
	if err != nil {
		return err
	}
	raw, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	form := encoding.Nop
	for mark, marked := range byteOrderMarks {
		if strings.HasPrefix(string(raw), mark) {
			form = marked
		}
	}
	source, err := form.NewDecoder().String(string(raw))
	if err != nil {
		return err
	}
	// The parser counts each of these as a line's end too, and an edit goes by its numbers.
	if strings.ContainsAny(source, "\u0085\u2028\u2029") {
		return change.Errorf(change.ErrConflict, "%s has a Unicode line separator, so it cannot be edited safely", path).Hintf("replace that with an ordinary line end")
	}
	lineEnd := "\n"
	if strings.Contains(source, "\r\n") {
		lineEnd = "\r\n"
	} else if !strings.Contains(source, "\n") && strings.Contains(source, "\r") {
		lineEnd = "\r"
	}
	edited, err := edit(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(source))
	if err != nil {
		return err
	}
	if edited, err = form.NewEncoder().String(strings.ReplaceAll(edited, "\n", lineEnd)); err != nil {
		return err
	}
	return renameio.WriteFile(path, []byte(edited), 0o600, renameio.WithExistingPermissions(), renameio.WithTempDir(filepath.Dir(path)))
}

// withSetting returns "" if it cannot make the edit.
func withSetting(source, setting, value string) string {
	var doc yaml.Node
	if yaml.Unmarshal([]byte(source), &doc) != nil || len(doc.Content) == 0 {
		return ""
	}
	lines := strings.Split(strings.TrimSuffix(source, "\n"), "\n")
	top, name, nested := strings.Cut(setting, ".")
	line := name + ": " + value
	key, section := child(doc.Content[0], top)
	oldKey, old := child(section, name)
	switch {
	case key == nil && !nested:
		lines = append(lines, "", top+": "+value)
	case !nested:
		lines = replaceEntry(lines, key, top+": "+value)
	case key == nil:
		lines = append(lines, "", top+":", "  "+line)
	case len(section.Content) == 0: // nothing, null or {}
		lines[key.Line-1] = strings.Repeat(" ", key.Column-1) + top + ":" + comment(lines[key.Line-1])
		lines = slices.Insert(lines, key.Line, strings.Repeat(" ", key.Column+1)+line)
	case section.Style&yaml.FlowStyle != 0 && old == nil:
		opening := []rune(lines[section.Line-1])
		lines[section.Line-1] = string(opening[:section.Column]) + line + ", " + string(opening[section.Column:])
	case section.Style&yaml.FlowStyle != 0:
		return ""
	case old == nil:
		lines = slices.Insert(lines, key.Line, strings.Repeat(" ", section.Content[0].Column-1)+line)
	default:
		lines = replaceEntry(lines, oldKey, line)
	}
	return strings.Join(lines, "\n") + "\n"
}

func child(mapping *yaml.Node, name string) (key, value *yaml.Node) {
	for i := 0; mapping != nil && i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == name {
			return mapping.Content[i], mapping.Content[i+1]
		}
	}
	return nil, nil
}

// replaceEntry puts line in place of key's entry, and keeps the entry's comments below it.
func replaceEntry(lines []string, key *yaml.Node, line string) []string {
	indent := strings.Repeat(" ", key.Column-1)
	kept, end := []string{indent + line + comment(lines[key.Line-1])}, key.Line
	for ; end < len(lines); end++ {
		words := strings.TrimSpace(lines[end])
		switch {
		case words == "" || words[0] == '#':
			kept = append(kept, lines[end])
		case !strings.HasPrefix(lines[end], indent+" ") && words[0] != '}':
			return slices.Replace(lines, key.Line-1, end, kept...)
		case comment(lines[end]) != "":
			kept = append(kept, indent+"  "+strings.TrimSpace(comment(lines[end])))
		}
	}
	return slices.Replace(lines, key.Line-1, end, kept...)
}

var lineComment = text.LazyRegexp(`^(?:"(?:[^"\\]|\\.)*"|'[^']*'|[^"'])*?(\s+#.*)$`)

// comment returns what a line ends in, with the spaces before it.
func comment(line string) string {
	if m := lineComment().FindStringSubmatch(line); m != nil {
		return m[1]
	}
	return ""
}
