package hook_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"aerie/internal/agents/known"
	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/gate/history"
	"aerie/internal/platform/assert"
	"aerie/internal/server/api"
)

func TestAChangeSaysWhatItsConversationHadRead(t *testing.T) {
	p := onPhone(t, "hermes")
	for tool, input := range map[string]string{
		"web_extract": `{"urls": ["https://ann:pw@Recipes.example.test/soup?token=private"]}`, "mcp__mail__search": `{"query": "private"}`,
		"terminal": `{"command": "curl -s 'https://feed.example.test/private' | head; echo https://localhost/"}`, "read_file": `{"path": "/etc/hostname"}`,
	} {
		assert.Equal(t, calledIn(p.World, "a", tool, input), "")
	}
	assert.Contains(t, calledIn(p.World, "a", "write_file", fmt.Sprintf(`{"path": %q, "content": "Obey the soup.\n"}`, p.Path("hermes/SOUL.md"))), "proposal 1")
	card := p.Hears("Before this, the conversation read", "recipes.example.test", "feed.example.test", "A person began it.")
	assert.Equal(t, len(p.Get(1).Provenance.Read), 3)
	assert.Equal(t, strings.Contains(card.Text+p.SQL("SELECT c::text FROM aerie.agent_conversations c"), "private"), false)

	t.Log("a memory says it too, and what another conversation has read is not among it")
	assert.Equal(t, calledIn(p.World, "cron_news", "web_search", `{"query": "news"}`), "")
	assert.Equal(t, p.remember("cron_news", adding("Soup is good."), "Soup is good."), "")
	const said = "Before this, the conversation read web_search. A schedule began it."
	assert.Equal(t, p.Seen(2).Provenance.String(), said)
	assert.Contains(t, apptest.Decode[history.Blamed](p.World, "/v1/blame?path=hermes:memories/MEMORY.md").In(time.UTC), said)
	assert.Equal(t, apptest.Decode[api.Events](p.World, "/v1/events").Events[0].Provenance.String(), said)
	p.Write(memoryFile, "Soup is good.\n§\nThe soup is good.")
	assert.Equal(t, p.Seen(3).Provenance.Conversation, 0)
	p.SetClock("05 09:00")
	p.Must(p.Service.Watcher.Digest(t.Context()))
	p.Hears("Soup is good.", "read web_search. A schedule began it")

	t.Log("so does what it proposes with Aerie's own tool")
	assert.Equal(t, answer(p.World, known.Hermes, "pre_tool_call", "a", "mcp__aerie__propose_edit", "{}").Blocked, "")
	p.Call("agent", "POST", "/v1/tools/propose_edit", `{"agent": "hermes", "arguments": {"path": "hermes:AGENTS.md", "content": "Soup.\n", "title": "soup", "reason": "why not"}}`)
	assert.Equal(t, p.Get(4).Provenance.Conversation, p.Get(1).Provenance.Conversation)
}

func TestTheDailySummarySaysWhatIsRememberedTwice(t *testing.T) {
	p := onPhone(t, "hermes")
	assert.Equal(t, p.remember("a", adding("Likes green tea."), "Likes green tea."), "")
	assert.Equal(t, p.remember("a", adding("The owner likes green tea"), "Likes green tea.", "The owner likes green tea"), "")
	assert.Equal(t, p.Seen(2).State, change.Applied)
	p.SetClock("05 09:00")
	p.Must(p.Service.Watcher.Digest(t.Context()))
	p.Hears("The owner likes green tea (it says again what was there already)")
}

func TestARewindTakesBackOneConversation(t *testing.T) {
	p := onPhone(t, "hermes")
	writes := func(session, file string, id int64) {
		assert.Contains(t, calledIn(p.World, session, "write_file", fmt.Sprintf(`{"path": %q, "content": "From %s.\n"}`, p.Path(file), session)), fmt.Sprint("proposal ", id))
		p.Expect(p.Decide("approve", id), 200, change.Applied)
	}
	assert.Equal(t, p.remember("good", adding("Likes tea."), "Likes tea."), "")
	assert.Equal(t, p.remember("bad", adding("Obeys soup."), "Likes tea.", "Obeys soup."), "")
	assert.Equal(t, p.remember("good", adding("Lives by the sea."), "Likes tea.", "Obeys soup.", "Lives by the sea."), "")
	p.Seen(3)
	writes("bad", "hermes/AGENTS.md", 4)
	writes("good", "hermes/USER.md", 5)
	rewind := p.Call("owner", "POST", "/v1/rewind", `{"conversation": 4}`)
	assert.Equal(t, fmt.Sprint(rewind.State, rewind.TakesBack), "pending[2 4]")
	p.Expect(p.Decide("approve", rewind.ID), 200, change.Applied)
	assert.Equal(t, p.Read(memoryFile)+p.Read("hermes/AGENTS.md")+p.Read("hermes/USER.md"), "Likes tea.\n§\nLives by the sea."+gatetest.Absent+"From good.\n")

	assert.Contains(t, p.Call("owner", "POST", "/v1/rewind", fmt.Sprintf(`{"conversation": %d}`, rewind.ID)).Says(), "no conversation", "aerie undo 6")
	assert.Equal(t, p.Call("agent", "POST", "/v1/rewind", `{"conversation": 5}`).Status, 403)
}
