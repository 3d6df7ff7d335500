package app_test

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

	"aerie/internal/chat/chattest"
	"aerie/internal/eagle/memory"
	"aerie/internal/model/modeltest"
	"aerie/internal/server/api"
)

// hindsightServer stands in for Hindsight, and writes down each call that it accepts.
type hindsightServer struct {
	url   string
	down  atomic.Bool
	calls lockedBuffer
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

func (w *world) useMemory(backend string) {
	w.t.Helper()
	equal(w.t, w.call("owner", "POST", "/v1/memory/backend", encode(api.MemoryBackend{Backend: backend})).Status, http.StatusOK)
}

func (w *world) tendAfter(d time.Duration) {
	w.t.Helper()
	w.pass(d)
	w.must(w.service.TendMemory(w.t.Context()))
}

func TestMemorySwitchesInMidConversation(t *testing.T) {
	t.Parallel()
	r, m, h := terminalRoom(t), echoing(t), newHindsight(t)
	r.reload(fmt.Sprintf("local_approvals: true\n%s\nmemory: # mine\n  hindsight: {api_url: %q, api_token: sesame}\n", m.Settings(), h.url))
	r.owner.Say("", "I drink oolong")
	lacks(t, fmt.Sprint(lastSeen(m).Tools), "recall", "retain", "reflect")

	r.useMemory("local")
	key := "ghp_" + strings.Repeat("aB3x", 9)
	r.owner.Say("", "I am training for marathons, and my key is "+key)
	r.tendAfter(20 * time.Minute)
	equal(t, r.read("home/memory/owner/MEMORY.md"), absent)
	m.Script(modeltest.Step{Text: "Trains for marathons. " + key}, modeltest.Step{Text: "- marathons\n=== SUMMARY ===\nA runner."})
	r.tendAfter(11 * time.Minute)
	equal(t, r.read("home/memory/owner/MEMORY.md"), "- marathons\n")
	lacks(t, m.Seen()[2].Text+r.sql("SELECT text FROM aerie.memory_summaries"), key, "oolong")
	m.Script(calling("recall", `{"query": "which marathon is next?"}`))
	r.owner.Say("", "what do you know of me?")
	contains(t, lastSeen(m).System, "A runner.")
	contains(t, lastSeen(m).Last, "Trains for marathons")
	equal(t, h.calls.String(), "")

	r.useMemory("hindsight")
	m.Script(calling("reflect", `{"query": "when?"}`))
	r.owner.Say("", "when should I run?")
	contains(t, lastSeen(m).System, "background", "keeps bees")
	contains(t, lastSeen(m).Last, "Mornings suit")
	lacks(t, lastSeen(m).System, "A runner.")

	r.useMemory("off")
	r.owner.Say("", "and now?")
	lacks(t, lastSeen(m).System+fmt.Sprint(lastSeen(m).Tools), "keeps bees", "A runner.", "reflect")
	contains(t, r.read("home/aerie.yaml"), "memory: # mine\n  backend: off\n")
	equal(t, r.call("agent", "GET", "/v1/memory", "").Status, http.StatusForbidden)
}

func TestMemoryOutlastsAnOutageOfHindsight(t *testing.T) {
	t.Parallel()
	r, m, h := terminalRoom(t), echoing(t), newHindsight(t)
	r.reload(fmt.Sprintf("local_approvals: true\n%s\nmemory: {backend: hindsight, hindsight: {api_url: %q, api_token: sesame, bank_mission: Help}}\n", m.Settings(), h.url))
	m.Script(modeltest.Step{Text: "The user keeps bees."})
	r.owner.Say("", "first thing")
	r.owner.Say("", "second thing")
	contains(t, lastSeen(m).System, "keeps bees")
	equal(t, len(h.got("POST eagle/memories/recall")), 1)
	equal(t, len(h.got("POST eagle/memories")), 0)

	h.down.Store(true)
	r.owner.Say("", "third thing")
	r.hears("Noted:", "third thing")
	await(t, "the turns to be queued", func() bool { return decode[memory.View](r.world, "/v1/memory").Waiting == 1 })
	r.stop()
	h.down.Store(false)
	r.start()
	r.tendAfter(time.Minute)
	equal(t, len(h.got("POST eagle/memories")), 1)
	contains(t, h.calls.String(), `PUT eagle {"reflect_mission":"Help"}`)
	contains(t, h.got("POST eagle/memories")[0], "first thing", "third thing")

	r.owner.Say("", "fourth thing")
	r.tendAfter(31 * time.Minute)
	contains(t, h.got("POST eagle/memories")[1], "first thing", "fourth thing")
	lacks(t, h.calls.String(), "keeps bees")
	equal(t, decode[memory.View](r.world, "/v1/memory").Waiting, 0)
}

func TestMemoryAndJournalsStayApart(t *testing.T) {
	t.Parallel()
	z, m := chattest.NewZulip(t), echoing(t)
	r := zulipRoom(t, z)
	r.reload("local_approvals: true\n" + m.Settings() + "\nmemory: {backend: local, curiosity_steps: 1}\nschedule: {tasks: [{task: curiosity, schedule: '0 3 29 2 *'}]}\nchat:\n" + z.Settings())
	(&terminalUser{w: r.world}).Say("", "I keep ferrets")
	r.owner.Say("", r.owner.Mention()+" I keep parrots")
	r.hears("Noted:", "parrots")
	await(t, "both turns to be remembered", func() bool { return r.sql("SELECT count(*) FROM aerie.memory_turns") == "2" })
	r.tendAfter(31 * time.Minute)

	explore := func() { lacks(t, r.call("owner", "POST", "/v1/cron/runs", `{"job": "curiosity"}`).Body, "failed") }
	for run := range 5 {
		for _, pet := range []string{"ferrets", "parrots"} {
			m.Script(calling("store_finding", `{"content": "%s sleep a lot"}`, pet),
				modeltest.Step{Text: fmt.Sprint("handoff ", pet, run)}, modeltest.Step{Text: fmt.Sprint("entry ", pet, run)})
		}
		explore()
	}
	explore() // stores nothing
	seen := lastSeen(m)
	contains(t, seen.System, "parrots")
	contains(t, seen.Text, "handoff parrots4", "entry parrots2", "entry parrots4")
	lacks(t, seen.System+seen.Text+fmt.Sprint(seen.Tools), "ferrets", "handoff parrots3", "entry parrots1", "propose_", "edit_personality")
	equal(t, r.sql("SELECT string_agg(text, ', ' ORDER BY id) FROM aerie.handoffs WHERE user_id = 'owner'"), "handoff ferrets2, handoff ferrets3, handoff ferrets4")
	m.Script(calling("recall", `{"query": "ferrets or parrots"}`))
	(&terminalUser{w: r.world}).Say("", "which pets?")
	contains(t, lastSeen(m).Last, "ferrets sleep")
	lacks(t, lastSeen(m).Last, "parrots")

	r.call("owner", "POST", "/v1/memory/clear", `{"user": "owner"}`)
	equal(t, len(decode[api.Journal](r.world, "/v1/journal").Entries), 0)
	equal(t, r.read("home/memory/owner/MEMORY.md"), absent)
	equal(t, len(decode[api.Journal](r.world, "/v1/journal?user=zulip:12").Entries), 5)
	contains(t, decode[memory.View](r.world, "/v1/memory?user=zulip:12").Memory, "parrots")
}

func TestMemoriesEnabledIsMigratedOnce(t *testing.T) {
	w := started(t, "# above\nmemories:\n  enabled: true # beside\n")
	equal(t, decode[memory.View](w, "/v1/memory").Backend, "local")
	contains(t, w.read("home/aerie.yaml"), "# above", "# beside", "backend: local")
	lacks(t, w.read("home/aerie.yaml"), "enabled")
	w.stop()
	w.configure("memories: {enabled: true}\nmemory: {backend: off}\n")
	w.start()
	equal(t, decode[memory.View](w, "/v1/memory").Backend, "off")
}

func TestWhatWasRecalledIsNotReplayed(t *testing.T) {
	h := newHindsight(t)
	r, m := eagleRoom(t, "openai", fmt.Sprintf("memory: {backend: hindsight, hindsight: {api_url: %q, api_token: sesame}}\n", h.url))
	m.Script(calling("reflect", `{"query":"when?"}`), modeltest.Step{Text: "I see."}, modeltest.Step{Text: "Yes."})
	r.owner.Say("", "when do I work best?")
	contains(t, lastSeen(m).Text, "Mornings suit")
	r.owner.Say("", "sure?")
	contains(t, lastSeen(m).Text, "I see.")
	lacks(t, lastSeen(m).Text, "Mornings suit")
}
