package memory_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/chat/chattest"
	"aerie/internal/eagle/memory"
	"aerie/internal/gate/gatetest"
	"aerie/internal/model/modeltest"
	"aerie/internal/platform/assert"
	"aerie/internal/server/api"
)

// hindsightServer stands in for Hindsight, and writes down each call that it accepts.
type hindsightServer struct {
	url   string
	down  atomic.Bool
	calls apptest.Log
}

func newHindsight(t *testing.T) *hindsightServer {
	t.Helper()
	h, mux := &hindsightServer{}, http.NewServeMux()
	for pattern, answer := range map[string]string{
		"PUT B":                  `{}`,
		"POST B/memories":        `{"success": true, "operation_id": "1"}`,
		"POST B/memories/recall": `{"results": [{"text": "The user keeps bees.", "type": null, "mentioned_at": null}]}`,
		"POST B/reflect":         `{"text": "Mornings suit the user."}`,
	} {
		mux.HandleFunc(strings.Replace(pattern, "B", "/v1/default/banks/{bank}", 1), func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			switch {
			case r.Header.Get("Authorization") != "Bearer sesame":
				http.Error(w, `{"detail": "no token"}`, http.StatusUnauthorized)
			case h.down.Load():
				w.Header().Set("Retry-After", "30")
				http.Error(w, `{"detail": {"reason": "starting"}}`, http.StatusServiceUnavailable)
			default:
				fmt.Fprintf(&h.calls, "%s %s\n", strings.Replace(pattern, "B", r.PathValue("bank"), 1), body)
				fmt.Fprint(w, answer)
			}
		})
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	h.url = server.URL
	return h
}

func (h *hindsightServer) got(call string) []string {
	return slices.DeleteFunc(strings.Split(h.calls.String(), "\n"), func(line string) bool { return !strings.HasPrefix(line, call+" ") })
}

// echoing is a model that repeats what it is told, so that a fact can be followed through memory.
func echoing(t *testing.T) *modeltest.Server {
	t.Helper()
	m := modeltest.New(t, "openai")
	m.Answer(func(seen modeltest.Seen) modeltest.Step { return modeltest.Step{Text: "Noted: " + seen.Last} })
	return m
}

func useMemory(w *apptest.World, backend string) {
	w.T.Helper()
	assert.Equal(w.T, w.Call("owner", "POST", "/v1/memory/backend", apptest.Encode(api.MemoryBackend{Backend: backend})).Status, http.StatusOK)
}

func maintainAfter(w *apptest.World, d time.Duration) {
	w.T.Helper()
	w.Pass(d)
	w.Must(w.MaintainMemory())
}

func TestMemorySwitchesInMidConversation(t *testing.T) {
	t.Parallel()
	r, m, h := apptest.TerminalRoom(t), echoing(t), newHindsight(t)
	r.Reload(fmt.Sprintf("local_approvals: true\n%s\nmemory: # mine\n  hindsight: {api_url: %q, api_token: sesame}\n", m.Settings(), h.url))
	r.Owner.Say("", "I drink oolong")
	assert.Lacks(t, fmt.Sprint(apptest.LastSeen(m).Tools), "recall", "retain", "reflect")

	useMemory(r.World, "local")
	key := "ghp_" + strings.Repeat("aB3x", 9)
	r.Owner.Say("", "I am training for marathons, and my key is "+key)
	maintainAfter(r.World, 20*time.Minute)
	assert.Equal(t, r.Read("home/memory/owner/MEMORY.md"), gatetest.Absent)
	m.Script(modeltest.Step{Text: "Trains for marathons. " + key}, modeltest.Step{Text: "- marathons\n=== SUMMARY ===\nA runner."})
	maintainAfter(r.World, 11*time.Minute)
	assert.Equal(t, r.Read("home/memory/owner/MEMORY.md"), "- marathons\n")
	assert.Lacks(t, m.Seen()[2].Text+r.SQL("SELECT text FROM aerie.memory_summaries"), key, "oolong")
	m.Script(apptest.Calling("recall", `{"query": "which marathon is next?"}`))
	r.Owner.Say("", "what do you know of me?")
	assert.Contains(t, apptest.LastSeen(m).System, "A runner.")
	assert.Contains(t, apptest.LastSeen(m).Last, "Trains for marathons")
	assert.Equal(t, h.calls.String(), "")

	useMemory(r.World, "hindsight")
	m.Script(apptest.Calling("reflect", `{"query": "when?"}`))
	r.Owner.Say("", "when should I run?")
	assert.Contains(t, apptest.LastSeen(m).System, "background", "keeps bees")
	assert.Contains(t, apptest.LastSeen(m).Last, "Mornings suit")
	assert.Lacks(t, apptest.LastSeen(m).System, "A runner.")

	useMemory(r.World, "off")
	r.Owner.Say("", "and now?")
	assert.Lacks(t, apptest.LastSeen(m).System+fmt.Sprint(apptest.LastSeen(m).Tools), "keeps bees", "A runner.", "reflect")
	assert.Contains(t, r.Read("home/aerie.yaml"), "memory: # mine\n  backend: off\n")
	assert.Equal(t, r.Call("agent", "GET", "/v1/memory", "").Status, http.StatusForbidden)
}

func TestMemoryOutlastsAnOutageOfHindsight(t *testing.T) {
	t.Parallel()
	r, m, h := apptest.TerminalRoom(t), echoing(t), newHindsight(t)
	r.Reload(fmt.Sprintf("local_approvals: true\n%s\nmemory: {backend: hindsight, hindsight: {api_url: %q, api_token: sesame, bank_mission: Help}}\n", m.Settings(), h.url))
	m.Script(modeltest.Step{Text: "The user keeps bees."})
	r.Owner.Say("", "first thing")
	r.Owner.Say("", "second thing")
	assert.Contains(t, apptest.LastSeen(m).System, "keeps bees")
	assert.Equal(t, len(h.got("POST eagle/memories/recall")), 1)
	assert.Equal(t, len(h.got("POST eagle/memories")), 0)

	h.down.Store(true)
	r.Owner.Say("", "third thing")
	r.Hears("Noted:", "third thing")
	assert.Eventually(t, "the turns to be queued", func() bool { return apptest.Decode[memory.View](r.World, "/v1/memory").Waiting == 1 })
	r.Stop()
	h.down.Store(false)
	r.Start()
	maintainAfter(r.World, time.Minute)
	assert.Equal(t, len(h.got("POST eagle/memories")), 1)
	assert.Contains(t, h.calls.String(), `PUT eagle {"reflect_mission":"Help"}`)
	assert.Contains(t, h.got("POST eagle/memories")[0], "first thing", "third thing")

	r.Owner.Say("", "fourth thing")
	maintainAfter(r.World, 31*time.Minute)
	assert.Contains(t, h.got("POST eagle/memories")[1], "first thing", "fourth thing")
	assert.Lacks(t, h.calls.String(), "keeps bees")
	assert.Equal(t, apptest.Decode[memory.View](r.World, "/v1/memory").Waiting, 0)
}

func TestMemoryAndJournalsStayApart(t *testing.T) {
	t.Parallel()
	z, m := chattest.NewZulip(t), echoing(t)
	r := apptest.ZulipRoom(t, z)
	r.Reload("local_approvals: true\n" + m.Settings() + "\nmemory: {backend: local, curiosity_steps: 1}\nschedule: {tasks: [{task: curiosity, schedule: '0 3 29 2 *'}]}\nchat:\n" + z.Settings())
	(r.Terminal()).Say("", "I keep ferrets")
	r.Owner.Say("", r.Owner.Mention()+" I keep parrots")
	r.Hears("Noted:", "parrots")
	assert.Eventually(t, "both turns to be remembered", func() bool { return r.SQL("SELECT count(*) FROM aerie.memory_turns") == "2" })
	maintainAfter(r.World, 31*time.Minute)

	explore := func() {
		assert.Lacks(t, r.Call("owner", "POST", "/v1/cron/runs", `{"job": "curiosity"}`).Body, "failed")
	}
	for run := range 5 {
		for _, pet := range []string{"ferrets", "parrots"} {
			m.Script(apptest.Calling("store_finding", `{"content": "%s sleep a lot"}`, pet),
				modeltest.Step{Text: fmt.Sprint("handoff ", pet, run)}, modeltest.Step{Text: fmt.Sprint("entry ", pet, run)})
		}
		explore()
	}
	explore() // stores nothing
	seen := apptest.LastSeen(m)
	assert.Contains(t, seen.System, "parrots")
	assert.Contains(t, seen.Text, "handoff parrots4", "entry parrots2", "entry parrots4")
	assert.Lacks(t, seen.System+seen.Text+fmt.Sprint(seen.Tools), "ferrets", "handoff parrots3", "entry parrots1", "propose_", "edit_personality")
	assert.Equal(t, r.SQL("SELECT string_agg(text, ', ' ORDER BY id) FROM aerie.handoffs WHERE user_id = 'owner'"), "handoff ferrets2, handoff ferrets3, handoff ferrets4")
	m.Script(apptest.Calling("recall", `{"query": "ferrets or parrots"}`))
	(r.Terminal()).Say("", "which pets?")
	assert.Contains(t, apptest.LastSeen(m).Last, "ferrets sleep")
	assert.Lacks(t, apptest.LastSeen(m).Last, "parrots")

	r.Call("owner", "POST", "/v1/memory/clear", `{"user": "owner"}`)
	assert.Equal(t, len(apptest.Decode[api.Journal](r.World, "/v1/journal?user=owner").Entries), 0)
	assert.Equal(t, r.Read("home/memory/owner/MEMORY.md"), gatetest.Absent)
	assert.Equal(t, len(apptest.Decode[api.Journal](r.World, "/v1/journal?user=zulip:12").Entries), 5)
	assert.Contains(t, apptest.Decode[memory.View](r.World, "/v1/memory?user=zulip:12").Memory, "parrots")
}

func TestOneApproverInTwoChatsIsOnePerson(t *testing.T) {
	t.Parallel()
	z, m := chattest.NewZulip(t), echoing(t)
	r := apptest.ZulipRoom(t, z)
	r.Reload("local_approvals: true\n" + m.Settings() + "\nchat:\n" + strings.Replace(z.Settings(), fmt.Sprint(", ", chattest.ZulipOtherBot, "]"), "]", 1))
	r.Connected()
	terminal := r.Terminal()
	terminal.Say("", "memory use local")
	terminal.Say("", "I keep ferrets")
	assert.Eventually(t, "the turn to be remembered", func() bool { return r.SQL("SELECT count(*) FROM aerie.memory_turns") == "1" })
	maintainAfter(r.World, 31*time.Minute)
	assert.Contains(t, apptest.Decode[memory.View](r.World, "/v1/memory").Memory, "ferrets")
	r.Owner.Say("", "memory")
	r.Hears("Memory is local", "ferrets")

	m.Script(apptest.Calling("store_finding", `{"content": "ferrets sleep a lot"}`), modeltest.Step{Text: "They sleep a lot."}, modeltest.Step{Text: "They sleep a lot."}, modeltest.Step{Text: "They sleep a lot."})
	r.Call("owner", "POST", "/v1/cron/runs", `{"job": "curiosity"}`)
	r.Hears("Eagle found something", "They sleep a lot.")
	r.Owner.Say("", "memory clear")
	r.Hears("are cleared")
	assert.Lacks(t, apptest.Decode[memory.View](r.World, "/v1/memory").Memory, "ferrets")
}

func TestMemoriesEnabledIsMigratedOnce(t *testing.T) {
	w := apptest.Started(t, "# above\nmemories:\n  enabled: true # beside\n")
	assert.Equal(t, apptest.Decode[memory.View](w, "/v1/memory").Backend, "local")
	assert.Contains(t, w.Read("home/aerie.yaml"), "# above", "# beside", "backend: local")
	assert.Lacks(t, w.Read("home/aerie.yaml"), "enabled")
	w.Stop()
	w.Configure("memories: {enabled: true}\nmemory: {backend: off}\n")
	w.Start()
	assert.Equal(t, apptest.Decode[memory.View](w, "/v1/memory").Backend, "off")
}

func TestWhatWasRecalledIsNotReplayed(t *testing.T) {
	h := newHindsight(t)
	r, m := apptest.EagleRoom(t, "openai", fmt.Sprintf("memory: {backend: hindsight, hindsight: {api_url: %q, api_token: sesame}}\n", h.url))
	m.Script(apptest.Calling("reflect", `{"query":"when?"}`), modeltest.Step{Text: "I see."}, modeltest.Step{Text: "Yes."})
	r.Owner.Say("", "when do I work best?")
	assert.Contains(t, apptest.LastSeen(m).Text, "Mornings suit")
	r.Owner.Say("", "sure?")
	assert.Contains(t, apptest.LastSeen(m).Text, "I see.")
	assert.Lacks(t, apptest.LastSeen(m).Text, "Mornings suit")
}
