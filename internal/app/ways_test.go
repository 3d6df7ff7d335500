package app_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"aerie/internal/agents/hook"
	"aerie/internal/change"
	"aerie/internal/gate/intercept"
	"aerie/internal/model/modeltest"
)

// hooked runs the hook on a call of Claude Code's, and returns why it is blocked.
func (w *world) hooked(session, tool, input string) string {
	return hook.Hook{Home: w.home, File: func(_ context.Context, write intercept.Write) (filed intercept.Intercepted, err error) {
		r := w.call("agent", "POST", "/v1/hook", encode(write))
		if r.Status != 200 {
			return filed, &change.Error{Message: r.Detail}
		}
		return filed, json.Unmarshal([]byte(r.Body), &filed)
	}}.Judge(w.t.Context(), strings.NewReader(fmt.Sprintf(
		`{"hook_event_name": "PreToolUse", "session_id": %q, "cwd": %q, "tool_name": %q, "tool_input": %s}`, session, w.dir, tool, input)))
}

func TestOneConversationsEditsAreOneDiff(t *testing.T) {
	w := started(t, "")
	edit := func(session, file, old, to string) string {
		return w.hooked(session, "Edit", fmt.Sprintf(`{"file_path": %q, "old_string": %q, "new_string": %q}`, file, old, to))
	}
	contains(t, edit("a", briefFile, "two", "two and a half"), "proposal 1,")
	contains(t, edit("a", briefFile, "eight", "8"), "proposal 2,")
	contains(t, edit("a", briefFile, "two", "two and a half"), "proposal 2,")
	contains(t, edit("a", briefFile, "eight", "VIII"), "proposal 3,")
	contains(t, edit("a", briefFile, "nowhere", "x"), "does not occur")
	contains(t, edit("b", briefFile, "five", "5"), "proposal 4,")
	w.expect(w.decide("approve", 3), 200, change.Applied)
	equal(t, w.read(briefFile), strings.NewReplacer("two", "two and a half", "eight", "VIII").Replace(briefText))
	contains(t, edit("b", briefFile, "5", "five"), "proposal 4 is withdrawn")

	t.Log("a retry after a no, or after auto, is no second proposal")
	contains(t, edit("b", briefFile, "six", "6"), "proposal 5,")
	w.call("owner", "POST", "/v1/proposals/5/reject", `{"reason": "spell it out"}`)
	contains(t, edit("b", briefFile, "six", "6"), "proposal 5, which is rejected", "spell it out")
	w.write("os/auto/a.md", "a\n")
	for range 2 {
		contains(t, edit("b", "os/auto/a.md", "a", "a b"), "has applied", "proposal 6,")
	}
	equal(t, w.read("os/auto/a.md"), "a b\n")
	w.expect(w.decide("undo", 6), 200, change.Applied)
	contains(t, edit("b", "os/auto/a.md", "a", "a b"), "has applied", "proposal 8,")

	t.Log("a second thought takes only the place of what is in its way")
	for _, word := range []string{"three", "four", "nine"} {
		edit("c", briefFile, word, strings.ToUpper(word))
	}
	contains(t, edit("c", briefFile, "three\nfour", "3\n4"), "proposal 12,")
	contains(t, w.get(12).Diff, "+3\n+4\n", "+NINE")

	w.write("hermes/config.yaml", "password: hunter2hunter2\n")
	contains(t, w.hooked("c", "Write", `{"file_path": "hermes/config.yaml", "content": "password: [masked]\na: b\n"}`), "overwrite a real credential")
}

// Each write has a mark of its own, by which it is found again in a diff.
func TestNoWriteGoesUnrecorded(t *testing.T) {
	w := started(t, watching)
	random := rand.New(rand.NewPCG(7, 7))
	files := []string{briefFile, "os/prompts/new.md", "os/auto/a.md", "hermes/SOUL.md", "hermes/config.yaml"}
	// unseen has each file's last write by the third way, until Aerie has looked.
	unseen := map[string]string{}
	var owed []string
	settle := func() {
		w.look(3 * time.Hour)
		for file, mark := range unseen {
			owed = append(owed, mark)
			delete(unseen, file)
		}
	}
	for i := range 500 {
		file, mark := files[random.IntN(len(files))], fmt.Sprintf("mark: w%dw\n", i)
		switch way := random.IntN(12); way {
		case 0, 1:
			w.propose(put(w.path(file), mark))
			owed = append(owed, mark)
		case 2, 3:
			contains(t, w.hooked(fmt.Sprint(i/50), "Write", fmt.Sprintf(`{"file_path": %q, "content": %q}`, file, mark)), "proposal")
			owed = append(owed, mark)
		case 4:
			w.write("renamed", mark)
			w.must(os.MkdirAll(w.path("os/auto"), 0o755))
			w.must(os.Rename(w.path("renamed"), w.path(file)))
			unseen[file] = mark
		default:
			down := i%125 > 120
			if down {
				w.stop()
			}
			w.write(file, mark)
			if unseen[file] = mark; down {
				w.start()
			}
		}
		if random.IntN(25) == 0 {
			settle()
			newest := w.all()[0]
			w.decide([]string{"approve", "reject"}[random.IntN(2)], newest.ID)
		}
	}
	settle()
	var diffs strings.Builder
	all := w.all()
	for _, p := range all {
		diffs.WriteString(p.Diff)
	}
	for _, mark := range owed {
		contains(t, diffs.String(), "+"+mark)
	}
	for _, file := range files {
		approved := w.sql(fmt.Sprintf("SELECT convert_from(content, 'UTF8') FROM aerie.approved_files WHERE file = '%s'", w.path(file)))
		now := strings.TrimPrefix(w.read(file), absent)
		if now != approved && !slices.ContainsFunc(all, func(p change.Proposal) bool { return p.Observed && strings.Contains(p.Diff, "+"+now) }) {
			t.Errorf("%s holds %q, which is neither approved nor on a card", file, now)
		}
	}
}

// Eagle's own client speaks the newest revision of the protocol, which has no sessions.
func TestOneAerieUsesAnothersToolsOverMCP(t *testing.T) {
	r, m := eagleRoom(t, "openai", "")
	other := newWorld(t)
	other.start()
	token, err := other.home.Token("agent")
	r.must(err)
	r.reload(fmt.Sprintf("agent: {mcp_servers: [{name: other, url: %q, token: %q, tools: [propose_edit, wait_for_decision]}]}\n", other.url+"/mcp", token) + m.Settings())
	m.Script(calling("other_propose_edit", `{"path": %q, "append": "ten", "title": "t", "reason": "r"}`, briefPath), calling("other_wait_for_decision", `{"id": 1, "seconds": 55}`), modeltest.Step{Text: "Told."})
	var owner sync.WaitGroup
	owner.Go(func() {
		await(t, "the proposal", func() bool { return len(other.all()) == 1 })
		other.call("owner", "POST", "/v1/proposals/1/reject", `{"reason": "not ten"}`)
	})
	r.owner.Say("", "ask the other")
	owner.Wait()
	contains(t, lastSeen(m).Last, "Proposal 1 is rejected", "not ten")
	lacks(t, fmt.Sprint(lastSeen(m).Tools), "other_read_file")
	equal(t, other.get(1).Proposer+fmt.Sprint(len(r.all())), "aerie (agent)0")
}
