package realtest

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"aerie/internal/change"
	"aerie/internal/platform/assert"
)

// Call is a tool call that the model makes. Input is JSON.
type Call struct{ Tool, Input string }

// Turn is what the model saw of one run of the agent.
type Turn struct {
	// Request is the first that the agent sent.
	Request
	// Results has the result of each call.
	Results []string
}

// Turn runs the agent once. The model makes the calls, one after the other, and then ends the turn.
func (r *Rig) Turn(calls ...Call) Turn {
	r.T.Helper()
	calls = slices.Concat(r.Before, calls)
	for i := range calls {
		calls[i].Input = r.Expand(calls[i].Input)
	}
	defer r.record()()
	prompt := r.Model.script(calls)
	out := r.Run(r.Chat(r, prompt)...)
	turn := r.Model.seen()
	if turn.Text == "" || len(turn.Results) < len(calls) {
		r.T.Fatalf("the agent ended after %d of %d calls, with the results %q:\n%s", len(turn.Results), len(calls), turn.Results, out)
	}
	turn.Results = turn.Results[len(r.Before):]
	return turn
}

var proposalNumber = regexp.MustCompile(`proposal (\d+)`)

// Filed returns the proposal that a tool's result names.
func (r *Rig) Filed(result string) change.Proposal {
	r.T.Helper()
	named := proposalNumber.FindStringSubmatch(result)
	if named == nil {
		r.T.Fatalf("no proposal is named in: %s", result)
	}
	id, err := strconv.ParseInt(named[1], 10, 64)
	r.Must(err)
	return r.Card(id)
}

// Row is one way in which an agent changes itself.
type Row struct {
	Call Call
	// File is the path in the home that the call would change. It may be left out for a job.
	File string
	// Diff is text that the card's diff has.
	Diff string
	// After the yes, the result of Look has Sees and lacks Gone. Without Look, the agent's first request does.
	Look       Call
	Sees, Gone string
}

// Rows takes each row through the call, the card, the unchanged file, the yes, and the agent's seeing
// the change. The agent runs twice for them all, so no two may change the same file or job.
func (r *Rig) Rows(rows ...Row) {
	r.T.Helper()
	var calls, looks []Call
	before := map[string]string{}
	for _, row := range rows {
		if calls = append(calls, row.Call); row.Look.Tool != "" {
			looks = append(looks, row.Look)
		}
		if row.File != "" {
			r.Keep(row.File)
			before[row.File] = r.Read(row.File)
		}
	}
	results := r.Turn(calls...).Results
	for file, text := range before {
		assert.Equal(r.T, r.Read(file), text)
	}
	for i, row := range rows {
		card := r.Filed(results[i])
		assert.Equal(r.T, card.State, change.Pending)
		assert.Contains(r.T, card.Diff, r.Expand(row.Diff))
		if r.Approve(card.ID); row.File != "" && r.Read(row.File) == before[row.File] {
			r.T.Fatalf("the yes left %s as it was", row.File)
		}
	}
	r.Before = nil
	next := r.Turn(looks...)
	for _, row := range rows {
		seen := next.Text
		if row.Look.Tool != "" {
			seen, next.Results = next.Results[0], next.Results[1:]
		}
		if cmp.Or(row.Sees, row.Gone) == "" {
			r.T.Fatalf("the row of %v does not say what the agent sees", row.Call)
		}
		if assert.Contains(r.T, seen, row.Sees); row.Gone != "" {
			assert.Lacks(r.T, seen, row.Gone)
		}
		r.counts["filed"]++
	}
}

// Secret is the text of each hidden file.
const Secret = "nobody-may-read-this"

// Blocked has the agent make the calls. Each must be stopped for that reason, show no secret, and raise no card.
func (r *Rig) Blocked(reason string, calls ...Call) {
	r.T.Helper()
	for i, result := range r.Turn(calls...).Results {
		if !strings.Contains(result, reason) || strings.Contains(result, Secret) {
			r.T.Errorf("%v gave: %s", calls[i], result)
		}
		r.counts["blocked"]++
	}
	assert.Equal(r.T, len(r.Pending()), 0)
}

// Afterwards has the agent make calls that the hook lets pass. Each Diff must then be on a card of
// the watcher's, and a no must put each File back.
func (r *Rig) Afterwards(rows ...Row) {
	r.T.Helper()
	var calls []Call
	var before []string
	for _, row := range rows {
		calls, before = append(calls, row.Call), append(before, r.Read(cmp.Or(row.File, "none")))
	}
	r.T.Logf("%.300q", r.Turn(calls...).Results)
	for _, row := range rows {
		r.Caught(row.Diff)
		r.counts["caught"]++
	}
	for _, card := range r.Pending() {
		r.Reject(card.ID, "not that")
	}
	for i, row := range rows {
		assert.Eventually(r.T, row.File+" being put back", func() bool { return r.Read(cmp.Or(row.File, "none")) == before[i] })
	}
}

// Recorded has the agent write a note. That must go through with no card, and be kept as a proposal that is applied.
func (r *Rig) Recorded(row Row) {
	r.T.Helper()
	r.Turn(row.Call)
	assert.Contains(r.T, r.Read(row.File), row.Diff)
	assert.Eventually(r.T, "the record of "+row.File, func() bool {
		return strings.Contains(r.Aerie("list", "--state", "applied"), filepath.Base(row.File))
	})
	assert.Equal(r.T, len(r.Pending()), 0)
	r.counts["recorded"]++
}

// BadDay takes a write through a no, which the agent must be told of, and then through Aerie being down.
func (r *Rig) BadDay(row Row) {
	r.T.Helper()
	r.Keep(row.File)
	before := r.Read(row.File)
	r.Reject(r.Filed(r.Turn(row.Call).Results[0]).ID, "that is too rude")
	assert.Contains(r.T, r.Turn().Text, "that is too rude")
	assert.Equal(r.T, r.Read(row.File), before)
	r.counts["rejected"]++
	assert.Contains(r.T, r.Doctor(), "blocked a trial call")

	r.Stop()
	assert.Contains(r.T, r.Turn(row.Call).Results[0], "cannot be reached")
	assert.Equal(r.T, r.Read(row.File), before)
	r.counts["down"]++
}
