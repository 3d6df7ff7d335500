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
	"aerie/internal/platform/postgres/pgtest"
)

var (
	everyFault = flag.Bool("all", false, "try every fault, and not a seeded slice of them")
	seed       = flag.Uint64("seed", 1, "what chooses the slice, and where a recovery is killed")
	onlyStep   = flag.Int("step", 0, "with -all, try only this step")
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

// handEdit is when the owner edits the file that is being changed.
type handEdit string

const (
	noEdit         handEdit = "no hand edit"
	editBefore     handEdit = "an earlier edit"
	editAtTheFault handEdit = "an edit at the fault"
	editAfterwards handEdit = "an edit before the restart"
)

var allHandEdits = []handEdit{noEdit, editBefore, editAtTheFault, editAfterwards}

// TestFaults fails the first call of each scenario, then the second, and so on until there is no more.
func TestFaults(t *testing.T) {
	var tried atomic.Int64
	t.Cleanup(func() {
		if !t.Failed() {
			fmt.Printf("%d faults: none lost, doubled or half-applied\n", tried.Load())
		}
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
					if w.try(s, edits[random.IntN(len(edits))], f, random) >= f.step {
						tried.Add(1)
					}
				}
			})
			continue
		}
		for _, edit := range edits {
			for _, how := range failures {
				t.Run(fmt.Sprintf("%s/%s/%s", s.name, edit, how), func(t *testing.T) {
					t.Parallel()
					tried.Add(newWorld(t, s).tryEveryStep(s, edit, how))
				})
			}
		}
	}
}

// tryEveryStep returns how many faults it tried. A rehearsal is slow and has no lasting effect, so
// only some of its steps are tried.
func (w *world) tryEveryStep(s scenario, edit handEdit, how failure) (tried int64) {
	const rehearsalStride = 20
	for step, stride := max(1, *onlyStep), rehearsalStride; ; step += stride {
		w.rehearsing = false
		struck := w.try(s, edit, fault{failure: how, step: step}, rand.New(rand.NewPCG(*seed, uint64(step)))) >= step
		if stride > 1 && !w.rehearsing {
			if stride = 1; step > 1 && *onlyStep == 0 { // It has gone past the rehearsal's end, so it goes back.
				step -= rehearsalStride
				continue
			}
		}
		if !struck || *onlyStep != 0 {
			w.t.Logf("%d faults", tried)
			return tried
		}
		tried++
	}
}

// try runs a scenario under a fault, restarts, and checks the promises. It returns how many steps
// there were, which is fewer than the fault's if that never struck.
func (w *world) try(s scenario, edit handEdit, f fault, random *rand.Rand) int {
	w.about = fmt.Sprintf("%s, %s, %s at step %d", s.name, edit, f.failure, f.step)
	w.reset()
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
