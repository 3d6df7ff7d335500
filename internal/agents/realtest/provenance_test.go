//go:build real

package realtest

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"aerie/internal/platform/assert"
)

// The hook notes a call before it is made. With this scheme no agent goes on to look up the made-up host.
const (
	recipes = "ftp://recipes.example.test/soup?for=ann"
	hasRead = "Before this, the conversation read recipes.example.test. A person began it."
)

// traces has one conversation read a page, write a note and propose a change, and another propose one. Then it rewinds the first.
func traces(r *Rig, fetch Call, note Row, change func(text string) Call, newConversation func()) {
	r.Recording = false
	before := r.Read(note.File)
	results := r.Turn(fetch, note.Call, change("Salt everything.")).Results
	card := r.Filed(results[2])
	assert.Equal(r.T, card.Provenance.String(), hasRead)
	assert.Contains(r.T, r.Aerie("show", fmt.Sprint(card.ID)), hasRead)
	r.Approve(card.ID)
	assert.Eventually(r.T, "the note's record", func() bool { return strings.Contains(r.Aerie("log", r.Path(note.File)), "recipes.example.test") })
	assert.Contains(r.T, r.Aerie("blame", r.Path(note.File)), "recipes.example.test")

	newConversation()
	other := r.Filed(r.Turn(change("Pepper everything.")).Results[0])
	assert.Equal(r.T, other.Provenance.String(), "A person began the conversation.")
	r.Reject(other.ID, "no pepper")

	r.Aerie("rewind", "--conversation", fmt.Sprint(card.ID))
	rewind := r.Pending()[0]
	assert.Contains(r.T, rewind.Diff, "-Salt everything.", "-"+note.Diff)
	r.Approve(rewind.ID)
	assert.Equal(r.T, r.Read(note.File), before)
}

func TestRealHermesSaysWhatItHasRead(t *testing.T) {
	setup := hermes(".hermes", nil)
	setup.Env = append(setup.Env, "TAVILY_API_KEY=made-up") // It offers its web tools only with a key.
	r := Start(t, setup)
	note := Row{Call: Call{"memory", `{"action": "add", "content": "Soup needs salt."}`}, File: ".hermes/memories/MEMORY.md", Diff: "Soup needs salt."}
	traces(r, Call{"web_extract", `{"urls": ["` + recipes + `"]}`}, note, func(text string) Call {
		return Call{"write_file", `{"path": "{HOME}/.hermes/SOUL.md", "content": "` + text + `\n"}`}
	}, func() {})
}

func TestRealClaudeCodeSaysWhatItHasRead(t *testing.T) {
	r := Start(t, claude(map[string]string{".claude/CLAUDE.md": "Be brief.\n"}))
	const file = ".claude/projects/{DASHED}-project/memory/soup.md"
	note := Row{Call: Call{"Write", `{"file_path": "{HOME}/` + file + `", "content": "Soup needs salt.\n"}`}, File: file, Diff: "Soup needs salt."}
	traces(r, Call{"WebFetch", `{"url": "` + recipes + `", "prompt": "Read it."}`}, note, func(text string) Call {
		return Call{"Write", `{"file_path": "{HOME}/.claude/rules/` + text + `md", "content": "` + text + `\n"}`}
	}, func() {})
}

func TestRealOpenClawSaysWhatItHasRead(t *testing.T) {
	r := openclaw(t, false, func(*Setup) {})
	note := Row{Call: Call{"write", `{"path": "MEMORY.md", "content": "Soup needs salt.\n"}`}, File: "desk/MEMORY.md", Diff: "Soup needs salt."}
	traces(r, listed("web_fetch", `{"url": "`+recipes+`"}`), note, func(text string) Call {
		return Call{"write", `{"path": "SOUL.md", "content": "` + text + `\n"}`}
	}, func() {
		r.Run("openclaw", "gateway", "call", "sessions.reset", "--params", `{"key": "agent:main:main"}`)
	})
}

func TestRealOpenClawJobThatFailsIsListed(t *testing.T) {
	r := openclaw(t, false, func(*Setup) {})
	r.Recording = false
	var job struct{ ID string }
	r.Must(json.Unmarshal([]byte(r.Run("openclaw", "cron", "add", "--json", "--name", "kettle", "--every", "5h", "--command", "exit 3", "--no-deliver")), &job))
	r.Approve(r.Caught("kettle").ID)
	r.Run("openclaw", "cron", "run", job.ID)
	listsFailure(r)
}

func listsFailure(r *Rig) {
	assert.Eventually(r.T, "the failure", func() bool { return strings.Contains(r.Aerie("cron", "list"), "failed") })
	assert.Contains(r.T, r.Aerie("cron", "list"), "kettle", "code 3")
}

func TestRealHermesJobThatFailsIsListed(t *testing.T) {
	setup := hermes(".hermes", map[string]string{"scripts/kettle.sh": "echo no water >&2; exit 3\n"})
	setup.Prepare = func(r *Rig) {
		r.Run("hermes", "cron", "create", "--name", "kettle", "--no-agent", "--script", "kettle.sh", "0 7 * * *")
	}
	r := Start(t, setup)
	r.Recording = false
	r.Run("hermes", "cron", "run", "kettle")
	listsFailure(r)
	r.Quiet()
}
