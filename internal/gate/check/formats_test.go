package check_test

import (
	"testing"

	_ "aerie/internal/agents/known" // It registers the agents' own formats.
	"aerie/internal/gate/check"
	"aerie/internal/platform/assert"
)

func TestJSON5AndTOML(t *testing.T) {
	for _, c := range []struct{ name, after, want string }{
		{"openclaw.json", "\uFEFF// Mine.\r\n{a: 'b', c: [0xFF, .5,], /* é */ 'd': +1,}\r\n", ""},
		{"openclaw.json", "{\n  a: 'b'\n  c: 1,\n}\n", "error: openclaw.json would not be valid JSON5: line 3"},
		{"openclaw.json", "{\n  a: 1,\n  b: 'open,\n}\n", "JSON5: line 3"},
		{"a.json5", "{\n  a: {\n", "JSON5: line 3"},
		{"a.json", "{a: 1}", "would not be valid JSON:"},
		{"a.toml", "\uFEFF[model]\r\nname = \"é\" # Mine.\r\nat = 2026-01-01\r\n", ""},
		{"a.toml", "[model]\nname = unquoted\n", "error: a.toml would not be valid TOML: line 2"},
		{"a.toml", "a = 1\na = 2\n", "would not be valid TOML"},
	} {
		expect(t, check.Syntax, file(c.name, "", c.after), c.want)
	}
	expect(t, check.Syntax, file("a.toml", "a =\n", "a =\nb = 1\n"), "note: a.toml already was not")
	assert.Equal(t, check.ChangedKeys(file("openclaw.json", "{a: {b: 1, c: 2}}", "// Mine.\n{a: {b: 1, c: 3,}}"))[0], "a.c")
	assert.Equal(t, check.ChangedKeys(file("a.toml", "[a]\nb = 1\n", "[a]\nb = 2\n"))[0], "a.b")
}

func TestFrontMatter(t *testing.T) {
	const good = "---\nname: a\ndescription: About notes.\n---\nText.\n"
	for _, c := range []struct{ name, before, after, want string }{
		{"a/SKILL.md", "", good, ""},
		{"a/SKILL.md", "", "\uFEFF---\r\nname: a\r\ndescription: >\r\n  Use when: taking notes\r\n---\r\n", ""},
		{"a/SKILL.md", good, "---\nname: a\ndescription: Use when: taking notes\n---\n", "error: a/SKILL.md would not be valid front matter: line 3"},
		{"a/SKILL.md", good, "---\nname: a\ndescription: Notes.\nText.\n", "no second line of ---"},
		{"a/SKILL.md", good, "---\nname: a\n---\n", "warning: a/SKILL.md has no description"},
		{"a/SKILL.md", good, "\n" + good, "warning: a/SKILL.md has no description in front matter at its very top"},
		{"a/SKILL.md", "Text.\n", "More text.\n", "note: a/SKILL.md already had no description"},
		{"a/skill.md", "", good, "a skill's file is named SKILL.md"},
		{".claude/agents/a.md", "", "---\ndescription: Bakes.\n---\n", "has no name"},
		{".claude/commands/a.md", "", "Do it.\n", ""},
		{".claude/commands/git/a.md", "", "---\ndescription: Use when: asked\n---\n", "would not be valid front matter: line 2"},
		{".claude/agents/team/a.md", "", "---\ndescription: Bakes.\n---\n", "has no name"},
		{".claude/commands/a.md", "", "---\nargument-hint: [number] [priority]\n---\n", ""},
		{"a/SKILL.md", "", "---\nargument-hint: [file] [format]\ndescription: Converts.\n---\n", ""},
		{"notes.md", "", "---\nA rule: then: text\n", ""},
	} {
		expect(t, check.FrontMatter, file(c.name, c.before, c.after), c.want)
	}
}
