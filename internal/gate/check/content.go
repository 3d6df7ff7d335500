package check

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/change"
)

// Content names the findings about a file that no diff shows.
const Content = "content"

// harmless has the types of file that hold neither code nor other files, by the extensions that they may have.
var harmless = map[string][]string{
	"image/":          {".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".ico"},
	"font/":           {".ttf", ".otf", ".ttc", ".woff", ".woff2"},
	"audio/":          {".mp3", ".wav", ".aiff", ".mid"},
	"video/":          {".mp4", ".m4a", ".webm", ".avi"},
	"application/ogg": {".ogg", ".oga", ".opus"},
	"application/pdf": {".pdf"},
}

// Texts returns those of the files that the other checks can read, and what there is to say of the rest.
func Texts(files []change.FileChange, judge func(paths ...string) change.Verdict) (texts []change.FileChange, found []change.Finding) {
	for _, f := range files {
		if asText, ok := f.AsText(); ok {
			texts = append(texts, asText)
		} else if f.After.Exists {
			found = append(found, unreadable(f, judge(f.Path.Spellings()...))...)
		}
	}
	return texts, found
}

// unreadable judges a file that is to hold what no diff shows. One that was text, or whose name promises
// text, is refused, or one stray byte would take a prompt past every check.
func unreadable(f change.FileChange, v change.Verdict) []change.Finding {
	content, extension := change.ContentOf(f.After), strings.ToLower(filepath.Ext(f.Path.File))
	mustBeRead := v.ReadByAerie || len(v.Validate) > 0 || (f.Before.Text != "" && f.Before.IsText())
	namedAsText := (extension == ".md" || settingsFormat(f.Path) != "") && !strings.EqualFold(filepath.Ext(f.Path.MovedFrom), extension)
	if mustBeRead || (namedAsText && content.Type != "text/plain") {
		return one(change.LevelError, Content, "%s", change.WithHint(cmp.Or(change.CheckEncoding(f.Path.Name, f.After.Text), change.CheckText(f.Path.Name, f.After.Text))))
	}
	for kind, extensions := range harmless {
		if strings.HasPrefix(content.Type, kind) && slices.Contains(extensions, extension) && f.After.Mode == change.Plain {
			return nil
		}
	}
	what := "a program, compiled code or an archive"
	switch {
	case content.Type == "text/plain":
		what = fmt.Sprintf("text of more than %d MiB", change.MaxTextBytes>>20)
	case f.After.Mode == change.Executable:
		what = "a program"
	case !strings.HasPrefix(content.Type, "application/") || content.Type == change.Unknown:
		what = "not text, and not what its name says or of no known kind"
	}
	return one(change.LevelWarning, Content, "%s is %s (%s), so no diff shows what it does", f.Path.Name, what, content.Type)
}
