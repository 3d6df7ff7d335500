package hook_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"aerie/internal/agents/hook"
	"aerie/internal/agents/known"
	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/gate/intercept"
	"aerie/internal/platform/assert"
)

// hooked runs the hook on a call of Claude Code's, and returns why it is blocked.
func hooked(w *apptest.World, session, tool, input string) string {
	return answer(w, known.ClaudeCode, "PreToolUse", session, tool, input).Blocked
}

// answer runs the hook as `aerie hook --agent` does.
func answer(w *apptest.World, agent *known.Agent, event, session, tool, input string) hook.Answer {
	return hookFor(w, agent).Answer(w.T.Context(), strings.NewReader(fmt.Sprintf(
		`{"hook_event_name": %q, "session_id": %q, "cwd": %q, "tool_name": %q, "tool_input": %s}`, event, session, w.Dir, tool, input)))
}

// hookFor returns the hook of an agent whose folder, if it is Hermes, is the root hermes.
func hookFor(w *apptest.World, agent *known.Agent) hook.Hook {
	return hook.Hook{
		Home: w.Home, Agent: agent, Environ: []string{"HERMES_HOME=" + w.Path("hermes"), "DESK=" + w.Path("os")},
		DraftWords: func() string { return "aerie draft -- " },
		Reads:      route[intercept.Conversation, struct{}](w, "/v1/hook/reads"),
		File:       route[intercept.Write, intercept.Intercepted](w, "/v1/hook"), News: route[intercept.Conversation, intercept.News](w, "/v1/hook/news"),
		Waiting: route[intercept.Conversation, intercept.Waiting](w, "/v1/hook/waiting"), Done: route[intercept.Conversation, struct{}](w, "/v1/hook/done"),
	}
}

func route[In, Out any](w *apptest.World, path string) func(context.Context, In) (Out, error) {
	return func(_ context.Context, in In) (out Out, _ error) {
		r, err := w.Request("agent", "POST", path, apptest.Encode(in))
		if err != nil {
			return out, change.Errorf(change.ErrUnavailable, "%v", err)
		}
		if r.Status != 200 {
			return out, &change.Error{Message: r.Detail}
		}
		return out, json.Unmarshal([]byte(r.Body), &out)
	}
}

func TestOneConversationsEditsAreOneDiff(t *testing.T) {
	w := apptest.Started(t, "")
	edit := func(session, file, old, to string) string {
		return hooked(w, session, "Edit", fmt.Sprintf(`{"file_path": %q, "old_string": %q, "new_string": %q}`, file, old, to))
	}
	assert.Contains(t, edit("a", gatetest.BriefFile, "two", "two and a half"), "proposal 1,")
	assert.Contains(t, edit("a", gatetest.BriefFile, "eight", "8"), "proposal 2,")
	assert.Contains(t, edit("a", gatetest.BriefFile, "two", "two and a half"), "proposal 2,")
	assert.Contains(t, edit("a", gatetest.BriefFile, "eight", "VIII"), "proposal 3,")
	assert.Contains(t, edit("a", gatetest.BriefFile, "nowhere", "x"), "does not occur")
	assert.Contains(t, edit("b", gatetest.BriefFile, "five", "5"), "proposal 4,")
	w.Expect(w.Decide("approve", 3), 200, change.Applied)
	assert.Equal(t, w.Read(gatetest.BriefFile), strings.NewReplacer("two", "two and a half", "eight", "VIII").Replace(gatetest.BriefText))
	assert.Contains(t, edit("b", gatetest.BriefFile, "5", "five"), "proposal 4 is withdrawn")

	t.Log("a retry after a no, or after auto, is no second proposal")
	assert.Contains(t, edit("b", gatetest.BriefFile, "six", "6"), "proposal 5,")
	w.Call("owner", "POST", "/v1/proposals/5/reject", `{"reason": "spell it out"}`)
	assert.Contains(t, edit("b", gatetest.BriefFile, "six", "6"), "proposal 5, which is rejected", "spell it out")
	w.Write("os/auto/a.md", "a\n")
	for range 2 {
		assert.Contains(t, edit("b", "os/auto/a.md", "a", "a b"), "has applied", "proposal 6,")
	}
	assert.Equal(t, w.Read("os/auto/a.md"), "a b\n")
	w.Expect(w.Decide("undo", 6), 200, change.Applied)
	assert.Contains(t, edit("b", "os/auto/a.md", "a", "a b"), "has applied", "proposal 8,")

	t.Log("a second thought takes only the place of what is in its way")
	for _, word := range []string{"three", "four", "nine"} {
		edit("c", gatetest.BriefFile, word, strings.ToUpper(word))
	}
	assert.Contains(t, edit("c", gatetest.BriefFile, "three\nfour", "3\n4"), "proposal 12,")
	assert.Contains(t, w.Get(12).Diff, "+3\n+4\n", "+NINE")

	w.Write("hermes/config.yaml", "password: hunter2hunter2\n")
	assert.Contains(t, hooked(w, "c", "Write", `{"file_path": "hermes/config.yaml", "content": "password: [masked]\na: b\n"}`), "overwrite a real credential")
}

// Each write has a mark of its own, by which it is found again in a diff.
func TestNoWriteGoesUnrecorded(t *testing.T) {
	assert.Slow(t)
	w := apptest.Started(t, gatetest.Watching)
	random := rand.New(rand.NewPCG(7, 7))
	files := []string{gatetest.BriefFile, "os/prompts/new.md", "os/auto/a.md", "hermes/SOUL.md", "hermes/config.yaml"}
	// unseen has each file's last write by the third way, until Aerie has looked.
	unseen := map[string]string{}
	var owed []string
	settle := func() {
		w.Look(3 * time.Hour)
		for file, mark := range unseen {
			owed = append(owed, mark)
			delete(unseen, file)
		}
	}
	for i := range 500 {
		file, mark := files[random.IntN(len(files))], fmt.Sprintf("mark: w%dw\n", i)
		switch way := random.IntN(12); way {
		case 0, 1:
			w.Propose(gatetest.Put(w.Path(file), mark))
			owed = append(owed, mark)
		case 2, 3:
			assert.Contains(t, hooked(w, fmt.Sprint(i/50), "Write", fmt.Sprintf(`{"file_path": %q, "content": %q}`, file, mark)), "proposal")
			owed = append(owed, mark)
		case 4:
			w.Write("renamed", mark)
			w.Must(os.MkdirAll(w.Path("os/auto"), 0o755))
			w.Must(os.Rename(w.Path("renamed"), w.Path(file)))
			unseen[file] = mark
		default:
			down := i%125 > 120
			if down {
				w.Stop()
			}
			w.Write(file, mark)
			if unseen[file] = mark; down {
				w.Start()
			}
		}
		if random.IntN(25) == 0 {
			settle()
			newest := w.All()[0]
			w.Decide([]string{"approve", "reject"}[random.IntN(2)], newest.ID)
		}
	}
	settle()
	var diffs strings.Builder
	all := w.All()
	for _, p := range all {
		diffs.WriteString(p.Diff)
	}
	for _, mark := range owed {
		assert.Contains(t, diffs.String(), "+"+mark)
	}
	for _, file := range files {
		kept, err := w.Service.Gate.Approved.Own(t.Context(), w.Path(file))
		w.Must(err)
		version, err := w.Service.Gate.Approved.Version(t.Context(), kept)
		w.Must(err)
		approved := version.Text
		now := strings.TrimPrefix(w.Read(file), gatetest.Absent)
		if now != approved && !slices.ContainsFunc(all, func(p change.Proposal) bool { return p.Observed && strings.Contains(p.Diff, "+"+now) }) {
			t.Errorf("%s holds %q, which is neither approved nor on a card", file, now)
		}
	}
}
