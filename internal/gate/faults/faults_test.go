//go:build linux && amd64

package faults_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"aerie/internal/change"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres/pgtest"
)

var (
	everyFault = flag.Bool("all", false, "try each scenario with each failure and each hand edit, and not a seeded slice of them")
	stride     = flag.Int("stride", 3, "with -all, how many steps apart the faults of one such combination are")
	onlyStep   = flag.Int("step", 0, "with -all, try only this step")
	seed       = flag.Uint64("seed", 1, "what chooses the steps, and where a recovery is killed")
)

func TestMain(m *testing.M) {
	if options := os.Getenv(subjectVariable); options != "" {
		if err := runSubject(options); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	os.Exit(pgtest.Main(m))
}

// injected counts the different faults that have struck.
var injected atomic.Int64

// handEdit is when the owner edits the file that is being changed.
type handEdit string

const (
	noEdit         handEdit = "no hand edit"
	editBefore     handEdit = "an earlier edit"
	editAtTheFault handEdit = "an edit at the fault"
	editAfterwards handEdit = "an edit before the restart"
)

var allHandEdits = []handEdit{noEdit, editBefore, editAtTheFault, editAfterwards}

// TestFaults fails the calls of each scenario, one at a time. With -all, the combinations of a
// failure and a hand edit take turns at the steps, so that together they leave none out.
func TestFaults(t *testing.T) {
	assert.Slow(t)
	injected.Store(0)
	t.Cleanup(func() {
		verdict := "none lost, doubled or half-applied"
		if t.Failed() {
			verdict = "some broke a promise"
		}
		fmt.Printf("%d faults injected: %s\n", injected.Load(), verdict)
	})
	for i, s := range scenarios {
		edits := s.handEdits
		if edits == nil {
			edits = allHandEdits
		}
		if !*everyFault {
			t.Run(s.name, func(t *testing.T) {
				t.Parallel()
				w, random := newWorld(t, s), rand.New(rand.NewPCG(*seed, uint64(i)))
				steps := w.try(s, noEdit, fault{failure: errorOnce}, random)
				for _, how := range failures {
					f := fault{failure: how, step: 1 + random.IntN(steps)}
					w.try(s, edits[random.IntN(len(edits))], f, random)
				}
			})
			continue
		}
		for j, how := range failures {
			apart := strideOf(s, how)
			for k, edit := range edits {
				first := 1 + (j*len(edits)+k+int(*seed))%apart
				t.Run(fmt.Sprintf("%s/%s/%s", s.name, edit, how), func(t *testing.T) {
					t.Parallel()
					newWorld(t, s).tryInTurn(s, edit, how, first, apart)
				})
			}
		}
	}
}

// strideOf spreads out the faults that are slow, and draws together those that have few steps.
func strideOf(s scenario, how failure) int {
	switch {
	case s.usesSQL && *stride > 1: // Each of its faults costs two rehearsals.
		return 3 * *stride
	case how == lostReply: // It meets only the calls to the database.
		return max(1, *stride/3)
	}
	return *stride
}

// tryInTurn tries the step first and each stride-th after it, until there is no more.
// A rehearsal is slow and has no lasting effect, so its steps are tried further apart.
func (w *world) tryInTurn(s scenario, edit handEdit, how failure, first, stride int) {
	const rehearsalStride = 20
	strikes := func(step int) bool {
		return w.try(s, edit, fault{failure: how, step: step}, rand.New(rand.NewPCG(*seed, uint64(step)))) >= step
	}
	if *onlyStep != 0 {
		strikes(*onlyStep)
		return
	}
	step := first
	if s.usesSQL {
		leap := stride * ((rehearsalStride + stride - 1) / stride)
		for next := first; strikes(next) && w.rehearsing; next += leap {
			step = next + stride
		}
	}
	for strikes(step) {
		step += stride
	}
	w.t.Logf("%d faults", len(w.struck))
}

// try runs a scenario under a fault, restarts, and checks the promises. It returns how many steps
// there were, which is fewer than the fault's if that never struck.
func (w *world) try(s scenario, edit handEdit, f fault, random *rand.Rand) int {
	w.about = fmt.Sprintf("%s, %s, %s at step %d", s.name, edit, f.failure, f.step)
	w.reset()
	w.rehearsing = false
	var earlier, typed string
	if edit == editBefore {
		earlier = "written earlier\n"
	}
	a := s.begin(w, earlier)
	typeLine := func(when handEdit) {
		if edit == when && a.edit("typed by hand\n") == nil {
			typed = "typed by hand\n"
		}
	}
	f.meanwhile = func() {
		if !w.struck[w.about] {
			w.struck[w.about] = true
			injected.Add(1)
		}
		w.rehearsing = s.usesSQL && w.sql("SELECT state FROM aerie.proposals WHERE id = $1", a.ID) == string(change.Pending)
		typeLine(editAtTheFault)
	}
	answer, steps, alive := w.subject.do(a.order, &f)
	if state := answer.Proposal.State; alive && a.said && (state == change.Failed || (state == change.Applied && answer.Error == "")) {
		a.check(typed)
	}
	if f.step == 0 && answer.Error != "" && !strings.Contains(answer.Error, "is offered") {
		w.failf("with no fault: %s", answer.Error)
	}
	typeLine(editAfterwards)
	if f.failure == killFromThenOn {
		w.restart(&fault{failure: killAll, step: 1 + random.IntN(120), meanwhile: func() {}})
	}
	w.restart(nil)
	a.check(typed)
	w.expect("what is unsettled", w.sql(`SELECT (SELECT count(*) FROM aerie.proposals WHERE state = 'applying' OR restoring) + (SELECT count(*) FROM aerie.follow_ups)`), "0")
	w.expect("the proposals whose record is wrong", w.sql(`SELECT count(*) FROM (SELECT * FROM aerie.proposals ORDER BY id DESC LIMIT 5) p
		WHERE (SELECT count(*) FROM aerie.events e WHERE e.proposal_id = p.id AND e.type IN ('applied', 'failed')) <> (p.state IN ('applied', 'failed'))::int`), "0")
	w.do(order{Verb: "audit"})
	for id := range strings.FieldsSeq(w.sql("SELECT string_agg(id::text, ' ') FROM aerie.proposals WHERE state = 'pending'")) {
		o := order{Verb: "withdraw"}
		_, err := fmt.Sscan(id, &o.ID)
		w.must(err)
		w.do(o)
	}
	return steps
}
