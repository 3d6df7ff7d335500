package asana_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"aerie/internal/change"
	"aerie/internal/platform/assert"
)

func (w world) plan(edits ...change.TaskEdit) (change.Plan, error) {
	return w.target().Plan(w.t.Context(), change.Request{Kind: change.KindAsana, Tasks: edits})
}

// prepared returns a proposal as the gate hands it to Apply.
func (w world) prepared(edits ...change.TaskEdit) *change.Proposal {
	w.t.Helper()
	plan, err := w.plan(edits...)
	assert.Equal(w.t, err, nil)
	p := &change.Proposal{Body: change.Body{Payload: plan.Payload}}
	p.Checkpoint, err = w.target().Prepare(w.t.Context(), *p)
	assert.Equal(w.t, err, nil)
	p.SaveCheckpoint = func(_ context.Context, checkpoint []byte) error {
		p.Checkpoint = checkpoint
		return nil
	}
	return p
}

func (w world) apply(edits ...change.TaskEdit) (change.Result, error) {
	w.t.Helper()
	return w.target().Apply(w.t.Context(), *w.prepared(edits...))
}

func TestAWriteAndItsUndoNameOnlyWhatAsanaNeeds(t *testing.T) {
	w := newWorld(t)
	for i, c := range []struct {
		was        record
		edit       change.TaskEdit
		sent, undo string
	}{
		{record{"due_on": "2030-03-04"}, change.TaskEdit{Name: new(" new ")}, `{"name":"new"}`, `{"name":"task"}`},
		{record{}, change.TaskEdit{Completed: new(true)}, `{"completed":true}`, `{"completed":false}`},
		{record{}, change.TaskEdit{Due: new("2030-03-08")}, `{"due_on":"2030-03-08"}`, `{"due_on":null}`},
		// The clocks in New York go forward on the 10th, and the task stays at 09:30 there.
		{record{"due_at": "2030-03-05T14:30:00Z"}, change.TaskEdit{Due: new("2030-03-12")}, `{"due_at":"2030-03-12T13:30:00Z"}`, `{"due_at":"2030-03-05T14:30:00Z"}`},
		{record{"due_at": "2030-03-05T14:30:00Z"}, change.TaskEdit{Due: new("")}, `{"due_at":null}`, `{"due_at":"2030-03-05T14:30:00Z"}`},
		{
			record{"start_on": "2030-03-04", "due_on": "2030-03-06"}, change.TaskEdit{Due: new("2030-03-08")},
			`{"due_on":"2030-03-08","start_on":"2030-03-04"}`, `{"due_on":"2030-03-06","start_on":"2030-03-04"}`,
		},
		{
			record{"start_on": "2030-03-04", "due_on": "2030-03-06"}, change.TaskEdit{Due: new("2030-03-04")},
			`{"due_on":"2030-03-04","start_on":null}`, `{"due_on":"2030-03-06","start_on":"2030-03-04"}`,
		},
	} {
		c.edit.Gid, c.was["name"] = fmt.Sprint(i+1), "task"
		w.put(c.edit.Gid, c.was)
		w.sync()
		result, err := w.apply(c.edit)
		assert.Equal(t, err, nil)
		_, err = w.apply(result.Undo.Tasks...)
		assert.Equal(t, err, nil)
		assert.Equal(t, w.writes(), fmt.Sprintf("PUT /tasks/%s %s\nPUT /tasks/%[1]s %[3]s", c.edit.Gid, c.sent, c.undo))
	}
}

func TestEditsOfOneTaskBecomeOneWriteAndDeletionsComeLast(t *testing.T) {
	w := newWorld(t)
	w.put("1", record{"name": "a"})
	w.put("2", record{"name": "b"})
	w.sync()
	_, err := w.apply(change.TaskEdit{Gid: "2", Delete: true}, change.TaskEdit{Name: new("c")}, change.TaskEdit{Gid: "1", Name: new("A")},
		change.TaskEdit{Name: new("C"), Due: new("2030-03-08")}, change.TaskEdit{Gid: "1", Completed: new(true)})
	assert.Equal(t, err, nil)
	assert.Equal(t, w.writes(), `PUT /tasks/1 {"completed":true,"name":"A"}
POST /tasks {"due_on":"2030-03-08","name":"C","projects":["7"]}
DELETE /tasks/2`)
	assert.Equal(t, w.mirrored(), "A C")
}

func TestAPlanThatCannotBeMadeSaysWhichKindOfFaultItIs(t *testing.T) {
	w := newWorld(t)
	w.put("1", record{"name": "a"})
	w.put("2", record{"name": "deleted"})
	w.sync()
	w.locked(func() { delete(w.tasks, "2") })
	w.put("3", record{"name": "on no list"})
	w.answer("GET /tasks/1", 1, http.StatusUnauthorized, "")
	for i, c := range []struct {
		edit change.TaskEdit
		want error
	}{
		{change.TaskEdit{Gid: "1", Name: new("b")}, change.ErrUnavailable},
		{change.TaskEdit{Gid: "2", Name: new("b")}, change.ErrNotFound},
		{change.TaskEdit{Gid: "3", Name: new("b")}, change.ErrNotFound},
		{change.TaskEdit{Gid: "1", Name: new(" ")}, change.ErrInvalid},
		{change.TaskEdit{Name: new(strings.Repeat("x", 501))}, change.ErrInvalid},
		{change.TaskEdit{Gid: "1", Completed: new(false)}, change.ErrNoChange},
		{change.TaskEdit{Name: new("A")}, change.ErrNoChange},
	} {
		if _, err := w.plan(c.edit); !errors.Is(err, c.want) {
			t.Errorf("case %d gave %v, and not %v", i, err, c.want)
		}
	}
	assert.Equal(t, w.writes(), "")
}

func TestPrepareNoticesWhatHappenedSinceThePlan(t *testing.T) {
	w := newWorld(t)
	w.put("1", record{"name": "a"})
	w.sync()
	for _, c := range []struct {
		edit      change.TaskEdit
		meanwhile func()
	}{
		{change.TaskEdit{Gid: "1", Name: new("b")}, func() { w.put("1", record{"notes": "only the notes changed"}) }},
		{change.TaskEdit{Gid: "1", Name: new("b")}, func() { w.locked(func() { delete(w.tasks, "1") }) }},
		{change.TaskEdit{Name: new("c")}, func() { w.put("2", record{"name": "c"}) }},
	} {
		p := w.prepared(c.edit)
		c.meanwhile()
		_, err := w.target().Prepare(t.Context(), *p)
		_, moved := errors.AsType[*change.MovedError](err)
		assert.Equal(t, moved, true)
	}
}

func TestAWriteIsRepeatedOnlyAfterARateLimit(t *testing.T) {
	w := newWorld(t)
	w.answer("POST", 1, http.StatusBadGateway, "")
	_, err := w.apply(change.TaskEdit{Name: new("a")})
	assert.Contains(t, fmt.Sprint(err), `"a" could not be changed: Asana answered 502`)
	assert.Equal(t, strings.Count(w.writes(), "POST"), 1)

	w.answer("POST", 1, http.StatusTooManyRequests, "", "Retry-After", "0")
	_, err = w.apply(change.TaskEdit{Name: new("a")})
	assert.Equal(t, err, nil)
	assert.Equal(t, strings.Count(w.writes(), "POST"), 2)
	assert.Equal(t, w.names(), "a")
}

// A crash can come just before or just after each save of the journal, also while steps are being taken back.
func TestAfterACrashAtAnyPointTheTasksChangeWholeOrNotAtAll(t *testing.T) {
	w := newWorld(t)
	for _, refused := range []bool{false, true} {
		for point, crashed := 1, true; crashed; point++ {
			w.locked(func() { clear(w.tasks); w.intercept = nil })
			w.put("1", record{"name": "a"})
			w.put("2", record{"name": "b"})
			w.pass(25 * time.Hour)
			w.sync()
			p := w.prepared(change.TaskEdit{Gid: "1", Name: new("A")}, change.TaskEdit{Name: new("C")}, change.TaskEdit{Gid: "2", Delete: true})
			if refused {
				w.answer("DELETE /tasks/2", -1, http.StatusBadRequest, "")
			}
			crashing, left := *p, point
			crashing.SaveCheckpoint = func(ctx context.Context, checkpoint []byte) error {
				if left -= 2; left >= 0 {
					assert.Equal(t, p.SaveCheckpoint(ctx, checkpoint), nil)
				}
				if left <= 0 {
					return errors.New("a crash")
				}
				return nil
			}
			_, err := w.target().Apply(t.Context(), crashing)
			if crashed = left <= 0; crashed {
				assert.Equal(t, errors.Is(err, change.ErrUnsettled), true)
				_, err = w.target().Recover(t.Context(), *p)
			} else {
				assert.Equal(t, err != nil, refused)
			}
			want := "A C"
			if err != nil {
				want = "a b"
			}
			about := fmt.Sprintf("point %d, with the error %v: ", point, err)
			assert.Equal(t, errors.Is(err, change.ErrUnsettled), false)
			assert.Equal(t, about+w.names()+", "+w.mirrored(), about+want+", "+want)
		}
	}
}

func TestWhatCannotBePutBackYetIsUnsettledUntilItIs(t *testing.T) {
	w := newWorld(t)
	w.put("1", record{"name": "a"})
	w.sync()
	p := w.prepared(change.TaskEdit{Gid: "1", Name: new("A")}, change.TaskEdit{Name: new("b")})
	w.locked(func() { // The token is revoked after the first write.
		w.intercept = func(reply http.ResponseWriter, _ *http.Request) bool {
			revoked := w.tasks["1"]["name"] == "A"
			if revoked {
				reply.WriteHeader(http.StatusUnauthorized)
			}
			return revoked
		}
	})
	_, err := w.target().Apply(t.Context(), *p)
	assert.Equal(t, errors.Is(err, change.ErrUnsettled), true)
	assert.Contains(t, err.Error(), `"a" could not be put back yet`)

	w.locked(func() { w.intercept = nil })
	_, err = w.target().Recover(t.Context(), *p)
	assert.Equal(t, fmt.Sprint(err), `"b" could not be changed: Asana answered 401 (Unauthorized)`)
	assert.Equal(t, w.names()+" "+w.mirrored(), "a a")
}
