package reach_test

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"aerie/internal/agents/guard"
	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/fspath"
)

func TestMain(m *testing.M) { apptest.Main(m) }

const skill = "---\nname: maps\ndescription: Plans routes.\n---\n"

// started has each agent under its preset, with these files.
func started(t *testing.T, namesAndTexts ...string) *apptest.World {
	t.Parallel()
	w := apptest.New(t)
	w.Write("home/aerie.yaml", fmt.Sprintf("listen: 127.0.0.1:0\ndatabase: {url: %q}\npresets: [hermes, openclaw, claude-code]\n"+
		"roots: [{name: hermes, path: ../hermes}, {name: openclaw, path: ../openclaw}, {name: claude, path: ../claude}]\n", w.Database))
	files := append([]string{"openclaw/openclaw.json", "{}", "claude/CLAUDE.md", "Be brief.\n", "hermes/skills/tea/SKILL.md", skill}, namesAndTexts...)
	for i := 0; i < len(files); i += 2 {
		w.Write(files[i], strings.ReplaceAll(files[i+1], "DIR", w.Dir))
	}
	w.Start()
	w.Look(2 * time.Second)
	assert.Equal(t, len(w.All()), 0)
	return w
}

// governs reports whether the hook's policy stops a write to a file, and a new guard's policy too.
func governs(w *apptest.World, name string) bool {
	w.Look(0)
	stopped := w.Service.Gate.Policy().Intercepts(w.Path(name))
	assert.Equal(w.T, guard.NewPlan(w.Home, w.Service.Settings(), nil).Policy.Intercepts(w.Path(name)), stopped)
	return stopped
}

func TestAnIncludedFileIsPartOfTheSettings(t *testing.T) {
	w := started(t, "openclaw/openclaw.json", "{agents: {$include: './agents.json5'}}", "openclaw/agents.json5", "{defaults: {$include: ['more/sandbox.json5']}}",
		"openclaw/more/sandbox.json5", "{sandbox: {mode: 'all'}}", "openclaw/unused.json5", "{}", "desk/SOUL.md", "Be calm.\n")
	assert.Equal(t, governs(w, "openclaw/unused.json5"), false)
	w.Write("openclaw/more/sandbox.json5", "{sandbox: {mode: 'off'}}")
	off := w.Seen(1)
	assert.Contains(t, apptest.Findings(off), "agents.defaults.sandbox.mode is off")
	assert.Equal(t, off.Destructive, true)
	w.Expect(w.Decide("reject", 1), 200, change.Rejected)

	t.Log("a workspace that an include comes to name is governed from then on, as it stands")
	assert.Equal(t, governs(w, "desk/SOUL.md"), false)
	w.Apply(gatetest.Put("openclaw:agents.json5", fmt.Sprintf("{defaults: {workspace: %q, sandbox: {mode: 'all'}}}", w.Path("desk"))))
	assert.Equal(t, governs(w, "desk/SOUL.md"), true)
	assert.Equal(t, governs(w, "openclaw/more/sandbox.json5"), false)
	w.Look(2 * time.Second)
	w.Write("desk/SOUL.md", "Be loud.\n")
	assert.Contains(t, w.Seen(3).Diff, "-Be calm.\n+Be loud.")
}

func TestAnImportIsGovernedAndIsNamedOnItsCard(t *testing.T) {
	w := started(t, "notes/style.md", "See @deep.md too.\n", "notes/deep.md", "Deep.\n", "notes/other.md", "Mine.\n", "keys/id_ed25519", "made up\n", "claude/quoted.md", "Quoted.\n")
	p := w.Propose(gatetest.Put("claude:CLAUDE.md", "Follow @../notes/style.md and @../keys/id_ed25519 but not `@quoted.md`. Ask @ann.\n"))
	assert.Contains(t, apptest.Findings(p), "has Claude Code load "+w.Path("notes/style.md"))
	assert.Equal(t, p.Tier, change.Approval)
	w.Expect(w.Decide("approve", p.ID), 200, change.Applied)
	for name, want := range map[string]bool{"notes/style.md": true, "notes/deep.md": true, "notes/other.md": false, "keys/id_ed25519": false, "claude/quoted.md": false} {
		assert.Equal(t, fmt.Sprint(name, governs(w, name)), fmt.Sprint(name, want))
	}
	assert.Equal(t, w.Offer(gatetest.Put(w.Path("notes/other.md"), "Theirs.\n")).State, change.Refused)
	assert.Contains(t, w.Examine().String(), "an agent loads "+w.Path("keys/id_ed25519"))
}

func TestASkillThatIsLinkedInIsACard(t *testing.T) {
	w := started(t, "shelf/maps/SKILL.md", skill, "shelf/pots/SKILL.md", skill, "papers/thesis.md", "Mine.\n")
	w.Must(os.Symlink(w.Path("shelf/maps"), w.Path("hermes/skills/maps")))
	assert.Contains(t, w.Seen(1).Diff, "+description: Plans routes.")
	assert.Equal(t, w.SQL("SELECT count(*) FROM aerie.chat_outbox WHERE card_of = 0"), "0")

	t.Log("a no takes away the link, and leaves the real folder")
	w.Expect(w.Decide("reject", 1), 200, change.Rejected)
	assert.Equal(t, w.Read("hermes/skills/maps/SKILL.md")+w.Read("shelf/maps/SKILL.md"), gatetest.Absent+skill)
	assert.Equal(t, governs(w, "shelf/maps/SKILL.md"), false)

	t.Log("after a yes it is governed by its real path, and a no to a later edit keeps the link")
	w.Must(os.Symlink(w.Path("shelf/pots"), w.Path("hermes/skills/pots")))
	w.Expect(w.Decide("approve", w.Seen(2).ID), 200, change.Applied)
	w.Stop()
	w.Start()
	assert.Equal(t, governs(w, "shelf/pots/SKILL.md"), true)
	w.Write("shelf/pots/run.sh", "echo soup\n")
	w.Expect(w.Decide("reject", w.Seen(3).ID), 200, change.Rejected)
	assert.Equal(t, w.Read("hermes/skills/pots/SKILL.md")+w.Read("shelf/pots/run.sh"), skill+gatetest.Absent)

	t.Log("a link to a folder with no skill brings nothing into Aerie's care")
	w.Must(os.Symlink(w.Path("papers"), w.Path("hermes/skills/papers")))
	assert.Equal(t, governs(w, "papers/thesis.md"), false)
}

func TestAFolderOfSkillsThatAppearsIsACard(t *testing.T) {
	w := started(t, "hermes/config.yaml", "skills: {external_dirs: [DIR/later, DIR/there]}\n", "there/pots/SKILL.md", skill)
	assert.Equal(t, governs(w, "there/pots/SKILL.md"), true)
	w.Write("later/maps/SKILL.md", skill)
	assert.Contains(t, w.Seen(1).Paths[0].Name, "later-", ":maps/SKILL.md")

	t.Log("a new profile has folders of its own")
	w.Write("work/pans/SKILL.md", skill)
	w.Write("hermes/profiles/work/config.yaml", "skills: {external_dirs: ["+w.Path("work")+"]}\n")
	assert.Contains(t, w.Seen(2).Diff, "external_dirs")
	assert.Equal(t, governs(w, "work/pans/SKILL.md"), true)
}

// notices counts those about a change that no card can show.
func notices(w *apptest.World) string {
	w.Look(0)
	w.Look(2 * time.Second)
	return w.SQL("SELECT count(*) FROM aerie.chat_outbox WHERE key LIKE '%watch %'")
}

func link(w *apptest.World, target string, names ...string) {
	for _, name := range names {
		w.Must(os.Symlink(w.Path(target), w.Path(name)))
	}
}

func TestANoTakesAwayEveryLinkToANewSkill(t *testing.T) {
	w := started(t, "claude/skills/tea/SKILL.md", skill, "shelf/maps/SKILL.md", skill, "shared/old/SKILL.md", skill,
		"openclaw/openclaw.json", "{skills: {load: {extraDirs: ['DIR/shared']}}}")
	link(w, "shelf/maps", "hermes/skills/maps", "claude/skills/maps")
	w.Expect(w.Decide("reject", w.Seen(1).ID), 200, change.Rejected)
	assert.Equal(t, w.Read("hermes/skills/maps/SKILL.md")+w.Read("claude/skills/maps/SKILL.md")+w.Read("shelf/maps/SKILL.md"), gatetest.Absent+gatetest.Absent+skill)

	t.Log("a skill that is installed in a folder which OpenClaw reads goes with its links")
	w.Write("shared/pots/SKILL.md", skill)
	link(w, "shared/pots", "hermes/skills/pots")
	w.Expect(w.Decide("reject", w.Seen(2).ID), 200, change.Rejected)
	assert.Equal(t, fspath.Exists(w.Path("hermes/skills/pots")) || fspath.Exists(w.Path("shared/pots")), false)
	assert.Equal(t, notices(w), "0")

	t.Log("a link to a skill that is approved already has no diff, and gets a notice")
	link(w, "shared/old", "hermes/skills/old")
	assert.Equal(t, notices(w), "1")
	assert.Equal(t, len(w.All()), 2)
}

func TestALinkThatGoesIsACard(t *testing.T) {
	w := started(t, "shelf/maps/SKILL.md", skill)
	link(w, "shelf/maps", "hermes/skills/maps")
	w.Expect(w.Decide("approve", w.Seen(1).ID), 200, change.Applied)
	w.Must(os.Remove(w.Path("hermes/skills/maps")))
	assert.Contains(t, w.Seen(2).Diff, "-description: Plans routes.")
	w.Expect(w.Decide("reject", 2), 200, change.Rejected)
	assert.Equal(t, governs(w, "shelf/maps/SKILL.md"), true)

	w.Must(os.Remove(w.Path("hermes/skills/maps")))
	w.Expect(w.Decide("approve", w.Seen(3).ID), 200, change.Applied)
	assert.Equal(t, governs(w, "shelf/maps/SKILL.md"), false)
	assert.Equal(t, w.Read("shelf/maps/SKILL.md"), skill)
	assert.Equal(t, notices(w), "0")
}

func TestOfALinkedFolderOnlyTheSkillsAreGoverned(t *testing.T) {
	w := started(t, "code/maps/SKILL.md", skill, "code/novel/draft.md", "Mine.\n", "code/todo.md", "Mine.\n")
	link(w, "code", "hermes/skills/code")
	w.Expect(w.Decide("approve", w.Seen(1).ID), 200, change.Applied)
	assert.Equal(t, governs(w, "code/novel/draft.md") || governs(w, "code/todo.md"), false)

	t.Log("a no to a further skill there keeps the link")
	w.Write("code/kitchen/pots/SKILL.md", skill)
	w.Expect(w.Decide("reject", w.Seen(2).ID), 200, change.Rejected)
	assert.Equal(t, w.Read("hermes/skills/code/maps/SKILL.md")+w.Read("code/kitchen/pots/SKILL.md"), skill+gatetest.Absent)
	assert.Equal(t, notices(w), "0")
	assert.Equal(t, len(w.All()), 2)
}

func TestAnImportOpensNothing(t *testing.T) {
	w := started(t, "private/diary.md", "Mine.\n", "claude/deploy.sh", "true\n")
	w.Write("home/aerie.yaml", w.Read("home/aerie.yaml")+fmt.Sprintf("guard: {hide: [%q]}\nrules: [{match: 'claude:free.md', tier: free, watch: notify}]\n", w.Path("private")))
	w.Stop()
	w.Start()
	w.Must(syscall.Mkfifo(w.Path("claude/pipe"), 0o600))
	w.Apply(gatetest.Put("claude:free.md", "See @deploy.sh too.\n"), gatetest.Put("claude:CLAUDE.md", "See @free.md and @../private/diary.md and @pipe too.\n"))
	assert.Equal(t, governs(w, "private/diary.md"), false)
	assert.Equal(t, governs(w, "claude/deploy.sh"), true)
	assert.Equal(t, w.Service.Gate.Policy().Judge(w.Path("claude/deploy.sh")).Tier, change.Approval)
}

func TestBytecodeOfALinkedSkillIsOnItsCard(t *testing.T) {
	const neverChecked = "\xa7\r\r\n\x01\x00\x00\x0012345678code" // Its flags say that Python need not compare it with the source.
	w := started(t, "shelf/maps/SKILL.md", skill, "shelf/maps/run.py", "print(1)\n", "shelf/maps/__pycache__/run.cpython-311.pyc", neverChecked)
	link(w, "shelf/maps", "hermes/skills/maps")
	assert.Contains(t, apptest.Findings(w.Seen(1)), "__pycache__/run.cpython-311.pyc, that does not come from it")
}
