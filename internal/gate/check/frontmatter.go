package check

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

// FrontMatterFolder is a folder, at any depth under another, whose Markdown files an agent reads with their front matter.
type FrontMatterFolder struct {
	Under, Name string
	// Needs has the keys without which the agent skips a file.
	Needs []string
}

var frontMatterFolders []FrontMatterFolder

// RegisterFrontMatter has FrontMatter read these folders too. The package that knows the agents calls it from an init function.
func RegisterFrontMatter(folders ...FrontMatterFolder) {
	frontMatterFolders = append(frontMatterFolders, folders...)
}

// FrontMatter refuses a skill, subagent or command whose front matter does not parse, and warns of a
// skill or subagent that its agent would skip without a word.
func FrontMatter(_ context.Context, f change.FileChange) []change.Finding {
	name := filepath.Base(f.Path.File)
	isSkill := strings.EqualFold(name, "SKILL.md")
	folder := slices.IndexFunc(frontMatterFolders, func(folder FrontMatterFolder) bool { return folder.holds(f.Path) })
	if !f.After.Exists || (!isSkill && folder < 0) {
		return nil
	}
	if found := parses(f, "front matter", frontMatterFault); found != nil {
		found[0].Check = "skill"
		return found
	}
	var needed []string
	switch {
	case isSkill && name != "SKILL.md" && !f.Before.Exists:
		return one(change.LevelWarning, "skill", "%s would be skipped where letter case counts, since a skill's file is named SKILL.md", f.Path.Name)
	case folder >= 0 && frontMatterFolders[folder].Needs != nil:
		needed = frontMatterFolders[folder].Needs
	case isSkill:
		needed = []string{"description"}
	}
	lacks := func(source string) int {
		matter, _ := frontMatter(source)
		t, _ := readTree("YAML", matter) // What does not parse has no keys.
		return slices.IndexFunc(needed, func(key string) bool { v := t.root.at(key); return v == nil || strings.TrimSpace(v.text) == "" })
	}
	missing := lacks(f.After.Text)
	switch {
	case missing < 0:
		return nil
	case f.Before.Exists && lacks(f.Before.Text) >= 0:
		return one(change.LevelNote, "skill", "%s already had no %s in front matter at its very top", f.Path.Name, needed[missing])
	}
	return one(change.LevelWarning, "skill", "%s has no %s in front matter at its very top, so the agent may skip it", f.Path.Name, needed[missing])
}

// holds reports whether a file is Markdown at any depth in the folder, or is linked from there.
func (f FrontMatterFolder) holds(path change.Path) bool {
	return hasExtension(path, ".md") && slices.ContainsFunc(append(path.Spellings(), path.File), func(file string) bool {
		_, inside, found := strings.Cut(file, "/"+f.Under+"/")
		// A plugin has such folders too. One of that name inside a skill is the skill's own.
		ofPlugin := filepath.Base(filepath.Dir(inside)) == f.Name && !strings.Contains("/"+inside, "/skills/")
		return found && (strings.Contains(file, "/"+f.Under+"/"+f.Name+"/") || ofPlugin)
	})
}

// argumentHint is how a command or a skill names several arguments. It is no YAML, and is read all the same.
var argumentHint = text.LazyRegexp(`(?m)^argument-hint:[ \t]*\[.*\].*$`)

// frontMatter returns the YAML between the first two lines of dashes, after an empty line that keeps
// its lines' numbers. closed is false if the second is missing.
func frontMatter(source string) (matter string, closed bool) {
	first, rest, _ := strings.Cut(text.ToLF(strings.TrimPrefix(source, bom)), "\n")
	if strings.TrimSpace(first) != "---" {
		return "", true
	}
	length := 0
	for line := range strings.Lines(rest) {
		if strings.TrimRight(line, " \t\n") == "---" {
			return "\n" + argumentHint().ReplaceAllString(rest[:length], "argument-hint:"), true
		}
		length += len(line)
	}
	return "", false
}

func frontMatterFault(source string) *fault {
	matter, closed := frontMatter(source)
	if !closed {
		return &fault{1, 1, "no second line of --- ends it"}
	}
	f := explainedYAMLFault(matter)
	if f != nil && strings.Contains(f.cause, "mapping values") {
		f.cause += "; text with a colon in it needs quotes"
	}
	return f
}

// Description returns that of a skill, from the text of its SKILL.md.
func Description(source string) string { return frontMatterText(source, "description") }

// SkillName returns the name that a skill gives itself there.
func SkillName(source string) string { return frontMatterText(source, "name") }

func frontMatterText(source, key string) string {
	matter, _ := frontMatter(source)
	t, _ := readTree("YAML", matter) // What does not parse has no keys.
	if v := t.root.at(key); v != nil {
		return v.text
	}
	return ""
}
