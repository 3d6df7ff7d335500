package daily_test

import (
	"cmp"
	"fmt"
	"net/http"
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/platform/assert"
)

// task returns a copy of the task at that place in the stand-in's list.
func (a *liveAsana) task(i int) (task liveTask) {
	a.edit(func() { task = *a.tasks[i] })
	return task
}

func proposeTasks(w *apptest.World, changes string) string {
	return w.UseTool("propose_tasks", `{"title": "change tasks", "changes": [`+changes+`]}`)
}

func TestSectionsOfMyTasksAreMirrored(t *testing.T) {
	w, a := writableAsana(t)
	a.edit(func() { a.tasks[0].Section = reference{"71", "Do today"} })
	w.Pass(25 * time.Hour)
	synced(w)
	assert.Equal(t, w.SQL("SELECT gid, sections FROM tasks WHERE gid IN ('11', '12') ORDER BY gid"), "11|{\"Do today\"}\n12|{}")
}

func TestCompletingAnApprovalSaysSoAndNeedsAGo(t *testing.T) {
	w, a := writableAsana(t)
	a.edit(func() { a.tasks[0].Subtype, a.tasks[0].Approval = "approval", "pending" })
	assert.Contains(t, proposeTasks(w, `{"gid": "11", "completed": true}`), "Proposal 1 is pending (tier approval)")
	assert.Equal(t, w.Get(1).Diff, "-Send the invoice · awaiting approval, due Mon 4 Mar 2030\n+Send the invoice · approved, due Mon 4 Mar 2030\n")
	assert.Contains(t, apptest.Findings(w.Get(1)), "completing it approves it in your name")
	w.Expect(w.Decide("approve", 1), http.StatusOK, change.Applied)
	assert.Equal(t, a.task(0).Approval, "approved")

	t.Log("another change to an approval decides nothing, and stays free")
	assert.Contains(t, proposeTasks(w, `{"gid": "11", "due": "2030-03-09"}`), "(tier free)")
}

func TestAnUndoBringsBackTheAnswerThatReopeningWithdrew(t *testing.T) {
	for answer, words := range map[string]string{"rejected": "rejected", "changes_requested": "changes requested"} {
		t.Run(answer, func(t *testing.T) {
			w, a := writableAsana(t)
			a.edit(func() { a.tasks[0].Subtype, a.tasks[0].Approval, a.tasks[0].Completed = "approval", answer, true })
			assert.Contains(t, proposeTasks(w, `{"gid": "11", "completed": true}`), "is that way already")
			assert.Contains(t, proposeTasks(w, `{"gid": "11", "completed": false}`), "(tier approval)", "-Send the invoice · "+words)
			assert.Contains(t, apptest.Findings(w.Get(1)), fmt.Sprintf("withdraws the answer %q", words))
			w.Decide("approve", 1)
			assert.Equal(t, a.task(0).Approval, "pending")

			undo := w.Decide("undo", 1)
			assert.Equal(t, fmt.Sprint(undo.State, " ", undo.Tier), "pending approval")
			w.Expect(w.Decide("approve", undo.ID), http.StatusOK, change.Applied)
			assert.Equal(t, a.task(0).Approval, answer)
		})
	}
}

func TestAStartDateIsShownAndComesBack(t *testing.T) {
	w, a := writableAsana(t)
	a.edit(func() {
		a.tasks[0].StartOn = new("2030-03-02")
		a.tasks[1].StartOn, a.tasks[1].StartAt = new("2030-03-05"), new("2030-03-05T13:00:00Z")
	})
	starts := func() (all string) {
		for i := range 2 {
			all += *cmp.Or(a.task(i).StartAt, a.task(i).StartOn, new("none")) + " "
		}
		return all
	}
	const atFirst = "2030-03-02 2030-03-05T13:00:00Z "
	for _, c := range []struct{ changes, line, left string }{
		{`{"gid": "11", "due": ""}`, "+Send the invoice · open, no date", "none 2030-03-05T13:00:00Z "},
		{`{"gid": "11", "due": "2030-03-02"}`, "+Send the invoice · open, due Sat 2 Mar", "none 2030-03-05T13:00:00Z "},
		{`{"gid": "11", "due": "2030-03-09"}`, "+Send the invoice · open, starts Sat 2 Mar 2030, due Sat 9 Mar", atFirst},
		{`{"gid": "12", "due": ""}`, "-Dentist · open, starts Tue 5 Mar 2030 at 13:00, due", "2030-03-02 none "},
		{`{"gid": "12", "due": "2030-03-05 12:00"}`, "+Dentist · open, due Tue 5 Mar 2030 at 12:00", "2030-03-02 none "},
		{`{"gid": "12", "due": "2030-03-05 16:00"}`, "+Dentist · open, starts Tue 5 Mar 2030 at 13:00, due", atFirst},
	} {
		assert.Contains(t, proposeTasks(w, c.changes), c.line)
		p := w.Decide("approve", int64(len(w.All())))
		assert.Equal(t, starts(), c.left)
		if c.left != atFirst {
			assert.Contains(t, apptest.Findings(p), "loses its start date")
		}
		assert.Equal(t, w.Decide("undo", p.ID).State, change.Applied)
		assert.Equal(t, starts(), atFirst)
		bothHold(w, a, asItWas)
	}
	assert.Equal(t, w.SQL("SELECT start_on FROM tasks WHERE gid = '11'"), "2030-03-02")

	t.Log("it also comes back when a later change is refused")
	proposeTasks(w, `{"gid": "11", "due": ""}, {"gid": "13", "completed": true}`)
	a.spoil(2, http.StatusForbidden, false, false)
	assert.Equal(t, w.Decide("approve", int64(len(w.All()))).State, change.Failed)
	assert.Equal(t, starts(), atFirst)
}

func TestAnUndoSaysThatANextOccurrenceStays(t *testing.T) {
	for i, gid := range map[int]string{0: "11", 4: "15"} { // The second is a subtask.
		t.Run(gid, func(t *testing.T) {
			w, a := writableAsana(t)
			a.edit(func() { a.tasks[i].repeats = true })
			proposeTasks(w, `{"gid": "`+gid+`", "completed": true}, {"gid": "12", "completed": true}, {"name": "Dentist"}`)
			w.Decide("approve", 1)
			next := a.task(5)
			undo := w.Decide("undo", 1)
			assert.Equal(t, undo.State, change.Applied)
			for _, said := range []string{undo.Outcome, apptest.Findings(undo)} {
				assert.Contains(t, said, fmt.Sprintf("%q seems to repeat", next.Name), "cannot take back the next occurrence", next.Link)
				assert.Lacks(t, said, "Dentist")
			}
			assert.Equal(t, fmt.Sprint(a.task(i).Completed, " ", a.task(5).Gid), "false "+next.Gid)
		})
	}
}

func TestAFailureSaysThatANextOccurrenceStays(t *testing.T) {
	w, a := writableAsana(t)
	a.edit(func() { a.tasks[0].repeats = true })
	w.UseTool("propose_tasks", threeChanges)
	a.spoil(2, http.StatusForbidden, false, false)
	w.Expect(w.Decide("approve", 1), http.StatusConflict, change.Failed, `"Send the invoice" seems to repeat`)
}
