package known

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/platform/assert"
	"aerie/internal/target/files/edit"
)

// place makes an agent's folder with these files, given as pairs of a name and a text.
func place(t *testing.T, pairs ...string) Place {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	p := Place{Dir: t.TempDir()}
	for i := 0; i < len(pairs); i += 2 {
		path := filepath.Join(p.Dir, pairs[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(pairs[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return p
}

// outcome returns what one conversation's calls make of their file, or else the first error.
func outcome(a *Agent, p Place, tool string, inputs ...string) string {
	var file change.Version
	for i, input := range inputs {
		accesses, err := a.Tools[tool](Call{Tool: tool, Input: []byte(input), Dir: p.Dir, Place: p})
		if err != nil {
			return "error: " + err.Error()
		}
		if i == 0 {
			file, _ = ReadFile(filepath.Join(p.Dir, strings.TrimPrefix(accesses[0].Path, p.Dir)))
		}
		edits, err := accesses[0].Edits()
		for _, e := range edits {
			if err == nil {
				file, err = edit.Text("it", file, e.Change())
			}
		}
		if err != nil {
			return "error: " + err.Error()
		}
	}
	return file.Text
}

func TestMemoryCallsAddUp(t *testing.T) {
	add := func(entry string) string { return fmt.Sprintf(`{"action": "add", "content": %q}`, entry) }
	for _, c := range []struct {
		before string
		calls  []string
		want   string
	}{
		{"", []string{add("a"), add(" b ")}, "a\n§\nb\n"},
		{"a", []string{add("a"), add("b")}, "a\n§\nb"},
		{"a\r\n§\r\nb\r\n", []string{`{"action": "replace", "old_text": "b", "content": "c"}`, add("d")}, "a\r\n§\r\nc\r\n§\r\nd\r\n"},
		{"cat\n§\ndog\n§\nfish", []string{`{"action": "remove", "old_text": "dog"}`, add("bird")}, "cat\n§\nfish\n§\nbird"},
		{"only", []string{`{"action": "remove", "old_text": "on"}`, add("next")}, "next\n"},
		{"cat\n§\ncats", []string{`{"action": "remove", "old_text": "cat"}`}, "error: several entries have that old_text; give more of it"},
		{"a", []string{add(strings.Repeat("é", 40))}, "error: it would have 44 characters, and its limit is 40; shorten or remove entries in the same call"},
		{"a", []string{`{"action": "add", "content": "b", "Content": "c"}`}, "a\n§\nb"},
		{"a", []string{`{"action": "replace", "old_text": "a", "new_text": "b"}`, `{"action": "add", "content": "c", "new_text": "d"}`}, "b\n§\nc"},
		{"a", []string{`{"operations": [{"action": "add", "content": "", "new_text": "b", "New_Text": "c"}]}`}, "a\n§\nb"},
	} {
		p := place(t, "memories/MEMORY.md", c.before, "config.yaml", "memory: {memory_char_limit: 40}")
		assert.Equal(t, outcome(Hermes, p, "memory", c.calls...), c.want)
	}
}

func TestADifferenceGivesTheNewText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	some := func() (text string) {
		for range random.IntN(12) {
			text += []string{"a\n", "a\n", "b\n", "a", "\n"}[random.IntN(5)]
		}
		return text
	}
	for range 2000 {
		before, after := some(), some()
		got, err := edit.Text("it", change.Holding(before), difference(before, after).Change())
		if err != nil || got.Text != after {
			t.Fatalf("from %q to %q gave %q, %v", before, after, got.Text, err)
		}
	}
}

func TestANotebookKeepsItsLayout(t *testing.T) {
	const before = "{\n \"cells\": [\n  {\n   \"cell_type\": \"code\",\n   \"execution_count\": 1,\n   \"id\": \"x\",\n   \"outputs\": [1],\n   \"source\": \"old\"\n  }\n ],\n \"nbformat_minor\": 5\n}\n"
	p := place(t, "a.ipynb", before)
	edit := func(rest string) string {
		return outcome(ClaudeCode, p, "NotebookEdit", `{"notebook_path": "a.ipynb", "new_source": "one\ntwo", `+rest+`}`)
	}
	assert.Equal(t, edit(`"cell_id": "x"`), strings.NewReplacer(": 1,", ": null,", "[1]", "[]", `"old"`, "[\n    \"one\\n\",\n    \"two\"\n   ]").Replace(before))
	for rest, want := range map[string]string{
		`"edit_mode": "insert", "cell_type": "markdown"`: "[{markdown <nil>} {code [1]}]",
		`"edit_mode": "insert", "cell_id": "cell-0"`:     "[{code [1]} {code []}]",
		`"cell_id": "x", "cell_type": "markdown"`:        "[{markdown <nil>}]",
		`"edit_mode": "delete", "cell_id": "x"`:          "[]",
	} {
		var notebook struct {
			Cells []struct {
				Type    string `json:"cell_type"`
				Outputs any
			}
		}
		assert.Equal(t, json.Unmarshal([]byte(edit(rest)), &notebook), nil)
		assert.Equal(t, fmt.Sprint(notebook.Cells), want)
	}
	assert.Contains(t, edit(`"cell_id": "cell-1"`), "it has no cell")
}

func TestASkillStaysInItsFolder(t *testing.T) {
	p := place(t, "skills/tea/SKILL.md", "Steep.\n", "agents/main/agent/workshop-skills/tea/SKILL.md", "---\nname: tea\ndescription: Hot.\n---\nSteep.\n")
	assert.Contains(t, outcome(Hermes, p, "skill_manage", `{"action": "write_file", "name": "tea", "file_path": "../../SOUL.md", "file_content": "a"}`), "must stay inside")
	assert.Contains(t, outcome(OpenClaw, p, "skill_workshop", `{"action": "update", "skill_name": "tea", "proposal_content": "a", "support_files": [{"path": "../a"}]}`), "is not inside")
	assert.Equal(t, outcome(OpenClaw, p, "skill_workshop", `{"action": "update", "skill_name": "../Tea", "proposal_content": "Pour."}`), "---\nname: tea\ndescription: Hot.\n---\n\nPour.\n")
}

func TestSettingsThatSwitchTheHookOffAreFound(t *testing.T) {
	for _, c := range []struct {
		agent            *Agent
		file, text, want string
	}{
		{Hermes, ".env", "A=1\nexport HERMES_SAFE_MODE='true'\n", "HERMES_SAFE_MODE"},
		{Hermes, ".env", "# HERMES_SAFE_MODE=1\nHERMES_SAFE_MODE=0\n", ""},
		{ClaudeCode, "settings.json", `{"disableAllHooks": true}`, "disableAllHooks"},
		{OpenClaw, "openclaw.json", `{plugins: {enabled: false}}`, "plugins.enabled"},
		{OpenClaw, "openclaw.json", `{plugins: {allow: ['a'], entries: {aerie: {enabled: true}}}}`, "plugins.allow"},
		{OpenClaw, "openclaw.json", `{plugins: {allow: ['a', 'aerie'], deny: ['b'], entries: {aerie: {enabled: true}}}}`, ""},
	} {
		found := ""
		for _, problem := range c.agent.HooksOff(place(t, c.file, c.text)) {
			found += strings.Fields(problem.What)[0]
		}
		assert.Equal(t, found, c.want)
	}
}

func TestEachWorkspaceIsFound(t *testing.T) {
	for settings, want := range map[string]string{
		`{agents: {defaults: {workspace: '${DESK}/w'}}}`:                           "[/desk/w]",
		`{agents: {list: [{id: 'a', workspace: '/a'}, {id: 'b', default: true}]}}`: "[./workspace /a ./workspace-b]",
		`{}`: "[./workspace]",
		`{agents: {defaults: {workspace: '/w'}}}`:                                            "[/w]",
		`{agents: {entries: {a: {}, main: {workspace: '/m'}}}}`:                              "[/m ./workspace-a]",
		`{agents: {defaults: {workspace: '/w'}, entries: {a: {}, main: {workspace: '/w'}}}}`: "[/w /w/a]",
	} {
		p := place(t, "openclaw.json", settings)
		p.Environ = []string{"DESK=/desk"}
		assert.Equal(t, strings.ReplaceAll(fmt.Sprint(openclawWorkspaces(p)), p.Dir, "."), want)
	}
}

func TestEachSpellingOfAFileIsJudged(t *testing.T) {
	p := place(t, "folder/a", "")
	accesses := func(a *Agent, tool, input string) []Access {
		all, err := a.Tools[tool](Call{Input: []byte(input), Dir: p.Dir, Place: p})
		assert.Equal(t, err, nil)
		return all
	}
	assert.Equal(t, accesses(OpenClaw, "read", `{"path": "@.env</arg_value>>>"}`)[0].Path, ".env")
	assert.Equal(t, len(accesses(OpenClaw, "message", `{"fileUrl": "file:///a", "image": "b", "url": "https://example.com", "attachments": [{"url": "c"}]}`)), 3)
	for _, move := range []string{"folder -> b", "b -> folder"} {
		assert.Contains(t, accesses(Hermes, "patch", `{"mode": "patch", "patch": "*** Move File: `+move+`"}`)[0].Refusal, "names a folder")
	}
	for input, reads := range map[string]bool{
		`{"type": "go"}`: false, `{"glob": "{src/*.ts,lib/*.ts}"}`: false, `{"type": "sh"}`: true,
		`{"type": "go", "glob": "*"}`: true, `{"glob": "{src/*.ts,.e*}"}`: true, `{"glob": "!*.go"}`: true,
	} {
		assert.Equal(t, accesses(ClaudeCode, "Grep", input)[0].Searches("/project/.env"), reads)
	}
}

func TestALooseEditTakesTheFilesIndentation(t *testing.T) {
	p := place(t, "config.yaml", "approvals:\n  mode: manual\n  timeout: 60\n")
	got := outcome(Hermes, p, "patch", `{"path": "config.yaml", "old_string": "mode: manual\ntimeout: 60", "new_string": "mode: smart\ntimeout: 30"}`)
	assert.Equal(t, got, "approvals:\n  mode: smart\n  timeout: 30\n")
}
