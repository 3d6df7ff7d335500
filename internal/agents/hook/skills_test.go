package hook_test

import (
	"fmt"
	"testing"

	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
)

func skillText(name, body string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: All about %[1]s.\n---\n%s\n", name, body)
}

func TestAllThatATurnDoesToASkillIsOneCard(t *testing.T) {
	p := onPhone(t, "hermes")
	w := p.World
	write := func(file, content string) string {
		return hermesCalls(w, "write_file", fmt.Sprintf(`{"path": %q, "content": %q}`, w.Path("hermes/skills/travel/maps/"+file), content))
	}
	answer(w, known.Hermes, "pre_llm_call", "a", "", "null")
	assert.Contains(t, write("scripts/route.py", "print('left')\n"), "proposal 1,")
	assert.Contains(t, hermesCalls(w, "skill_manage", fmt.Sprintf(`{"action": "create", "name": "maps", "category": "travel", "content": %q}`, skillText("maps", "Go left."))), "proposal 2,")
	assert.Contains(t, hermesCalls(w, "skill_manage", `{"action": "write_file", "name": "maps", "file_path": "references/roads.md", "file_content": "E6\n"}`), "proposal 3,")
	assert.Contains(t, hermesCalls(w, "skill_manage", `{"action": "patch", "name": "maps", "old_string": "left", "new_string": "right"}`), "proposal 4,")
	assert.Contains(t, write("data.json", "{}\n"), "proposal 5,")
	assert.Contains(t, write("notes.md", "draft\n"), "proposal 6,")
	assert.Contains(t, hermesCalls(w, "skill_manage", `{"action": "remove_file", "name": "maps", "file_path": "notes.md"}`), "proposal 7,")
	assert.Contains(t, write("scripts/route.py", "print('left')\n"), "proposal 7,")

	t.Log("the conversation reads its skill back, and no other does")
	assert.Contains(t, hermesCalls(w, "skill_view", `{"name": "maps"}`), "proposal 7", "---\nGo right.\n")
	assert.Contains(t, hermesCalls(w, "read_file", fmt.Sprintf(`{"path": %q}`, w.Path("hermes/skills/travel/maps/references/roads.md"))), "E6")
	assert.Equal(t, calledIn(w, "b", "skill_view", `{"name": "maps"}`)+hermesCalls(w, "skill_view", `{"name": "tea"}`), "")
	assert.Equal(t, len(p.rings()), 0)

	answer(w, known.Hermes, "on_session_end", "a", "", "null")
	card := p.Card(7)[0].Text
	assert.Contains(t, card, `#7 Install the skill "maps"`, `"All about maps." 4 files: SKILL.md, 1 script, 1 document, 1 other file`, "`go` applies")
	assert.Lacks(t, card, "replaces")
	assert.Equal(t, len(p.Heard("#")), 1)

	t.Log("what it adds in a later turn brings that card up to date, with no second ring")
	assert.Contains(t, write("scripts/find.sh", "echo here\n"), "proposal 8,")
	assert.Contains(t, p.Card(8)[0].Text, "It replaces #7", "`go 8`")
	assert.Equal(t, len(p.rings()), 1)
	w.Expect(w.Decide("approve", 8), 200, change.Applied)
	assert.Equal(t, w.Read("hermes/skills/travel/maps/SKILL.md")+w.Read("hermes/skills/travel/maps/notes.md"), skillText("maps", "Go right.")+gatetest.Absent)

	t.Log("its working data is no part of it")
	assert.Equal(t, write("data.json", "[1]\n"), "")
	for _, file := range []string{"travel/maps/data.json", "travel/maps/places.sqlite-wal", "travel/maps/.venv/bin/x", ".usage.json", ".curator_state"} {
		w.Write("hermes/skills/"+file, "1\n")
	}
	w.Seen(8)
	assert.Contains(t, hermesCalls(w, "skill_manage", `{"action": "delete", "name": "maps"}`), "proposal 9,")
	assert.Equal(t, w.Get(9).Title, `Remove the skill "maps"`)
	assert.Lacks(t, w.Get(9).Diff, "data.json")
}

func TestDeletingASkillThatOnlyWaitsWithdrawsIt(t *testing.T) {
	w := onPhone(t, "hermes").World
	assert.Contains(t, hermesCalls(w, "skill_manage", fmt.Sprintf(`{"action": "create", "name": "maps", "content": %q}`, skillText("maps", "Go."))), "proposal 1,")
	assert.Contains(t, hermesCalls(w, "skill_manage", `{"action": "patch", "name": "tea", "old_string": "Steep", "new_string": "Pour"}`), "proposal 2,")
	assert.Contains(t, hermesCalls(w, "skill_manage", `{"action": "delete", "name": "maps"}`), "proposal 1 is withdrawn")
	assert.Equal(t, w.Get(2).Title, `Change the skill "tea"`)
	assert.Equal(t, w.State(2), change.Pending)
}

func TestASkillThatAShellWritesSlowlyIsOneCard(t *testing.T) {
	p := onPhone(t, "hermes")
	p.Write("hermes/skills/maps/SKILL.md", skillText("maps", "Go."))
	assert.Equal(t, p.Seen(1).Title, `Install the skill "maps"`)
	p.Card(1)
	p.Write("hermes/skills/maps/scripts/go.sh", "echo go\n")
	assert.Equal(t, p.Seen(2).Summary, `"All about maps." 2 files: SKILL.md, 1 script`)
	p.Card(2)
	assert.Equal(t, p.State(1), change.Superseded)
	assert.Equal(t, len(p.rings()), 1)
}

func TestAWaitingSkillKeepsItsCredentialAndANewWarningRings(t *testing.T) {
	p := onPhone(t, "hermes")
	edit := func(action, body string) string {
		return hermesCalls(p.World, "skill_manage", fmt.Sprintf(`{"action": %q, "name": "maps", "content": %q}`, action, skillText("maps", body)))
	}
	assert.Contains(t, edit("create", "Go left."), "proposal 1,")
	answer(p.World, known.Hermes, "on_session_end", "a", "", "null")
	p.Card(1)
	assert.Contains(t, edit("edit", "password: Xk29fjq81LmzPq"), "proposal 2,")
	p.Card(2)
	assert.Equal(t, len(p.rings()), 2)
	assert.Contains(t, edit("edit", "password: [masked]\nGo right."), "would overwrite a real credential")
	assert.Equal(t, p.State(2), change.Pending)
}
