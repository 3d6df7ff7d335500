//go:build bench

package app_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/model/modeltest"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres/pgtest"
)

// request is something that the owner says, the calls with which a model meets it, and whether that ends in a card.
type request struct {
	words string
	calls []modeltest.Call
	card  bool
}

// requestsOf returns those of a working day: three of every day's, and one that needs a rarer tool. They are model-written.
func requestsOf(day int) []request {
	call := func(name, arguments string) modeltest.Call {
		return modeltest.Call{Name: name, Arguments: strings.ReplaceAll(arguments, "DAY", fmt.Sprint(day))}
	}
	rarer := []request{
		{"Every Friday at four, send me a summary", []modeltest.Call{call("propose_cron", `{"id": "friday", "schedule": "0 16 * * 5", "prompt": "Sum up the week.", "reason": "You asked."}`)}, true},
		{"Make a table for the books I read", []modeltest.Call{call("propose_sql", `{"title": "add books", "sql": "CREATE TABLE books (title text)", "reason": "You asked."}`)}, true},
		{"Why was the brief late?", []modeltest.Call{call("job_runs", `{"job": "morning"}`)}, false},
		{"Why does the brief say that?", []modeltest.Call{call("blame", `{"path": "os:prompts/brief.md"}`)}, false},
		{"What did you propose this week?", []modeltest.Call{call("list_proposals", `{}`)}, false},
	}
	return []request{
		{"What is overdue?", []modeltest.Call{call("status", `{}`)}, false},
		{"I have no time for that today", []modeltest.Call{call("log_correction", `{"correction": "no time for it today", "deferred_gids": ["DAY"]}`)}, false},
		{"Have the brief mention one more thing", []modeltest.Call{call("read_file", `{"path": "os:prompts/brief.md"}`),
			call("propose_edit", `{"path": "os:prompts/brief.md", "title": "mention more", "append": "Mention thing DAY.", "reason": "You asked."}`)}, true},
		rarer[day-1],
	}
}

// weekOn lives five days with a program, and returns all that its model was sent. The model first asks for a tool that it lacks.
func weekOn(t *testing.T, program string) []modeltest.Seen {
	r, m := &apptest.Room{World: apptest.New(t)}, modeltest.New(t, "anthropic")
	r.Database, r.Owner, m.FollowsUp, m.AnySchema = pgtest.Database(t), r.Terminal(), true, true
	r.Write("hermes/config.yaml", apptest.Morning)
	r.Configure(apptest.WithEagle + m.Settings())
	process, wait := r.Spawn(program)
	defer func() { _ = process.Signal(syscall.SIGTERM); wait() }()
	r.SQL(`INSERT INTO tasks (gid, name, notes, due_on) SELECT n, 'Task number ' || n, 'Some notes on it.', CASE WHEN n <= 20 THEN current_date + n - 5 END FROM generate_series(1, 60) n`)

	var mu sync.Mutex
	var left []modeltest.Call
	m.Answer(func(seen modeltest.Seen) (step modeltest.Step) {
		mu.Lock()
		defer mu.Unlock()
		switch {
		case strings.HasSuffix(seen.Last, "answer only [SILENT]."):
			step.Text = "[SILENT]"
		case len(left) == 0:
			step.Text = "That is the answer."
		case !slices.Contains(seen.Tools, left[0].Name):
			step = apptest.Calling("more_tools", `{"names": [%q]}`, left[0].Name)
		default:
			step.Calls, left = left[:1], left[1:]
		}
		return step
	})
	for day := 1; day <= 5; day++ {
		for _, asked := range append([]request{{words: "run morning"}}, requestsOf(day)...) {
			answers := len(r.Heard("That is the answer."))
			mu.Lock()
			left = asked.calls
			mu.Unlock()
			r.Owner.Say("", asked.words)
			assert.Eventually(t, "the answer to "+asked.words, func() bool { return len(r.Heard("That is the answer.")) > answers })
			if asked.card {
				r.Expect(r.Decide("approve", r.All()[0].ID), 200, change.Applied)
				time.Sleep(time.Second) // A turn may follow the yes.
			}
		}
	}
	return m.Seen()
}

func TestBenchTokens(t *testing.T) {
	const bytesPerToken = 4
	var tokens, requests [2]int
	for i, program := range []string{"../../.build/aerie", "../../.build/5b24ac6/aerie"} {
		for _, seen := range weekOn(t, program) {
			tokens[i], requests[i] = tokens[i]+seen.Bytes/bytesPerToken, requests[i]+1
		}
	}
	figure(t, "tokens in a week / those of 5b24ac6", float64(tokens[0])/float64(tokens[1]), 0.5, fmt.Sprintf("%d in %d requests, against %d in %d", tokens[0], requests[0], tokens[1], requests[1]))
}
